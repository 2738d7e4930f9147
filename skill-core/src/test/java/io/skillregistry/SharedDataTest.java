package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Public skills and search tasks, which are other people's work and so lie outside the project. */
class SharedDataTest {

    private static final Path ARCHIVE = Path.of("../../shared/data/skills.tar.xz");
    private static final Path DATA = Path.of("target/shared").toAbsolutePath();

    @BeforeAll
    static void unpack() throws IOException {
        assumeTrue(Files.exists(ARCHIVE), "the public skills are not beside the project");
        unpack(ARCHIVE);
        unpack(ARCHIVE.resolveSibling("manifests.tar.xz"));
    }

    private static void unpack(Path archive) throws IOException {
        Path complete = DATA.resolve("." + archive.getFileName());
        if (Files.exists(complete)) {
            return;
        }
        try (var tar = new TarArchiveInputStream(
                new XZCompressorInputStream(new BufferedInputStream(Files.newInputStream(archive))), "UTF-8")) {
            for (ArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (!entry.isDirectory()) {
                    Fixture.write(entry.resolveIn(DATA), tar.readAllBytes());
                }
            }
        }
        Files.createFile(complete);
    }

    private static List<JsonNode> lines(String file) throws IOException {
        return Files.readAllLines(DATA.resolve(file)).stream()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }

    @Test
    void everyPublicSkillLoadsWithItsDescription() throws IOException {
        List<String> wrong = new ArrayList<>();
        int irregular = 0;
        for (JsonNode file : lines("corpus.jsonl")) {
            Registry registry = Fixture.alone(Files.readAllBytes(
                    DATA.resolve("corpus").resolve(file.get("file").asString())));
            String actual = registry.count() == 0 ? "" : registry.list().get(0).description();
            String expected = file.get("description").isNull()
                    ? null
                    : file.get("description").asString();
            if (expected == null) {
                irregular++;
                System.out.println(file.get("file") + ": " + actual);
            }
            boolean right = expected == null
                    ? actual.length() >= 10 && !actual.matches("(#|---|name:).*")
                    : actual.equals(expected) || actual.startsWith(expected + " #");
            if (!right
                    || registry.problems().toString().contains("invisible characters")
                    || registry.skillInvocationPrompt(registry.list().get(0).fullName(), "x")
                            .isEmpty()) {
                wrong.add(file.get("file") + " gave " + actual + " " + registry.problems());
            }
            registry.close();
        }
        assertThat(wrong).isEmpty();
        assertThat(irregular).isEqualTo(29);
    }

    @ParameterizedTest
    @CsvSource({
        "anthropics+claude-plugins-official, 28",
        "anthropics+knowledge-work-plugins, 185",
        "wshobson+agents, 181",
        "obra+superpowers, 14",
        "EveryInc+compound-engineering-plugin, 33",
        "github+awesome-copilot, 0"
    })
    void aPublicRepositoryGivesTheSkillsThatItPublishes(String repository, int skills) {
        try (Registry registry = Registry.builder()
                .inMemory()
                .addRoot(SkillScope.PROJECT_PLUGIN, DATA.resolve("corpus").resolve(repository))
                .build()) {
            assertThat(registry.count()).isEqualTo(skills);
            assertThat(Fixture.errors(registry)).isEmpty();
            assertThat(Fixture.warnings(registry).stream().anyMatch(warning -> warning.contains("gives no skill")))
                    .isEqualTo(skills == 0);
        }
    }

    @Test
    void searchFindsTheRightSkillsAmongTheFirstTen() throws IOException {
        try (Registry registry = Registry.builder()
                .inMemory()
                .defaultState(SkillState.ACTIVE)
                .addRoot(SkillScope.PROJECT, DATA.resolve("search"))
                .build()) {
            assertThat(registry.listActive()).hasSize(1866);
            Recall recall = new Recall(registry, lines("search.jsonl"));
            double full = recall.at10("query");
            double keywords = recall.at10("keywords");
            System.out.printf("recall@10: full task %.3f, keywords %.3f%n", full, keywords);
            assertThat(full).isGreaterThanOrEqualTo(0.83);
            assertThat(keywords).isGreaterThanOrEqualTo(0.83);
        }
    }

    private record Recall(Registry registry, List<JsonNode> tasks) {

        double at10(String field) {
            return tasks.stream()
                    .mapToDouble(task -> {
                        JsonNode query = task.get(field);
                        String text = query.isArray()
                                ? query.valueStream().map(JsonNode::asString).collect(Collectors.joining(" "))
                                : query.asString();
                        List<String> found = Fixture.names(registry.search(text, 10));
                        return task.get("right")
                                        .valueStream()
                                        .filter(right -> found.contains(right.asString()))
                                        .count()
                                / (double) task.get("right").size();
                    })
                    .average()
                    .orElseThrow();
        }
    }
}
