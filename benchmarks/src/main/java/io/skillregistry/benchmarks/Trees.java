package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** Makes flat trees that every peer can load from a folder of real skills, and keeps them for later runs. */
final class Trees {

    /** The registry reads a file again for as long as it is under two seconds old. */
    static final FileTime PAST = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));

    private static final Pattern FILE = Pattern.compile("(?s)---\n(.*?\n)---\n(.*)");
    private static final Pattern TOP_LEVEL_KEY = Pattern.compile("(?m)^(?=[^\\s#-])");
    private static final Pattern KEPT_KEY = Pattern.compile("(description|license|compatibility|metadata):");
    /** Peers that split lines instead of reading YAML take these for the block's end, the name, or no description. */
    private static final Pattern TRIPS_A_PEER = Pattern.compile("---|\\sname\\s*:|description: *\n");

    private static final List<String> RESOURCES =
            List.of("scripts/run.py", "references/guide.md", "references/api.md", "assets/template.txt");

    interface Maker {
        void make(Path folder) throws IOException;
    }

    /** A real skill, as typed, without its name and the keys that some peer refuses. */
    private record Template(String stem, String frontmatter, String body) {}

    private final List<Template> templates = new ArrayList<>();
    private final int found;
    private final Path home;

    Trees(Path skills, Path target) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(skills.toRealPath())) {
            files = all.filter(path -> path.endsWith("SKILL.md") && Files.isRegularFile(path))
                    .sorted()
                    .toList();
        }
        for (Path file : files) {
            template(file).ifPresent(templates::add);
        }
        if (templates.isEmpty()) {
            throw new IllegalArgumentException(
                    skills + " holds no SKILL.md with valid YAML, a description and a body.");
        }
        // So that the first hundred are a sample of all, and not one author's.
        Collections.shuffle(templates, new Random(1));
        this.found = files.size();
        this.home = target.resolve(Integer.toHexString(templates.toString().hashCode()));
    }

    private static Optional<Template> template(Path file) throws IOException {
        Matcher parts = FILE.matcher(new String(Files.readAllBytes(file), UTF_8).replace("\r\n", "\n"));
        if (!parts.matches() || parts.group(2).isBlank()) {
            return Optional.empty();
        }
        String frontmatter = TOP_LEVEL_KEY
                .splitAsStream(parts.group(1))
                .filter(entry -> KEPT_KEY.matcher(entry).lookingAt())
                .collect(Collectors.joining());
        String folder = requireNonNull(file.getParent()).getFileName().toString();
        String stem = folder.substring(0, Math.min(50, folder.length())).toLowerCase(Locale.ROOT) + "-";
        return meetsSpecification(frontmatter)
                        && !TRIPS_A_PEER.matcher(frontmatter).find()
                ? Optional.of(new Template(
                        stem.replaceAll("[^a-z0-9]+", "-").replaceFirst("^-", "s-"), frontmatter, parts.group(2)))
                : Optional.empty();
    }

    private static boolean meetsSpecification(String frontmatter) {
        try {
            Map<String, Object> keys = new Yaml(new SafeConstructor(new LoaderOptions())).load(frontmatter);
            return keys != null
                    && isText(keys.get("description"), 1024)
                    && isText(keys.getOrDefault("license", "none"), Integer.MAX_VALUE)
                    && isText(keys.getOrDefault("compatibility", "any"), 500)
                    && keys.getOrDefault("metadata", Map.of()) instanceof Map;
        } catch (YAMLException | ClassCastException e) {
            return false;
        }
    }

    private static boolean isText(@Nullable Object value, int longest) {
        return value instanceof String text && !text.isBlank() && text.length() <= longest;
    }

    String describe() {
        return "The trees repeat " + Report.count(templates.size()) + " of " + Report.count(found)
                + " real skills under new names, with the specification's keys as typed and no `allowed-tools`;"
                + " the rest would trip a peer. Every third skill has four resource files. The page cache is warm.";
    }

    /** Returns a root of this many skills. A larger tree holds every skill of a smaller one. */
    Path of(int size) throws IOException, InterruptedException {
        return kept("skills-" + size, root -> {
            for (int i = 0; i < size; i++) {
                Template template = templates.get(i % templates.size());
                String name = template.stem() + i;
                Path folder = root.resolve(name);
                write(
                        folder.resolve("SKILL.md"),
                        "---\nname: " + name + "\n" + template.frontmatter() + "---\n" + template.body());
                for (String resource : i % 3 == 0 ? RESOURCES : List.<String>of()) {
                    write(folder.resolve(resource), ("# A line of " + resource + "\n").repeat(40));
                }
            }
        });
    }

    /** Returns a folder that is made once. One that was left half made is made again. */
    Path kept(String name, Maker maker) throws IOException, InterruptedException {
        Path folder = home.resolve(name);
        Path done = home.resolve(name + ".done");
        if (!Files.exists(done) || !Files.exists(folder)) {
            System.err.println("Making " + name);
            FileSystemUtils.deleteRecursively(folder);
            maker.make(Files.createDirectories(folder));
            try (Stream<Path> all = Files.walk(folder)) {
                for (Path path : all.toList()) {
                    Files.setLastModifiedTime(path, PAST);
                }
            }
            // Or the next measurement shares the disk with the write-back.
            new ProcessBuilder("sync").start().waitFor();
            Files.writeString(done, "");
        }
        return folder;
    }

    static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
