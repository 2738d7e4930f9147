package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillRepositoryBuilder;
import io.skillregistry.publish.SkillVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A git source whose commits become pending versions. */
class GitReviewTest extends GitFixture {
    SkillRepository repository;

    private SkillRepositoryBuilder store() {
        return SkillRepository.builder()
                .directory(dir.resolve("repository"))
                .review(false)
                .pollInterval(Duration.ofDays(1));
    }

    private Registry follow(GitSource.Builder git, SkillRepositoryBuilder store) {
        source = git.review("vendor").build();
        repository = store.build();
        return open(builder()
                .defaultState(SkillState.ACTIVE)
                .addSource(source)
                .addSource(repository.source())
                .addSource(repository.tenantSource()));
    }

    private List<String> pending() {
        return repository.pending().stream()
                .map(version -> version.name() + " " + version.number())
                .toList();
    }

    private void release(String commit) {
        repository.release(new SkillVersion.Origin("vendor", commit));
    }

    @Test
    void aChangedSkillWaitsWhileTheReleasedOneServes() throws Exception {
        commit("a", "First.");
        String first = commit("b", "First.");
        Registry registry = follow(remote(), store());
        assertThat(registry.list()).isEmpty();
        assertThat(warnings(registry)).singleElement().asString().contains("Review is on for git:vendor");
        assertThat(repository.pending()).hasSize(2).allSatisfy(version -> {
            assertThat(version.origin()).contains(new SkillVersion.Origin("vendor", first));
            assertThat(version.lastStep().actor()).isEqualTo("git:vendor");
        });
        release(first);
        assertThat(registry.problems()).isEmpty();

        String next = commit("a", "Next.");
        source.refresh();
        assertThat(pending()).containsExactly("a 2");
        assertThat(registry.require("a").description()).isEqualTo("First.");
        release(next);
        assertThat(registry.require("a").description()).isEqualTo("Next.");

        commit("a", "First.");
        source.refresh();
        assertThat(pending()).containsExactly("a 3");
    }

    @Test
    void whatUpstreamDeletesOrBreaksKeepsServingButNotWhatIsExcluded() throws Exception {
        commit("a", "First.");
        String first = commit("b", "First.");
        Registry registry = follow(remote(), store());
        release(first);
        git("rm", "-rq", "a");
        write(repo.resolve("b/SKILL.md"), "");
        commit("c", "New.");
        registry.reload();
        assertThat(names(registry.list())).containsExactly("a", "b");
        assertThat(pending()).containsExactly("c 1");
        assertThat(warnings(registry))
                .anyMatch(text -> text.contains("deleted or broken upstream") && text.endsWith("a, b"))
                .anyMatch(text -> text.contains("b/SKILL.md"));
        assertThat(names(follow(remote().exclude("a"), store()).list())).containsExactly("b");
    }

    @Test
    void replicasMakeOneVersionAndRejectedContentStaysOut() throws Exception {
        commit("a", "First.");
        Registry one = follow(remote(), store());
        Registry other = follow(remote(), store());
        String bad = commit("a", "Bad.");
        CompletableFuture.allOf(CompletableFuture.runAsync(one::reload), CompletableFuture.runAsync(other::reload))
                .join();
        assertThat(pending()).containsExactly("a 1", "a 2");
        repository.reject(new SkillVersion.Origin("vendor", bad), "No.");
        commit("a", "Third.");
        one.reload();
        commit("a", "Bad.");
        one.reload();
        follow(remote(), store()).reload();
        assertThat(pending()).containsExactly("a 1", "a 3");
    }

    @Test
    void aReplicaThatStartsFromAnOldCacheMakesNoVersionOfIt() throws Exception {
        commit("a", "First.");
        Registry running = follow(remote(), store());
        commit("b", "Other.");
        follow(cached(), store()).close();
        commit("a", "Next.");
        running.reload();
        follow(cached(), store()).reload();
        assertThat(pending()).containsExactly("a 1", "a 2", "b 1");
    }

    @Test
    void aVersionKeepsItsNameScopeStateAndPluginFiles() throws Exception {
        write(repo.resolve("kit/.claude-plugin/plugin.json"), "{\"name\": \"kit\"}");
        write(repo.resolve("kit/shared/helpers.py"), "old");
        skill(repo.resolve("kit/skills/plan"), "plan", "Plans.");
        String first = commit();
        String digest;
        try (Registry before =
                open(builder().addSource(remote().scope(SkillScope.USER_PLUGIN).build()))) {
            digest = before.setState("kit:plan", SkillState.DISABLE, StateScope.PROJECT)
                    .digest();
        }
        Registry registry = follow(remote().scope(SkillScope.USER_PLUGIN), store());
        release(first);
        assertThat(registry.require("kit:plan"))
                .returns(SkillScope.USER_PLUGIN, Skill::scope)
                .returns(SkillState.DISABLE, Skill::state)
                .returns(digest, Skill::digest);
        assertThat(registry.require("kit:plan").directory().orElseThrow().resolve("../../shared/helpers.py"))
                .hasContent("old");

        write(repo.resolve("kit/shared/helpers.py"), "new");
        commit();
        registry.reload();
        assertThat(repository.diff("kit:plan", 2)).containsExactly(Map.entry("../../shared/helpers.py", "changed"));
    }

    @Test
    void aGateRefusesOneSkillAndOneThatFailsIsAskedAgain() throws Exception {
        commit("bad", "First.");
        commit("good", "First.");
        AtomicBoolean works = new AtomicBoolean();
        Registry registry = follow(remote(), store().addGate((version, folder) -> {
            if (!works.get()) {
                throw new IOException("down");
            }
            return version.name().equals("bad")
                    ? List.of(Problem.of(Problem.Severity.ERROR, folder.toUri(), 0, "Holds a key."))
                    : List.of();
        }));
        registry.reload();
        assertThat(warnings(registry)).anyMatch(text -> text.contains("cannot be submitted"));
        works.set(true);
        registry.reload();
        assertThat(pending()).containsExactly("good 1");
        assertThat(warnings(registry)).anyMatch(text -> text.contains("bad/SKILL.md") && text.contains("Holds a key."));
    }

    @Test
    void aTenantsFolderBecomesThatTenantsVersions() throws Exception {
        skill(repo.resolve("acme/a"), "a", "Of acme.");
        commit();
        Registry registry = follow(remote().scope(SkillScope.TENANT), store());
        assertThat(registry.forTenant("acme").list()).isEmpty();
        repository.forTenant("acme").release("a", 1);
        assertThat(names(registry.forTenant("acme").list())).containsExactly("a");
        assertThat(registry.forTenant("other").list()).isEmpty();
    }

    @Test
    void anUploadCannotTakeAReviewedSkillsPlace() throws Exception {
        commit("a", "First.");
        follow(remote(), store());
        assertThatThrownBy(() -> repository.publish(skill(dir.resolve("upload/a"), "a", "Mine.")))
                .hasMessageContaining("comes from git:vendor");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aVersionEarnsGrantsAsItsSourceWould(boolean trusted) throws Exception {
        String first = commit("a", "Of the vendor.");
        repository = store().build();
        Registry registry = open(builder()
                .addSource(SkillSource.of(SkillScope.BUNDLED, Map.of("a/SKILL.md", text("a", "Bundled."))))
                .addSource(repository.source())
                .addSource(remote().review("vendor").trusted(trusted).build()));
        release(first);
        assertThat(registry.require("a").description()).isEqualTo("Of the vendor.");
        assertThat(registry.require("a").isGrantedBy("a")).isEqualTo(trusted);
    }

    @Test
    void reviewWithoutARepositoryFailsTheStart() throws Exception {
        commit("a", "First.");
        assertThatIllegalStateException()
                .isThrownBy(() -> open(remote().review("vendor")))
                .withMessageContaining("skills.repository.type");
    }

    @Test
    void purgedContentDoesNotComeBack() throws Exception {
        commit("a", "Holds a key.");
        Registry registry = follow(remote(), store());
        repository.purge("a", 1);
        commit("b", "Other.");
        registry.reload();
        follow(remote(), store()).reload();
        assertThat(pending()).containsExactly("b 1");
    }

    @Test
    void aCommitThatOnlyMakesAFileExecutableIsAVersion() throws Exception {
        write(repo.resolve("a/run.sh"), "echo");
        String first = commit("a", "First.");
        Registry registry = follow(remote(), store());
        release(first);

        git("update-index", "--chmod=+x", "a/run.sh");
        git("commit", "-qm", "Let it run");
        registry.reload();

        assertThat(pending()).containsExactly("a 2");
        assertThat(repository.patch("a", 2)).contains("new mode 100755");
    }

    @Test
    void anExcludedSkillCannotBeReleasedAndLeavesEvenWhileAGateIsDown() throws Exception {
        String first = commit("a", "First.");
        follow(remote(), store());
        release(first);
        commit("b", "New.");

        Registry registry = follow(remote().exclude("a"), store().addGate((version, folder) -> {
            throw new IOException("down");
        }));
        registry.reload();

        await().untilAsserted(() -> assertThat(registry.list()).isEmpty());
        assertThatThrownBy(() -> repository.release("a", 1)).hasMessageContaining("leaves the skill out");
    }

    @Test
    void whatAReplicaWithOlderSettingsReleasesLeavesAtTheNextFetch() throws Exception {
        String first = commit("a", "First.");
        follow(remote(), store());
        SkillRepository ofOlderReplica = repository;
        Registry newer = follow(remote().exclude("a"), store());

        ofOlderReplica.release(new SkillVersion.Origin("vendor", first));
        repository.source().refresh();
        source.refresh();

        assertThat(newer.list()).isEmpty();
    }

    @Test
    void aListenerCanReloadWhileAnotherThreadSubmitsACommit() throws Exception {
        String first = commit("a", "First.");
        Registry registry = follow(remote(), store());
        release(first);
        List<String> heard = new CopyOnWriteArrayList<>();
        repository.addListener((version, remote) -> heard.add(version + (remote ? " elsewhere" : " here")));
        commit("a", "Next.");
        registry.addListener(change -> {
            new Thread(source::refresh).start();
            await().until(() -> !pending().isEmpty());
            registry.reload();
        });

        assertThat(CompletableFuture.runAsync(() -> registry.setState("a", SkillState.DISABLE, StateScope.PROJECT)))
                .succeedsWithin(Duration.ofSeconds(10));
        await().untilAsserted(() -> assertThat(heard).containsExactly("a 2 PENDING here"));
    }

    @Test
    void aVersionThatARestoreLostIsMadeAgainWithoutANewCommit() throws Exception {
        commit("a", "First.");
        Registry registry = follow(remote(), store());
        Path folder = dir.resolve("repository");
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList()) {
                Files.copy(file, dir.resolve("backup").resolve(folder.relativize(file)));
            }
        }
        commit("b", "New.");
        registry.reload();

        Files.move(folder, dir.resolve("lost"));
        Files.move(dir.resolve("backup"), folder);
        assertThat(pending()).containsExactly("a 1");
        source.refresh();

        assertThat(pending()).containsExactly("a 1", "b 1");
    }

    @Test
    void releasingAnEarlierCommitRollsNoSkillBack() throws Exception {
        commit("a", "First.");
        String first = commit("b", "First.");
        Registry registry = follow(remote(), store());
        String next = commit("a", "Next.");
        source.refresh();
        release(next);

        assertThatThrownBy(() -> release(first)).hasMessageContaining("The later version 2 is released");
        assertThat(pending()).containsExactly("a 1", "b 1");

        repository.reject("a", 1, "Superseded.");
        release(first);
        assertThat(registry.list()).extracting(Skill::description).containsExactly("Next.", "First.");
    }

    @Test
    void aLossOfEntriesIsStillReportedAfterTheSourceHasPublishedAgain() throws Exception {
        commit("a", "First.");
        Registry registry = follow(remote(), store());
        commit("b", "First.");
        source.refresh();
        Files.delete(dir.resolve("repository/log/0000000002.json"));
        repository.source().refresh();
        registry.reload();

        assertThat(pending()).containsExactly("a 1", "b 1");
        assertThat(registry.problems()).anyMatch(problem -> problem.message().contains("has gone backwards"));
        repository.release("a", 1);
        assertThat(registry.problems()).isEmpty();
    }
}
