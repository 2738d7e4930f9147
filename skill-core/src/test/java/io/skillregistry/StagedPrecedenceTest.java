package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A staged version is served exactly where it would be once released. */
class StagedPrecedenceTest {

    /** A source that comes last, as the repository does, with one whole skill that may state a scope of its own. */
    private record Versions(String body, SkillScope stated, Versions next) implements SkillSource {
        @Override
        public Map<String, String> list() {
            return body == null ? Map.of() : Map.of(body + "/pdf/SKILL.md", body);
        }

        @Override
        public InputStream open(String path) {
            return new ByteArrayInputStream(skill(body).getBytes(UTF_8));
        }

        @Override
        public Precedence precedence() {
            return Precedence.LAST;
        }

        @Override
        public boolean holdsWholeSkills() {
            return true;
        }

        @Override
        public Optional<WholeSkill> wholeSkill(String top) {
            return Optional.of(new WholeSkill("pdf", "", "", Optional.ofNullable(stated), false));
        }

        @Override
        public Optional<SkillSource> staged() {
            return Optional.ofNullable(next);
        }

        @Override
        public boolean isStagedFor(String fullName, String tenant, String conversation) {
            return true;
        }
    }

    private static String skill(String body) {
        return "---\nname: pdf\ndescription: Reads PDFs.\n---\n" + body;
    }

    private static String served(SkillScope deployed, Versions versions) {
        try (Registry registry = Registry.builder()
                .inMemory()
                .addSource(versions)
                .addSource(SkillSource.of(deployed, Map.of("pdf/SKILL.md", skill("deployed"))))
                .build()) {
            return registry.forTenant("acme").require("pdf").instructions();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "BUNDLED, , , deployed",
        "BUNDLED, , PROJECT, new",
        "BUNDLED, PROJECT, PROJECT, new",
        "BUNDLED, PROJECT, , deployed",
        "PROJECT, , PROJECT, deployed",
        "CLAUDE_PROJECT, PROJECT, USER, deployed",
        "USER, BUNDLED, PROJECT, new"
    })
    void aStagedVersionWinsWhereItsReleaseWould(
            SkillScope deployed, SkillScope before, SkillScope after, String winner) {
        Versions next = new Versions("new", after, null);
        assertThat(served(deployed, next)).isEqualTo(winner);
        // Where the new version would lose, the stage changes nothing.
        assertThat(served(deployed, new Versions("old", before, next)))
                .isEqualTo(winner.equals("new") ? "new" : served(deployed, new Versions("old", before, null)));
    }
}
