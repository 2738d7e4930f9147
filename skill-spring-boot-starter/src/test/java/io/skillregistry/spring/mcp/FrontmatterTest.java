package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class FrontmatterTest {

    private static Map<String, Object> read(String yaml) throws UnfitSkill {
        return Frontmatter.of(("---\n" + yaml + "\n---\nBody").getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1.10               | 1.1
            '1.10'             | "1.10"
            !!str 7            | "7"
            1.2.3              | "1.2.3"
            010                | 10
            0o10               | 8
            0x1F               | 31
            1_000              | "1_000"
            1e3                | 1000.0
            True               | true
            no                 | "no"
            2026-01-02         | "2026-01-02"
            12:30              | "12:30"
            ~                  | null
            ``                 | null
            text # comment     | "text"
            [&a {b: 1}, *a, x] | [{"b":1},{"b":1},"x"]
            """)
    void aValueHasTheTypeThatYaml12GivesIt(String yaml, String json) throws UnfitSkill {
        assertThat(JsonMapper.shared().writeValueAsString(read("key: " + yaml))).isEqualTo("{\"key\":" + json + "}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"b: Use when: asked", "a: 2", "b: .inf", "b: 1e999", "b: !x y", "b: &c [*c]", "[b]: 1"})
    void whatJsonCannotHoldOrYamlRefusesNamesItsLine(String yaml) {
        assertThatExceptionOfType(UnfitSkill.class)
                .isThrownBy(() -> read("a: 1\n" + yaml))
                .satisfies(unfit -> assertThat(unfit.line).isEqualTo(3));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"Body", "\uFEFF---\na: 1\n---\n", "# Title\n---\na: 1\n---\n", "---\na: 1\n", "---\n- a\n---"})
    void theFileMustStartWithAFrontmatter(String file) {
        assertThatExceptionOfType(UnfitSkill.class)
                .isThrownBy(() -> Frontmatter.of(file.getBytes(UTF_8)))
                .withMessageContaining("does not start with a frontmatter");
    }

    @Test
    void aliasesThatStandForGigabytesAreRefused() {
        StringBuilder yaml = new StringBuilder("k0: &k0 [x, x]");
        for (int i = 1; i < 25; i++) {
            yaml.append("\nk%d: &k%d [*k%d, *k%d]".formatted(i, i, i - 1, i - 1));
        }
        assertThatExceptionOfType(UnfitSkill.class)
                .isThrownBy(() -> read(yaml.toString()))
                .withMessageContaining("too large");
    }

    @Test
    void windowsLineEndsAndEmojiAtAnyOffsetAreRead() throws UnfitSkill {
        assertThat(Frontmatter.of("---\r\na: |\r\n  b\r\n---\r\n".getBytes(UTF_8)))
                .isEqualTo(Map.of("a", "b\n"));
        for (String start : new String[] {"", "x"}) {
            String text = start + "😀".repeat(2000);
            assertThat(read("a: " + text)).isEqualTo(Map.of("a", text));
        }
    }
}
