package io.skillregistry.sample;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

/** Starts the service. With {@code --folder=PATH} or {@code --git=URI} it shows those skills in place of its own. */
@SpringBootApplication
public class SampleApp {

    public static void main(String[] args) {
        application().run(args);
    }

    static SpringApplication application() {
        SpringApplication application = new SpringApplication(SampleApp.class);
        application.addInitializers(SampleApp::useOtherSkills, ModelCalls::fillInConnection);
        return application;
    }

    private static void useOtherSkills(ConfigurableApplicationContext context) {
        MutablePropertySources sources = context.getEnvironment().getPropertySources();
        PropertySource<?> arguments = sources.get(CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME);
        Object folder = arguments == null ? null : arguments.getProperty("folder");
        Object git = arguments == null ? null : arguments.getProperty("git");
        if (folder == null && git == null) {
            return;
        }
        Map<String, Object> properties = new HashMap<>(Map.of(
                "skills.roots.bundled", "",
                "skills.roots.user", "",
                "skills.roots.project-plugin", "",
                "skills.defaults.active", ""));
        if (folder == null) {
            properties.put("skills.roots.project", "");
        } else {
            properties.put("skills.roots.project[0]", absolute(folder.toString()));
            properties.put("skills.roots.claude-project", AgentFolders.in(absolute(folder.toString())));
        }
        if (git != null) {
            String uri = git.toString();
            properties.put("skills.sources.git.sample.uri", uri.contains(":") ? uri : absolute(uri));
        }
        // These beat application.yml, but not what else the command line says.
        sources.addAfter(
                CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME,
                new MapPropertySource("otherSkills", properties));
    }

    /** A shell leaves the ~ of --folder=~/skills alone, and to this application's registry it is not the real home. */
    private static String absolute(String path) {
        String home = Matcher.quoteReplacement(System.getProperty("user.home"));
        return Path.of(path.replaceFirst("^~(?=/|$)", home)).toAbsolutePath().toString();
    }
}
