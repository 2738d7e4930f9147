package io.skillregistry.spring;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.internal.UriPaths;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NotDirectoryException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.core.io.InputStreamSource;

/**
 * A folder in a jar or in a native image, which does not change while the application runs.
 *
 * @param paths of its files, and none if no classpath entry has the folder
 */
record ClasspathSource(SkillScope scope, URI location, List<String> paths, Function<String, InputStreamSource> files)
        implements SkillSource {

    /** The files are read from the URLs below the location. */
    ClasspathSource(SkillScope scope, URI location, List<String> paths) {
        this(
                scope,
                location,
                paths,
                path -> () ->
                        URI.create(location + UriPaths.encode(path)).toURL().openStream());
    }

    @Override
    public Optional<String> changeToken() {
        return Optional.of("");
    }

    @Override
    public Map<String, String> list() throws IOException {
        if (paths.isEmpty()) {
            throw new NotDirectoryException(location.toString());
        }
        return paths.stream().distinct().collect(Collectors.toMap(path -> path, path -> ""));
    }

    @Override
    public InputStream open(String path) throws IOException {
        return files.apply(path).getInputStream();
    }

    @Override
    public Trust trust() {
        return Trust.APPLICATION;
    }
}
