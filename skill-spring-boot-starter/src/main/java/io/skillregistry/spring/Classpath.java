package io.skillregistry.spring;

import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.zip.ZipException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ResourceUtils;
import org.springframework.util.StringUtils;

/**
 * Finds a folder in every entry of the classpath. Asking the class loader would miss jars that have no directory
 * entries, as most published skill jars do, so each jar's own index is read.
 */
final class Classpath {

    private static final Log LOG = LogFactory.getLog(Classpath.class);

    private final @Nullable ClassLoader loader;

    Classpath(@Nullable ClassLoader loader) {
        this.loader = loader;
    }

    /** Adds a root for each entry that has one of the folders, in classpath order. Returns whether there was any. */
    boolean addRoots(RegistryBuilder builder, SkillScope scope, List<String> folders) {
        Search search = new Search(builder, scope, folders);
        search.loader(loader == null ? ClassLoader.getSystemClassLoader() : loader);
        return search.found;
    }

    private static final class Search {
        private final RegistryBuilder builder;
        private final SkillScope scope;
        private final List<String> folders;
        private final Set<String> seen = new HashSet<>();
        boolean found;

        Search(RegistryBuilder builder, SkillScope scope, List<String> folders) {
            this.builder = builder;
            this.scope = scope;
            this.folders = folders;
        }

        void loader(ClassLoader loader) {
            if (loader.getParent() != null) {
                loader(loader.getParent());
            }
            // This holds an executable jar itself, where Boot leaves the application's own META-INF.
            if (loader.equals(ClassLoader.getSystemClassLoader())) {
                for (String entry : StringUtils.tokenizeToStringArray(
                        System.getProperty("java.class.path", ""), File.pathSeparator)) {
                    entry(canonical(new File(entry)).toURI().toString());
                }
            }
            if (loader instanceof URLClassLoader urls) {
                for (URL url : urls.getURLs()) {
                    entry(url.toString());
                }
            }
        }

        /** As the launcher does, which looks for a linked jar's Class-Path beside the jar itself. */
        private static File canonical(File entry) {
            try {
                return entry.getCanonicalFile();
            } catch (IOException e) {
                return entry;
            }
        }

        private void entry(String url) {
            try {
                URI uri = ResourceUtils.toURI(url);
                if ("file".equals(uri.getScheme())) {
                    // A class loader takes file:lib/skills.jar from the working directory, but Path.of refuses it.
                    file(uri.isOpaque() ? Path.of(uri.getSchemeSpecificPart()).toAbsolutePath() : Path.of(uri));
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

        private void file(Path entry) throws IOException {
            if (!Files.exists(entry) || !seen.add(entry.toRealPath().toString())) {
                return;
            }
            if (Files.isDirectory(entry)) {
                for (String folder : folders) {
                    if (Files.isDirectory(entry.resolve(folder))) {
                        builder.addRoot(scope, entry.resolve(folder));
                        found = true;
                    }
                }
                return;
            }
            String more;
            try (JarFile jar = new JarFile(entry.toFile(), false)) {
                jar(jar, "jar:" + entry.toUri().toString().replace("!", "%21") + "!/", "");
                more = jar.getManifest() == null
                        ? null
                        : jar.getManifest().getMainAttributes().getValue("Class-Path");
            } catch (ZipException notAJar) {
                return;
            }
            for (String relative : StringUtils.tokenizeToStringArray(more, " ")) {
                entry(entry.toUri().resolve(relative).toString());
            }
        }

        private void jar(JarFile jar, String base, String inside) {
            Map<String, Map<String, String>> files = new HashMap<>();
            List<String> prefixes =
                    folders.stream().map(folder -> inside + folder + "/").toList();
            for (JarEntry entry : Collections.list(jar.entries())) {
                for (String prefix : prefixes) {
                    if (entry.getName().startsWith(prefix) && !entry.isDirectory()) {
                        files.computeIfAbsent(prefix, key -> new HashMap<>())
                                .put(entry.getName().substring(prefix.length()), "");
                    }
                }
            }
            for (String prefix : prefixes) {
                if (files.containsKey(prefix)) {
                    builder.addSource(
                            new JarSource(scope, URI.create(base + JarSource.encode(prefix)), files.get(prefix)));
                    found = true;
                }
            }
        }
    }
}
