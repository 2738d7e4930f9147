package io.skillregistry.spring.test;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.eval.SkillsEvalAutoConfiguration;
import io.skillregistry.spring.git.SkillsGitAutoConfiguration;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ReflectionUtils;

/** The context of a {@link SkillsTest}. The database and the repository have auto-configurations that it leaves out. */
@ImportAutoConfiguration({
    SkillsAutoConfiguration.class,
    SkillsGitAutoConfiguration.class,
    SkillsEvalAutoConfiguration.class
})
final class SkillsSlice implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    private static final String GIT = "skills.sources.git";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        // This folder is never created.
        Path noHome = Path.of(System.getProperty("java.io.tmpdir"), "no-home-" + UUID.randomUUID());
        Map<String, Object> forced = new HashMap<>(Map.of(
                "skills.user-home", noHome.toString(), "skills.store.type", "memory", "skills.watch.enabled", false));
        Binder binder = Binder.get(context.getEnvironment());
        binder.bindOrCreate("skills", SkillsProperties.class).roots().forEach((scope, roots) -> {
            List<String> kept =
                    roots.stream().filter(root -> !isInHome(root.strip())).toList();
            if (kept.size() < roots.size()) {
                forced.put("skills.roots." + scope, kept);
            }
        });
        boolean leavesSkillsOut = forced.keySet().stream().anyMatch(key -> key.startsWith("skills.roots."))
                || !binder.bind("skills.repository.type", String.class)
                        .orElse("none")
                        .equalsIgnoreCase("none");
        if (leavesSkillsOut) {
            context.getBeanFactory().addBeanPostProcessor(new UnknownPatterns());
        }
        for (String id : binder.bind(GIT, Bindable.mapOf(String.class, Object.class))
                .orElse(Map.of())
                .keySet()) {
            String prefix = GIT + "." + id + ".";
            forced.put(prefix + "cache-dir", "");
            forced.put(prefix + "poll-interval", "0");
            // There is no repository to hold its skills for review, so they are checked as the branch has them.
            forced.put(prefix + "review", false);
            // A login's files are only read, and are of no use in a home folder that does not exist.
            for (String file : List.of(prefix + "private-key", prefix + "known-hosts")) {
                binder.bind(ConfigurationPropertyName.adapt(file, '.'), Bindable.of(String.class))
                        .ifBound(path -> forced.put(
                                file,
                                path.startsWith("~") ? System.getProperty("user.home") + path.substring(1) : path));
            }
        }
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("skillsTest", forced));
    }

    /** The project itself is often below the home folder, so of absolute paths only those into its hidden folders count. */
    private static boolean isInHome(String root) {
        String path = root.replaceFirst("^file:(//)?", "").replace('\\', '/');
        return path.startsWith("~")
                || path.startsWith(System.getProperty("user.home").replace('\\', '/') + "/.");
    }

    /** A pattern that matches no skill here may name one that the test leaves out, so that is only a note. */
    private static final class UnknownPatterns implements BeanPostProcessor {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Registry registry)) {
                return bean;
            }
            InvocationHandler handler = (proxy, method, arguments) -> method.getName()
                            .equals("problems")
                    ? registry.problems().stream().map(UnknownPatterns::soften).toList()
                    : ReflectionUtils.invokeMethod(method, registry, arguments);
            return Proxy.newProxyInstance(Registry.class.getClassLoader(), new Class<?>[] {Registry.class}, handler);
        }

        private static Problem soften(Problem problem) {
            return problem.location().toString().startsWith("property:skills.defaults.")
                            && problem.severity() == Problem.Severity.WARNING
                    ? Problem.of(Problem.Severity.INFO, problem.location(), problem.line(), problem.message())
                    : problem;
        }
    }
}
