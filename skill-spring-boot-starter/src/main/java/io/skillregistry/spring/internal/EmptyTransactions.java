package io.skillregistry.spring.internal;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Runs work in a transaction that has no resource and always commits, with the caller's suspended. A transaction of the
 * application's own manager would take a connection for every event, and lose the event while the database is down.
 */
@SuppressWarnings("serial") // It is never serialized.
final class EmptyTransactions extends AbstractPlatformTransactionManager {

    private static final TransactionTemplate NEW = new TransactionTemplate(
            new EmptyTransactions(), new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));

    static void run(Runnable work) {
        NEW.executeWithoutResult(status -> work.run());
    }

    @Override
    protected Object doGetTransaction() {
        return this;
    }

    /** Whatever is bound to the thread is suspended, whichever manager bound it. */
    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return true;
    }

    @Override
    protected Object doSuspend(Object transaction) {
        Map<Object, Object> resources = new HashMap<>(TransactionSynchronizationManager.getResourceMap());
        resources.keySet().forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
        return resources;
    }

    @Override
    protected void doResume(@Nullable Object transaction, Object suspended) {
        ((Map<?, ?>) suspended).forEach(TransactionSynchronizationManager::bindResource);
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {}

    @Override
    protected void doCommit(DefaultTransactionStatus status) {}

    @Override
    protected void doRollback(DefaultTransactionStatus status) {}
}
