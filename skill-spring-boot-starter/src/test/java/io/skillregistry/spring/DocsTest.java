package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
    void thePropertiesPageHasExactlyTheMetadatasRows() throws IOException {
        JsonNode metadata =
                JsonMapper.shared().readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        List<String> rows = metadata.get("properties")
                .valueStream()
                .filter(property -> property.get("name").asString().startsWith("skills."))
                .map(property -> {
                    JsonNode value = property.path("defaultValue");
                    String text = value.isArray()
                            ? value.valueStream().map(JsonNode::asString).collect(Collectors.joining("`, `"))
                            : value.asString("");
                    return "| `%s` | %s | %s |"
                            .formatted(
                                    property.get("name").asString(),
                                    text.isEmpty() ? "" : "`" + text + "`",
                                    property.get("description").asString());
                })
                .toList();
        assertThat(Files.readAllLines(DOCS.resolve("properties.md")).stream()
                        .filter(line -> line.startsWith("| `skills.")))
                .containsExactlyInAnyOrderElementsOf(rows);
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
