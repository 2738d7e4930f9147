package io.skillregistry;

import static io.skillregistry.GitSourceTest.noise;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.internal.content.Blobs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** What keeps a git source's content from those who should not see it, and what it takes to fetch. */
class GitSettingsTest extends GitFixture {

    private void assertApart(GitSource.Builder shared, GitSource.Builder tenants, String... sharedNames)
            throws Exception {
        try (Registry registry = builder()
                .inMemory()
                .addSource(shared.build())
                .addSource(tenants.scope(SkillScope.TENANT).build())
                .build()) {
            assertThat(names(registry.forTenant("globex").list())).containsExactly(sharedNames);
            assertThat(names(registry.forTenant("acme").list())).contains("prices");
            assertThat(warnings(registry)).anyMatch(text -> text.contains("which all tenants share"));
        }
    }

    @Test
    void aTenantsSkillIsNeverSharedHoweverTheRefOrTheAddressIsSpelled() throws Exception {
        skill(repo.resolve("tenants/acme/prices"), "prices", "Of acme.");
        String first = commit("skills/a", "Shared.");
        git("tag", "v1");
        commit();
        for (String ref : List.of("main", "refs/heads/main", "v1", first)) {
            assertApart(remote(), remote().ref(ref).path("tenants"), "skills/a");
        }
        assertApart(GitSource.builder(repo.toString()).ref("v1"), remote().path("tenants"), "skills/a");
        assertApart(
                remote().ref("v1").path("tenants"),
                GitSource.builder(repo.toString()).path("tenants"));
        GitSource shared = GitSource.builder(link(dir.resolve("alias"), repo.toString()) + "/.git")
                .ref("main")
                .build();
        GitSource tenants = GitSource.builder(repo.toString())
                .ref("refs/heads/main")
                .path("tenants")
                .scope(SkillScope.TENANT)
                .build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().addSource(shared).addSource(tenants).build())
                .withMessageContaining("which all tenants share");
    }

    @Test
    void noLinkPutsTheTenantsFolderInsideTheSharedOne() throws Exception {
        skill(repo.resolve("all/customers/acme/prices"), "prices", "Of acme.");
        skill(repo.resolve("all/a"), "a", "Shared.");
        link(repo.resolve("shared"), "all");
        link(repo.resolve("tenants"), "all/customers");
        commit();
        assertApart(remote().path("shared"), remote().path("all/customers"), "a");
        assertApart(remote().path("all"), remote().path("tenants"), "a");
        assertApart(remote().path("shared"), remote().path("tenants"), "a");
    }

    @Test
    void anotherRepositoryWithTheSamePathKeepsItsSkills() throws Exception {
        skill(repo.resolve("skills/a"), "a", "Shared.");
        commit();
        repo = Files.createDirectories(dir.resolve("other"));
        git("init", "-q", "--template=");
        skill(repo.resolve("skills/acme/prices"), "prices", "Of acme.");
        commit();
        Registry registry = open(builder()
                .inMemory()
                .addSource(remote().path("skills").build())
                .addSource(GitSource.builder(repo.toString())
                        .path("skills")
                        .scope(SkillScope.TENANT)
                        .build()));
        assertThat(names(registry.forTenant("acme").list())).containsExactly("a", "prices");
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void whatIsNotIncludedDoesNotExist() throws Exception {
        write(repo.resolve("office/.claude-plugin/plugin.json"), "{\"name\": \"office\"}");
        for (String path : List.of("office/skills/docx", "office/skills/macros", "other/skills/mail")) {
            skill(repo.resolve(path), path.substring(path.lastIndexOf('/') + 1), "Does it.");
        }
        write(repo.resolve("other/skills/broken/SKILL.md"), "");
        commit();
        Registry registry = open(remote().scope(SkillScope.PROJECT_PLUGIN)
                .include("office:d*", "office:macros")
                .exclude("Office:Macros"));
        assertThat(names(registry.list())).containsExactly("office:docx");
        assertThat(errors(registry)).isEmpty();
        assertThat(registry.require("docx").directory().orElseThrow().resolveSibling("macros"))
                .doesNotExist();
        assertThatThrownBy(() -> registry.setState("office:macros", SkillState.ACTIVE, StateScope.tenant("acme")))
                .isInstanceOf(SkillNotFoundException.class);

        write(repo.resolve("office/skills/docx/SKILL.md"), "");
        commit();
        registry.reload();
        assertThat(registry.require("docx").instructions()).contains("Body of docx.");
    }

    @Test
    void anExclusionHoldsForInnerSkillsTwinsAndTenants() throws Exception {
        for (String path : List.of("acme/outer", "acme/outer/inner", "acme/twin/outer")) {
            skill(repo.resolve(path), path.substring(path.lastIndexOf('/') + 1), "Does it.");
        }
        commit();
        assertThat(names(open(remote().exclude("outer")).list())).containsExactly("inner");
        assertThat(names(open(remote().exclude("inner")).list())).containsExactly("outer");
        assertThat(names(open(remote().scope(SkillScope.TENANT).exclude("outer"))
                        .forTenant("acme")
                        .list()))
                .containsExactly("inner");
    }

    @Test
    void aTokenIsTakenAnewAtEachFetchAndNeverShown() throws Exception {
        commit("a", "First.");
        Path file = write(dir.resolve("token"), GitHttpServer.TOKEN + "\n");
        Registry registry = open(
                GitSource.builder(server.uri()).username(GitHttpServer.USER).passwordFile(file));
        String next = commit("a", "Next.");
        server.login = GitHttpServer.USER + ":renewed";
        write(file, "renewed");
        registry.reload();
        assertThat(registry.require("a").version()).isEqualTo(next);

        Registry failing = open(GitSource.builder(server.uri()).passwordSupplier(() -> {
            throw new IllegalStateException("renewed");
        }));
        assertThat(errors(failing))
                .singleElement()
                .asString()
                .contains("password cannot be had")
                .doesNotContain("renewed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/tree/fix/tone/libs/skills",
                "/-/tree/fix/tone/libs/skills/",
                "/blob/fix/tone/libs/skills/SKILL.md"
            })
    void aBrowsersAddressIsAnsweredWithWhatToWrite(String page) throws Exception {
        commit("a", "First.");
        git("branch", "fix/tone");
        Registry registry = open(GitSource.builder(server.uri() + page)
                .username(GitHttpServer.USER)
                .password(GitHttpServer.TOKEN));
        assertThat(errors(registry))
                .singleElement()
                .asString()
                .contains("uri: " + server.uri() + ", ref: fix/tone, path: libs/skills)");
    }

    @Test
    void aSecretThatAForcePushRemovedLeavesTheCacheAndTheRunningSource() throws Exception {
        String clean = commit("a", "Good.");
        write(repo.resolve("b/password.txt"), "hunter2");
        commit("b", "Has a secret.");
        String secret = git("rev-parse", "HEAD:b/password.txt");
        Registry registry = open(cached());
        assertThat(objects().has(secret)).isTrue();

        git("reset", "-q", "--hard", clean);
        skill(repo.resolve("b"), "b", "Has none.");
        // The broken skill keeps the older commit in the cache.
        write(repo.resolve("a/SKILL.md"), "");
        commit();
        registry.reload();
        assertThat(objects().has(secret)).isFalse();
        String next = commit("b", "Next.");
        registry.reload();
        assertThat(registry.require("b").version()).isEqualTo(next);
        registry.close();
        assertThat(cacheFiles())
                .singleElement()
                .satisfies(file -> assertThat(Files.readString(file, ISO_8859_1))
                        .contains("Body of a.")
                        .doesNotContain("hunter2"));
    }

    private Blobs objects() throws Exception {
        Object commit = ReflectionSupport.tryToReadFieldValue(source.getClass().getDeclaredField("commit"), source)
                .get();
        return (Blobs) ReflectionSupport.tryToReadFieldValue(commit.getClass().getDeclaredField("blobs"), commit)
                .get();
    }

    /** Follows one ref of a repository from one commit to another, and prints what is served. */
    static final class SmallHeap {
        public static void main(String[] args) throws IOException {
            GitSource git = GitSource.builder(args[0])
                    .username(GitHttpServer.USER)
                    .password(GitHttpServer.TOKEN)
                    .path(args[1])
                    .timeout(Duration.ofMinutes(2))
                    .build();
            try (Registry registry =
                    Registry.builder().inMemory().addSource(git).build()) {
                Files.writeString(Path.of(args[2]), args[3]);
                registry.reload();
                registry.list().forEach(skill -> System.out.println(skill.description()));
                System.out.println(warnings(registry));
            }
        }

        private SmallHeap() {}
    }

    private String follow(String heap, String path, String from, String to) throws Exception {
        git("update-ref", "HEAD", from);
        return output(jvm(
                List.of("-Xmx" + heap),
                System.getProperty("java.class.path"),
                SmallHeap.class,
                server.uri(),
                path,
                repo.resolve(".git/refs/heads/main"),
                to));
    }

    @Test
    void anEditToAFileLargerThanTheHeapIsASmallDownload() throws Exception {
        byte[] large = new byte[Integer.getInteger("large.mb", 30) << 20];
        System.arraycopy(noise(1 << 20, 1), 0, large, 0, 1 << 20);
        write(repo.resolve("outside/large.bin"), large);
        String first = commit("skills/a", "First.");
        large[large.length / 2] = 1;
        write(repo.resolve("outside/large.bin"), large);
        assertThat(follow("24m", "skills", first, commit("skills/a", "Next."))).contains("Next.", "[]");
        assertThat(server.bytesSent).hasValueLessThan(1_800_000);
    }

    @Test
    void manyFilesOutsideThePathAreTakenAndInsideItAreRefusedWithTheFix() throws Exception {
        String first = commit("skills/a", "First.");
        String blob = git("rev-parse", "HEAD:skills/a/SKILL.md");
        String folder = gitReading(
                IntStream.range(0, 1000)
                        .mapToObj(i -> "100644 blob " + blob + "\t" + i + "\n")
                        .collect(Collectors.joining()),
                "mktree");
        String data = gitReading(
                IntStream.range(0, 450)
                        .mapToObj(i -> "040000 tree " + folder + "\t" + i + "\n")
                        .collect(Collectors.joining()),
                "mktree");
        write(repo.resolve("style.md"), "Style");
        link(repo.resolve("skills/a/style.md"), "../../style.md");
        commit("skills/a", "Next.");
        String next = git(
                "commit-tree",
                "-m",
                "Many",
                gitReading(git("ls-tree", "HEAD") + "\n040000 tree " + data + "\tdata\n", "mktree"));
        assertThat(follow("256m", "skills", first, next)).contains("Next.", "[]");
        assertThat(follow("256m", "", first, next)).contains("First.", "set path to the folder that holds the skills");
    }

    @Test
    void aPatternThatMatchesNoSkillIsReported() throws Exception {
        write(repo.resolve(".claude-plugin/plugin.json"), "{\"name\": \"office\"}");
        skill(repo.resolve("skills/macros"), "macros", "Runs macros.");
        skill(repo.resolve("skills/pdf"), "pdf", "Reads.");
        commit();
        Registry registry = open(remote().exclude("office:macros", " pdf"));
        assertThat(names(registry.list())).containsExactly("macros");
        assertThat(warnings(registry)).singleElement().asString().contains("'office:macros'", "plugin scope");
        assertThat(warnings(open(remote().include("pdf", "mail*"))))
                .singleElement()
                .asString()
                .contains("'mail*'");
    }

    @Test
    void aTokenFileMayBeSavedByPowerShell() throws Exception {
        commit("a", "Shared.");
        Path file = write(dir.resolve("token"), (GitHttpServer.TOKEN + "\r\n\r\n").getBytes(StandardCharsets.UTF_16));
        assertThat(open(remote().password("old").passwordFile(file)).count()).isOne();
    }
}
