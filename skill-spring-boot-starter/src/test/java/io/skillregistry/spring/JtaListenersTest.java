package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.geronimo.transaction.manager.TransactionManagerImpl;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.EventListener;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class JtaListenersTest {

    record Listener(TransactionManagerImpl jta, List<Integer> statuses) {

        @EventListener(SkillStateChangedEvent.class)
        void noteStatus() throws Exception {
            statuses.add(jta.getStatus());
        }
    }

    @Test
    void aListenerRunsOutsideTheCallersJtaTransactionWhichThenGoesOn() throws Exception {
        TransactionManagerImpl jta = new TransactionManagerImpl();
        assertThat(statusesHeard(jta, new JtaTransactionManager(jta, jta)))
                .containsExactly(Status.STATUS_NO_TRANSACTION);
    }

    private static List<Integer> statusesHeard(TransactionManagerImpl jta, JtaTransactionManager manager) {
        List<Integer> statuses = new ArrayList<>();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class))
                .withPropertyValues("skills.store.type=memory", "skills.default-roots=false")
                .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, Map.of("pdf/SKILL.md", "Forms.")))
                .withBean(JtaTransactionManager.class, () -> manager)
                .withBean(Listener.class, () -> new Listener(jta, statuses))
                .run(context -> new TransactionTemplate(manager).executeWithoutResult(transaction -> {
                    context.getBean(Registry.class).setState("pdf", SkillState.ACTIVE, StateScope.PROJECT);
                    assertThat(jta.getTransactionStatus()).isEqualTo(Status.STATUS_ACTIVE);
                }));
        return statuses;
    }

    @Test
    void whereItCannotBeSuspendedTheListenerStillHears() throws Exception {
        TransactionManagerImpl jta = new TransactionManagerImpl();
        JtaTransactionManager manager = new JtaTransactionManager((UserTransaction) jta);
        manager.setAutodetectTransactionManager(false);
        assertThat(statusesHeard(jta, manager)).containsExactly(Status.STATUS_ACTIVE);
    }
}
