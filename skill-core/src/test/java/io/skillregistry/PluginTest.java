package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PluginTest extends Fixture {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void pluginsAreNamedByTheirManifestOrFolder(boolean onDisk) {
        Map<String, String> files = Map.of(
                "bare/skills/a/SKILL.md", text("a", "D."),
                "dir/.claude-plugin/plugin.json",
                        "{\"author\": {\"name\": \"x\"}, \"name\": \"git\",\n\"skills\": [\"./extra\", \"../bare\"],}",
                "dir/skills/b/SKILL.md", text("b", "D."),
                "dir/skills/own/SKILL.md", text("own", "D.\nnamespace: mine"),
                "dir/extra/c/SKILL.md", text("c", "D."),
                "dir/unlisted/d/SKILL.md", text("d", "D."),
                "one/.claude-plugin/plugin.json", "{\"skills\": \"more\"}",
                "one/more/SKILL.md", text("more", "D."),
                "bad/.claude-plugin/plugin.json", "{\n\"name\" \"x\"}",
                "bad/skills/e/SKILL.md", text("e", "D."));
        if (onDisk) {
            files.forEach((path, text) -> write(dir.resolve("project/.san/plugins/" + path), text));
        }
        Registry registry =
                open(onDisk ? builder() : builder().addSource(SkillSource.of(SkillScope.PROJECT_PLUGIN, files)));
        assertThat(names(registry.list())).containsExactly("bare:a", "git:b", "git:c", "mine:own", "one:more");
        assertThat(warnings(registry)).singleElement().asString().contains("plugin.json:2", "../bare");
        assertThat(errors(registry)).singleElement().asString().contains("bad/.claude-plugin/plugin.json:2");
    }

    @Test
    void pluginSkillsAddedInCodeSurviveReloadsUntilRemoved() {
        skill(dir.resolve("kit/skills/a"), "a", "D.");
        Registry registry = open();
        registry.addPluginSkills("kit", dir.resolve("kit/skills"), SkillScope.USER_PLUGIN);
        registry.reload();
        assertThat(registry.get("kit:a"))
                .get()
                .extracting(Skill::scope, Skill::namespace)
                .containsExactly(SkillScope.USER_PLUGIN, "kit");
        registry.removePluginSkills("kit");
        assertThat(registry.count()).isZero();
        assertThatThrownBy(() -> registry.addPluginSkills("kit", dir, SkillScope.USER))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aFolderIsAddedOnceForEachNamespaceAndRemovedWithItsOwn() {
        write(dir.resolve("kit/skills/a/SKILL.md"), text("a", "D.") + "[${CLAUDE_PLUGIN_ROOT}]");
        write(dir.resolve("loose/b/SKILL.md"), text("b", "D.") + "[${CLAUDE_PLUGIN_ROOT}]");
        skill(dir.resolve("other/c"), "c", "D.");
        Registry registry = open();
        for (String folder : List.of("kit/skills", "loose", "loose")) {
            registry.addPluginSkills("kit", dir.resolve(folder), SkillScope.USER_PLUGIN);
        }
        registry.addPluginSkills("other", dir.resolve("other"), SkillScope.USER_PLUGIN);
        assertThat(registry.skillInvocationPrompt("kit:a")).contains("[" + dir.resolve("kit") + "]");
        assertThat(registry.skillInvocationPrompt("kit:b")).contains("[" + dir.resolve("loose") + "]");
        assertThat(registry.problems()).isEmpty();
        registry.removePluginSkills("kit");
        assertThat(names(registry.list())).containsExactly("other:c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "[]"})
    void aManifestDamagedLaterKeepsItsOwnPluginsSkillsAndNoOthers(String damaged) {
        Map<String, String> files = new HashMap<>(Map.of(
                "one/skills/a/SKILL.md", text("a", "D."),
                "two/skills/b/SKILL.md", text("b", "D."),
                ".hidden/skills/c/SKILL.md", text("c", "D.")));
        Registry registry = open(builder().addSource(SkillSource.of(SkillScope.USER_PLUGIN, files)));
        files.put("one/.claude-plugin/plugin.json", damaged);
        files.remove("two/skills/b/SKILL.md");
        registry.reload();
        List<Skill> kept = registry.list();
        assertThat(names(kept)).containsExactly("one:a");
        assertThat(errors(registry)).singleElement().asString().contains("plugin.json:1");
        registry.reload();
        assertThat(registry.list()).isSameAs(kept);
    }

    @Test
    void ofTwoPluginsWithOneNameTheEarlierFolderWinsAndAMissingFolderIsAWarning() {
        for (String folder : List.of("m", "z", "first", "q")) {
            Path plugin = dir.resolve("project/.san/plugins/" + folder);
            write(plugin.resolve(".claude-plugin/plugin.json"), "{\"name\": \"kit\"}");
            skill(plugin.resolve("skills/a"), "a", folder);
        }
        Registry registry = open(builder()
                .addSource(SkillSource.of(
                        SkillScope.USER_PLUGIN, Map.of("p/.claude-plugin/plugin.json", "{\"skills\": \"gone\"}"))));
        assertThat(registry.require("kit:a").description()).isEqualTo("first");
        assertThat(warnings(registry)).hasSize(4).anyMatch(warning -> warning.contains("'gone', which is no folder"));
    }
}
