package io.skillregistry.spring.internal;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSuspensionNotSupportedException;
import org.springframework.transaction.jta.JtaTransactionManager;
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

    private static final TransactionDefinition SUSPEND =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
    private static final TransactionTemplate NEW = new TransactionTemplate(
            new EmptyTransactions(), new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));

    /** @param context the application context, if there is one */
    static void run(Object context, Runnable work) {
        // JTA keeps its transaction apart from the thread's resources, so only its own manager can suspend it.
        if (TransactionSynchronizationManager.isActualTransactionActive() && context instanceof BeanFactory beans) {
            for (PlatformTransactionManager manager : beans.getBeanProvider(PlatformTransactionManager.class)) {
                if (manager instanceof JtaTransactionManager) {
                    try {
                        new TransactionTemplate(manager, SUSPEND)
                                .executeWithoutResult(none -> NEW.executeWithoutResult(status -> work.run()));
                        return;
                    } catch (TransactionSuspensionNotSupportedException e) {
                        // With only a UserTransaction, it is better to run inside it than to lose the event.
                    }
                }
            }
        }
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
