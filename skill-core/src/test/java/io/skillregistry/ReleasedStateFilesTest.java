package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.USER;
import static io.skillregistry.StateScope.tenant;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Release 0.1.0 wrote the files in {@code released/states}. Every later version must open them as they are. */
class ReleasedStateFilesTest extends Fixture {

    private static final Path RELEASED = Path.of("src/test/resources/released/states");
    private static final String ODD = "Résumé 😀'; --";
    private static final Map<StateScope, Map<String, SkillState>> STORED = Map.ofEntries(
            Map.entry(USER, Map.of("pdf", ACTIVE, ODD, DISABLE)),
            Map.entry(
                    PROJECT,
                    Map.ofEntries(
                            Map.entry("PDF", ENABLE),
                            Map.entry("git:commit", ACTIVE),
                            Map.entry("gone", DISABLE),
                            Map.entry("legacy", DISABLE),
                            Map.entry("say \"hi\" \\ <b>", ACTIVE),
                            Map.entry("語".repeat(255), DISABLE))),
            Map.entry(tenant("acme"), Map.of("git:commit", DISABLE, ODD, ACTIVE)),
            Map.entry(tenant("ACME"), Map.of("pdf", DISABLE)),
            Map.entry(tenant("acme "), Map.of("pdf", ENABLE)),
            Map.entry(tenant("../租户 \"😀\""), Map.of("PDF", ACTIVE)),
            Map.entry(tenant("x".repeat(128)), Map.of("PDF", DISABLE)),
            Map.entry(tenant("emptied"), Map.of()));

    private List<Path> files;
    private Registry registry;

    @BeforeEach
    void openACopy() throws IOException {
        try (Stream<Path> all = Files.walk(RELEASED)) {
            files = all.filter(Files::isRegularFile).map(RELEASED::relativize).toList();
        }
        for (Path file : files) {
            write(dir.resolve(file), Files.readAllBytes(RELEASED.resolve(file)));
        }
        skill("new");
        registry = open(builder().stateStore(StateStore.files(dir.resolve("user.json"), dir.resolve("project.json"))));
    }

    @Test
    void everyStateIsRead() {
        assertThat(registry.problems()).isEmpty();
        STORED.forEach((scope, states) -> assertThat(registry.statesAt(scope)).isEqualTo(states));
    }

    @Test
    void aWriteAndItsUndoingLeaveEveryFileByteForByte() {
        for (StateScope scope : STORED.keySet()) {
            registry.setState("new", ACTIVE, scope);
            registry.clearState("new", scope);
        }
        assertThat(files)
                .hasSameSizeAs(STORED.keySet())
                .allSatisfy(file -> assertThat(dir.resolve(file)).hasSameBinaryContentAs(RELEASED.resolve(file)));
    }
}
