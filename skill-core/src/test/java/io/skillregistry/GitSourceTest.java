package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which commit is read, and what is made of its files. */
class GitSourceTest extends GitFixture {

    @Test
    void aUriIsEnoughAndTheVersionIsTheCommit() throws Exception {
        write(repo.resolve("pdf/references/forms.md"), "Forms");
        String commit = commit("pdf", "Reads PDFs.");
        String digest =
                open(builder().addRoot(SkillScope.PROJECT, repo)).require("pdf").digest();

        Registry registry = open(GitSource.builder(repo.toUri().toString()));

        Skill pdf = registry.require("pdf");
        assertThat(registry.problems()).isEmpty();
        assertThat(pdf.version()).isEqualTo(commit);
        assertThat(pdf.digest()).isEqualTo(digest);
        assertThat(read(pdf, "references/forms.md")).isEqualTo("Forms");
        assertThat(source.status()).containsEntry("commit", commit).containsKeys("lastFetch", "age");

        String next = commit("pdf", "Fills PDFs.");
        registry.reload();
        assertThat(registry.require("pdf").version()).isEqualTo(next);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsABranchATagOrACommit(boolean oldProtocol) throws Exception {
        server.oldProtocol = oldProtocol;
        String untagged = commit("a", "First.");
        String tagged = commit("a", "Second.");
        git("tag", "light");
        git("tag", "-a", "-m", "Release", "v1");
        git("branch", "release/1");
        git("branch", "20260101");
        commit("a", "Third.");

        for (String ref : List.of("light", "v1", "release/1", "refs/tags/v1", "20260101")) {
            assertThat(open(remote().ref(ref)).require("a").version()).as(ref).isEqualTo(tagged);
        }
        for (String ref : List.of(untagged.substring(0, 8), untagged)) {
            assertThat(open(remote().ref(ref)).require("a").version()).as(ref).isEqualTo(untagged);
        }
        server.goDown();
        source.refresh();
        assertThat(source.problems()).as("a pinned commit needs no remote").isEmpty();
    }

    @Test
    void aNameThatIsBothABranchAndATagIsRefused() throws Exception {
        commit("a", "First.");
        git("tag", "main");
        assertThat(errors(open(remote().ref("main"))))
                .singleElement()
                .asString()
                .contains("refs/heads/main");
    }

    @Test
    void readsOneFolderInAnyScope() throws Exception {
        skill(repo.resolve("outside"), "outside", "Not read.");
        skill(repo.resolve("plugins/office/skills/pdf"), "pdf", "Reads PDFs.");
        commit();

        Registry registry = open(remote().path("/plugins/").scope(SkillScope.USER_PLUGIN));

        assertThat(names(registry.list())).containsExactly("office:pdf");
        assertThat(registry.require("pdf").scope()).isEqualTo(SkillScope.USER_PLUGIN);
        assertThat(registry.require("pdf").location().toString())
                .isEqualTo("git+" + server.uri().replace(".git", "") + "/plugins/office/skills/pdf/SKILL.md");
        assertThat(warnings(open(remote().path("nowhere"))))
                .singleElement()
                .asString()
                .contains("is missing");
    }

    @Test
    void aPluginScopeReadsAMarketplace() throws Exception {
        write(
                repo.resolve(".claude-plugin/marketplace.json"),
                "{\"plugins\": [{\"name\": \"office\", \"source\": \"./packs/one\"}]}");
        skill(repo.resolve("packs/one/skills/pdf"), "pdf", "Reads PDFs.");
        String commit = commit();

        Registry registry = open(remote().scope(SkillScope.PROJECT_PLUGIN));

        assertThat(names(registry.list())).containsExactly("office:pdf");
        assertThat(registry.require("pdf").version()).isEqualTo(commit);
    }

    @Test
    void eachTenantReadsItsOwnFolderAndNoLinkLeavesIt() throws Exception {
        skill(repo.resolve("acme/a"), "a", "Of acme.");
        skill(repo.resolve("other/b"), "b", "Of the other.");
        link(repo.resolve("acme/b"), "../other/b");
        link(repo.resolve("third"), "other");
        commit();

        Registry registry = open(remote().scope(SkillScope.TENANT));

        assertThat(registry.list()).isEmpty();
        assertThat(names(registry.forTenant("acme").list())).containsExactly("a");
        assertThat(registry.forTenant("third").list()).isEmpty();
        assertThat(Stream.concat(source.problems().stream(), registry.forTenant("acme").problems().stream()))
                .hasSize(2)
                .allMatch(each -> each.message().contains("tenant's folder"));

        String next = commit("acme/a", "Changed.");
        registry.reload();
        assertThat(registry.forTenant("acme").list()).singleElement().returns(next, Skill::version);
    }

    @Test
    void theTenantsFolderMustNotLieInsideTheSharedOneOnTheSameRef() throws Exception {
        skill(repo.resolve("shared/a"), "a", "Shared.");
        skill(repo.resolve("shared-by-tenant/acme/b"), "b", "Of acme.");
        commit();
        git("branch", "tenants");
        GitSource.Builder tenants = remote().scope(SkillScope.TENANT).path("shared-by-tenant");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder()
                        .inMemory()
                        .addSource(remote().build())
                        .addSource(tenants.build())
                        .build())
                .withMessageContainingAll("shared-by-tenant", "which all tenants share");

        git("rm", "-rq", "shared-by-tenant");
        commit();
        Registry onAnotherRef = open(builder()
                .inMemory()
                .addSource(remote().build())
                .addSource(tenants.ref("tenants").build()));
        Registry sideBySide = open(builder()
                .inMemory()
                .addSource(remote().ref("tenants").path("shared").build())
                .addSource(tenants.build()));
        for (Registry registry : List.of(onAnotherRef, sideBySide)) {
            assertThat(names(registry.forTenant("acme").list())).containsExactly("a", "b");
            assertThat(names(registry.forTenant("other").list())).containsExactly("a");
        }
    }

    @Test
    void aReloadNamesAndDownloadsOnlyWhatChanged() throws Exception {
        write(repo.resolve("same/assets/large.bin"), noise(200_000, 1));
        write(repo.resolve("files/references/a.md"), "Old");
        Stream.of("same", "files", "gone").forEach(name -> skill(repo.resolve(name), name, "Does it."));
        commit("edited", "Old.");
        Registry registry = open(remote());
        List<CatalogChange> changes = new CopyOnWriteArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                changes.add(change);
            }
        });

        git("rm", "-rq", "gone");
        write(repo.resolve("files/references/a.md"), "New");
        skill(repo.resolve("added"), "added", "New.");
        String next = commit("edited", "New.");
        server.bytesSent.set(0);
        registry.reload();

        assertThat(changes).singleElement().satisfies(change -> {
            assertThat(change.added()).containsExactly("added");
            assertThat(change.changed()).containsExactly("edited", "files");
            assertThat(change.removed()).containsExactly("gone");
        });
        assertThat(registry.list()).allMatch(skill -> skill.version().equals(next));
        assertThat(server.bytesSent).hasValueLessThan(5000);
    }

    @Test
    void aRequestEndsOnTheCommitThatItBeganOnEvenAfterAForcePush() throws Exception {
        write(repo.resolve("a/references/r.md"), "Old");
        String first = commit("a", "Old.");
        Registry registry = open(cached());
        Skill held = registry.require("a");

        write(repo.resolve("a/references/r.md"), "New");
        git("commit", "-qa", "--amend", "-m", "Rewritten");
        git("reflog", "expire", "--expire=now", "--all");
        git("gc", "-q", "--prune=now");
        registry.reload();

        assertThat(read(registry.require("a"), "references/r.md")).isEqualTo("New");
        assertThat(read(held, "references/r.md")).isEqualTo("Old");
        assertThat(held.version()).isEqualTo(first);
    }

    @Test
    void aBranchThatIsMovedBackIsFollowed() throws Exception {
        String first = commit("a", "First.");
        String second = commit("a", "Second.");
        Registry registry = open(remote());

        for (String commit : List.of(first, second, first)) {
            git("reset", "-q", "--hard", commit);
            registry.reload();
            assertThat(registry.require("a").version()).isEqualTo(commit);
        }
    }

    @Test
    void twoReplicasFollowOneRemoteWithoutAWatchOrAReload() throws Exception {
        commit("a", "First.");
        Registry one = open(cached().pollInterval(Duration.ofMillis(50)));
        Registry two = open(cached().pollInterval(Duration.ofMillis(50)));

        String next = commit("a", "Second.");

        for (Registry replica : List.of(one, two)) {
            await().until(() -> replica.require("a").version().equals(next));
            replica.close();
        }
        server.goDown();
        assertThat(open(cached()).require("a").description()).isEqualTo("Second.");
    }

    @Test
    void linksAreFollowedInsideTheRepositoryOnly() throws Exception {
        Path secret = write(dir.resolve("served/secret.md"), "Secret");
        write(repo.resolve("shared/style.md"), "Style");
        skill(repo.resolve(".agents/linked"), "linked", "Behind a link.");
        link(repo.resolve("skills/linked"), "../.agents/linked");
        link(repo.resolve("alias"), "shared");
        link(repo.resolve("skills/a/references"), "../../alias");
        link(repo.resolve("skills/a/style.md"), "./references/../shared/style.md");
        link(repo.resolve("skills/a/up.md"), "../../../secret.md");
        link(repo.resolve("skills/a/absolute.md"), secret.toString());
        link(repo.resolve("skills/a/dangling.md"), "missing.md");
        link(repo.resolve("skills/a/circle.md"), "circle.md");
        link(repo.resolve("skills/a/parent"), "../..");
        skill(repo.resolve("skills/a"), "a", "Has links.");
        commit();

        Registry registry = open(remote().path("skills"));

        assertThat(names(registry.list())).containsExactly("a", "linked");
        assertThat(registry.require("a").files()).containsExactly("references/style.md", "style.md");
        assertThat(read(registry.require("a"), "style.md")).isEqualTo("Style");
        assertThat(warnings(registry))
                .hasSize(5)
                .anyMatch(text -> text.contains("up.md: The link leaves the repository"))
                .anyMatch(text -> text.contains("absolute.md: The link leaves the repository"))
                .anyMatch(text -> text.contains("circle.md: The link leads in a circle"));
    }

    @Test
    void aLinkInASkillOpensNoHiddenFileAndNoOtherSkill() throws Exception {
        Path root = repo.resolve(".claude/skills");
        skill(root.resolve("a"), "a", "Has links.");
        skill(root.resolve("shared/off"), "off", "Turned off.");
        Stream.of(".env", "a/.env", ".private/key.txt", "shared/off/r.md", "shared/style.md")
                .forEach(file -> write(root.resolve(file), "Text"));
        link(root.resolve("a/conf.txt"), "../.env");
        link(root.resolve("a/own.txt"), ".env");
        link(root.resolve("a/keys"), "../.private");
        link(root.resolve("a/other.md"), "../shared/off/SKILL.md");
        link(root.resolve("a/assets/r.md"), "../../shared/off/r.md");
        link(root.resolve("a/more"), "../shared");
        commit();

        Registry registry = open(remote().path(".claude/skills"));

        assertThat(registry.require("a").files()).containsExactly("more/style.md");
        assertThat(registry.require("a").digest())
                .isEqualTo(open(builder().addRoot(SkillScope.PROJECT, root))
                        .require("a")
                        .digest());
        assertThat(warnings(registry))
                .hasSize(6)
                .anyMatch(text -> text.contains("conf.txt: The link leads to a hidden file"))
                .anyMatch(text -> text.contains("other.md: The link leads into another skill"));
    }

    @Test
    void asInAFolderALinkOpensNoInstalledPackageAndMakesNoSkillOfASecret() throws Exception {
        Path root = repo.resolve("skills");
        skill(root.resolve("a"), "a", "Has links.");
        Stream.of(
                        "skills/node_modules/p/index.js",
                        "skills/env/pyvenv.cfg",
                        "skills/env/lib/x.py",
                        "skills/.env",
                        "notes.md",
                        "skills/plain/README.md")
                .forEach(file -> write(repo.resolve(file), "Text"));
        write(root.resolve(".drafts/meant.md"), "---\nname: meant\ndescription: Linked on purpose.\n---\nSteps");
        link(root.resolve("a/index.js"), "../node_modules/p/index.js");
        link(root.resolve("a/lib"), "../env/lib");
        link(root.resolve("hidden/SKILL.md"), "../.env");
        link(root.resolve("outside/SKILL.md"), "../../notes.md");
        link(root.resolve("meant/SKILL.md"), "../.drafts/meant.md");
        link(root.resolve("plain/SKILL.md"), "README.md");
        commit();

        for (Registry registry :
                List.of(open(builder().addRoot(SkillScope.PROJECT, root)), open(remote().path("skills")))) {
            assertThat(names(registry.list())).containsExactly("a", "plain");
            assertThat(registry.require("a").files()).isEmpty();
            assertThat(errors(registry)).hasSize(3);
        }
    }

    @Test
    void aLinkReachesTheWholeCommitButNoTenantsFolder() throws Exception {
        write(repo.resolve("style.md"), "Style");
        write(repo.resolve("tenants/acme/prices.md"), "Secret");
        skill(repo.resolve("tenants/acme/own"), "own", "Of acme.");
        link(repo.resolve("skills/a/style.md"), "../../style.md");
        link(repo.resolve("skills/a/prices.md"), "../../tenants/acme/prices.md");
        link(repo.resolve("skills/own"), "../tenants/acme/own");
        skill(repo.resolve("skills/a"), "a", "Has links.");
        commit();
        Registry registry = open(builder()
                .inMemory()
                .addSource(remote().path("skills").build())
                .addSource(remote().path("tenants").scope(SkillScope.TENANT).build()));
        assertThat(registry.list()).singleElement().returns(List.of("style.md"), Skill::files);
        assertThat(registry.list().get(0).directory().orElseThrow().toFile().list())
                .containsExactlyInAnyOrder("SKILL.md", "style.md");
        assertThat(open(builder().addRoot(SkillScope.PROJECT, repo.resolve("skills")))
                        .require("a")
                        .files())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void behindADecoratorItKeepsFetchingAndReportsItsFailures(boolean passesOnAll) throws Exception {
        write(repo.resolve("style.md"), "Style");
        link(repo.resolve("a/style.md"), "../style.md");
        commit("a", "First.");
        GitSource git = remote().pollInterval(Duration.ofMillis(20)).build();
        SkillSource decorated = passesOnAll
                ? (SkillSource) Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {SkillSource.class},
                        (self, method, arguments) -> method.getName().equals("equals")
                                ? self == arguments[0]
                                : method.invoke(git, arguments))
                : new ForwardingSource(git);
        Registry registry = open(builder().inMemory().addSource(decorated));
        assertThat(registry.problems()).isEmpty();
        assertThat(read(registry.require("a"), "style.md")).isEqualTo("Style");
        commit("a", "Second.");
        await().until(() -> registry.require("a").description().equals("Second."));
        server.goDown();
        await().untilAsserted(() ->
                assertThat(warnings(registry)).singleElement().asString().contains("503"));
        assertThat(registry.status().failures()).containsOnlyKeys(git.location().toString());
    }

    @Test
    void aSourceThatIsUsedAgainAfterItsRegistryClosedFetchesAgain() throws Exception {
        commit("a", "First.");
        open(remote().pollInterval(Duration.ofMillis(20))).close();
        commit("a", "Second.");
        Registry again = open(builder().inMemory().addSource(source));
        assertThat(again.require("a").description()).isEqualTo("Second.");
        commit("a", "Third.");
        await().until(() -> again.require("a").description().equals("Third."));
    }

    @Test
    void aFileAndAFolderMayTakeEachOthersPlace() throws Exception {
        write(repo.resolve("a/x/inner.md"), "Inner");
        write(repo.resolve("a/y"), "File");
        commit("a", "D.");
        Registry registry = open(remote());
        git("rm", "-rq", "a/x", "a/y");
        write(repo.resolve("a/x"), "File");
        write(repo.resolve("a/y/inner.md"), "Inner");
        commit();
        registry.reload();
        assertThat(registry.require("a").files()).containsExactly("x", "y/inner.md");
    }

    @Test
    void aSkillMayConsistOfLinksToTheFilesOfItsOriginal() throws Exception {
        skill(repo.resolve("originals/a"), "a", "Linked file by file.");
        write(repo.resolve("originals/a/references/r.md"), "Text");
        link(repo.resolve("skills/a/SKILL.md"), "../../originals/a/SKILL.md");
        link(repo.resolve("skills/a/references"), "../../originals/a/references");
        commit();

        Registry registry = open(remote().path("skills"));

        assertThat(read(registry.require("a"), "references/r.md")).isEqualTo("Text");
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void aRootThatGivesNoSkillNamesTheSourcesPath() throws Exception {
        commit(".claude/skills/a", "Hidden.");
        assertThat(open(remote()).count()).isOne();
        assertThat(warnings(open(remote().scope(SkillScope.USER_PLUGIN))))
                .singleElement()
                .asString()
                .contains("the source's path")
                .doesNotContain("skills.roots");
    }

    @Test
    void executableBitsSurviveUnpacking() throws Exception {
        write(repo.resolve("a/scripts/data.txt"), "Data");
        assertThat(write(repo.resolve("a/run.sh"), "echo").toFile().setExecutable(true))
                .isTrue();
        commit("a", "Runs.");
        Registry registry = open(remote());

        Path folder = registry.require("a").directory().orElseThrow();
        assertThat(folder.resolve("run.sh")).isExecutable();
        assertThat(Files.isExecutable(folder.resolve("scripts/data.txt"))).isFalse();

        assertThat(repo.resolve("a/scripts/data.txt").toFile().setExecutable(true))
                .isTrue();
        commit();
        registry.reload();
        assertThat(registry.require("a").directory().orElseThrow().resolve("scripts/data.txt"))
                .isExecutable();
    }

    @Test
    void aSubmoduleOrAnLfsPointerIsLeftOutWithAWarning() throws Exception {
        write(
                repo.resolve("a/assets/logo.png"),
                "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0".repeat(64) + "\nsize 12\n");
        String first = commit("a", "Has a logo.");
        git("update-index", "--add", "--cacheinfo", "160000," + first + ",vendor");
        git("commit", "-qm", "Add a submodule");

        Registry registry = open(remote());

        assertThat(registry.require("a").files()).isEmpty();
        assertThat(warnings(registry))
                .hasSize(2)
                .anyMatch(text -> text.contains("a/assets/logo.png: This is a Git LFS pointer"))
                .anyMatch(text -> text.contains("vendor: This is a submodule"));
    }

    @Test
    void badSettingsAreRefusedAtOnce() {
        assertThatIllegalArgumentException().isThrownBy(() -> remote().path("a/../../b"));
        assertThatIllegalArgumentException().isThrownBy(() -> remote().ref("+main:other"));
        assertThatIllegalArgumentException().isThrownBy(() -> remote().ref(""));
        assertThatIllegalArgumentException().isThrownBy(() -> remote().timeout(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> remote().maxSize(0));
        assertThatIllegalArgumentException().isThrownBy(() -> remote().pollInterval(Duration.ofSeconds(-1)));
    }

    @Test
    void aMissingLibraryIsNamed() throws Exception {
        assertThat(runWithout("org.eclipse.jgit", server.uri()))
                .contains("Add the dependency org.eclipse.jgit:org.eclipse.jgit:7.");
        assertThat(runWithout("ssh", "ssh://127.0.0.1/skills.git"))
                .contains("org.eclipse.jgit:org.eclipse.jgit.ssh.apache:7.");
    }

    @Test
    void noSettingOfTheRepositoryOrTheMachineRunsAProgram() throws Exception {
        Path ran = dir.resolve("ran");
        write(repo.resolve(".gitattributes"), "* filter=run diff=run\n");
        commit("a", "Plain.");
        Path program = write(dir.resolve("program"), "#!/bin/sh\ntouch '" + ran + "'\n");
        assertThat(program.toFile().setExecutable(true)).isTrue();
        for (String hook : List.of("post-checkout", "reference-transaction", "pre-auto-gc")) {
            Files.copy(program, Files.createDirectories(dir.resolve("hooks")).resolve(hook));
        }
        String settings = """
                [core]
                hooksPath = %2$s
                fsmonitor = %1$s
                sshCommand = %1$s
                [filter "run"]
                smudge = %1$s
                [credential]
                helper = %1$s
                [uploadpack]
                packObjectsHook = %1$s
                """.formatted(program, dir.resolve("hooks"));
        write(dir.resolve("home/.gitconfig"), settings);
        write(repo.resolve(".git/config"), Files.readString(repo.resolve(".git/config")) + settings);

        assertThat(runWithout("ssh", repo.toUri().toString())).contains("Body of a.");
        assertThat(ran).doesNotExist();
    }

    /** Runs {@link Load} without the jars whose names hold a text. */
    private String runWithout(String jars, String uri) throws Exception {
        String classpath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().contains(jars))
                .collect(Collectors.joining(File.pathSeparator));
        return output(
                jvm(List.of("-Duser.home=" + dir.resolve("home")), classpath, Load.class, uri, dir.resolve("cache")));
    }

    static byte[] noise(int size, long seed) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** Prints the instructions of a repository's skills, and unpacks them. */
    static final class Load {
        public static void main(String[] args) {
            try (Registry registry = Registry.builder()
                    .inMemory()
                    .addSource(GitSource.builder(args[0])
                            .cacheDir(Path.of(args[1]))
                            .build())
                    .build()) {
                registry.reload();
                registry.list().forEach(skill -> System.out.println(skill.instructions() + skill.directory()));
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
