package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.check.SkillCheck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SkillCheckTest extends Fixture {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            license: MIT                   | See [it](docs/gone.md#top).       | :6: 'docs/gone.md' leads to no file
            license: MIT                   | [it]: ../gone/SKILL.md            | :6: '../gone/SKILL.md' leads to no file
            license: MIT                   | Read `references/gone.md`.        | :6: 'references/gone.md' leads to no file
            license: MIT                   | Run `python scripts/gone.py`.     | :6: 'scripts/gone.py' leads to no file
            license: MIT                   | Run ${CLAUDE_SKILL_DIR}/gone.sh   | :6: '${CLAUDE_SKILL_DIR}/gone.sh' leads to no file
            license: MIT                   | Keep it in ${CLAUDE_PLUGIN_DATA}. | :6: ${CLAUDE_PLUGIN_DATA} has no value
            license: MIT                   | ""                                | :5: The skill has no instructions
            alowed-tools: Read             | Body.                             | :4: The key 'alowed-tools' has no effect. Write 'allowed-tools'
            disable-model-invokation: true | Body.                             | :4: 'disable-model-invokation' is no key
            """)
    void aFaultIsReportedOnceWithItsLineAndOnlyTheWorstAtLoad(String key, String body, String expected) {
        write(skill("a", "description: D.\n" + key, body).resolve("scripts/other.py"), "");
        SkillCheck check = SkillCheck.of(root());
        assertThat(check.problems()).singleElement().asString().contains("WARNING", "a/SKILL.md" + expected);
        assertThatThrownBy(check::verify).isInstanceOf(AssertionError.class).hasMessageContaining(expected);
        assertThat(open().problems()).hasSize(key.contains("invokation") ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void soundLinksExamplesAndOtherAgentsKeysPass(boolean onDisk) {
        Map<String, String> files = Map.of(
                "p/plugin.json", "{}",
                "p/shared/x.md", "",
                "p/skills/b/SKILL.md", text("b", "D."),
                "p/skills/a/my notes.md", "",
                "p/skills/a/scripts/run.py", "",
                "p/skills/a/SKILL.md", text("a", "D.\nmodel: fast\ntags: [x]\neffort: high") + """
                        [a](my%20notes.md) [b](../b/SKILL.md) [c](../../shared/x.md "Title") [d](scripts/) [e](#top)
                        [f](https://example.org/x.md) [g](URL) [h]({file}.md) `[i](gone.md)` app/scripts/build.sh
                        ```
                        [j](gone.md)
                        ./scripts/run.py ${CLAUDE_PLUGIN_ROOT}/shared/x.md ${CLAUDE_PROJECT_DIR}
                        ```
                        A project may have its own, such as `scripts/deploy.sh`.
                        ```yaml
                        run: python scripts/ci.py
                        ```
                        """);
        files.forEach((path, text) -> write(dir.resolve("repo/" + path), text));
        SkillCheck check = onDisk
                ? SkillCheck.of(dir.resolve("repo"))
                : SkillCheck.of(open(builder().addSource(SkillSource.of(SkillScope.USER_PLUGIN, files))));
        check.verify();
        assertThat(check).hasToString("Skills checked: 2. Errors and warnings: 0.");
    }

    @Test
    void aRepositorysHiddenSkillFoldersAreCheckedAndAFolderWithNoSkillFails() {
        for (String agent : List.of(".claude", ".github")) {
            skill(dir.resolve("repo/" + agent + "/skills/a"), "a", "D.");
        }
        assertThat(SkillCheck.of(dir.resolve("repo"))).hasToString("Skills checked: 2. Errors and warnings: 0.");
        assertThatThrownBy(SkillCheck.of(dir.resolve("typo"))::verify).hasMessageContaining("No skill was found");
    }

    @Test
    @Tag("process")
    void theCommandExitsWithOneOnlyIfSomethingIsWrong() throws Exception {
        Path good = skill("good");
        Path bad = skill("bad", "description: D.", "[x](gone.md)");
        String classpath = System.getProperty("java.class.path");
        assertThat(output(jvm(List.of(), classpath, SkillCheck.class, good))).contains("Skills checked: 1.");
        Process process = jvm(List.of(), classpath, SkillCheck.class, bad, good).start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("bad/SKILL.md:5");
        assertThat(process.waitFor()).isOne();
    }
}
