package io.skillregistry.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.StringUtils;

/** Turns the paths in properties into absolute ones. */
public record Locations(Path projectDir, Path userHome) {

    public static Locations of(String projectDir, @Nullable String userHome) {
        Path workingDir = Path.of("").toAbsolutePath();
        Locations system = new Locations(
                workingDir, Path.of(System.getProperty("user.home")).toAbsolutePath());
        Path home = userHome == null ? system.userHome() : system.resolve("skills.user-home", userHome);
        return new Locations(new Locations(workingDir, home).resolve("skills.project-dir", projectDir), home);
    }

    /** Resolves a path, {@code ~/path} or {@code file:path}; the property's name is for the error. */
    public Path resolve(String property, String value) {
        String path = value.strip();
        try {
            if (path.startsWith("file:")) {
                path = StringUtils.uriDecode(path.substring("file:".length()), UTF_8)
                        .replaceFirst("^///", "/")
                        .replaceFirst("^/(?=[A-Za-z]:/)", "");
            }
            if (path.isEmpty() || path.matches("(?s)(classpath\\*?:|[a-zA-Z]{2,}://).*")) {
                throw new IllegalArgumentException("it is not a path");
            }
            boolean inHome = path.equals("~") || path.startsWith("~/") || path.startsWith("~\\");
            return (inHome ? userHome.resolve("." + path.substring(1)) : projectDir.resolve(path)).normalize();
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException(
                    property, value, "Give a path, which may start with ~/ or file: (" + e.getMessage() + ").");
        }
    }
}
