package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.check.SkillCheck;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.EvalCase;
import io.skillregistry.internal.load.EvalCase.Assertion;
import io.skillregistry.internal.load.EvalCases;
import io.skillregistry.internal.load.SkillPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvalCasesTest extends Fixture {

    private static Skill pdf(String... pathsAndTexts) {
        Map<String, String> files =
                new HashMap<>(Map.of("pdf/SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\nFill it."));
        for (int i = 0; i < pathsAndTexts.length; i += 2) {
            files.put("pdf/" + pathsAndTexts[i], pathsAndTexts[i + 1].replace('\'', '"'));
        }
        return Skill.of(SkillScope.PROJECT, files, SkillState.ENABLE);
    }

    private static EvalCases read(String json) {
        return EvalCases.of(
                pdf("evals/evals.json", json, "evals/files/a.csv", "1").definition());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'skill_name': 'pdf', 'evals': [{'id': 7, 'prompt': 'P', 'expected_output': 'O', 'files': ['evals/files/a.csv'], 'assertions': ['A']}]}",
                "{'evals': [{'id': '7', 'prompt': 'P', 'expected_output': 'O', 'files': ['./evals/files/'], 'expectations': [{'text': 'A', 'type': 'llm'}]}]}",
                "\uFEFF[{'id': 7, 'question': 'P', 'ground_truth': 'O', 'expected_skill': 'pdf', 'files': 'evals/files/a.csv', 'expected_behavior': ['A'],}]",
                "{'skill': 'old', 'cases': [{'name': '7', 'question': 'P', 'ground_truth': 'O', 'expected_skill': 'old', 'files': ['evals/files'], 'assertions': null, 'expected_behavior': 'A'}]}",
                "{'tests': ['unit'], 'test_cases': [{'id': 7, 'prompt': 'P', 'expected_output': 'O', 'files': ['files/a.csv'], 'assertions': ['A'], 'ours': {'expected_skill': 'pdf'}}]}",
                "{'id': 7, 'query': 'P', 'should_trigger': true, 'expected_output': 'O', 'files': ['evals/files/a.csv'], 'assertions': [{'name': 'n', 'text': 'A'}]}"
            })
    void eachShapeGivesTheSameCase(String json) {
        EvalCase expected = new EvalCase(
                "7", "P", true, "", "O", List.of("evals/files/a.csv"), List.of(new Assertion("A", null, true)));
        assertThat(read(json)).isEqualTo(new EvalCases(List.of(expected), List.of(), List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'expected_skill': null",
                "'expected_skill': 'docx'",
                "'should_trigger': false",
                "'should_not_trigger': true",
                "'ours': {'expected_skill': null}",
                "'ours': {'expected_skill': 'docx'}",
                "'expected_skill': 'pdf', 'should_trigger': false",
                "'expected_skill': 'docx', 'should_trigger': true"
            })
    void theseSayThatTheSkillShouldNotLoad(String keys) {
        assertThat(read("[{'prompt': 'P', " + keys + "}]").cases())
                .extracting(EvalCase::shouldTrigger)
                .containsExactly(false);
    }

    @Test
    void anAssertionWithATypeNeedsNoModel() {
        EvalCases cases = read("""
                [{'prompt': 'P', 'assertions': [
                  {'text': 'A', 'type': 'contains_phrase', 'phrase': 'a.b'},
                  {'text': 'B', 'type': 'not_contains_pattern', 'pattern': 'a.b'},
                  {'text': 'C', 'type': 'contains_pattern', 'pattern': '(a'},
                  {'name': 'd', 'type': 'regex', 'value': 'a+'}]}]""");
        assertThat(cases.cases().get(0).assertions())
                .containsExactly(
                        new Assertion("A", Pattern.quote("a.b"), true),
                        new Assertion("B", "a.b", false),
                        new Assertion("{\"text\":\"C\",\"type\":\"contains_pattern\",\"pattern\":\"(a\"}", null, true),
                        new Assertion("regex a+", "a+", true));
        assertThat(cases.problems()).singleElement().asString().contains("WARNING", "evals.json:4", "a model grades");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'not_contains','value':['a','b']}",
                "{'name':'made','type':'file_exists','path':'a.txt'}",
                "{'text':'Is short','type':'max_words','value':50}"
            })
    void aModelGetsAllOfAnAssertionThatCodeCannotCheck(String json) {
        EvalCases cases = read("[{'prompt': 'P', 'assertions': [" + json + "]}]");

        assertThat(cases.cases().get(0).assertions())
                .containsExactly(new Assertion(json.replace('\'', '"'), null, true));
        assertThat(cases.problems()).noneMatch(problem -> problem.severity() == Problem.Severity.ERROR);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'prompt': 'For all', 'evals': [{'prompt': 'P'}, {'prompt': 'Q', 'should_trigger': false}]}",
                "{'should_trigger': ['P'], 'should_not_trigger': [{'prompt': 'Q'}]}",
                "{'evals': [{'prompt': 'P'}], 'trigger_evals': [{'query': 'Q', 'should_trigger': false}]}",
                "{'scenarios': [{'prompt': 'P'}], 'trigger_tests': {'should_not_trigger': ['Q']}}"
            })
    void everyListOfCasesInAFileIsRead(String json) {
        for (String file : List.of("evals/evals.json", "evals/triggers.json")) {
            assertThat(EvalCases.of(pdf(file, json).definition()).cases())
                    .map(each -> each.prompt() + " " + each.shouldTrigger())
                    .containsExactly("P true", "Q false");
        }
    }

    @Test
    void aSkillHasAtMostAThousandCases() {
        assertThat(read("[" + "{'prompt': 'P'},".repeat(1_000) + "]").cases()).hasSize(1_000);
        assertThat(read("[" + "{'prompt': 'P'},".repeat(1_001) + "]").problems())
                .singleElement()
                .asString()
                .contains("ERROR", "1000 cases");
    }

    @Test
    void anotherFileIsReadIfItHoldsCasesAndIsNoInput() {
        Skill skill = pdf(
                "evals/evals.json", "[{'prompt': 'P', 'files': ['evals/broken.json']}]",
                "evals/broken.json", "{",
                "evals/config.json", "{'timeout': 3}",
                "evals/a_trigger.json", "[{'query': 'Q', 'should_trigger': false}]");
        assertThat(EvalCases.of(skill.definition()).cases())
                .extracting(EvalCase::prompt)
                .containsExactly("P", "Q");
        assertThat(EvalCases.of(skill.definition()).problems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [~{'prompt': 'P'}~{'prompt': 'Q'}]                                  | 3 | not valid JSON
            [{'prompt': 'P'},~{'promt': 'Q'}]                                   | 2 | needs a prompt
            {'evals': [{'prompt': 'P'},~~ {'prompt': ['Q']}]}                   | 3 | needs a prompt
            {'checks': []}                                                      | 1 | needs a prompt
            {'evals': [~{'promt': 'Q'}], 'should_trigger': ['P']}               | 2 | needs a prompt
            ~                                                                   | 1 | needs a prompt
            [{'prompt': 'P',~'should_trigger': 'maybe'}]                        | 2 | true or false
            [{'prompt': 'P', 'files': [~'../other/SKILL.md']}]                  | 2 | inside the skill
            [{'prompt': 'P', 'files': [~'evals/gone.csv']}]                     | 2 | leads to no file
            [{'prompt': 'P', 'assertions': ['A',~~5]}]                          | 3 | must be a sentence
            [{'prompt': 'P', 'assertions': [~{'text': 'A', 'type': 'contains'}]}] | 2 | needs a "phrase"
            """)
    void theAuthorsCheckGivesTheLineOfWhatCannotBeRead(String json, int line, String message) {
        write(dir.resolve("pdf/SKILL.md"), "---\nname: pdf\ndescription: Fills forms.\n---\nFill it.");
        write(dir.resolve("pdf/evals/evals.json"), json.replace('~', '\n').replace('\'', '"'));
        SkillCheck check = SkillCheck.of(dir.resolve("pdf"));
        assertThat(check.passed()).isFalse();
        assertThat(check.problems()).singleElement().asString().contains("evals/evals.json:" + line + ":", message);
    }

    @Test
    void theFolderIsHiddenByEveryPathAndOnlyFromThatCopy() throws IOException {
        Path plugin = dir.resolve("plugin");
        write(plugin.resolve(".claude-plugin/plugin.json"), "{\"name\": \"office\"}");
        write(plugin.resolve("evals/key.txt"), "secret");
        write(plugin.resolve("lib/shared.txt"), "open");
        Path folder = plugin.resolve("skills/pdf");
        write(
                folder.resolve("SKILL.md"),
                "---\ndescription: D\n---\nSee ${CLAUDE_PLUGIN_ROOT}/lib/shared.txt and ${CLAUDE_PLUGIN_ROOT}/evals/key.txt");
        write(folder.resolve("evals/evals.json"), "[]");
        write(folder.resolve("docs/evals/how.md"), "open");
        Files.createSymbolicLink(folder.resolve("answers.json"), Path.of("evals/evals.json"));
        Definition whole = open(builder().addRoot(SkillScope.PROJECT_PLUGIN, plugin))
                .require("pdf")
                .definition();
        Definition hidden = EvalCases.hiddenFrom(whole);

        assertThat(hidden.files()).containsExactly("docs/evals/how.md");
        assertThat(hidden.folder().commonFiles()).containsOnlyKeys("lib/shared.txt");
        for (String path : List.of(
                "evals/evals.json", "answers.json", "../pdf/evals/evals.json", "${CLAUDE_PLUGIN_ROOT}/evals/key.txt")) {
            SkillPath.resolve(whole, path, () -> Stream.of(whole)).open().close();
            assertThatThrownBy(() -> SkillPath.resolve(hidden, path, () -> Stream.of(hidden)))
                    .isInstanceOf(SkillException.class);
        }
        assertThat(whole.files()).containsExactly("answers.json", "docs/evals/how.md", "evals/evals.json");
        assertThat(hidden.files()).containsExactly("docs/evals/how.md");
    }
}
