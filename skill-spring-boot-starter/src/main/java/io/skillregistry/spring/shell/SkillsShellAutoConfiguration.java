package io.skillregistry.spring.shell;

import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellCommand;
import io.skillregistry.shell.ShellListener;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Events;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Makes the {@link SkillShell} bean, with the application's {@link Sandbox} and {@link ShellListener} beans if it has any. */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@ConditionalOnBooleanProperty("skills.shell.enabled")
@EnableConfigurationProperties({SkillsProperties.class, SkillsShellProperties.class})
public final class SkillsShellAutoConfiguration {

    SkillsShellAutoConfiguration() {}

    /** It is never lazy, so that a sandbox that cannot run fails the start and not a chat. */
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    SkillShell skillShell(
            SkillsProperties skills,
            SkillsShellProperties properties,
            ObjectProvider<Sandbox> sandbox,
            ObjectProvider<ShellListener> listeners,
            ApplicationEventPublisher events) {
        SkillShell.Builder builder = SkillShell.builder()
                .skills(properties.skills())
                .tenantSkills(properties.tenantSkills())
                .sandbox(sandbox.getIfAvailable(() -> sandbox(properties)))
                .timeout(properties.timeout())
                .network(properties.network())
                .mounts(properties.mounts().stream()
                        .map(mount -> skills.locations().resolve("skills.shell.mounts", mount))
                        .toList())
                .memory(properties.memory().toBytes())
                .processes(properties.processes())
                .disk(properties.disk().toBytes())
                .output(properties.output().toBytes())
                .commands(properties.commands())
                .maxAge(properties.maxAge())
                .totalDisk(properties.totalDisk().toBytes());
        String directory = properties.directory();
        if (directory != null) {
            builder.directory(skills.locations().resolve("skills.shell.directory", directory));
        }
        listeners.orderedStream().forEach(builder::listener);
        return builder.listener(new ShellListener() {
                    @Override
                    public void onResult(ShellCommand.Result result) {
                        Events.publish(events, new SkillCommandEvent(this, result));
                    }
                })
                .build();
    }

    private static Sandbox sandbox(SkillsShellProperties properties) {
        if (properties.sandbox() == SkillsShellProperties.Kind.CONTAINER) {
            return Sandbox.container(properties.image(), properties.containerCommand(), properties.containerOptions());
        }
        if (!properties.image().isEmpty()) {
            throw new IllegalArgumentException(
                    "skills.shell.image is set, but bubblewrap uses no image. Set skills.shell.sandbox=container, or remove it.");
        }
        return Sandbox.bubblewrap();
    }
}
