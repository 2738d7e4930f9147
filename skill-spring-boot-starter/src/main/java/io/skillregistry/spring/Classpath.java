package io.skillregistry.spring;

import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.spring.internal.UriPaths;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ResourceUtils;
import org.springframework.util.StringUtils;

/**
 * Finds a folder in every entry of the module path and the classpath. Asking the class loader would miss jars that have no directory
 * entries, as most published skill jars do, so each jar's own index is read. Modules come first, in the order of their path, without what {@code --patch-module} adds.
 */
final class Classpath {

    /** The default roots of the bundled scope. */
    static final List<String> BUNDLED = List.of("skills", "META-INF/skills", "META-INF/resources/skills");

    private static final Log LOG = LogFactory.getLog(Classpath.class);

    private final RegistryBuilder builder;
    private final SkillScope scope;
    private final List<String> folders;
    private final Set<String> seen = new HashSet<>();
    private boolean found;

    /** An object serves for one search. */
    Classpath(RegistryBuilder builder, SkillScope scope, List<String> folders) {
        this.builder = builder;
        this.scope = scope;
        this.folders = folders;
    }

    /** Returns the folder that a root such as {@code classpath:/skills/} names, or null for any other kind of root. */
    static @Nullable String folderOf(String root) {
        if (!root.startsWith("classpath:") && !root.startsWith("classpath*:")) {
            return null;
        }
        String folder =
                StringUtils.cleanPath(root.substring(root.indexOf(':') + 1)).replaceAll("^/+|/+$", "");
        if (folder.isEmpty() || folder.startsWith("..") || folder.contains("*")) {
            throw new IllegalArgumentException("A classpath root must name one folder, as in classpath:skills.");
        }
        return folder;
    }

    /** Adds a root for each entry that has one of the folders, in classpath order. Returns whether there was any. */
    boolean addRoots(ClassLoader loader) {
        if (NativeDetector.inNativeImage()) {
            folders.forEach(folder -> nativeImage(loader, folder));
        } else {
            loader(loader);
        }
        return found;
    }

    /** An image has no jars. It merges all classpath entries into one file system, which is listed as Spring lists it. */
    private void nativeImage(ClassLoader loader, String folder) {
        URL url = loader.getResource(folder);
        if (url == null) {
            return;
        }
        try {
            Path root = open(ResourceUtils.toURI(url));
            try (Stream<Path> files = Files.walk(root)) {
                List<String> paths = files.filter(Files::isRegularFile)
                        .map(file -> StringUtils.cleanPath(root.relativize(file).toString()))
                        .toList();
                URI location = URI.create("classpath:/" + UriPaths.encode(folder) + "/");
                add(new ClasspathSource(
                        scope, location, paths, path -> new ClassPathResource(folder + "/" + path, loader)));
            }
        } catch (IOException | URISyntaxException e) {
            LOG.warn("Cannot look for skills in " + url + ": " + e);
        }
    }

    private static Path open(URI uri) throws IOException {
        try {
            return Path.of(uri);
        } catch (FileSystemNotFoundException notOpenYet) {
            // The whole process shares this file system, so it is never closed.
            return FileSystems.newFileSystem(uri, Map.of()).provider().getPath(uri);
        }
    }

    private void loader(ClassLoader loader) {
        if (loader.getParent() != null) {
            loader(loader.getParent());
        }
        if (loader.equals(ClassLoader.getSystemClassLoader())) {
            modules().forEach(this::module);
            // This holds an executable jar itself, where Boot leaves the application's own META-INF.
            pathList("java.class.path").forEach(entry -> entry(entry.toURI().toString()));
        }
        if (loader instanceof URLClassLoader urls) {
            for (URL url : urls.getURLs()) {
                entry(url.toString());
            }
        }
    }

    /** Returns the jars and folders of the application's modules, in the order of the module path. */
    private static List<Path> modules() {
        List<Path> resolved = ModuleLayer.boot().configuration().modules().stream()
                .flatMap(module -> module.reference().location().stream())
                .filter(location -> "file".equals(location.getScheme()))
                .map(Path::of)
                .sorted()
                .toList();
        // An entry is a module or a folder of modules, and the JVM leaves out those that nothing requires.
        return pathList("jdk.module.path").stream()
                .flatMap(entry -> resolved.stream()
                        .filter(module -> entry.equals(canonical(module.toFile()))
                                || entry.equals(canonical(module.toFile().getParentFile()))))
                .toList();
    }

    private static List<File> pathList(String property) {
        return Stream.of(StringUtils.tokenizeToStringArray(System.getProperty(property, ""), File.pathSeparator))
                .map(entry -> canonical(new File(entry)))
                .toList();
    }

    /** As the launcher does, which looks for a linked jar's Class-Path beside the jar itself. */
    private static File canonical(File entry) {
        try {
            return entry.getCanonicalFile();
        } catch (IOException e) {
            return entry;
        }
    }

    /** The JVM ignores the Class-Path of a jar that is a module, and so does this. */
    private void module(Path module) {
        try {
            file(module);
        } catch (IOException e) {
            LOG.warn("Cannot look for skills in the module " + module + ": " + e);
        }
    }

    private void entry(String url) {
        try {
            URI uri = ResourceUtils.toURI(url);
            if ("file".equals(uri.getScheme())) {
                // A class loader takes file:lib/skills.jar from the working directory, but Path.of refuses it.
                Path file =
                        uri.isOpaque() ? Path.of(uri.getSchemeSpecificPart()).toAbsolutePath() : Path.of(uri);
                for (String relative : StringUtils.tokenizeToStringArray(file(file), " ")) {
                    entry(file.toUri().resolve(relative).toString());
                }
            } else if (seen.add(url) && uri.toURL().openConnection() instanceof JarURLConnection nested) {
                // The class loader owns this jar, and keeps it open.
                jar(
                        nested.getJarFile(),
                        uri.toString().replaceFirst("!/[^!]*$", "!/"),
                        Objects.requireNonNullElse(nested.getEntryName(), ""));
            }
        } catch (IOException | URISyntaxException | IllegalArgumentException e) {
            LOG.warn("Cannot look for skills in the classpath entry " + url + ": " + e);
        }
    }

    /** Searches a folder or a jar. Returns the Class-Path of the jar's manifest, if it has one. */
    private @Nullable String file(Path entry) throws IOException {
        if (!Files.exists(entry) || !seen.add(entry.toRealPath().toString())) {
            return null;
        }
        if (Files.isDirectory(entry)) {
            for (String folder : folders) {
                if (Files.isDirectory(entry.resolve(folder))) {
                    builder.addRoot(scope, entry.resolve(folder));
                    found = true;
                }
            }
            return null;
        }
        try (JarFile jar = new JarFile(entry.toFile(), false)) {
            jar(jar, "jar:" + entry.toUri().toString().replace("!", "%21") + "!/", "");
            return jar.getManifest() == null
                    ? null
                    : jar.getManifest().getMainAttributes().getValue("Class-Path");
        } catch (ZipException notAJar) {
            return null;
        }
    }

    private void jar(JarFile jar, String base, String inside) {
        List<String> names = jar.stream()
                .filter(entry -> !entry.isDirectory())
                .map(JarEntry::getName)
                .toList();
        for (String folder : folders) {
            String prefix = inside + folder + "/";
            List<String> paths = names.stream()
                    .filter(name -> name.startsWith(prefix))
                    .map(name -> name.substring(prefix.length()))
                    .toList();
            add(new ClasspathSource(scope, URI.create(base + UriPaths.encode(prefix)), paths));
        }
    }

    private void add(ClasspathSource source) {
        if (!source.paths().isEmpty()) {
            builder.addSource(source);
            found = true;
        }
    }
}
