package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs transactions on threads of its own. No wrapper of the DataSource can then join one to the caller's transaction
 * or route it by the caller's tenant, and the caller's wait has a limit whatever the pool and the network do.
 */
final class Database implements AutoCloseable {

    private static final int THREADS = 8;
    private static final int ATTEMPTS = 5;

    private final DataSource dataSource;
    private final Duration timeout;
    private final Schema schema;
    private final ThreadPoolExecutor threads;
    private volatile @Nullable String product;

    Database(DataSource dataSource, Duration timeout, Schema schema) {
        this.schema = schema;
        this.dataSource = dataSource;
        this.timeout = timeout;
        // The queue holds only the work of callers who are waiting.
        this.threads =
                new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(null, task, "skills-jdbc", 0, false);
                    thread.setDaemon(true);
                    return thread;
                });
        threads.allowCoreThreadTimeOut(true);
    }

    /** Returns the tables that its users need. */
    Schema schema() {
        return schema;
    }

    /** Names the product and not the URL, which may hold a password. */
    String name() {
        String known = product;
        return known == null ? "the database" : "the " + known + " database";
    }

    /** Runs work and rolls it back. Any failure is a {@link StateStoreException}. */
    <T> T read(Function<Sql, T> work) {
        return run(work, false, timeout);
    }

    /** Like {@link #read}, with a minute more for much data. */
    <T> T longRead(Function<Sql, T> work) {
        return run(work, false, timeout.plusMinutes(1));
    }

    /** Runs work and commits it. After a {@link StateStoreException} nothing is changed, unless its message doubts that. */
    <T> T write(Function<Sql, T> work) {
        return run(work, true, timeout);
    }

    /** Like {@link #write}, with a minute more, to start a pool, make tables or move much data. */
    <T> T longWrite(Function<Sql, T> work) {
        return run(work, true, timeout.plusMinutes(1));
    }

    /** Like {@link #longWrite}, for work that succeeds when it is run again after it has lost a race with another replica. */
    <T> T longWriteWithRetries(Function<Sql, T> work) {
        for (int attempt = 1; ; attempt++) {
            try {
                return longWrite(work);
            } catch (StateStoreException e) {
                if (!lostARace(e) || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    static boolean lostARace(StateStoreException e) {
        return e.getCause() instanceof DuplicateKeyException || e.getCause() instanceof ConcurrencyFailureException;
    }

    private <T> T run(Function<Sql, T> work, boolean commit, Duration limit) {
        // Taken by the worker to commit or by the caller to give up, so that no write commits after it has failed.
        AtomicBoolean decided = new AtomicBoolean();
        FutureTask<T> task = new FutureTask<>(() -> transact(work, commit, limit, decided));
        try {
            threads.execute(task);
            return task.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            throw cause instanceof StateStoreException known ? known : failure(reason(cause), cause, commit, decided);
        } catch (TimeoutException e) {
            throw failure("no answer or no free connection in " + limit.toMillis() + " ms", e, commit, decided);
        } catch (RejectedExecutionException e) {
            throw failure("the application has shut down", e, commit, decided);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("the thread was interrupted", e, commit, decided);
        } finally {
            // A worker is never interrupted: that would close an H2 database's file.
            threads.remove(task);
        }
    }

    private <T> T transact(Function<Sql, T> work, boolean commit, Duration limit, AtomicBoolean decided)
            throws SQLException {
        int seconds = (int) limit.plusMillis(999).toSeconds();
        Connection connection = dataSource.getConnection();
        try (Timeouts timeouts = Timeouts.set(connection, seconds)) {
            String found = connection.getMetaData().getDatabaseProductName();
            product = found;
            Sql sql = new Sql(connection, Dialect.of(found), seconds);
            // The pool's own statements may have begun a transaction, with a view that is old by now.
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
            TransactionTemplate transaction =
                    new TransactionTemplate(new DataSourceTransactionManager(sql.dataSource()));
            // At a stricter level, a writer that waited for the lock would fail or see old rows.
            transaction.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
            return transaction.execute(status -> {
                T result = work.apply(sql);
                if (!commit || !decided.compareAndSet(false, true)) {
                    status.setRollbackOnly();
                }
                return result;
            });
        } finally {
            JdbcUtils.closeConnection(connection);
        }
    }

    private StateStoreException failure(String reason, Throwable cause, boolean write, AtomicBoolean decided) {
        boolean committing = decided.getAndSet(true);
        String known = product;
        String advice = cause instanceof BadSqlGrammarException && known != null
                ? "If a table is missing, run classpath:" + schema.script(Dialect.of(known))
                        + ", or set skills.store.jdbc.initialize-schema=always."
                : "Check that it is up and that spring.datasource.* is right.";
        String outcome = committing
                ? "The commit was sent and may have been stored; every replica will follow the database. "
                : write ? "Nothing was changed. " : "";
        return new StateStoreException("Cannot use " + name() + " (" + reason + "). " + outcome + advice, cause);
    }

    /** Health shows this, and some drivers' messages quote the URL. */
    private static String reason(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String message = root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
        return message.lines().findFirst().orElse("").replaceAll("jdbc:.*", "the JDBC URL");
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    /** Sets the timeouts of one of the application's connections, and puts them back as they were. */
    private record Timeouts(Connection connection, int network, int query) implements AutoCloseable {

        static Timeouts set(Connection connection, int seconds) throws SQLException {
            int network = connection.getNetworkTimeout();
            // Frees the worker if the server vanishes. A query timeout comes first, as it keeps the connection.
            connection.setNetworkTimeout(Runnable::run, (seconds + 1) * 1000);
            try (Statement statement = connection.createStatement()) {
                return new Timeouts(connection, network, statement.getQueryTimeout());
            }
        }

        /** Never throws: the transaction's outcome is settled, and a commit must not be reported as a failure. */
        @Override
        public void close() {
            // H2 keeps a statement's timeout for the whole connection.
            try (Statement statement = connection.createStatement()) {
                statement.setQueryTimeout(query);
                connection.setNetworkTimeout(Runnable::run, network);
            } catch (SQLException | RuntimeException e) {
                LogFactory.getLog(Database.class).debug("Could not reset a connection", e);
            }
        }
    }
}
