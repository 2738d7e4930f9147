package io.skillregistry.spring.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.skillregistry.shell.KubernetesSandbox;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellCommand;
import io.skillregistry.shell.ShellListener;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.Events;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

/** Makes the {@link SkillShell} bean, with the application's {@link Sandbox} and {@link ShellListener} beans if it has any. */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@ConditionalOnFlag(name = "skills.shell.enabled")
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
            ObjectProvider<KubernetesSandbox> kubernetes,
            ObjectProvider<ShellListener> listeners,
            ApplicationEventPublisher events,
            ConfigurableEnvironment environment) {
        SkillShell.Builder builder = SkillShell.builder()
                .skills(properties.skills())
                .tenantSkills(properties.tenantSkills())
                .timeout(properties.timeout())
                .network(properties.network())
                .mounts(properties.mounts().stream()
                        .map(mount -> skills.locations().resolve("skills.shell.mounts", mount))
                        .toList())
                .environment(properties.environment())
                .imageSize(properties.imageSize().toBytes())
                .memory(properties.memory().toBytes())
                .processes(properties.processes())
                .disk(properties.disk().toBytes())
                .output(properties.output().toBytes())
                .commands(properties.commands())
                .maxAge(properties.maxAge())
                .totalDisk(properties.totalDisk().toBytes());
        Sandbox own = sandbox.getIfAvailable();
        if (own == null && properties.sandbox() == SkillsShellProperties.Kind.KUBERNETES) {
            builder.kubernetes(kubernetes.getIfAvailable(() -> {
                throw new IllegalStateException(
                        "skills.shell.sandbox=kubernetes needs a library. Add io.fabric8:kubernetes-client 8.");
            }));
        } else {
            builder.sandbox(own != null ? own : sandbox(properties, environment));
        }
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

    private static Sandbox sandbox(SkillsShellProperties properties, ConfigurableEnvironment environment) {
        if (properties.sandbox() == SkillsShellProperties.Kind.CONTAINER) {
            return Sandbox.container(properties.image(), properties.containerCommand(), properties.containerOptions());
        }
        if (!properties.image().isEmpty()) {
            throw new IllegalArgumentException(
                    "skills.shell.image is set, but bubblewrap uses no image. Set skills.shell.sandbox=container or kubernetes, or remove it.");
        }
        return Sandbox.bubblewrap(ServicePaths.in(environment));
    }

    /** The client is not a bean, so that the application's own is neither replaced nor made ambiguous. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(KubernetesClient.class)
    @ConditionalOnProperty(name = "skills.shell.sandbox", havingValue = "kubernetes")
    static final class Kubernetes implements DisposableBean {

        private @Nullable KubernetesClient made;

        @Bean
        @Lazy
        @ConditionalOnMissingBean
        KubernetesSandbox skillsKubernetesSandbox(
                SkillsProperties skills,
                SkillsShellProperties properties,
                ObjectProvider<KubernetesClient> clients,
                ApplicationContext context)
                throws IOException {
            String application = context.getEnvironment().getProperty("spring.application.name", "");
            if (application.isBlank()) {
                throw new IllegalStateException(
                        "Set spring.application.name. It keeps this application's pods from those"
                                + " of another that has the same conversation ids.");
            }
            SkillsShellProperties.Kubernetes settings = properties.kubernetes();
            String location = settings.podTemplate();
            String template = "";
            if (location != null) {
                template = location.startsWith("classpath:")
                        ? context.getResource(location).getContentAsString(UTF_8)
                        : Files.readString(
                                skills.locations().resolve("skills.shell.kubernetes.pod-template", location));
            }
            return new KubernetesSandbox(
                    clients.getIfUnique(() -> made = new KubernetesClientBuilder().build()),
                    settings.namespace(),
                    properties.image(),
                    application,
                    template,
                    settings.pods());
        }

        @Override
        public void destroy() {
            if (made != null) {
                made.close();
            }
        }
    }
}
