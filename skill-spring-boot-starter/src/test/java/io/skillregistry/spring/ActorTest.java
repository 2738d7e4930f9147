package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Who is said to have made a change, where the principal is not in a servlet's thread. */
class ActorTest {

    private final List<String> actors = new CopyOnWriteArrayList<>();
    private final Authentication who = new TestingAuthenticationToken("ada", "pw", "ROLE_ADMIN");

    private void run(Consumer<Registry> steps) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class))
                .withPropertyValues("skills.store.type=memory", "skills.default-roots=false")
                .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, Map.of("pdf/SKILL.md", "Forms.")))
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    registry.addListener(change -> actors.add(change.actor()));
                    steps.accept(registry);
                });
    }

    @Test
    void aReactivePrincipalIsFoundWithContextPropagation() {
        Hooks.enableAutomaticContextPropagation();
        try {
            run(registry -> Mono.fromCallable(() -> registry.setState("pdf", SkillState.ACTIVE, StateScope.PROJECT))
                    .subscribeOn(Schedulers.boundedElastic())
                    .contextWrite(ReactiveSecurityContextHolder.withAuthentication(who))
                    .block());
        } finally {
            Hooks.disableAutomaticContextPropagation();
        }

        assertThat(actors).containsExactly("ada");
    }

    @Test
    void aPrincipalCanBeNamedForOneChange() {
        run(registry -> {
            SkillActor.as(who, () -> registry.setState("pdf", SkillState.ACTIVE, StateScope.PROJECT));
            registry.clearState("pdf", StateScope.PROJECT);
        });

        assertThat(actors).containsExactly("ada", "");
    }
}
