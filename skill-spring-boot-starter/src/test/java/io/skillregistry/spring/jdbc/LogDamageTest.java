package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.StateStoreException;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.jdbc.Place.Service;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A log that lost or changed an entry never brings a version back in silence. */
class LogDamageTest extends InEachPlace {

    @Test
    void aLostLastWithdrawalIsPutBackAndReported() throws IOException {
        release("pdf", "One");
        repository.withdraw("pdf");
        place.deleteEntry(3);
        Registry later = place.start("later").registry();
        assertThat(later.list()).isEmpty();
        assertThat(later.problems()).singleElement().asString().contains("gone backwards", "put back");
        assertThat(place.start("next").registry().problems()).isEmpty();
    }

    @Test
    void anyOtherLossAtTheEndIsReportedAfterARestart() throws IOException {
        release("pdf", "One");
        release("pdf", "Two");
        place.deleteEntry(4);
        assertThat(place.start("later").registry().problems())
                .singleElement()
                .asString()
                .contains("ERROR", "gone backwards", "had 4 entries");
    }

    @Test
    void aRestoreIsAProblemAndAnEventUntilTheNextStep() throws IOException {
        List<Problem> heard = new CopyOnWriteArrayList<>();
        repository.addListener(new SkillRepository.Listener() {
            @Override
            public void onStep(SkillVersion version, boolean remote) {}

            @Override
            public void onRewound(Problem problem) {
                heard.add(problem);
            }
        });
        release("pdf", "One");
        repository.withdraw("pdf");
        place.deleteEntry(3);
        place.deleteHead();
        ada.registry().reload();
        assertThat(ada.registry().problems()).singleElement().asString().contains("ERROR", "gone backwards");
        await().untilAsserted(() -> assertThat(heard).isEqualTo(ada.registry().problems()));
        repository.withdraw("pdf");
        assertThat(ada.registry().problems()).isEmpty();
    }

    @Test
    void anEditedLastEntryIsNeverFollowedEvenWithoutItsOwnHash() throws IOException {
        release("pdf", "One");
        repository.withdraw("pdf");
        for (UnaryOperator<String> edit : List.<UnaryOperator<String>>of(
                entry -> entry.replace("withdrawn", "released"), entry -> entry.replaceAll(",.check.*", "}"))) {
            place.editEntry(3, edit);
            assertThatThrownBy(() -> place.start("later")).hasMessageContaining("Entry 3 of");
            ada.registry().reload();
            assertThat(ada.registry().list()).isEmpty();
            assertThat(ada.registry().problems()).singleElement().asString().contains("Entry 3 of");
        }
    }

    @Test
    void aReplicaThatIsBehindWritesNothingIntoAHole() throws IOException {
        release("pdf", "One");
        Service behind = place.start("behind");
        release("git", "Git");
        release("git", "Again");
        place.deleteEntry(3);
        place.deleteEntry(4);
        String before = place.everything();
        assertThatThrownBy(() -> behind.repository().withdraw("pdf"))
                .isInstanceOf(StateStoreException.class)
                .hasMessageFindingMatch("Entry 3 of|0000000003.json");
        assertThat(place.everything()).isEqualTo(before);
    }
}
