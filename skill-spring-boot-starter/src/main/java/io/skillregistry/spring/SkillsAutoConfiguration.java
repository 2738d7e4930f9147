package io.skillregistry.spring;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillSource;
import io.skillregistry.StateStore;
import io.skillregistry.TenantEraser;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.internal.Actors;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

/** Makes the {@link Registry} bean, unless the application has its own, and publishes either's changes as events. */
@AutoConfiguration
@ConditionalOnSkills
@EnableConfigurationProperties(SkillsProperties.class)
@Import({MissingLibraries.class, StartupReport.class})
public final class SkillsAutoConfiguration {

    private static final String CHAT_MEMORY = "org.springframework.ai.chat.memory.ChatMemory";

    SkillsAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Registry skillRegistry(
            SkillsProperties properties,
            ObjectProvider<SkillSource> sources,
            ObjectProvider<StateStore> store,
            ObjectProvider<RegistryBuilderCustomizer> customizers,
            ApplicationContext context) {
        ClassLoader loader = Objects.requireNonNullElseGet(context.getClassLoader(), ClassLoader::getSystemClassLoader);
        RegistryBuilder builder = new RegistrySetup(properties, loader)
                .builder(store.getIfAvailable())
                .actor(Actors.current(context));
        sources.orderedStream().forEach(builder::addSource);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    /** Each agent adds its own parts as well, but one may not have been built yet. */
    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(Registry.class)
    TenantEraser tenantEraser(
            Registry registry,
            ObjectProvider<LoadedSkills> conversations,
            ObjectProvider<SkillShell> shells,
            ObjectProvider<TenantEraser.Part> parts,
            ListableBeanFactory beans) {
        return TenantEraser.of(registry, tenant -> {
            List<String> remains = new ArrayList<>();
            conversations.forEach(store -> store.eraseTenant(tenant));
            shells.forEach(shell -> shell.deleteTenant(tenant));
            parts.forEach(part -> remains.addAll(part.erase(tenant)));
            if (ClassUtils.isPresent(CHAT_MEMORY, null)
                    && beans.getBeanNamesForType(ClassUtils.resolveClassName(CHAT_MEMORY, null)).length > 0) {
                remains.add("Its conversations in the application's ChatMemory, which may quote its skills.");
            }
            return remains;
        });
    }

    @Bean
    static EventBridge skillEventBridge(ApplicationEventPublisher publisher) {
        return new EventBridge(publisher);
    }

    @Bean
    static Events.SeparateListeners skillEventListenerFactory() {
        return new Events.SeparateListeners();
    }
}
