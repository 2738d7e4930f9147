package io.skillregistry.spring.shell;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;

/** Finds where the settings put the service's configuration, skills and data, so that bubblewrap can hide them. */
final class ServicePaths {

    private static final Pattern OWN =
            Pattern.compile("(?:skills\\.(?!shell\\.)|spring\\.(?:config|datasource|ssl|servlet)\\."
                    + "|server\\.(?:ssl|tomcat)\\.|logging\\.file).*");

    /** A path among the system's programs, which may stand in a URL or in a list, or start from the root without a slash. */
    private static final Pattern SYSTEM_PATH =
            Pattern.compile("(?<![\\w.-])(?<![\\w-]/)(?:usr|lib\\w*|s?bin)/[\\w.+@ /-]+");

    private ServicePaths() {}

    static Set<Path> in(ConfigurableEnvironment environment) {
        // A configuration file's source is named after its path.
        List<String> texts = new ArrayList<>();
        environment.getPropertySources().forEach(source -> texts.add(source.getName()));
        for (var source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                for (ConfigurationPropertyName name : names) {
                    var property =
                            OWN.matcher(name.toString()).matches() ? source.getConfigurationProperty(name) : null;
                    if (property != null) {
                        texts.add(environment.resolvePlaceholders(
                                property.getValue().toString()));
                    }
                }
            }
        }
        Set<Path> paths = new TreeSet<>();
        texts.forEach(text ->
                SYSTEM_PATH.matcher(text).results().forEach(match -> paths.add(Path.of("/", match.group()))));
        return paths;
    }
}
