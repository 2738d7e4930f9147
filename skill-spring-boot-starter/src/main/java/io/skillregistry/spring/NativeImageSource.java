package io.skillregistry.spring;

import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.internal.UriPaths;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ResourceUtils;
import org.springframework.util.StringUtils;

/**
 * A folder among the resources of a native image. An image has no jars to read. It merges the folders of all classpath
 * entries into one file system, which is listed here as Spring's own resource scanning lists it.
 */
record NativeImageSource(SkillScope scope, String folder, URL url, ClassLoader loader) implements SkillSource {

    /** Adds a source for each of the folders that the image has. Returns whether there was any. */
    static boolean addAll(RegistryBuilder builder, SkillScope scope, List<String> folders, ClassLoader loader) {
        boolean found = false;
        for (String folder : folders) {
            URL url = loader.getResource(folder);
            if (url != null) {
                builder.addSource(new NativeImageSource(scope, folder, url, loader));
                found = true;
            }
        }
        return found;
    }

    @Override
    public URI location() {
        return URI.create("classpath:/" + UriPaths.encode(folder) + "/");
    }

    @Override
    public Map<String, String> list() throws IOException {
        Path root = root();
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(Files::isRegularFile)
                    .collect(Collectors.toMap(
                            file -> StringUtils.cleanPath(root.relativize(file).toString()), file -> ""));
        }
    }

    @Override
    public InputStream open(String path) throws IOException {
        return new ClassPathResource(folder + "/" + path, loader).getInputStream();
    }

    private Path root() throws IOException {
        try {
            URI uri = ResourceUtils.toURI(url);
            try {
                return Path.of(uri);
            } catch (FileSystemNotFoundException notOpenYet) {
                // The whole process shares this file system, so it is never closed.
                return FileSystems.newFileSystem(uri, Map.of()).provider().getPath(uri);
            }
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    @Override
    public Trust trust() {
        return Trust.APPLICATION;
    }
}
