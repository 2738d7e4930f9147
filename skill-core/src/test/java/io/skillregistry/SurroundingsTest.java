package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.skillregistry.check.SkillCheck;
import io.skillregistry.publish.SkillRepository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a skill keeps of the repository around it, and what it must not reach. */
class SurroundingsTest extends Fixture {
    private static final Map<String, String> KIT = Map.of(
            ".claude-plugin/marketplace.json",
            "{\"name\": \"shop\", \"plugins\": [{\"name\": \"kit\", \"source\": \"./\"}]}",
            "skills/plan/SKILL.md",
            text("plan", "Plans.")
                    + "Check the config and /config first, then src/config/x.yml. Fill ${CLAUDE_PLUGIN_ROOT}/templates/a.md, run scripts/run.py.",
            "skills/plan/scripts/run.py",
            "from shared.helpers import x\nprint(data['config'])\nopen(ROOT / \"data\")",
            "skills/unnamed.yml",
            "secret",
            "shared/helpers.py",
            "x = 1",
            "templates/a.md",
            "a",
            "templates/b.md",
            "b",
            "data/rates.csv",
            "r",
            "config/application-prod.yml",
            "secret",
            "scripts/deploy.sh",
            "secret");

    private Registry open(SkillScope scope, Map<String, String> files, boolean onDisk) {
        RegistryBuilder builder = builder().defaultState(SkillState.ACTIVE);
        files.forEach((path, text) -> write(dir.resolve("kit").resolve(path), text));
        return open(
                onDisk ? builder.addRoot(scope, dir.resolve("kit")) : builder.addSource(SkillSource.of(scope, files)));
    }

    @ParameterizedTest
    @CsvSource({
        "PROJECT, true, plan",
        "PROJECT, false, plan",
        "PROJECT_PLUGIN, true, kit:plan",
        "PROJECT_PLUGIN, false, kit:plan"
    })
    void aPluginAtARepositorysTopSharesWhatItsSkillNames(SkillScope scope, boolean onDisk, String fullName)
            throws IOException {
        Registry registry = open(scope, KIT, onDisk);
        Skill plan = registry.require("kit:plan");
        assertThat(plan.fullName()).isEqualTo(fullName);
        assertThat(plan.definition().folder().commonFiles())
                .containsOnlyKeys("data/rates.csv", "shared/helpers.py", "templates/a.md", "templates/b.md");
        assertThat(readAsModel(registry, "kit:plan", "../../shared/helpers.py")).isEqualTo("x = 1");
        assertThat(readAsModel(registry, "plan", "${CLAUDE_PLUGIN_ROOT}/config/application-prod.yml"))
                .contains("no readable file");
        Path top = plan.directory().orElseThrow().resolve("../..");
        assertThat(top.resolve("shared/helpers.py")).exists();
        assertThat(Files.exists(top.resolve("config"))).isEqualTo(onDisk);
    }

    @Test
    void aSharedScriptNamesMoreButAPathElsewhereNamesNothing() throws IOException {
        Map<String, String> files = new HashMap<>(KIT);
        files.put(
                "shared/helpers.py",
                "from lib import util\nopen('$HOME/config/application-prod.yml')\nopen('$OUT/config/new.yml')");
        files.put("lib/util.py", "u");
        assertThat(open(SkillScope.PROJECT, files, false)
                        .require("plan")
                        .definition()
                        .folder()
                        .commonFiles())
                .containsKey("lib/util.py")
                .doesNotContainKey("config/application-prod.yml");
    }

    @Test
    void aPluginsPrefixFindsOnlyItsOwnSkillsAndMatchesNoPattern() {
        skill("other");
        Registry registry =
                open(builder().defaults(SkillState.ACTIVE, "kit:*").addSource(SkillSource.of(SkillScope.PROJECT, KIT)));
        assertThat(registry.findByPartialName("kit:other")).isEmpty();
        assertThat(registry.findByPartialName("kat:plan")).isEmpty();
        assertThat(registry.require("kit:plan").state()).isEqualTo(SkillState.ENABLE);
    }

    @Test
    void aSharedFolderBesideASkillThatNamesItIsReadAndNothingElse() {
        Registry registry = open(
                SkillScope.PROJECT,
                Map.of(
                        "a/SKILL.md",
                        text("a", "Uses.") + "See ../_shared/h.py and ../notes.md.",
                        "b/SKILL.md",
                        text("b", "Does not."),
                        "_shared/h.py",
                        "h",
                        "notes.md",
                        "n"),
                true);
        assertThat(readAsModel(registry, "a", "../_shared/h.py")).isEqualTo("h");
        assertThat(readAsModel(registry, "a", "../notes.md")).contains("no readable file");
        assertThat(readAsModel(registry, "b", "../_shared/h.py")).contains("no readable file");
    }

    @Test
    void agentsFoldersCountOnlyWhileASourceHasNoOtherSkill() {
        Map<String, String> files = new HashMap<>(Map.of(
                ".claude/skills/memo/SKILL.md",
                text("memo", "Writes."),
                ".agents/skills/memo/SKILL.md",
                text("memo", "Is a copy."),
                ".codex/skills/mail/SKILL.md",
                text("mail", "Sorts."),
                ".trash/skills/old/SKILL.md",
                text("old", "Is gone.")));
        Registry registry = open(builder().addSource(SkillSource.of(SkillScope.PROJECT, files)));
        assertThat(registry.list()).extracting(Skill::description).containsExactly("Sorts.", "Writes.");
        assertThat(registry.problems()).isEmpty();
        files.put("skills/real/SKILL.md", text("real", "Is shipped."));
        registry.reload();
        assertThat(names(registry.list())).containsExactly("real");
        files.remove("skills/real/SKILL.md");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("mail", "memo");
    }

    @Test
    void aWholeSkillKeepsItsPluginItsScopeAndTheSkillsInAndAroundIt() {
        skill(dir.resolve("home/.san/skills/lead"), "kit:lead", "Loses to a higher scope.");
        SkillSource files = SkillSource.of(
                SkillScope.PROJECT,
                Map.of(
                        "v1-lead/skills/lead/SKILL.md",
                        text("lead", "Leads."),
                        "v1-lead/skills/lead/own.md",
                        "own",
                        "v1-lead/shared/h.py",
                        "h",
                        "v1-lead/skills/lead/collect/SKILL.md",
                        text("collect", "Is stale."),
                        "v2-collect/skills/lead/collect/SKILL.md",
                        text("collect", "Collects."),
                        "v2-collect/skills/lead/collect/fields.md",
                        "fields"));
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).addSource(new ForwardingSource(files) {
            @Override
            public boolean holdsWholeSkills() {
                return true;
            }

            @Override
            public Precedence precedence() {
                return Precedence.LAST;
            }

            @Override
            public Optional<WholeSkill> wholeSkill(String top) {
                return Optional.of(new WholeSkill(
                        top.equals("v1-lead") ? "skills/lead" : "skills/lead/collect",
                        "kit",
                        "",
                        Optional.of(SkillScope.PROJECT_PLUGIN),
                        false));
            }
        }));
        assertThat(registry.list()).extracting(Skill::description).containsExactly("Collects.", "Leads.");
        assertThat(registry.require("kit:lead").scope()).isEqualTo(SkillScope.PROJECT_PLUGIN);
        assertThat(readAsModel(registry, "lead", "collect/fields.md")).isEqualTo("fields");
        assertThat(readAsModel(registry, "lead", "${CLAUDE_PLUGIN_ROOT}/shared/h.py"))
                .isEqualTo("h");
        assertThat(readAsModel(registry, "collect", "../own.md")).isEqualTo("own");
        assertThat(registry.require("lead")
                        .definition()
                        .pathTo(registry.require("collect").definition()))
                .contains("collect");
        registry.setState("collect", SkillState.DISABLE, StateScope.PROJECT);
        assertThat(readAsModel(registry, "lead", "collect/fields.md")).contains("no readable file");
    }

    @ParameterizedTest
    @ValueSource(strings = {".", "tenants"})
    void aSharedRootThatHoldsTheTenantsIsRefusedAlsoThroughALink(String target) throws IOException {
        write(dir.resolve("tenants/acme/skills/_shared/prices.md"), "Of acme.");
        RegistryBuilder builder = builder()
                .addRoot(SkillScope.PROJECT, link(dir.resolve("shared"), target))
                .addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}/skills"));
        assertThatIllegalArgumentException()
                .isThrownBy(builder::build)
                .withMessageContaining("which all tenants share");
    }

    @ParameterizedTest
    @CsvSource({
        "shared/all, ../tenants",
        "shared/one, ../tenants/acme/skills/own",
        "shared/one/SKILL.md, ../../tenants/acme/skills/own/SKILL.md"
    })
    void noLinkLeadsFromASharedRootToATenantsSkills(String link, String target) throws IOException {
        skill(dir.resolve("tenants/..data/acme/skills/own"), "own", "Is acme's.");
        link(dir.resolve("tenants/acme"), "..data/acme");
        skill(dir.resolve("tenants/beta/skills/theirs"), "theirs", "Is beta's.");
        link(dir.resolve(link), target);
        Registry registry = open(builder()
                .addRoot(SkillScope.PROJECT, dir.resolve("shared"))
                .addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}/skills")));
        assertThat(registry.list()).isEmpty();
        assertThat(warnings(registry)).anyMatch(warning -> warning.contains("tenant's own skills"));
        assertThat(names(registry.forTenant("acme").list())).containsExactly("own");
    }

    @ParameterizedTest
    @CsvSource({
        "../secrets.yml, description, 0",
        ".san/skills/secrets.yml, description, 0",
        "../.private/notes.md, description, 0",
        "../.notes.md, description, 0",
        "../notes.md, title, 0",
        "../notes.md, description, 1",
        "../.agents/skills/a/a.md, description, 1"
    })
    void aLinkedSkillFileMustBeMarkdownThatIsNotHiddenAndHasADescription(String target, String key, int skills)
            throws IOException {
        Path file = write(
                dir.resolve("project").resolve(target).normalize(),
                "---\nname: a\n" + key + ": Prod\n---\npassword: hunter2\n");
        link(root().resolve("a/SKILL.md"), file.toString());
        Registry registry = open();
        assertThat(registry.list()).hasSize(skills);
        assertThat(errors(registry)).hasSize(1 - skills);
    }

    @Test
    void aBodyThatUsesItsDeclaredNamesKeepsEveryNumber() {
        skill("sum", "description: Sums.\narguments: [file, unit]", "awk '{print $1, $0}' $file");
        assertThat(open().skillInvocationPrompt("sum", "a.csv kg")).contains("awk '{print $1, $0}' a.csv");
    }

    @Test
    void theCheckSaysWhatIsNotRun() {
        Map<String, String> files = new HashMap<>(Map.of(
                ".claude-plugin/plugin.json",
                "{\"name\": \"kit\", \"hooks\": {}}",
                "commands/go.md",
                "Go.",
                "agents/critic.md",
                "Judge.",
                "skills/a/SKILL.md",
                text("a\ncontext: fork\nagent: Explore\nhooks: {}", "Does a.") + "Diff: !`git diff`\n"));
        files.forEach((path, text) -> write(dir.resolve("kit").resolve(path), text));
        SkillCheck check = SkillCheck.of(dir.resolve("kit"));
        assertThat(check.problems()).hasSize(7);
        assertThat(check.toString())
                .contains(
                        "commands/ are not",
                        "subagents in",
                        "plugin's hooks",
                        "skill's hooks",
                        "context: fork",
                        "'agent'",
                        "An inline shell");
        assertThat(check.passed()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRepositoryWithOnlyAgentsFoldersGivesTheirSkills(boolean onDisk) {
        Map<String, String> files = Map.of(
                ".claude/skills/memo/SKILL.md",
                text("memo", "Writes."),
                ".agents/skills/plan/SKILL.md",
                text("plan", "Plans."));
        assertThat(names(open(SkillScope.PROJECT, files, onDisk).list())).containsExactly("memo", "plan");
        assertThat(SkillCheck.of(dir.resolve("kit"))).hasToString("Skills checked: 2. Errors and warnings: 0.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSkillInACategoryReadsTheRootsSharedFolder(boolean onDisk) {
        Map<String, String> files = Map.of(
                "office/memo/SKILL.md",
                text("memo", "Writes.") + "See ../../_shared/style.md and ../../notes.md.",
                "_shared/style.md",
                "Be brief.",
                "notes.md",
                "secret");
        Registry registry = open(SkillScope.PROJECT, files, onDisk);
        assertThat(readAsModel(registry, "memo", "../../_shared/style.md")).isEqualTo("Be brief.");
        assertThat(readAsModel(registry, "memo", "../../notes.md")).contains("no readable file");
    }

    @Test
    void aModuleThatIsImportedFromAPackageNamesMore() {
        Map<String, String> files = new HashMap<>(KIT);
        files.put("skills/plan/scripts/run.py", "from shared import dates, helpers");
        files.put("shared/helpers.py", "import lib.util");
        files.put("lib/util.py", "u");
        assertThat(readAsModel(open(SkillScope.PROJECT, files, false), "plan", "../../lib/util.py"))
                .isEqualTo("u");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Examples", "templates", "sample"})
    void aSampleInsideASkillIsOnlyAFile(String folder) {
        skill(skill("maker").resolve(folder + "/starter"), "starter", "Is a sample.");
        assertThat(names(open().list())).containsExactly("maker");
    }

    @ParameterizedTest
    @CsvSource({"skills, codex, ../..", ".agents/skills, .claude/skills, ../../.."})
    void aFolderThatOnlyLinksToASkillDoesNotReplaceIt(String real, String alias, String up) throws IOException {
        write(skill(dir.resolve("kit/" + real + "/memo"), "memo", "Writes.").resolve("style.md"), "Be brief.");
        link(dir.resolve("kit/" + alias + "/memo/SKILL.md"), up + "/" + real + "/memo/SKILL.md");
        Registry registry = open(builder().addRoot(SkillScope.PROJECT, dir.resolve("kit")));
        assertThat(registry.require("memo").files()).containsExactly("style.md");
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void anUploadedSkillReadsTheSkillAroundItOneInAnotherCategoryAndTheRootsSharedFolder() {
        skill(dir.resolve("kit/sales/lead/collect"), "collect", "Collects.");
        write(dir.resolve("kit/sales/lead/SKILL.md"), text("lead", "Leads.") + "See ../../_shared/tone.md.");
        write(dir.resolve("kit/sales/lead/fields.md"), "Fields.");
        write(skill(dir.resolve("kit/office/memo"), "memo", "Writes.").resolve("style.md"), "Style.");
        write(dir.resolve("kit/_shared/tone.md"), "Tone.");
        SkillRepository repository = SkillRepository.builder()
                .directory(dir.resolve("store"))
                .review(false)
                .build();
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).addSource(repository.source()));
        repository.publish(dir.resolve("kit"));

        assertThat(readAsModel(registry, "collect", "../fields.md")).isEqualTo("Fields.");
        assertThat(readAsModel(registry, "memo", "../../sales/lead/fields.md")).isEqualTo("Fields.");
        assertThat(readAsModel(registry, "lead", "../../_shared/tone.md")).isEqualTo("Tone.");
        registry.setState("lead", SkillState.DISABLE, StateScope.PROJECT);
        assertThat(readAsModel(registry, "collect", "../fields.md")).contains("no readable file");
        assertThat(readAsModel(registry, "memo", "../../sales/lead/fields.md")).contains("no readable file");
    }
}
