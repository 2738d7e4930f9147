package io.skillregistry;

import static io.skillregistry.GitSourceTest.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is served when the remote, a commit or the cache is bad. */
class GitFailureTest extends GitFixture {

    private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

    private void assertKeepsServing(Registry registry, String commit, String cause) {
        registry.reload();
        assertThat(registry.require("a").version()).isEqualTo(commit);
        assertThat(registry.require("a").instructions()).contains("Body of a.");
        assertThat(errors(registry)).isEmpty();
        assertThat(warnings(registry)).singleElement().asString().contains(cause, commit);
        assertThat(source.status().get("failure")).contains(cause);
    }

    @Test
    void theLastGoodCommitOutlivesEachKindOfFailure() throws Exception {
        String good = commit("a", "Good.");
        Registry registry = open(remote().ref("main"));
        write(repo.resolve("a/assets/large.bin"), noise(100_000, 1));
        String next = commit("a", "Next.");

        server.goDown();
        assertKeepsServing(registry, good, "503");

        server.fault = exchange -> {
            byte[] body = server.runGit(exchange);
            exchange.getResponseBody().write(body, 0, Math.min(body.length, 50_000));
        };
        assertKeepsServing(registry, good, "");
        server.fault = null;

        String login = server.login;
        server.login = "someone:else";
        assertKeepsServing(registry, good, "not authorized");
        server.login = login;

        git("branch", "-m", "renamed");
        assertKeepsServing(registry, good, "no branch or tag 'main'");
        git("branch", "-m", "main");

        registry.reload();
        assertThat(registry.require("a").version()).isEqualTo(next);
        assertThat(registry.problems()).isEmpty();
        assertThat(source.status()).doesNotContainKey("failure").containsKey("lastFailure");

        server.close();
        assertKeepsServing(registry, next, "refused");
    }

    @Test
    void aServerOfPlainFilesIsRefusedBecauseNoLimitWouldHold() throws Exception {
        write(repo.resolve("large.bin"), noise(200_000, 1));
        commit("a", "Good.");
        git("update-server-info");
        server.fault = exchange -> {
            Path file = repo.resolve(".git" + exchange.getRequestURI().getPath().substring("/skills.git".length()));
            exchange.sendResponseHeaders(Files.exists(file) ? 200 : 404, Files.exists(file) ? 0 : -1);
            if (Files.exists(file)) {
                Files.copy(file, exchange.getResponseBody());
            }
        };
        assertThat(errors(open(remote().path("a").maxSize(100_000))))
                .singleElement()
                .asString()
                .contains("smart HTTP");
    }

    @Test
    void aRepositoryWithSha256IdsIsAnError() throws Exception {
        git("init", "-q", "--template=", "--object-format=sha256", "../new.git");
        repo = repo.resolveSibling("new.git");
        commit("a", "Good.");
        Registry registry = open(GitSource.builder(server.uri().replace("skills.git", "new.git"))
                .username(GitHttpServer.USER)
                .password(GitHttpServer.TOKEN));
        assertThat(errors(registry)).singleElement().asString().contains("cannot be fetched");
    }

    @Test
    void aServerThatDripsIsCutOffAtTheTimeoutWhileRequestsGoOn() throws Exception {
        String good = commit("a", "Good.");
        open(cached()).close();
        CountDownLatch hungUp = new CountDownLatch(1);
        server.fault = exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "application/x-git-upload-pack-advertisement");
            exchange.sendResponseHeaders(200, 0);
            try {
                exchange.getResponseBody().write(new byte[] {'f', '0', '0', '0', '#'});
                while (true) {
                    exchange.getResponseBody().write(' ');
                    exchange.getResponseBody().flush();
                    LockSupport.parkNanos(20_000_000);
                }
            } finally {
                hungUp.countDown();
            }
        };

        Registry registry = open(cached().timeout(Duration.ofMillis(400)));

        assertThat(registry.require("a").version()).isEqualTo(good);
        await().untilAsserted(() ->
                assertThat(warnings(registry)).singleElement().asString().contains("timeout"));
        await().until(() -> hungUp.getCount() == 0);
    }

    @Test
    void withNoRemoteAndNoCacheItStartsWithAnErrorAndCatchesUp() throws Exception {
        commit("a", "Good.");
        server.goDown();

        Registry registry = open(remote().pollInterval(Duration.ofMillis(20)));

        assertThat(registry.list()).isEmpty();
        assertThat(errors(registry)).singleElement().asString().contains("cannot be fetched", "503");
        server.fault = null;
        await().until(() -> registry.count() == 1 && registry.problems().isEmpty());
    }

    @Test
    void aSourceOfTenantsReportsItsFailureToo() {
        server.goDown();

        Registry registry = open(remote().scope(SkillScope.TENANT));

        assertThat(errors(registry)).singleElement().asString().contains("cannot be fetched");
        assertThat(registry.status().sources().values()).singleElement().isEqualTo(source.status());
    }

    @Test
    void untilTheFirstFetchWorksATenantIsNotGivenTheSharedSkillThatItOverrides() throws Exception {
        skill(dir.resolve("shared/a"), "a", "Shared.");
        skill(repo.resolve("acme/a"), "a", "Of acme.");
        commit();
        server.goDown();
        Registry registry = open(builder()
                .inMemory()
                .addRoot(SkillScope.PROJECT, dir.resolve("shared"))
                .addSource(remote().scope(SkillScope.TENANT).build()));

        assertThat(registry.require("a").description()).isEqualTo("Shared.");
        assertThatThrownBy(() -> registry.forTenant("acme").list())
                .isInstanceOf(SkillException.class)
                .hasMessageContaining("no commit has been fetched");

        server.fault = null;
        registry.reload();
        assertThat(registry.forTenant("acme").require("a").description()).isEqualTo("Of acme.");
        assertThat(registry.forTenant("other").require("a").description()).isEqualTo("Shared.");
    }

    @Test
    void aRestartServesTheCacheWithoutWaitingAndKnowsItsAge() throws Exception {
        String good = commit("a", "Good.");
        open(cached().clock(Clock.fixed(NOON, ZoneOffset.UTC))).close();
        String next = commit("a", "Next.");
        CompletableFuture<Void> answer = new CompletableFuture<>();
        server.fault = exchange -> {
            answer.join();
            byte[] body = server.runGit(exchange);
            exchange.getResponseBody().write(body);
        };

        Registry registry = open(cached().clock(Clock.fixed(NOON.plusSeconds(7200), ZoneOffset.UTC)));

        assertThat(registry.require("a").version()).isEqualTo(good);
        assertThat(source.status()).containsEntry("lastFetch", NOON.toString()).containsEntry("age", "PT2H");
        answer.complete(null);
        await().until(() -> registry.require("a").version().equals(next));
    }

    @Test
    void aCacheIsNeverServedForAnotherRef() throws Exception {
        commit("a", "Good.");
        open(cached()).close();
        server.goDown();
        assertThat(open(cached().ref("release")).list()).isEmpty();
    }

    @Test
    void aBrokenSkillKeepsItsLastGoodVersionAlsoOverARestart() throws Exception {
        write(repo.resolve("a/references/r.md"), "Old");
        skill(repo.resolve("gone"), "gone", "Removed later.");
        String good = commit("a", "Good.");
        Registry running = open(cached());
        write(repo.resolve("a/SKILL.md"), "---\nname: a\ndescription: [never closed\n");
        write(repo.resolve("a/references/r.md"), "New");
        git("rm", "-rq", "gone");
        // These are large enough for the old packs to be dropped.
        String last = "";
        for (int i = 0; i < 2; i++) {
            write(repo.resolve("b/assets/large.bin"), noise(700_000, i));
            last = commit("b", "Version " + i);
            running.reload();
        }
        running.close();
        server.goDown();

        for (Registry registry : List.of(running, open(cached()))) {
            assertThat(names(registry.list())).containsExactly("a", "b");
            assertThat(registry.require("a").version()).isEqualTo(good);
            assertThat(registry.require("a").instructions()).contains("Body of a.");
            assertThat(read(registry.require("a"), "references/r.md")).isEqualTo("Old");
            assertThat(registry.require("b").version()).isEqualTo(last);
            assertThat(errors(registry)).singleElement().asString().contains("a/SKILL.md");
        }
    }

    @Test
    void aSkillFileThatBecomesAPointerOrADeadLinkKeepsItsLastGoodVersion() throws Exception {
        commit("a", "Good.");
        String good = commit("b", "Good.");
        Registry registry = open(remote());
        write(
                repo.resolve("a/SKILL.md"),
                "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0".repeat(64) + "\nsize 12\n");
        Files.delete(repo.resolve("b/SKILL.md"));
        link(repo.resolve("b/SKILL.md"), "gone.md");
        commit();

        registry.reload();

        assertThat(registry.list()).extracting(Skill::version).containsExactly(good, good);
        assertThat(registry.require("b").instructions()).contains("Body of b.");
        assertThat(errors(registry)).hasSize(2);
        assertThat(warnings(registry)).anyMatch(text -> text.contains("a/SKILL.md: This is a Git LFS pointer"));
    }

    @Test
    void aRestartDoesNotBringBackADeletedSkillForABrokenOneOfItsName() throws Exception {
        commit("a", "Good.");
        String good = commit("b", "Deleted later.");
        Registry running = open(cached());
        write(repo.resolve("a/SKILL.md"), "");
        git("rm", "-rq", "b");
        for (String file : List.of("one.txt", "two.txt", "b/SKILL.md", "three.txt")) {
            write(repo.resolve(file), "");
            commit();
            running.reload();
        }
        running.close();
        server.goDown();

        for (Registry registry : List.of(running, open(cached()))) {
            assertThat(registry.list())
                    .singleElement()
                    .returns("a", Skill::name)
                    .returns(good, Skill::version);
        }
    }

    @Test
    void aDamagedCacheMendsItself() throws Exception {
        write(repo.resolve("a/assets/large.bin"), noise(10_000, 1));
        String good = commit("a", "Good.");
        open(cached()).close();
        Path file = cacheFiles().get(0);
        byte[] whole = Files.readAllBytes(file);
        byte[] flipped = whole.clone();
        flipped[5000] ^= 1;

        for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, 5000), new byte[0], noise(500, 2))) {
            write(file, damaged);
            write(file.resolveSibling(file.getFileName() + "1.tmp"), "Left by a kill");
            try (Registry registry = open(cached())) {
                assertThat(registry.require("a").open("assets/large.bin")).hasBinaryContent(noise(10_000, 1));
                assertThat(registry.problems()).isEmpty();
            }
            assertThat(cacheFiles()).containsExactly(file);
        }
        server.goDown();
        assertThat(open(cached()).require("a").version()).isEqualTo(good);
    }

    @Test
    void aCacheThatIsDeletedUnderARunningSourceIsWrittenAgain() throws Exception {
        commit("a", "Good.");
        open(cached()).close();
        Registry registry = open(cached());

        Files.delete(cacheFiles().get(0));

        assertThat(registry.require("a").instructions()).contains("Body of a.");
        registry.reload();
        registry.close();
        assertThat(cacheFiles()).hasSize(1);
    }

    @Test
    void aProcessThatIsKilledInAFetchLeavesTheSharedCacheUsable() throws Exception {
        String good = commit("a", "Good.");
        open(cached()).close();
        write(repo.resolve("a/assets/large.bin"), noise(300_000, 1));
        String next = commit("a", "Next.");
        CompletableFuture<Void> halfSent = new CompletableFuture<>();
        CompletableFuture<Void> killed = new CompletableFuture<>();
        server.fault = exchange -> {
            byte[] body = server.runGit(exchange);
            exchange.getResponseBody().write(body, 0, Math.min(body.length, 150_000));
            if (body.length > 150_000) {
                exchange.getResponseBody().flush();
                halfSent.complete(null);
                killed.join();
            }
        };
        String uri = server.uri().replace("//", "//deploy:" + GitHttpServer.TOKEN.replace("/", "%2F") + "@");
        Process other = jvm(
                        List.of(),
                        System.getProperty("java.class.path"),
                        GitSourceTest.Load.class,
                        uri,
                        dir.resolve("cache"))
                .start();
        try {
            await().atMost(Duration.ofSeconds(60)).until(halfSent::isDone);
        } finally {
            other.destroyForcibly().waitFor();
            killed.complete(null);
        }

        server.goDown();
        Registry registry = open(cached());
        assertThat(registry.require("a").version()).isEqualTo(good);
        server.fault = null;
        registry.reload();
        assertThat(registry.require("a").version()).isEqualTo(next);
    }

    @Test
    void aCacheThatCannotBeWrittenIsOnlyAWarning() throws Exception {
        commit("a", "Good.");
        write(dir.resolve("cache"), "A file");

        Registry registry = open(cached());

        assertThat(registry.count()).isOne();
        await().untilAsserted(() ->
                assertThat(warnings(registry)).singleElement().asString().contains("cannot be written"));
    }

    @Test
    void theCacheStaysSmallOverManyCommits() throws Exception {
        commit("a", "First.");
        Registry registry = open(cached());
        Skill held = registry.require("a");
        for (int i = 0; i < 10; i++) {
            write(repo.resolve("a/assets/large.bin"), noise(400_000, i));
            commit();
            registry.reload();
        }
        registry.close();

        assertThat(Files.size(cacheFiles().get(0))).isLessThan(3_000_000);
        assertThat(held.instructions()).contains("Body of a.");
        server.goDown();
        assertThat(open(cached()).require("a").open("assets/large.bin")).hasBinaryContent(noise(400_000, 9));
    }

    @Test
    void aCommitPastTheSizeIsRefusedAndNotDownloadedTwice() throws Exception {
        String good = commit("a", "Good.");
        Registry registry = open(remote().path("a").maxSize(100_000));

        write(repo.resolve("outside/1.bin"), noise(80_000, 1));
        write(repo.resolve("outside/2.bin"), noise(80_000, 2));
        commit();
        assertKeepsServing(registry, good, "the download is larger than 100000 bytes");
        server.bytesSent.set(0);
        assertKeepsServing(registry, good, "raise max-size");
        assertThat(server.bytesSent).hasValueLessThan(5000);

        git("rm", "-rq", "outside");
        write(repo.resolve("a/1.bin"), new byte[200_000]);
        commit();
        assertKeepsServing(registry, good, "a file is larger");

        write(repo.resolve("a/1.bin"), new byte[80_000]);
        write(repo.resolve("a/2.bin"), new byte[80_000]);
        commit();
        assertKeepsServing(registry, good, "files together are larger");
    }

    @Test
    void aTreeThatRepeatsItselfOrNamesItsParentIsRefused() throws Exception {
        String good = commit("a", "Good.");
        Registry registry = open(remote());

        String tree = git("rev-parse", "HEAD:a");
        git(
                "update-ref",
                "HEAD",
                git("commit-tree", "-m", "Parent", gitReading("040000 tree " + tree + "\t..\n", "mktree")));
        assertKeepsServing(registry, good, "invalid name '..'");

        for (int level = 0; level < 6; level++) {
            String inner = tree;
            tree = gitReading(
                    IntStream.range(0, 40)
                            .mapToObj(i -> "040000 tree " + inner + "\t" + i + "\n")
                            .collect(Collectors.joining()),
                    "mktree");
        }
        git("update-ref", "HEAD", git("commit-tree", "-m", "Repeats", tree));
        assertKeepsServing(registry, good, "files and folders; set path");
    }
}
