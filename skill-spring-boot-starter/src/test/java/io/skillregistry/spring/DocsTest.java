package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the manual to the code. */
class DocsTest {

    private static final Path DOCS = Path.of("../docs");

    @Test
    void thePropertiesPageIsGeneratedFromTheMetadata() throws IOException {
        JsonNode metadata =
                JsonMapper.shared().readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        Map<String, String> tables = metadata.get("properties")
                .valueStream()
                .filter(property -> property.get("name").asString().startsWith("skills."))
                .sorted(Comparator.comparing(property -> property.get("name").asString()))
                .collect(Collectors.groupingBy(
                        property -> property.get("name").asString().replaceFirst("^(skills(\\.[^.]+(?=\\.))?).*", "$1"),
                        TreeMap::new,
                        Collectors.mapping(DocsTest::row, Collectors.joining())));
        StringBuilder page = new StringBuilder("""
                # Properties

                <!-- Generated from the configuration metadata by DocsTest. -->

                Relative paths start from `skills.project-dir`. A value out of range, or a misspelt choice, fails start-up with the
                valid ones. The keys of a git source are in [Skills from git](git.md#settings).
                """);
        tables.forEach((group, rows) ->
                page.append("\n## %s\n\n| Property | Default | Meaning |\n|---|---|---|\n%s".formatted(group, rows)));

        Path generated = Files.writeString(Path.of("target/properties.md"), page);

        assertThat(Files.readAllLines(DOCS.resolve("properties.md")))
                .as("Copy %s to docs", generated.toAbsolutePath())
                .isEqualTo(page.toString().lines().toList());
    }

    private static String row(JsonNode property) {
        JsonNode value = property.path("defaultValue");
        String text = value.isArray()
                ? value.valueStream().map(JsonNode::asString).collect(Collectors.joining("`, `"))
                : value.asString("");
        return "| `%s` | %s | %s |\n"
                .formatted(
                        property.get("name").asString(),
                        text.isEmpty() ? "" : "`" + text + "`",
                        property.get("description").asString());
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("../README.md"), Path.of("../CHANGELOG.md")));
        try (Stream<Path> files = Files.list(DOCS)) {
            files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        List<String> dead = new ArrayList<>();
        for (Path page : pages) {
            Matcher link = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]*))?\\)")
                    .matcher(Files.readString(page).replaceAll("(?s)```.*?```", ""));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    dead.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertThat(dead).isEmpty();
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line ->
                        line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT))
                .toList();
    }

    @Test
    void everyJavaExampleStandsInATest() throws IOException {
        String tests = read(Path.of("src/test/java")).replaceAll("\\s+", "");
        List<String> examples = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(read(DOCS))
                .results()
                .flatMap(block -> fragments(block.group(1)))
                .toList();
        assertThat(examples).isNotEmpty();
        assertThat(examples.stream().filter(example -> !tests.contains(example.replaceAll("\\s+", ""))))
                .isEmpty();
    }

    static Stream<String> fragments(String example) {
        return Stream.of(example.replaceAll("(?m)(^| )// .*", "").split("\n\\s*\n", -1));
    }

    static String read(Path folder) throws IOException {
        StringBuilder text = new StringBuilder();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().matches(".*\\.(md|java)"))
                    // The tutorial's code is run from the page itself, by .ci/tutorial.
                    .filter(path -> !path.endsWith("tutorial.md"))
                    .toList()) {
                text.append(Files.readString(file));
            }
        }
        return text.toString();
    }
}
