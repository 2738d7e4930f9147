package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.TenantEraser;
import io.skillregistry.internal.content.ContentDigest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who may publish and release what. The starter's RepositoryContractTest holds what depends on the store. */
class RepositoryRulesTest extends RepositoryFixture {

    @Test
    void statesStayByNameAndTheOffSwitchWins() {
        settings.review(false);
        start();
        repository.publish(skill("pdf", "One"));
        registry.setState("pdf", SkillState.DISABLE, StateScope.PROJECT);
        repository.withdraw("pdf");
        repository.publish(skill("pdf", "Two"));
        repository.forTenant("acme").publish(skill("pdf", "Own"));
        assertThat(registry.isEnabled("pdf")).isFalse();
        assertThat(registry.forTenant("acme").require("pdf").state()).isEqualTo(SkillState.DISABLE);
    }

    @Test
    void aDeployedNameOrCommandIsNotTakenAtPublishOrAtRelease() throws IOException {
        write("root/pdf/SKILL.md", text("pdf", "Deployed"));
        registrySettings.addRoot(SkillScope.BUNDLED, dir.resolve("root"));
        start();
        for (SkillRepository each : List.of(repository, repository.forTenant("acme"))) {
            for (String name : List.of("pdf", "PDF")) {
                assertThat(reasons(() -> each.publish(skill(name, "Mine"))))
                        .singleElement()
                        .asString()
                        .contains("'pdf' came with the deployment", "override-deployed");
            }
        }
        repository.publish(skill("git", "Mine"));
        write("root/git/SKILL.md", text("git", "Deployed later"));
        registry.reload();
        assertThatThrownBy(() -> repository.release("git", 1)).hasMessageContaining("came with the deployment");
    }

    @Test
    void aSkillThatIsDeployedLaterInAnyScopeKeepsItsNameAndItsCommand() throws IOException {
        registrySettings.addRoot(SkillScope.BUNDLED, Files.createDirectories(dir.resolve("root")));
        start();
        repository.publish(skill("Deploy Now", "Mine"));
        for (SkillRepository each : List.of(repository, repository.forTenant("acme"))) {
            each.publish(skill("mail", "Mine"));
            each.release("mail", 1);
        }
        write("root/mail/SKILL.md", text("mail", "Deployed"));
        write("root/deploy-now/SKILL.md", text("deploy-now", "Deployed"));
        registry.reload();
        assertThat(registry.require("mail").instructions()).isEqualTo("Deployed");
        assertThat(registry.forTenant("acme").require("mail").instructions()).isEqualTo("Mine");
        assertThatThrownBy(() -> repository.release("Deploy Now", 1))
                .hasMessageContaining("'deploy-now' came with the deployment");
    }

    @Test
    void aWithdrawalTakesEffectWhileOtherSkillsCannotBeFetched() {
        FailingFiles store = new FailingFiles(new FolderStore(dir.resolve("repository")));
        settings.review(false);
        SkillRepository other = settings.build();
        settings.store(store);
        start();
        repository.publish(zip("bad/SKILL.md", text("bad", ""), "good/SKILL.md", text("good", "")));
        try (Registry replica =
                Registry.builder().inMemory().addSource(other.source()).build()) {
            other.publish(zip("one/SKILL.md", text("one", ""), "two/SKILL.md", text("two", "")));
            assertThat(replica.count()).isEqualTo(4);
        }
        store.down = true;

        repository.withdraw("bad");

        assertThat(registry.list()).extracting(Skill::name).containsExactly("good");
        assertThat(store.refusals)
                .as("the store is not asked once for each skill")
                .isOne();
        store.down = false;
        registry.reload();
        assertThat(registry.list()).extracting(Skill::name).containsExactly("good", "one", "two");
        assertThat(registry.problems()).isEmpty();
    }

    /** A store whose log can be read while its files cannot. */
    private static final class FailingFiles implements RepositoryStore {
        private final RepositoryStore real;
        boolean down;
        int refusals;

        FailingFiles(RepositoryStore real) {
            this.real = real;
        }

        @Override
        public Map<String, byte[]> readFiles(Collection<String> hashes) throws IOException {
            if (down) {
                refusals++;
                throw new IOException("timed out");
            }
            return real.readFiles(hashes);
        }

        @Override
        public Optional<List<byte[]>> entriesAfter(long number, String hash) throws IOException {
            return real.entriesAfter(number, hash);
        }

        @Override
        public boolean append(long number, String hash, byte[] entry) throws IOException {
            return real.append(number, hash, entry);
        }

        @Override
        public void writeFiles(Map<String, byte[]> files) throws IOException {
            real.writeFiles(files);
        }

        @Override
        public String description() {
            return real.description();
        }
    }

    @Test
    void withTheSettingAnUploadBeatsEvenAProjectRootUntilItIsWithdrawn() {
        settings.overrideDeployed(true).review(false);
        registrySettings.addSource(SkillSource.of(SkillScope.PROJECT, Map.of("pdf/SKILL.md", text("pdf", "Deployed"))));
        start();
        repository.publish(skill("pdf", "Mine"));
        assertThat(registry.require("pdf").instructions()).isEqualTo("Mine");
        repository.withdraw("pdf");
        assertThat(registry.require("pdf").instructions()).isEqualTo("Deployed");
    }

    @Test
    void theReleaserCanBeRequiredToBeSomeoneElse() {
        settings.separateReleaser(true);
        start();
        repository.publish(skill("pdf", "One"));
        for (String releaser : List.of("ada", "")) {
            actor = releaser;
            assertThatThrownBy(() -> repository.release("pdf", 1)).hasMessageContaining("separate-releaser");
        }
        repository.publish(skill("pdf", "By nobody"));
        actor = "bob";
        assertThatThrownBy(() -> repository.release("pdf", 2)).hasMessageContaining("separate-releaser");
        assertThat(repository.release("pdf", 1).status()).isEqualTo(SkillVersion.Status.RELEASED);
        assertThatThrownBy(() -> settings.review(false).build()).hasMessageContaining("review=true");
    }

    @Test
    void aTenantKeepsToItsNamesItsNumberOfSkillsAndItsQuota() {
        settings.tenantQuota(10_000).review(false);
        registrySettings.protectFromTenants("billing*").maxTenantSkills(2);
        start();
        SkillRepository acme = repository.forTenant("acme");
        assertThat(reasons(() -> acme.publish(skill("billing-v2", ""))))
                .singleElement()
                .asString()
                .contains("skills.tenants.protected");
        acme.publish(skill("a", ""));
        acme.publish(skill("b", ""));
        acme.publish(skill("b", "A new version is no new skill"));
        assertThat(reasons(() -> acme.publish(skill("c", "x".repeat(7000)))))
                .satisfiesExactly(
                        count -> assertThat(count).contains("may have 2 skills"),
                        bytes -> assertThat(bytes).contains("tenant-quota"));
        acme.withdraw("a");
        acme.publish(skill("c", ""));
        assertThatThrownBy(() -> acme.release("a", 1)).hasMessageContaining("may have 2 skills");

        assertThat(repository.forTenant("globex").publish(skill("c", "x".repeat(7000))))
                .hasSize(1);
        assertThat(repository.publish(skill("billing", "x".repeat(20_000)))).hasSize(1);
    }

    @Test
    void aGateSeesACopyAndMayWarnOrRefuse() throws IOException {
        List<Path> seen = new CopyOnWriteArrayList<>();
        settings.addGate((upload, folder) -> {
                    seen.add(folder);
                    Files.writeString(folder.resolve("SKILL.md"), "Changed by a gate");
                    return List.of();
                })
                .addGate((upload, folder) -> {
                    Path file = folder.resolve("SKILL.md");
                    return List.of(Problem.of(
                            Files.readString(file).endsWith("Bad") ? Problem.Severity.ERROR : Problem.Severity.WARNING,
                            file.toUri(),
                            5,
                            upload.lastStep().actor() + " of " + upload.tenant().orElseThrow()));
                });
        start();
        SkillRepository acme = repository.forTenant("acme");
        assertThat(reasons(() -> acme.publish(zip("a/SKILL.md", text("a", "Good"), "b/SKILL.md", text("b", "Bad")))))
                .containsExactly("ERROR upload:/b/SKILL.md:5: ada of acme");
        assertThat(dir.resolve("repository")).doesNotExist();
        assertThat(acme.publish(skill("a", "Good")).get(0).problems())
                .map(Problem::toString)
                .containsExactly("WARNING upload:/a/SKILL.md:5: ada of acme");
        assertThat(acme.open("a", 1, "SKILL.md")).hasContent(text("a", "Good"));
        assertThat(seen).hasSize(3).allSatisfy(folder -> assertThat(folder).doesNotExist());
    }

    @Test
    void aGateThatThrowsOrGivesNothingRefusesWithoutShowingWhy() {
        settings.addGate((upload, folder) -> {
            if (upload.name().equals("throws")) {
                throw new AssertionError("token=secret");
            }
            return null;
        });
        start();
        for (String name : List.of("throws", "null")) {
            assertThat(reasons(() -> repository.publish(skill(name, ""))))
                    .singleElement()
                    .asString()
                    .contains("A gate failed")
                    .doesNotContain("secret");
        }
        assertThat(dir.resolve("repository")).doesNotExist();
    }

    @Test
    void aGateThatDoesNotAnswerRefusesAndItsThreadEnds() {
        settings.gateTimeout(Duration.ofMillis(50)).addGate((upload, folder) -> {
            new CountDownLatch(1).await();
            return List.of();
        });
        start();
        assertThat(reasons(() -> repository.publish(skill("pdf", ""))))
                .singleElement()
                .asString()
                .contains("did not answer within 50 ms");
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("skills-gate")));
    }

    @Test
    void aListenerHearsOfAStepOnceItIsServedAndOneTenantsHearsOfNoOther() {
        settings.review(false);
        start();
        List<String> heard = new ArrayList<>();
        repository.addListener((version, remote) -> {
            throw new AssertionError("on purpose");
        });
        SkillView acme = registry.forTenant("acme");
        repository.forTenant("acme").addListener((version, remote) -> heard.add(version + " " + acme.count()));
        repository.forTenant("globex").publish(skill("other", ""));
        repository.forTenant("acme").publish(skill("pdf", ""));
        assertThat(heard).containsExactly("pdf 1 PENDING 1", "pdf 1 RELEASED 1");
    }

    @Test
    void aRepositoryNeedsExactlyOneRegistryToChange() {
        assertThatThrownBy(() -> settings.build().publish(skill("pdf", ""))).hasMessageContaining("addSource");
        start();
        assertThatThrownBy(() -> Registry.builder()
                        .inMemory()
                        .addSource(repository.source())
                        .build())
                .hasMessageContaining("serves one registry");
        assertThat(repository.publish(skill("pdf", ""))).hasSize(1);
    }

    @Test
    void aFolderThatVanishesKeepsTheListOfReleasesAndSaysSo() throws IOException {
        settings.review(false);
        start();
        repository.publish(skill("pdf", ""));
        Files.move(dir.resolve("repository"), dir.resolve("away"));
        registry.reload();
        assertThat(registry.require("pdf").version()).isEqualTo("1");
        assertThat(registry.problems()).singleElement().asString().contains("ERROR", "NoSuchFileException");
        assertThatThrownBy(() -> repository.publish(skill("git", ""))).isInstanceOf(StateStoreException.class);
        Files.move(dir.resolve("away"), dir.resolve("repository"));
        registry.reload();
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void aGateSeesAScriptAsExecutableAsItIsServed() {
        List<Boolean> seen = new CopyOnWriteArrayList<>();
        settings.review(false).addGate((upload, folder) -> {
            Stream.of("scripts/run", "notes.md").forEach(file -> seen.add(Files.isExecutable(folder.resolve(file))));
            return List.of();
        });
        start();
        repository.publish(zip("a/SKILL.md", text("a", ""), "a/scripts/run", "echo", "a/notes.md", "Notes"));
        assertThat(seen).containsExactly(true, false);
        assertThat(registry.require("a").directory().orElseThrow().resolve("scripts/run"))
                .isExecutable();
    }

    @Test
    void anotherReplicasReleaseIsHeardOnlyOnceItIsServed() {
        SkillRepository other = settings.review(false).build();
        settings.pollInterval(Duration.ofMillis(1));
        start();
        SkillView acme = registry.forTenant("acme");
        assertThat(acme.count()).isZero();
        List<Boolean> served = new CopyOnWriteArrayList<>();
        repository.addListener((version, remote) -> {
            if (version.status() == SkillVersion.Status.RELEASED) {
                served.add(remote && acme.get(version.name()).isPresent());
            }
        });
        try (Registry replica = Registry.builder()
                .inMemory()
                .addSource(other.source())
                .addSource(other.tenantSource())
                .build()) {
            IntStream.range(0, 20)
                    .forEach(i -> (i % 2 == 0 ? other : other.forTenant("acme")).publish(skill("s" + i, "")));
        }
        await().untilAsserted(() -> assertThat(served).hasSize(20).containsOnly(true));
    }

    @Test
    void noStepIsDroppedHoweverManyWait() throws IOException {
        start();
        repository.publish(skill("pdf", ""));
        CompletableFuture<Void> slow = new CompletableFuture<>();
        AtomicInteger heard = new AtomicInteger();
        repository.addListener((version, remote) -> {
            slow.join();
            heard.incrementAndGet();
        });
        Path log = dir.resolve("repository/log");
        byte[] entry = Files.readAllBytes(log.resolve("0000000001.json"));
        for (int number = 2; number < 10_202; number++) {
            LogEntry.Change change = LogEntry.Change.of(
                    number % 2 == 0 ? SkillVersion.Action.RELEASED : SkillVersion.Action.WITHDRAWN, "pdf", 1);
            entry = new LogEntry(
                            ContentDigest.sha256(entry),
                            "",
                            "",
                            Instant.EPOCH,
                            List.of(change),
                            LogEntry.Kind.STEPS,
                            "")
                    .toBytes();
            Files.write(log.resolve("%010d.json".formatted(number)), entry);
        }
        repository.names();
        CompletableFuture<Void> reload = CompletableFuture.runAsync(registry::reload);
        await().until(() -> registry.status().failures().containsKey("listeners"));
        slow.complete(null);
        reload.join();
        await().until(() -> heard.get() == 10_200);
    }

    @Test
    void aStoreThatCannotEraseRefusesAPurgeAndIsNamedAfterAnErasure() {
        settings.store(new FailingFiles(new FolderStore(dir.resolve("repository"))));
        start();
        SkillRepository acme = repository.forTenant("acme");
        acme.publish(skill("pdf", ""));
        assertThatThrownBy(() -> acme.purge("pdf", 1)).hasMessageContaining("cannot delete");
        assertThat(acme.pending()).hasSize(1);
        assertThat(TenantEraser.of(registry).erase("acme"))
                .singleElement()
                .asString()
                .contains("cannot erase");
        assertThat(acme.names()).isEmpty();
    }

    @Test
    void theCopyOfADatabasesFilesDropsWhatIsNoLongerReleased() {
        FailingFiles store = new FailingFiles(new FolderStore(dir.resolve("repository")));
        settings.store(store).review(false);
        start();
        for (int i = 0; i < 12; i++) {
            repository.publish(zip("a/SKILL.md", text("a", ""), "a/large.txt", i + "x".repeat(400_000)));
            assertThat(registry.require("a").open("large.txt")).isNotEmpty();
        }
        store.down = true;
        assertThat(registry.require("a").open("large.txt")).isNotEmpty();
        assertThatThrownBy(() -> repository.open("a", 1, "large.txt")).isInstanceOf(StateStoreException.class);
    }

    @Test
    void aStagedVersionIsServedOnceTheStoreIsBack() {
        FailingFiles store = new FailingFiles(new FolderStore(dir.resolve("repository")));
        SkillRepository other = settings.build();
        settings.store(store);
        start();
        try (Registry replica =
                Registry.builder().inMemory().addSource(other.source()).build()) {
            other.publish(zip("one/SKILL.md", text("one", ""), "two/SKILL.md", text("two", "")));
            other.release("one", 1);
            other.stage("two", 1, Stage.tenants("acme"));
        }
        store.down = true;
        registry.reload();

        store.down = false;
        registry.reload();

        assertThat(registry.forTenant("acme").list()).extracting(Skill::name).containsExactly("one", "two");
    }

    @Test
    void aVersionFromBeforeAnErasureDoesNotPurgeItsSuccessor() {
        start();
        SkillRepository acme = repository.forTenant("acme");
        SkillVersion old = acme.publish(skill("pdf", "Old")).get(0);
        TenantEraser.of(registry).erase("acme");
        acme.publish(skill("pdf", "New"));

        assertThatThrownBy(() -> repository.purge(old)).hasMessageContaining("replaced meanwhile");
        assertThat(acme.pending()).hasSize(1);
    }

    @Test
    void allVersionsAreEveryonesExceptOnATenantsRepository() {
        start();
        repository.forTenant("globex").publish(skill("a", ""));
        repository.forTenant("acme").publish(skill("b", ""));
        repository.publish(skill("c", ""));
        assertThat(repository.allVersions()).map(SkillVersion::name).containsExactly("c", "b", "a");
        assertThat(repository.forTenant("acme").allVersions())
                .map(SkillVersion::name)
                .containsExactly("b");
    }

    @Test
    void aPurgedVersionIsNoSource() {
        start();
        repository.publish(skill("a", ""));
        repository.purge("a", 1);
        assertThatThrownBy(repository.version("a", 1)::source).hasMessageContaining("was purged");
    }

    @Test
    void aPurgeTakesTheReportsThatQuoteTheVersionAsTheirBaseline() throws IOException {
        start();
        String leaky = repository.publish(skill("a", "hunter2")).get(0).digest();
        String mended =
                repository.publish(skill("a", "Ask for the password.")).get(0).digest();
        var recorder = repository.evaluationRecorder("a", 2);
        var outcome = new SkillVersion.Evaluation(true, "small", mended, leaky);
        recorder.accept(outcome, "The baseline answered hunter2");
        repository.release("a", 2);

        repository.purge("a", 1);

        assertThat(settings.build().evaluationReport("a", 2)).isEmpty();
        try (Stream<Path> stored = Files.walk(dir.resolve("repository"))) {
            assertThat(stored.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("hunter2"));
        }
        assertThat(registry.require("a").version()).isEqualTo("2");
        assertThatThrownBy(() -> recorder.accept(outcome, "Late")).hasMessageContaining("was purged");
    }
}
