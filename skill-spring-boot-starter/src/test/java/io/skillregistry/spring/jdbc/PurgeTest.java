package io.skillregistry.spring.jdbc;

import static io.skillregistry.spring.jdbc.Place.skill;
import static io.skillregistry.spring.jdbc.Place.text;
import static io.skillregistry.spring.jdbc.Place.zip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.jdbc.Place.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Purging, on a folder and on each database alike. */
class PurgeTest extends InEachPlace {

    @Test
    void aPurgeLeavesOnlyTheStepsAndTheFilesThatOthersHold() throws IOException {
        SkillRepository acme = place.start(
                        "bob",
                        settings -> settings.addGate((upload, folder) -> List.of(Problem.of(
                                Problem.Severity.WARNING,
                                folder.toUri(),
                                1,
                                upload.name().equals("pdf") ? "Has hunter2" : "Fine"))))
                .repository()
                .forTenant("acme");
        acme.publish(zip(
                "pdf/SKILL.md",
                text("pdf", "hunter2"),
                "pdf/hunter2.md",
                "Common",
                "git/SKILL.md",
                text("git", "Kept")));
        acme.evaluationRecorder("pdf", 1)
                .accept(
                        new SkillVersion.Evaluation(
                                true, "", acme.version("pdf", 1).digest(), ""),
                        "Said hunter2");
        repository.forTenant("globex").publish(skill("other", "Common"));
        SkillVersion before = acme.reject("pdf", 1, "A password");

        assertThat(repository.purge(before))
                .map(holder -> holder.tenant().orElseThrow() + " " + holder)
                .containsExactly("globex other 1 PENDING");

        assertThat(place.everything()).doesNotContain("hunter2");
        for (SkillRepository each :
                List.of(repository, acme, place.start("later").repository())) {
            SkillVersion purged = each.forTenant("acme").version("pdf", 1);
            assertThat(purged)
                    .isEqualTo(acme.version("pdf", 1))
                    .extracting(SkillVersion::status, SkillVersion::digest, SkillVersion::files)
                    .containsExactly(Status.PURGED, before.digest(), List.of());
            assertThat(purged.steps()).map(SkillVersion.Step::actor).containsExactly("bob", "bob", "bob", "ada");
            assertThatThrownBy(() -> each.forTenant("acme").open("pdf", 1, "SKILL.md"))
                    .hasMessageContaining("purged");
            assertThatThrownBy(() -> each.forTenant("acme").release("pdf", 1)).hasMessageContaining("purged");
            assertThat(each.forTenant("acme").open("git", 1, "SKILL.md")).hasContent(text("git", "Kept"));
            assertThat(each.forTenant("globex").open("other", 1, "references/a.md"))
                    .hasContent("Common");
        }
        assertThat(acme.purge("git", 1)).isEmpty();
        assertThat(place.start("last").repository().forTenant("acme").history("git"))
                .isEqualTo(acme.history("git"));
    }

    @Test
    void whatIsServedCannotBePurgedAndLeavesEveryReplicaOnceItIs() {
        release("pdf", "Secret");
        repository.publish(skill("pdf", "Two"));
        repository.stage("pdf", 2, Stage.percent(1));
        Service other = place.start("bob");
        Path checkout = other.registry().require("pdf").directory().orElseThrow();
        SkillSource held = other.repository().version("pdf", 1).source();
        assertThatThrownBy(() -> repository.purge("pdf", 1)).hasMessageContaining("First withdraw");
        assertThatThrownBy(() -> repository.purge("pdf", 2)).hasMessageContaining("First withdraw");
        repository.withdraw("pdf");
        repository.purge("pdf", 1);
        other.registry().reload();
        assertThat(checkout).doesNotExist();
        assertThatThrownBy(() -> held.open("v1-pdf/pdf/references/a.md"))
                .as("nor is it cached")
                .hasMessageContaining("missing");
        assertThat(other.registry().problems()).isEmpty();
    }

    @Test
    void aPurgeFreesTheQuotaAndNamesNoOtherTenantToATenant() {
        SkillRepository acme = place.start("bob", settings -> settings.tenantQuota(30_000))
                .repository()
                .forTenant("acme");
        acme.publish(skill("pdf", "x".repeat(10_000)));
        repository.forTenant("globex").publish(skill("pdf", "x".repeat(10_000)));
        assertThatThrownBy(() -> acme.publish(skill("pdf", "y".repeat(10_000)))).hasMessageContaining("quota");
        assertThat(acme.purge("pdf", 1)).isEmpty();
        assertThat(acme.publish(skill("pdf", "y".repeat(10_000))).get(0).number())
                .isEqualTo(2);
    }

    @Test
    void aReplicaWhoseLastEntryIsRedactedHearsEachLaterStepAndNoLoss() {
        repository.publish(skill("pdf", "Secret"));
        Service behind = place.start("bob");
        List<Status> heard = new CopyOnWriteArrayList<>();
        behind.repository().addListener((version, remote) -> heard.add(version.status()));
        repository.reject("pdf", 1, "");
        repository.purge("pdf", 1);
        behind.registry().reload();
        await().untilAsserted(() -> assertThat(heard).containsExactly(Status.REJECTED, Status.PURGED));
        assertThat(behind.registry().problems()).isEmpty();
    }

    @Test
    void uploadsThatRaceWithPurgesOfTheSameFilesStayWhole() throws Exception {
        List<Service> replicas = List.of(ada, place.start("bob"), place.start("eve"));
        Cluster.together(
                3,
                replica -> IntStream.rangeClosed(1, 8)
                        .mapToObj(number -> {
                            SkillRepository own =
                                    replicas.get(replica).repository().forTenant("t" + replica);
                            own.publish(skill("pdf", "Round " + number));
                            // A release reads every file from the store.
                            own.release("pdf", number);
                            own.withdraw("pdf");
                            return own.purge("pdf", number);
                        })
                        .toList());
        assertThat(place.everything()).doesNotContain("Round");
    }
}
