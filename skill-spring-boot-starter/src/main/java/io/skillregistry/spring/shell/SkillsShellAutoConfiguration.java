package io.skillregistry.spring.shell;

import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellCommand;
import io.skillregistry.shell.ShellListener;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import java.nio.file.Path;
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
@EnableConfigurationProperties(SkillsShellProperties.class)
public final class SkillsShellAutoConfiguration {

    SkillsShellAutoConfiguration() {}

    /** It is never lazy, so that a sandbox that cannot run fails the start and not a chat. */
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    SkillShell skillShell(
            SkillsShellProperties properties,
            ObjectProvider<Sandbox> sandbox,
            ObjectProvider<ShellListener> listeners,
            ApplicationEventPublisher events) {
        SkillShell.Builder builder = SkillShell.builder()
                .skills(properties.getSkills())
                .tenantSkills(properties.getTenantSkills())
                .sandbox(sandbox.getIfAvailable(() -> sandbox(properties)))
                .timeout(properties.getTimeout())
                .network(properties.isNetwork())
                .mounts(properties.getMounts().stream().map(Path::of).toList())
                .memory(properties.getMemory().toBytes())
                .processes(properties.getProcesses())
                .disk(properties.getDisk().toBytes())
                .output(properties.getOutput().toBytes())
                .commands(properties.getCommands())
                .maxAge(properties.getMaxAge())
                .totalDisk(properties.getTotalDisk().toBytes());
        String directory = properties.getDirectory();
        if (directory != null) {
            builder.directory(Path.of(directory));
        }
        listeners.orderedStream().forEach(builder::listener);
        return builder.listener(new ShellListener() {
                    @Override
                    public void onResult(ShellCommand.Result result) {
                        events.publishEvent(new SkillCommandEvent(this, result));
                    }
                })
                .build();
    }

    private static Sandbox sandbox(SkillsShellProperties properties) {
        if (properties.getSandbox() == SkillsShellProperties.Kind.CONTAINER) {
            return Sandbox.container(
                    properties.getImage(), properties.getContainerCommand(), properties.getContainerOptions());
        }
        if (!properties.getImage().isEmpty()) {
            throw new IllegalArgumentException(
                    "skills.shell.image is set, but bubblewrap uses no image. Set skills.shell.sandbox=container, or remove it.");
        }
        return Sandbox.bubblewrap();
    }
}
