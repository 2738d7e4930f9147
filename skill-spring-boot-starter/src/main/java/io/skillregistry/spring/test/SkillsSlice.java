package io.skillregistry.spring.test;

import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.SkillsProperties;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The context of a {@link SkillsTest}. Git, the database and the repository have auto-configurations that it leaves out. */
@ImportAutoConfiguration(SkillsAutoConfiguration.class)
final class SkillsSlice implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        // This folder is never created.
        Path noHome = Path.of(System.getProperty("java.io.tmpdir"), "no-home-" + UUID.randomUUID());
        Map<String, Object> forced = new HashMap<>(Map.of(
                "skills.user-home", noHome.toString(), "skills.store.type", "memory", "skills.watch.enabled", false));
        Binder.get(context.getEnvironment())
                .bindOrCreate("skills", SkillsProperties.class)
                .roots()
                .forEach((scope, roots) -> {
                    List<String> kept = roots.stream()
                            .filter(root -> !isInHome(root.strip()))
                            .toList();
                    if (kept.size() < roots.size()) {
                        forced.put("skills.roots." + scope, kept);
                    }
                });
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("skillsTest", forced));
    }

    /** The project itself is often below the home folder, so of absolute paths only those into its hidden folders count. */
    private static boolean isInHome(String root) {
        String path = root.replaceFirst("^file:(//)?", "").replace('\\', '/');
        return path.startsWith("~")
                || path.startsWith(System.getProperty("user.home").replace('\\', '/') + "/.");
    }
}
