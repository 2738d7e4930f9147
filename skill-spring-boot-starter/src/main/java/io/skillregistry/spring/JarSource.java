package io.skillregistry.spring;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.internal.UriPaths;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NotDirectoryException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A folder in a jar on the classpath, which does not change while the application runs.
 *
 * @param files null if no classpath entry has the folder
 */
record JarSource(SkillScope scope, URI location, @Nullable Map<String, String> files) implements SkillSource {

    static JarSource missing(SkillScope scope, String folder) {
        return new JarSource(scope, URI.create("classpath:/" + UriPaths.encode(folder)), null);
    }

    @Override
    public Optional<String> changeToken() {
        return Optional.of("");
    }

    @Override
    public Map<String, String> list() throws IOException {
        if (files == null) {
            throw new NotDirectoryException(location.toString());
        }
        return files;
    }

    @Override
    public InputStream open(String path) throws IOException {
        return URI.create(location + UriPaths.encode(path)).toURL().openStream();
    }

    @Override
    public Trust trust() {
        return Trust.APPLICATION;
    }
}
