package io.skillregistry.spring.console;

import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.StringUtils;

/**
 * The {@code skills.console.*} properties.
 *
 * @param enabled Whether to serve the operator's pages. They need Spring MVC, and Spring Security unless the server listens on loopback only.
 * @param path Path of the console, below the context path.
 * @param role Role that every page and call needs, with Spring Security.
 * @param links Links to the application's own pages, by their labels. Each gets the parameter tenant.
 */
@ConfigurationProperties("skills.console")
record SkillsConsoleProperties(
        boolean enabled,
        @DefaultValue("/skills") String path,
        @DefaultValue("SKILLS_ADMIN") String role,
        @DefaultValue Map<String, String> links) {

    SkillsConsoleProperties {
        if (!path.matches("(/[\\w.~-]+)*/?")) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.console.path", path, "Give a plain path that starts with a slash, such as /admin/skills.");
        }
        if (role.isBlank() || role.startsWith("ROLE_")) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.console.role", role, "Give a role without the prefix ROLE_, such as SKILLS_ADMIN.");
        }
        path = StringUtils.trimTrailingCharacter(path, '/');
    }
}
