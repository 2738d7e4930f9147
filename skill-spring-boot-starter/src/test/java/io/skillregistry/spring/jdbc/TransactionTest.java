package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.skillregistry.Registry;
import io.skillregistry.StateChange;
import io.skillregistry.StateStoreException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionTest extends OnEachDatabase {

    @Test
    void aWriteNeitherJoinsNorCommitsTheCallersTransaction() {
        HikariDataSource pool = cluster.pool();
        // Wrapped once more, as tracing libraries do, so that the proxy cannot be seen and unwrapped.
        DataSource wrapped = new DelegatingDataSource(new TransactionAwareDataSourceProxy(pool));
        Registry registry = cluster.replica("ann", wrapped);
        cluster.jdbc.execute("CREATE TABLE orders (id INT)");

        new TransactionTemplate(new DataSourceTransactionManager(pool)).executeWithoutResult(transaction -> {
            new JdbcTemplate(pool).update("INSERT INTO orders VALUES (1)");
            registry.setState("pdf", DISABLE, PROJECT);
            transaction.setRollbackOnly();
        });

        assertThat(cluster.count("orders")).isZero();
        assertThat(cluster.replica("bob").isEnabled("pdf")).isFalse();
    }

    @Test
    void poolsWithAutoCommitOffAndStrictIsolationWork() throws Exception {
        List<Registry> replicas = Cluster.together(3, i -> {
            HikariDataSource pool = cluster.pool();
            pool.setAutoCommit(false);
            pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
            pool.setConnectionInitSql("SELECT 1");
            return cluster.replica("r" + i, pool);
        });
        Cluster.together(
                3,
                r -> IntStream.range(0, 10)
                        .mapToObj(i -> replicas.get(r).setState("pdf", ACTIVE, tenant(r + "-" + i)))
                        .toList());
        replicas.get(0).reload();

        assertThat(cluster.count("skill_state")).isEqualTo(30);
        assertThat(replicas.get(0).statesAt(tenant("2-9"))).containsKey("pdf");
    }

    @Test
    void aConnectionGoesBackAsItCame() throws SQLException {
        try (Connection connection = DriverManager.getConnection(cluster.url)) {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            cluster.replica("ann", new SingleConnectionDataSource(connection, true))
                    .setState("pdf", ACTIVE, PROJECT);

            assertThat(connection.getAutoCommit()).isTrue();
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(connection.getNetworkTimeout()).isZero();
            try (Statement statement = connection.createStatement()) {
                assertThat(statement.getQueryTimeout()).isZero();
            }
        }
    }

    @Test
    void aWriteThatTimedOutDoesNotCommitLater() throws SQLException {
        cluster.replica("ann");
        HikariDataSource pool = cluster.pool();
        pool.setMaximumPoolSize(1);
        Faulty source = new Faulty(pool);

        try (Database database = new Database(source, Duration.ofMillis(200), Schema.STATES);
                Connection taken = pool.getConnection()) {
            assertThatThrownBy(() -> database.write(sql -> sql.update("DELETE FROM skill_registry")))
                    .hasMessageContainingAll("no free connection in 200 ms", "Nothing was changed");
            await().until(() -> source.asked.get() == 1);
        }

        await().until(() -> source.returned.get() == 1);
        assertThat(cluster.count("skill_registry")).isOne();
    }

    @Test
    void aStatementThatWaitsForALockGivesItsConnectionBack() throws SQLException {
        cluster.replica("ann");
        Faulty source = new Faulty(cluster.pool());
        try (Database database = new Database(source, Duration.ofMillis(200), Schema.STATES);
                Connection holder = DriverManager.getConnection(cluster.url);
                Statement statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.executeUpdate("UPDATE skill_registry SET stamp = 0");

            assertThatThrownBy(() -> database.write(sql -> new StateTables(sql, "default").lockHead()))
                    .hasMessageContaining("Nothing was changed");
            await().until(() -> source.returned.get() == 1);
        }
    }

    @Test
    void aCommitWhoseAnswerIsLostSaysSoAndMemoryFollowsTheDatabase() {
        Faulty source = new Faulty(cluster.pool());
        Registry registry = cluster.replica("ann", source);
        List<StateChange> heard = Cluster.changes(registry);
        source.afterCommit = () -> {
            throw new SQLException("Connection reset", "08006");
        };

        assertThatThrownBy(() -> registry.setState("pdf", DISABLE, PROJECT))
                .hasMessageContaining("may have been stored");
        assertThat(registry.isEnabled("pdf")).isTrue();
        registry.reload();
        assertThat(heard).extracting(StateChange::current, StateChange::actor).containsExactly(tuple(DISABLE, "ann"));
    }

    @Test
    void readsNeverTouchTheDatabase() {
        Faulty source = new Faulty(cluster.pool());
        Registry registry = cluster.replica("ann", source);
        registry.setState("pdf", ACTIVE, tenant("acme"));
        int asked = source.asked.get();

        assertThat(registry.forTenant("acme").promptSection()).contains("pdf");
        assertThat(registry.forTenant("new").listActive()).isEmpty();
        assertThat(registry.statesAt(tenant("acme"))).hasSize(1);
        assertThat(registry.status().store()).doesNotContain("jdbc:").contains("\"default\"");
        assertThat(source.asked).hasValue(asked);
    }

    @Test
    void anOutageKeepsReadsFailsWritesShowsNoSecretAndEndsByItself() {
        Registry other = cluster.replica("bob");
        other.setState("pdf", DISABLE, PROJECT);
        cluster.set("poll-interval", Duration.ofMillis(20));
        Faulty source = new Faulty(cluster.pool());
        Registry registry = cluster.replica("ann", source);

        source.down = true;
        await().until(() -> registry.status().storeFailure().isPresent());
        other.setState("git", ACTIVE, PROJECT);
        assertThatThrownBy(() -> registry.setState("pdf", ACTIVE, PROJECT))
                .isInstanceOf(StateStoreException.class)
                .hasMessageContaining("Nothing was changed");
        assertThat(registry.statesAt(PROJECT)).isEqualTo(Map.of("pdf", DISABLE));
        assertThat(registry.status().storeFailure().orElseThrow())
                .contains("Refused")
                .doesNotContain("hunter2");

        source.down = false;
        await().untilAsserted(
                        () -> assertThat(registry.statesAt(PROJECT)).isEqualTo(Map.of("pdf", DISABLE, "git", ACTIVE)));
        assertThat(registry.status().storeFailure()).isEmpty();
    }
}
