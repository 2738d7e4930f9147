package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No broken file raises a state, at a reload or after a restart. */
class BrokenFilesTest extends Fixture {

    private static final String OPT_OUT = "disable-model-invocation: true\n";

    /** Slips around one line, {@code KEY}, which either names the skill or keeps it from the model. */
    static Stream<String> slips() {
        return Stream.of(
                "KEY\ndescription: D.\n---\nBody.\n\n---\nMore.",
                "KEY\ndescription: D.\n\nBody.",
                "--\ndescription: D.\n\nKEY\n---\nBody.",
                "\u2014\nKEY\ndescription: D.\n\u2014\nBody.",
                "---KEY\ndescription: D.\n---\nBody.",
                "x---\nKEY\ndescription: D.\n---\nBody.",
                "# Title\nKEY\ndescription: D.\n---\nBody.",
                "```\nKEY\ndescription: D.\n---\nBody.\n```",
                "---\n---\nKEY\ndescription: D.\n---\nBody.",
                "---\n\n---\n---\nKEY\ndescription: D.\n---\nBody.",
                "---\ndescription: D.\n---\nKEY\n---\nBody.",
                "---\ndescription: " + "D. ".repeat(410) + "\n---\nlicense: MIT and more\nKEY\n---\nBody.",
                "---\ndescription: D.\n---\n---\nKEY\n---\nBody.",
                "KEY\n---\ndescription: D.\n---\nBody.",
                "Intro.\n" + "\n".repeat(50) + "---\nKEY\ndescription: D.\n---\nBody.",
                "---\ndescription: D.\n  KEY\n---\nBody.",
                "---\ndescription: \"D.\nKEY\n---\nBody.",
                "---\ndescription: D.\nKEY\nname: other\ndisable-model-invocation: false\n---\nBody.",
                "---\n<<<<<<< HEAD\nKEY\n=======\n>>>>>>> main\n---\nBody.");
    }

    private void assertNeverActive(String good, String broken) {
        Path file = write(root().resolve("folder/SKILL.md"), good);
        write(stateFile(), "{\"skills\": {\"mail\": \"disable\"}}");
        Registry running = openActive();
        write(file, broken);
        running.reload();
        for (Registry registry : List.of(running, openActive())) {
            assertThat(registry.listActive()).as(broken).isEmpty();
            assertThat(registry.problems()).as(broken).anyMatch(problem -> problem.severity() != Problem.Severity.INFO);
        }
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("slips")
    void aSlipLosesNeitherANameNorAnOptOut(String slip) {
        assertNeverActive(text("mail", "D."), slip.replace("KEY", "name: mail"));
        assertNeverActive("---\n" + OPT_OUT + "---\nBody.", slip.replace("KEY", OPT_OUT.strip()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "nmae: mail",
                "name mail",
                "name = mail",
                "name: mail\n  more words: x",
                "disable-model-invokation: true",
                "disableModelInvocation: true",
                "disable-model-invocation true",
                "disable model invocation: true"
            })
    void aMistypedKeyRaisesNothing(String line) {
        assertNeverActive(text("mail", "D."), "---\ndescription: D.\n" + line + "\n---\nBody.");
    }

    @Test
    void aFileThatIsCutShortAnywhereRaisesNothing() {
        String file = "---\nname: mail\ndescription: D.\n---\n";
        IntStream.range(0, file.length() - 1)
                .filter(length -> length == 0 || length > 2)
                .forEach(length -> assertNeverActive(file, file.substring(0, length)));
    }

    @Test
    void aFrontmatterThatVanishesWhileRunningKeepsTheLastGoodSkill() {
        Path file = write(root().resolve("folder/SKILL.md"), text("mail", "D."));
        Registry registry = open();
        write(file, "Body.");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("mail");
        assertThat(errors(registry)).singleElement().asString().contains("lost its frontmatter");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "---\nname: mail\n", "---\n- a\n---\n", "../../store/mail/SKILL.md"})
    void theSkillThatABrokenOverrideUncoversIsKeptFromTheModel(String broken) {
        skill(dir.resolve("home/.san/skills/mail"), "mail", "D.");
        skill(dir.resolve("home/.san/skills/other"), "other", "D.");
        String folder = broken.contains("name") ? "ours" : "mail";
        write(dir.resolve("tenants/t/" + folder + "/SKILL.md"), broken);
        Registry registry =
                open(builder().defaultState(ACTIVE).addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}")));
        assertThat(names(registry.forTenant("t").listActive())).containsExactly("other");
        assertThat(registry.listActive()).hasSize(2);

        Path override = write(root().resolve(folder + "/SKILL.md"), broken);
        Registry restarted = openActive();
        assertThat(names(restarted.listActive())).containsExactly("other");
        assertThat(restarted.problems()).anyMatch(problem -> problem.message().contains("kept from the model"));
        write(override, text("mail", "D."));
        restarted.reload();
        assertThat(restarted.listActive()).hasSize(2);
    }

    @Test
    void aManifestThatBreaksWhileRunningChangesNoWinner() {
        for (String folder : List.of("a", "b")) {
            skill(dir.resolve("project/.san/plugins/" + folder + "/skills/x"), "x", folder);
            write(dir.resolve("project/.san/plugins/" + folder + "/plugin.json"), "{\"name\": \"kit\"}");
        }
        Registry registry = openActive();
        for (String folder : List.of("b", "a")) {
            write(dir.resolve("project/.san/plugins/" + folder + "/plugin.json"), "");
            registry.reload();
            assertThat(registry.listActive()).extracting(Skill::description).containsExactly("a");
        }
    }

    @Test
    void aBrokenFileThatWouldHaveLostHoldsNothingBack() {
        skill("mail");
        write(root().resolve("old/mail/SKILL.md"), "");
        write(dir.resolve("home/.san/skills/mail/SKILL.md"), "");
        assertThat(openActive().listActive()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "null",
                "{\"name\": \"\"}",
                "{\"name\": null}",
                "{\"name\": [\"kit\"]}",
                "{\"name\": \"ki"
            })
    void aBrokenManifestLoadsNothingAndUncoversNothing(String manifest) {
        skill(dir.resolve("home/.san/plugins/kit/skills/a"), "a", "D.");
        skill(dir.resolve("project/.san/plugins/kit/skills/b"), "b", "D.");
        write(dir.resolve("project/.san/plugins/kit/.codex-plugin/plugin.json"), manifest);
        Registry registry = openActive();
        assertThat(names(registry.list())).containsExactly("kit:a");
        assertThat(registry.listActive()).isEmpty();
        assertThat(errors(registry)).singleElement().asString().contains("plugin.json:1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "policy:",
                "policy: [",
                "policy:\n  allow_implicit_invocation: flase",
                "policy:\n  allow_implicit_invocation:",
                "policy:\nallow_implicit_invocation: false",
                "policy:\n\tallow_implicit_invocation: false",
                "policy: {allow_implicit_invocation: no}"
            })
    void aCodexPolicyThatDoesNotClearlyAllowKeepsTheSkillFromTheModel(String yaml) {
        Path policy = write(
                skill("a").resolve("agents/openai.yaml"),
                "# allow_implicit_invocation: false\npolicy:\n  allow_implicit_invocation: true\n");
        Registry registry = openActive();
        assertThat(registry.require("a").state()).isEqualTo(ACTIVE);
        write(policy, yaml);
        registry.reload();
        assertThat(registry.require("a").state()).isEqualTo(ENABLE);
        assertThat(openActive().require("a").state()).isEqualTo(ENABLE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "---\nname: a\n<<<<<<< HEAD\ndescription: A.\n=======\ndescription: B.\n>>>>>>> main\n---\n",
                "---\nname: a\n>>>>>>> main\n---\n",
                "<<<<<<< HEAD\n---\nname: a\n---\n=======\n---\nname: b\n---\n>>>>>>> main\n"
            })
    void mergeMarkersInAFrontmatterAreAnError(String file) {
        assertThat(alone(file).list()).isEmpty();
        assertThat(errors(alone(file))).singleElement().asString().contains("merge conflict");
    }

    @Test
    void textThatOnlyLooksLikeDamageIsLeftAlone() {
        Registry markers = alone(
                text("a", "Explains ======= in git.") + "<<<<<<< HEAD\n=======\n>>>>>>> main\n\nname: x\n" + OPT_OUT);
        assertThat(markers.problems()).isEmpty();
        assertThat(warnings(alone("---\ndescription: D.\ngame: chess\nnamespaces: [a]\n---\nBody.")))
                .isEmpty();
        assertThat(markers.listActive()).hasSize(1);
        assertThat(alone(text("a", "Renames files by their\n  name: x")).list())
                .singleElement()
                .extracting(Skill::name, Skill::description, Skill::state)
                .containsExactly("a", "Renames files by their name: x", ACTIVE);
    }

    @Test
    void aVeryLongNameIsAnErrorForThatSkillAlone() {
        skill("good");
        skill(root().resolve("long"), "n".repeat(17_000), "D.");
        skill("spaced", "description: D.\nnamespace: " + "n".repeat(250), "");
        Registry registry = openActive();
        assertThat(registry.promptSection("x")).endsWith("- good: Does good.");
        assertThat(errors(registry))
                .hasSize(2)
                .allMatch(error -> error.contains("SKILL.md:2") && error.contains("skills.limits.name-length"));
        assertThat(open(builder().maxNameLength(257)).count()).isEqualTo(2);
    }
}
