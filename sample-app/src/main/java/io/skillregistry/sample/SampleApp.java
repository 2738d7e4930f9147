package io.skillregistry.sample;

import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;

/** Starts the service. With {@code --folder=PATH} it shows that folder's skills in place of its own. */
@SpringBootApplication
public class SampleApp {

    public static void main(String[] args) {
        SpringApplication application = new SpringApplication(SampleApp.class);
        application.addInitializers(SampleApp::useFolder, StandInModel::startIfNeeded);
        application.run(args);
    }

    private static void useFolder(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        PropertySource<?> arguments =
                environment.getPropertySources().get(CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME);
        Object folder = arguments == null ? null : arguments.getProperty("folder");
        if (folder != null) {
            // A shell leaves the ~ of --folder=~/skills alone, and to this application's registry it is not the real
            // home.
            String path = folder.toString()
                    .replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(System.getProperty("user.home")));
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource(
                            "folder",
                            Map.of(
                                    "skills.roots.project[0]",
                                            Path.of(path).toAbsolutePath().toString(),
                                    "skills.roots.bundled", "",
                                    "skills.roots.user", "",
                                    "skills.roots.project-plugin", "",
                                    "skills.defaults.active", "")));
        }
    }
}
