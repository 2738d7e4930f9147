package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A scripted model, and a registry without Spring in which pdf is active and git:commit is enabled. */
abstract class ChatFixture {

    @TempDir
    Path dir;

    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

    ScriptedModel model;
    Registry registry;

    @BeforeEach
    void startModel() throws IOException {
        model = new ScriptedModel();
        registry = registry(0, 16_000);
    }

    @AfterEach
    void nothingWasRefused() {
        model.close();
        registry.close();
        assertThat(model.refusals).isEmpty();
    }

    /** Adds skills named ledger-N, of which only number N knows the word "subjectN". */
    Registry registry(int ledgers, int budget) {
        Map<String, String> files = new HashMap<>(Map.of(
                "pdf/SKILL.md",
                        "---\ndescription: Fills PDF-FORMS.\n---\nPDF-STEPS, with mcp__scanner__scan.\nFile: [$ARGUMENTS]\n"
                                + "Check each field before you go on.\n".repeat(60),
                "pdf/notes.md", "PDF-NOTES",
                "pdf/data.json", "{\"a\": 1.50} and more",
                "commit/SKILL.md", "---\nnamespace: git\ndescription: Commits.\n---\nCOMMIT-STEPS [$ARGUMENTS]"));
        IntStream.range(0, ledgers)
                .forEach(i -> files.put(
                        "ledger-" + i + "/SKILL.md",
                        "---\ndescription: Keeps the ledger of subject" + i
                                + ". Use it to add, correct, reconcile or report on"
                                + " entries, at the end of a month or whenever an auditor asks.\n---\nLedger."));
        RegistryBuilder builder = Registry.builder()
                .inMemory()
                .projectDir(dir)
                .userHome(dir)
                .defaultState(SkillState.ACTIVE)
                .promptBudget(budget);
        Registry built =
                builder.addSource(SkillSource.of(SkillScope.BUNDLED, files)).build();
        built.setState("git:commit", SkillState.ENABLE, StateScope.PROJECT);
        if (built.exceedsBudget()) {
            // A direct search waits for the index, so that every turn is ranked by it.
            assertThat(built.search("ledger", 1)).isNotEmpty();
        }
        return built;
    }

    void addLedgers(int ledgers, int budget) {
        registry.close();
        registry = registry(ledgers, budget);
    }

    void set(String skill, SkillState state) {
        registry.setState(skill, state, StateScope.PROJECT);
    }

    /** Returns observations that {@link #assertOnlyTheCommandWasSent} can count. */
    ObservationRegistry metered() {
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
        return observations;
    }

    void assertOnlyTheCommandWasSent(String reason) {
        assertThat(model.last().tools()).isEmpty();
        assertThat(model.last().user()).contains("PDF-STEPS").doesNotContain("skills-directory");
        assertThat(meters.get("skills.tools.omitted")
                        .tag("reason", reason)
                        .timer()
                        .count())
                .isPositive();
    }
}
