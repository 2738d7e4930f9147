package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Marketplaces, install caches and records, and what is said when a root gives nothing. */
class PluginLayoutTest extends Fixture {

    private static final String MARKETPLACE = ".claude-plugin/marketplace.json";

    private final Map<String, String> files = new HashMap<>();

    private void json(String path, String json) {
        files.put(path, json.replace('\'', '"'));
    }

    /** Adds skills that are named after their folders and described by their paths. */
    private void skills(String... folders) {
        for (String folder : folders) {
            files.put(folder + "/SKILL.md", text(folder.substring(folder.lastIndexOf('/') + 1), folder));
        }
    }

    private Path plugins() {
        return dir.resolve("home/.san/plugins");
    }

    private Registry load(boolean onDisk) {
        if (!onDisk) {
            return open(builder().addSource(SkillSource.of(SkillScope.USER_PLUGIN, files)));
        }
        files.forEach((path, text) -> write(plugins().resolve(path), text));
        return open(builder().roots(SkillScope.USER_PLUGIN, plugins()));
    }

    private void settings(String file, String enabledPlugins) {
        write(dir.resolve(file), ("{'enabledPlugins': {" + enabledPlugins + "}}").replace('\'', '"'));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMarketplaceLoadsWhatItListsInItsCheckoutAndNotesTheRest(boolean onDisk) {
        json(MARKETPLACE, """
                {'name': 'shop', 'metadata': {'pluginRoot': './all'}, 'plugins': [
                {'name': 'bare', 'source': 'one', 'skills': './more'},
                {'name': 'codex', 'source': {'source': 'local', 'path': './all/two'}},
                {'name': 'left', 'source': './', 'skills': ['./skills/l']},
                {'name': 'right', 'source': {'source': 'url', 'url': './'}, 'skills': ['./skills/r']},
                {'name': 'remote', 'source': {'source': 'github', 'repo': 'x/y'}},
                {'name': 'up', 'source': '../outside'},
                {'name': 'typo', 'source': './gone'}]}""");
        json("all/two/.codex-plugin/plugin.json", "{'name': 'named', 'skills': './jobs'}");
        skills(
                "all/one/skills/a",
                "all/one/skills/a/ios",
                "all/one/more/b",
                "all/two/jobs/c",
                "all/two/skills/replaced");
        skills("skills/l", "skills/r", "skills/draft", "template", "all/unlisted/skills/u");
        skill(plugins().resolveSibling("outside/skills/o"), "o", "D.");
        Registry registry = load(onDisk);
        assertThat(names(registry.list())).containsExactly("bare:a", "bare:b", "left:l", "named:c", "right:r");
        assertThat(registry.require("bare:a").files()).containsExactly("ios/SKILL.md");
        assertThat(warnings(registry)).singleElement().asString().contains("marketplace.json:8", "'typo'");
        assertThat(problems(registry, Problem.Severity.INFO))
                .hasSize(2)
                .allMatch(note -> note.contains("never fetched"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                MARKETPLACE,
                ".agents/plugins/marketplace.json",
                ".github/plugin/marketplace.json",
                "marketplace.json"
            })
    void eachAgentsMarketplaceIsReadAlsoInAFolderOfPlugins(String file) {
        json("clone/" + file, "{'plugins': [{'name': 'p', 'source': 'x/p'}]}");
        skills("clone/x/p/skills/a");
        assertThat(names(load(false).list())).containsExactly("p:a");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void entriesThatListOneFolderEachHaveItsSkill(boolean onDisk) {
        json(MARKETPLACE, """
                {'name': 'shop', 'plugins': [
                {'name': 'first', 'source': './', 'skills': ['./skills/x']},
                {'name': 'all', 'source': './', 'skills': ['./skills/y', './skills']},
                {'name': 'last', 'source': './', 'skills': ['./skills/x']}]}""");
        skills("skills/x", "skills/y");
        Registry registry = load(onDisk);
        assertThat(names(registry.list())).containsExactly("all:x", "all:y", "first:x", "last:x");
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void aRootWithoutAManifestKeepsItsSkillsBesideAFolderThatLooksLikeAPlugin() {
        skills("skills/x", "examples/skills/y");
        assertThat(names(load(true).list())).containsExactly("examples:y", "plugins:x");
    }

    @Test
    void aPluginNamedSkillsThatIsOffDoesNotLoadAsTheRootsOwn() {
        skills("skills/skills/x", "other/skills/y");
        settings("project/.san/settings.json", "'skills': false");
        assertThat(names(load(true).list())).containsExactly("other:y");
    }

    @Test
    void aUsersRecordHoldsInEveryProject() {
        skills("cache/shop/kit/1.0.0/skills/a");
        json("installed_plugins.json", """
                {'plugins': {'kit@shop': [
                {'scope': 'user', 'projectPath': '/other', 'installPath': 'cache/shop/kit/1.0.0'}]}}""");
        assertThat(names(load(true).list())).containsExactly("kit:a");
    }

    @Test
    void anEntryThatIsALinkOutOfTheCheckoutIsNotFollowed() throws IOException {
        json(MARKETPLACE, "{'plugins': [{'name': 'p', 'source': './plugins/p'}]}");
        skill(dir.resolve("outside/skills/a"), "a", "D.");
        link(plugins().resolve("plugins/p"), dir + "/outside");
        assertThat(load(true).problems()).singleElement().asString().contains("INFO", "outside this checkout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRootMayBeOnePlugin(boolean withManifest) {
        skills("skills/a");
        if (withManifest) {
            json("plugin.json", "{'name': 'kit'}");
            skills("docs/skills/copy");
        }
        assertThat(names(load(true).list())).containsExactly(withManifest ? "kit:a" : "plugins:a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache/shop/", "shop/", ""})
    void ofACachesVersionsTheHighestThatIsNotOrphanedLoads(String above) {
        for (String version : List.of("1.9.0", "1.10.0", "1.10.0-beta", "2.0.0")) {
            skills(above + "kit/" + version + "/skills/a");
        }
        files.put(above + "kit/2.0.0/.orphaned_at", "1");
        skills("marketplaces/shop/other/skills/b", "disabled/parked/skills/c");
        Registry registry = load(false);
        assertThat(names(registry.list())).containsExactly("kit:a");
        assertThat(registry.require("a").description()).contains("/1.10.0/");
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void installRecordsSayWhichCopiesLoadAndInWhichScope() {
        skills("cache/shop/kit/1.0.0/skills/a", "cache/shop/kit/2.0.0/skills/a", "cache/shop/removed/1.0.0/skills/r");
        skills(
                "cache/shop/part/abc1234/skills/mine",
                "cache/shop/part/abc1234/skills/theirs",
                "cache/shop/far/1.0/skills/f");
        skill(dir.resolve("elsewhere/skills/e"), "e", "D.");
        json(
                "marketplaces/shop/" + MARKETPLACE,
                "{'plugins': [{'name': 'part', 'source': './', 'skills': ['./skills/mine']}]}");
        json("installed_plugins.json", """
                {'version': 2, 'plugins': {
                'kit@shop': [{'scope': 'project', 'installPath': 'ROOT/cache/shop/kit/2.0.0'},
                             {'scope': 'user', 'installPath': 'ROOT/cache/shop/kit/1.0.0'}],
                'part@shop': [{'scope': 'user', 'installPath': '/moved/plugins/cache/shop/part/abc1234'}],
                'own@shop': [{'scope': 'local', 'installPath': 'DIR/elsewhere', 'projectPath': 'DIR/project'}],
                'far@shop': [{'scope': 'project', 'installPath': 'ROOT/cache/shop/far/1.0', 'projectPath': '/other'}],
                'gone@shop': [{'scope': 'user', 'installPath': 'ROOT/cache/shop/gone/1.0'}]}}""".replace("ROOT", plugins().toString())
                .replace("DIR", dir.toString())
                .replace('\\', '/'));
        Registry fromSource = load(false);
        assertThat(names(fromSource.list())).containsExactly("kit:a", "part:mine");
        assertThat(warnings(fromSource)).hasSize(2);

        Registry registry = load(true);
        assertThat(names(registry.list())).containsExactly("kit:a", "own:e", "part:mine");
        assertThat(registry.require("a").description()).contains("1.0.0");
        assertThat(registry.require("e").scope()).isEqualTo(SkillScope.PROJECT_PLUGIN);
        assertThat(warnings(registry)).singleElement().asString().contains("installed_plugins.json:7", "gone@shop");

        write(plugins().resolve("installed_plugins.json"), "{");
        settings("home/.claude/settings.json", "'kit@shop': false");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("own:e", "part:mine");
        assertThat(open().list()).isEmpty();
    }

    @Test
    void theOlderListOfRecordsAndLocalPluginsAreRead() {
        skills("cache/x/skills/a");
        json("installed_plugins.json", "[{'name': 'kit', 'source': 'kit@shop', 'path': 'cache/x'}]");
        skill(dir.resolve("project/.san/plugins/p/skills/b"), "b", "Shared.");
        skill(dir.resolve("project/.san/plugins-local/p/skills/b"), "b", "Local.");
        Registry registry = load(true);
        assertThat(names(registry.list())).containsExactly("kit:a", "p:b");
        assertThat(registry.require("b").description()).isEqualTo("Local.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPluginThatIsSetToFalseDoesNotLoadAndALaterFileWins(boolean onDisk) {
        skills("off/skills/a", "again/skills/b", "unset/skills/c");
        settings("home/.claude/settings.json", "'off': true, 'again': false");
        settings("project/.san/settings.local.json", "'off': false, 'again': true");
        Registry registry = load(onDisk);
        assertThat(names(registry.list())).containsExactly("again:b", "unset:c");
        assertThat(registry.problems()).singleElement().asString().contains("INFO", "settings.local.json", "'off'");

        write(dir.resolve("project/.san/settings.local.json"), "");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("unset:c");
        settings("project/.san/settings.local.json", "'off': false 'again': true");
        assertThat(names(load(onDisk).list())).containsExactly("unset:c");
        settings("project/.san/settings.local.json", "");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("off:a", "unset:c");
    }

    @Test
    void aTenantsManifestsAndRecordsLeadNowhere() {
        skill(dir.resolve("tenants/globex/skills/secret"), "secret", "D.");
        Path acme = dir.resolve("tenants/acme");
        write(acme.resolve("installed_plugins.json"), "[{\"name\": \"p\", \"path\": \"../globex\"}]");
        write(acme.resolve("plugin.json"), "{\"skills\": \"../globex/skills\"}");
        assertThat(open(builder().addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}")))
                        .forTenant("acme")
                        .list())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "PROJECT, skills/.curated/a, skills.roots.project to, skills/.curated",
        "USER, node_modules/kit/skills/a, skills.roots.user to, node_modules/kit/skills",
        "PROJECT_PLUGIN, group/a, skills.roots.project-plugin, group",
        "USER_PLUGIN, vendor/kit/skills/a, the folder of its plugin, vendor/kit/skills"
    })
    void aRootThatHoldsASkillAndGivesNoneSaysWhatToSet(SkillScope scope, String skill, String advice, String folder) {
        skill(dir.resolve("repo/" + skill), "a", "D.");
        Registry registry = open(builder().roots(scope, dir.resolve("repo")));
        assertThat(warnings(registry))
                .singleElement()
                .asString()
                .contains(skill + "/SKILL.md", advice, "repo/" + folder);
    }

    @Test
    void aSourceThatHoldsASkillAndGivesNoneIsNotToldToSetARoot() {
        SkillSource source = SkillSource.of(SkillScope.PROJECT, Map.of(".curated/a/SKILL.md", text("a", "D.")));
        assertThat(warnings(open(builder().addSource(source))))
                .singleElement()
                .asString()
                .contains("start at '.curated'");
    }

    @Test
    void aSkillAmongPluginsLoadsAndARootInsideAnotherIsNoProblem() {
        skills("p/skills/a", "lone");
        assertThat(names(load(false).list())).containsExactly("lone:lone", "p:a");
        skill(dir.resolve("all/some/a"), "a", "D.");
        assertThat(open(builder().roots(SkillScope.PROJECT, dir.resolve("all"), dir.resolve("all/some")))
                        .problems())
                .isEmpty();
        skill(dir.resolve("repo/.claude/skills/a"), "a", "D.");
        assertThat(open(builder().roots(SkillScope.PROJECT, dir.resolve("repo"), dir.resolve("repo/.claude/skills")))
                        .problems())
                .isEmpty();
    }

    @Test
    void filesThatWereMeantToBeSkillsAreNamed() {
        List<String> meant = List.of("a.md", "b/README.md", "c/SKILLS.md", "d/skill.markdown", "e.skill", "f/SKILL");
        meant.forEach(path -> write(root().resolve(path), text("x", "D.")));
        List.of("agents/reviewer.md", "good/SKILL.md", "good/guide.md")
                .forEach(path -> write(root().resolve(path), text("good", "D.")));
        write(root().resolve("README.md"), "# Skills\n");
        write(root().resolve("linked"), "../../store/linked");
        List<String> warnings = warnings(open());
        assertThat(warnings).hasSize(meant.size() + 1).anyMatch(warning -> warning.contains("core.symlinks"));
        meant.forEach(path -> assertThat(warnings).anyMatch(warning -> warning.contains("/" + path + ": ")));
    }
}
