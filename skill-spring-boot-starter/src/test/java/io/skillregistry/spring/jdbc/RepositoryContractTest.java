package io.skillregistry.spring.jdbc;

import static io.skillregistry.publish.SkillVersion.Status.PENDING;
import static io.skillregistry.publish.SkillVersion.Status.REJECTED;
import static io.skillregistry.publish.SkillVersion.Status.RELEASED;
import static io.skillregistry.publish.SkillVersion.Status.RETIRED;
import static io.skillregistry.spring.jdbc.Place.skill;
import static io.skillregistry.spring.jdbc.Place.text;
import static io.skillregistry.spring.jdbc.Place.zip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.CatalogChange;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.StateChange;
import io.skillregistry.StateStoreException;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.jdbc.Place.Service;
import java.io.IOException;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a repository owes its users, on a folder and on each database alike. */
class RepositoryContractTest extends InEachPlace {

    private Registry registry;

    @BeforeEach
    void takeRegistry() {
        registry = ada.registry();
    }

    private static String sha256(String text) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private static List<String> reloads(Registry registry) {
        List<String> heard = new CopyOnWriteArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                heard.add(change.tenant().orElse("") + change.added() + change.changed() + change.removed());
            }
        });
        return heard;
    }

    @Test
    void aVersionIsServedOnlyWhileItIsReleasedAndItsHistoryLasts() {
        List<String> reloads = reloads(registry);
        SkillVersion first = repository.publish(skill("pdf", "One")).get(0);
        registry.reload();
        assertThat(registry.list()).isEmpty();
        assertThat(registry.search("pdf", 5)).isEmpty();
        assertThat(repository.pending()).containsExactly(first);

        repository.release("pdf", 1);
        Skill inFlight = registry.require("pdf");
        release("pdf", "Two");
        assertThat(registry.require("pdf"))
                .extracting(Skill::version, Skill::instructions)
                .containsExactly("2", "Two");
        assertThat(inFlight)
                .extracting(Skill::version, Skill::instructions, Skill::digest)
                .containsExactly("1", "One", first.digest());

        repository.release("pdf", 1);
        assertThat(registry.require("pdf").instructions()).isEqualTo("One");
        repository.publish(skill("pdf", "Three"));
        place.start("bob").repository().reject("pdf", 3, "Not \0 so 😀");
        repository.withdraw("pdf");
        assertThat(registry.list()).isEmpty();
        assertThat(reloads).containsExactly("[pdf][][]", "[][pdf][]", "[][pdf][]", "[][][pdf]");

        List<SkillVersion> history = place.start("later").repository().history("pdf");
        assertThat(history).isEqualTo(repository.history("pdf"));
        assertThat(history).extracting(SkillVersion::status).containsExactly(RETIRED, RETIRED, REJECTED);
        assertThat(history)
                .map(version -> version.steps().stream()
                        .map(step -> step.action() + " " + step.actor() + step.reason())
                        .collect(Collectors.joining(", ")))
                .containsExactly(
                        "PUBLISHED ada, RELEASED ada, RELEASED ada, WITHDRAWN ada",
                        "PUBLISHED ada, RELEASED ada",
                        "PUBLISHED ada, REJECTED bobNot \0 so 😀");
    }

    @Test
    void aStepThatMakesNoSenseIsRefusedAndARepeatedOneChangesNothing() {
        release("pdf", "One");
        repository.publish(skill("pdf", "Two"));
        repository.reject("pdf", 2, "No");
        List<SkillVersion> before = repository.history("pdf");
        assertThatThrownBy(() -> repository.release("pdf", 2)).hasMessageContaining("It was rejected");
        assertThatThrownBy(() -> repository.reject("pdf", 1, "")).hasMessageContaining("It is released");
        assertThatThrownBy(() -> repository.release("pdf", 3)).hasMessageContaining("versions 1 to 2");
        assertThatThrownBy(() -> repository.withdraw("PDF")).isInstanceOf(SkillNotFoundException.class);
        repository.release("pdf", 1);
        repository.reject("pdf", 2, "Again");
        assertThat(repository.publish(skill("pdf", "Two"))).containsExactly(before.get(1));
        assertThat(repository.history("pdf")).isEqualTo(before);
        assertThat(repository.publish(skill("pdf", "One")))
                .extracting(SkillVersion::number, SkillVersion::status)
                .containsExactly(tuple(3, PENDING));
    }

    @Test
    void aReviewerReadsAVersionAndSeesWhatDiffersAndEqualFilesAreStoredOnce() throws IOException {
        String large = "0123456".repeat(400_000);
        repository.publish(zip("SKILL.md", text("pdf", "One"), "same", large, "gone", "", "copy", large));
        repository.release("pdf", 1);
        repository.publish(zip("SKILL.md", text("pdf", "Two"), "same", large, "new", "", "copy", large));
        SkillRepository reviewer = place.start("bob").repository();
        assertThat(reviewer.diff("pdf", 2))
                .containsExactly(entry("SKILL.md", "changed"), entry("gone", "removed"), entry("new", "added"));
        assertThat(reviewer.open("pdf", 2, "same").readAllBytes()).isEqualTo(large.getBytes(UTF_8));
        assertThat(reviewer.open("pdf", 2, "new")).isEmpty();
        assertThat(place.storedFiles()).isEqualTo(4);
    }

    @Test
    void tenantsHaveTheirOwnHistoriesAndSeeNoOthers() {
        release(Cluster.ODD_NAME, "Shared");
        List<String> ids = List.of("acme", "ACME", "acme ", "../租户");
        for (String id : ids) {
            assertThat(registry.forTenant(id).require(Cluster.ODD_NAME).instructions())
                    .isEqualTo("Shared");
            repository.forTenant(id).publish(skill(Cluster.ODD_NAME, "Of " + ids.indexOf(id)));
            repository.forTenant(id).release(Cluster.ODD_NAME, 1);
        }
        repository.forTenant("acme").publish(skill("secret", ""));
        for (Registry each : List.of(registry, place.start("later").registry())) {
            assertThat(ids)
                    .map(id -> each.forTenant(id).require(Cluster.ODD_NAME).instructions())
                    .containsExactly("Of 0", "Of 1", "Of 2", "Of 3");
            assertThat(each.require(Cluster.ODD_NAME).instructions()).isEqualTo("Shared");
        }
        SkillRepository other = repository.forTenant("ACME");
        assertThat(other.names()).containsExactly(Cluster.ODD_NAME);
        assertThat(other.tenants()).containsExactly("ACME");
        assertThat(other.pending()).isEmpty();
        assertThatThrownBy(() -> other.export("secret", 1)).isInstanceOf(SkillNotFoundException.class);
        assertThat(repository.tenants()).containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void anotherReplicaFollowsByItselfEvenWhileItsListenerHangs() {
        Service other = place.start("bob", settings -> settings.pollInterval(Duration.ofMillis(10)));
        List<String> reloads = reloads(other.registry());
        List<String> steps = new CopyOnWriteArrayList<>();
        CountDownLatch hang = new CountDownLatch(1);
        other.repository().addListener((version, remote) -> {
            await().until(() -> hang.getCount() == 0);
            steps.add(version + " " + version.lastStep().actor() + " " + remote);
        });
        release("pdf", "One");
        await().until(() -> other.registry().count() == 1);
        repository.withdraw("pdf");
        await().until(() -> other.registry().list().isEmpty());
        hang.countDown();
        await().until(() -> reloads.contains("[pdf][][]"));
        await().untilAsserted(() -> assertThat(steps)
                .containsExactly("pdf 1 PENDING ada true", "pdf 1 RELEASED ada true", "pdf 1 RETIRED ada true"));
    }

    @Test
    void replicasThatRaceGiveEachUploadItsOwnNumber() throws Exception {
        List<Service> replicas = List.of(ada, place.start("bob"), place.start("eve"));
        List<List<Integer>> numbers = Cluster.together(
                3,
                replica -> IntStream.range(0, 6)
                        .mapToObj(i -> {
                            SkillRepository own = replicas.get(replica).repository();
                            int number = own.publish(
                                            zip("SKILL.md", text("pdf", replica + "-" + i), "same", "Round " + i))
                                    .get(0)
                                    .number();
                            return own.release("pdf", number).number();
                        })
                        .toList());
        assertThat(numbers.stream().flatMap(List::stream)).hasSize(18).doesNotHaveDuplicates();
        assertThat(repository.history("pdf"))
                .filteredOn(version -> version.status() == RELEASED)
                .hasSize(1);
    }

    @Test
    void changedBytesAreAnErrorAndNeverServedUntilTheyArePublishedAgain() throws Exception {
        release("git", "Git");
        release("pdf", "One");
        Registry running = place.start("running").registry();
        release("pdf", "Two");
        place.overwriteFile(sha256(text("pdf", "Two")), text("pdf", "Forged"));
        place.overwriteFile(sha256("Git"), "Forged");

        running.reload();
        assertThat(running.get("pdf"))
                .as("neither the forgery nor the retired version")
                .isEmpty();
        assertThatThrownBy(() -> running.require("git").open("references/a.md")).isInstanceOf(SkillException.class);
        running.reload();
        assertThat(running.problems())
                .map(Object::toString)
                .allMatch(problem -> problem.startsWith("ERROR") && problem.contains("do not match their hash"))
                .anyMatch(problem -> problem.contains("'SKILL.md' in version 2 of 'pdf'"))
                .anyMatch(problem -> problem.contains("'references/a.md' in version 1 of 'git'"));
        repository.withdraw("git");
        assertThatThrownBy(() -> repository.release("git", 1)).hasMessageContaining("do not match their hash");

        repository.publish(skill("pdf", "Two"));
        running.reload();
        assertThat(running.require("pdf").instructions()).isEqualTo("Two");
        assertThat(running.problems()).isEmpty();
    }

    @Test
    void aTenantWhoseOwnSkillIsDamagedIsNotGivenTheSharedOneAndCanMendIt() throws Exception {
        release("pdf", "Shared");
        repository.forTenant("acme").publish(skill("pdf", "Own"));
        repository.forTenant("acme").release("pdf", 1);
        place.overwriteFile(sha256(text("pdf", "Own")), "Forged");
        Service later = place.start("later");
        assertThatThrownBy(() -> later.registry().forTenant("acme").get("pdf"))
                .hasMessageContaining("do not match their hash");
        later.repository().forTenant("acme").publish(skill("pdf", "Own"));
        assertThat(later.registry().forTenant("acme").require("pdf").instructions())
                .isEqualTo("Own");
    }

    @Test
    void aReplicaFollowsALogThatWasRestoredFromABackup() throws IOException {
        release("pdf", "One");
        release("pdf", "Lost");
        place.deleteEntry(4);
        place.deleteEntry(3);
        SkillRepository restored = place.start("bob").repository();
        restored.publish(skill("git", "New"));
        restored.release("git", 1);
        registry.reload();
        assertThat(registry.list()).extracting(Skill::instructions).containsExactly("New", "One");
    }

    @Test
    void aLogWithAHoleFailsStartUpRatherThanServeWhatWasWithdrawn() throws IOException {
        release("pdf", "One");
        repository.withdraw("pdf");
        repository.publish(skill("git", ""));
        place.deleteEntry(3);
        assertThatThrownBy(() -> place.start("later"))
                .isInstanceOf(StateStoreException.class)
                .hasMessageFindingMatch("Entry 3 of|0000000003.json");
    }

    @Test
    void aLastEntryThatWasChangedInTheDatabaseIsNeverServed() {
        assumeTrue(kind != Place.Kind.FOLDER, "A folder keeps no hash beside an entry");
        Registry running = place.start("running").registry();
        release("pdf", "One");
        byte[] last = place.cluster.jdbc.queryForObject(
                "SELECT content FROM skill_repository_log WHERE entry_number = 2", byte[].class);
        place.cluster.jdbc.update("UPDATE skill_repository_log SET content = ? WHERE entry_number = 2", (Object)
                new String(last, UTF_8).replace("ada", "eve").getBytes(UTF_8));
        running.reload();
        assertThat(running.list()).isEmpty();
        assertThat(running.problems()).singleElement().asString().contains("ERROR", "Entry 2 of", "Restore the log");
        assertThatThrownBy(() -> place.start("later"))
                .isInstanceOf(StateStoreException.class)
                .hasMessageContaining("does not match its hash");
    }

    @Test
    void aVersionThatWasUsedNeedsNoDatabaseAndAnIdlePollIsOneQuery() {
        assumeTrue(kind != Place.Kind.FOLDER, "A folder has no connections");
        for (int i = 0; i < 5; i++) {
            release("s" + i, "Text " + i);
        }
        Service other = place.start("bob");
        assertThat(other.connections().asked)
                .as("the check of the tables, four for the log, and one for every SKILL.md")
                .hasValue(6);
        other.registry().skillInvocationPrompt("s1");
        String digest = other.registry().require("s1").digest();
        other.connections().asked.set(0);
        other.repository().pending();
        assertThat(other.connections().asked).hasValue(1);

        other.connections().down = true;
        other.registry().reload();
        Skill used = other.registry().require("s1");
        assertThat(used.digest()).isEqualTo(digest);
        assertThat(used.open("references/a.md")).hasContent("Text 1");
        assertThat(other.registry().problems()).singleElement().asString().doesNotContain("hunter2");
        assertThatThrownBy(() -> other.repository().withdraw("s1")).isInstanceOf(StateStoreException.class);
        other.connections().down = false;
        other.registry().reload();
        assertThat(other.registry().problems()).isEmpty();
    }

    @Test
    void aReleaseWhoseCommitIsNotAcknowledgedIsTakenUpFromTheLog() {
        assumeTrue(kind != Place.Kind.FOLDER, "A folder has no connections");
        repository.publish(skill("pdf", "One"));
        ada.connections().afterCommit = () -> {
            throw new SQLException("The connection broke");
        };
        assertThatThrownBy(() -> repository.release("pdf", 1)).hasMessageContaining("may have been stored");
        registry.reload();
        assertThat(registry.require("pdf").version()).isEqualTo("1");
    }
}
