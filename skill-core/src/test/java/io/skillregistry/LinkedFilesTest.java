package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.internal.load.SkillPath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files that a skill relies on: its plugin's, its siblings', and dot files. */
class LinkedFilesTest extends Fixture {

    private Registry load(boolean onDisk, Map<String, String> files) {
        RegistryBuilder builder = builder().defaultState(SkillState.ACTIVE);
        if (onDisk) {
            files.forEach((path, text) -> write(dir.resolve("project/.san/plugins/" + path), text));
        }
        return open(onDisk ? builder : builder.addSource(SkillSource.of(SkillScope.PROJECT_PLUGIN, files)));
    }

    private static SkillPath resolve(SkillView view, String skill, String path) {
        return SkillPath.resolve(
                view.require(skill).definition(),
                path,
                () -> view.listActive().stream().map(Skill::definition));
    }

    private static String follow(SkillView view, String skill, String path) throws IOException {
        try (InputStream in = resolve(view, skill, path).open()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static void assertClosed(SkillView view, String skill, String... paths) {
        for (String path : paths) {
            assertThatThrownBy(() -> follow(view, skill, path)).as(path).hasMessageContaining("it is no file of");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSkillReachesItsPluginAndActiveSiblingsAndNothingElse(boolean onDisk) throws IOException {
        Map<String, String> files = new HashMap<>(Map.of(
                "p/shared/style.md", "style", "p/.env", "secret", "q/notes.md", "q's", "q/skills/c/x.md", "c's"));
        for (String name : List.of("a", "a/inner", "b", "off", "manual", "overridden", "broken")) {
            files.put("p/skills/" + name + "/SKILL.md", text(name.replace("a/", ""), "D."));
            files.put("p/skills/" + name + "/x.md", name + "'s");
        }
        files.put("p/skills/broken/SKILL.md", "---\nname: broken");
        files.put("q/skills/c/SKILL.md", text("c", "D."));
        skill("overridden", "description: D.\nnamespace: p", "");
        Registry registry = load(onDisk, files);
        registry.setState("off", SkillState.DISABLE, StateScope.PROJECT);
        registry.setState("manual", SkillState.ENABLE, StateScope.PROJECT);
        Path own = registry.require("a").directory().orElseThrow();
        Path plugin = own.getParent().getParent();

        for (String path :
                List.of("../b/x.md", "..\\b\\x.md", "${CLAUDE_PLUGIN_ROOT}/skills/b/x.md", own + "/../b/x.md")) {
            assertThat(follow(registry, "a", path)).as(path).isEqualTo("b's");
        }
        for (String path : List.of(
                "../../shared/style.md", "${CLAUDE_PLUGIN_ROOT}/shared/style.md", plugin + "/shared/style.md")) {
            assertThat(follow(registry, "a", path)).as(path).isEqualTo("style");
        }
        assertThat(follow(registry, "a", "{baseDir}/x.md")).isEqualTo("a's");
        assertThat(follow(registry, "a", "inner/x.md")).isEqualTo("a/inner's");
        assertThat(follow(registry, "a", "../../../q/skills/c/x.md")).isEqualTo("c's");
        assertThat(resolve(registry, "a", "../b/SKILL.md"))
                .extracting(found -> found.skill().fullName(), SkillPath::isSkillFile)
                .containsExactly("p:b", true);
        assertClosed(
                registry,
                "a",
                "../off/x.md",
                "../off/SKILL.md",
                "../manual/x.md",
                "../overridden/x.md",
                "../broken/x.md",
                "../broken/SKILL.md",
                plugin + "/skills/off/x.md",
                "../../.env",
                "../../../q/notes.md",
                "../".repeat(50) + "x.md",
                "../b",
                "",
                "a\0b",
                write(dir.resolve("private.md"), "secret").toString());
        assertThatThrownBy(() -> registry.require("a").open("../b/x.md")).isInstanceOf(SkillException.class);
    }

    @Test
    void noLinkInAPluginLeadsToAClosedFile() throws IOException {
        Path plugin = dir.resolve("project/.san/plugins/p");
        skill(plugin.resolve("skills/a"), "a", "D.");
        write(skill(plugin.resolve("skills/off"), "off", "D.").resolve("x.md"), "off's");
        link(plugin.resolve("inside.md"), "skills/off/x.md");
        link(
                plugin.resolve("outside.md"),
                write(dir.resolve("private.md"), "secret").toString());
        Registry registry = open(builder().defaults(SkillState.ACTIVE, "p:a"));
        assertClosed(registry, "a", "../../inside.md", "../../outside.md");
    }

    @Test
    void anotherTenantsFilesAndARootsLooseFilesStayClosed() throws IOException {
        for (String folder : List.of("acme/a", "acme/b", "globex/b")) {
            write(
                    skill(dir.resolve("tenants/" + folder), folder.substring(folder.length() - 1), "D.")
                            .resolve("x.md"),
                    folder);
        }
        write(dir.resolve("tenants/acme/loose.md"), "loose");
        SkillView acme = open(builder()
                        .defaultState(SkillState.ACTIVE)
                        .addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}")))
                .forTenant("acme");
        assertThat(follow(acme, "a", "../b/x.md")).isEqualTo("acme/b");
        assertClosed(acme, "a", "../../globex/b/x.md", dir + "/tenants/globex/b/x.md", "../loose.md");
    }

    @Test
    void theFolderAboveSkillsAddedInCodeIsOpenOnlyWithAManifest() throws IOException {
        skill(dir.resolve("app/skills/a"), "a", "D.");
        write(dir.resolve("app/notes.md"), "notes");
        Registry registry = openActive();
        registry.addPluginSkills("kit", dir.resolve("app/skills"), SkillScope.USER_PLUGIN);
        assertClosed(registry, "a", "../../notes.md");
        write(dir.resolve("app/.claude-plugin/plugin.json"), "{}");
        registry.reload();
        assertThat(follow(registry, "a", "../../notes.md")).isEqualTo("notes");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void dotFilesOfTemplatesAreServedAndUnpackedAndSecretsAreNot(boolean onDisk) throws IOException {
        List<String> served = List.of(
                ".env.example", "t/.eslintrc.json", "t/.github/workflows/ci.yml", "t/.gitignore", "t/_rels/.rels");
        List<String> hidden = List.of(
                ".env",
                "t/.env.local",
                ".git/config",
                ".npmrc",
                ".ssh/id",
                ".git-credentials",
                ".DS_Store",
                "t/.github/.env");
        Map<String, String> files = new HashMap<>(Map.of("p/skills/a/SKILL.md", text("a", "D.")));
        List.of(served, hidden).forEach(paths -> paths.forEach(path -> files.put("p/skills/a/" + path, path)));
        Skill skill = load(onDisk, files).require("a");
        assertThat(skill.files()).isEqualTo(served);
        for (String path : served) {
            assertThat(read(skill, path)).isEqualTo(path);
            assertThat(skill.directory().orElseThrow().resolve(path)).hasContent(path);
        }
        for (String path : hidden) {
            assertThatThrownBy(() -> skill.open(path)).as(path).isInstanceOf(SkillException.class);
            assertThat(skill.directory().orElseThrow().resolve(path).toFile().exists())
                    .isEqualTo(onDisk);
        }
    }

    @Test
    void aLongFileListLosesItsAssetsFirst() {
        Path folder = skill("a");
        IntStream.range(0, 120).forEach(i -> write(folder.resolve("assets/" + i), ""));
        List.of("scripts/run.py", "references/r.md", "data/d.csv").forEach(file -> write(folder.resolve(file), ""));
        assertThat(open().skillInvocationPrompt("a"))
                .contains("skill:\n- references/r.md\n- scripts/run.py\n- data/d.csv\n- assets/0\n", "(and 23 more)");
    }
}
