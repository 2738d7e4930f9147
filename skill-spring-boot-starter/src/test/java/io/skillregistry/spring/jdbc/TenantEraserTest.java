package io.skillregistry.spring.jdbc;

import static io.skillregistry.spring.jdbc.Place.skill;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.TenantEraser;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.agent.LoadedSkills.Conversation;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.jdbc.Place.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Erasing a tenant, with states and versions in files and on each database alike. */
@ParameterizedClass
@EnumSource(Place.Kind.class)
class TenantEraserTest {

    private static final StateScope ACME = StateScope.tenant("acme");

    @Parameter
    Place.Kind kind;

    private Path dir;
    private Place place;

    @BeforeEach
    void start(@TempDir Path temporary) {
        dir = temporary;
        place = new Place(kind.newAddress(dir));
    }

    @AfterEach
    void close() throws Exception {
        if (place != null) {
            place.close();
        }
    }

    private Service replica(String name) {
        return place.start(
                name,
                settings -> settings.review(false),
                registry -> registry.stateStore(
                                place.cluster == null
                                        ? StateStore.files(dir.resolve("user.json"), dir.resolve("skills.json"))
                                        : place.cluster.store(place.cluster.pool()))
                        .addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}"))
                        .ranker(SkillRanker.embeddings(
                                texts -> texts.stream()
                                        .map(text -> new float[] {1, text.length()})
                                        .toList(),
                                dir.resolve("vectors-" + name))));
    }

    private List<Path> files(String folder) throws IOException {
        try (Stream<Path> all = Files.walk(dir.resolve(folder))) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    private String allRowsAndFiles() throws IOException {
        StringBuilder all = new StringBuilder(place.everything());
        for (Path file : files("")) {
            all.append(file).append(Files.readString(file, ISO_8859_1));
        }
        for (String table : place.cluster == null
                ? List.<String>of()
                : List.of("skill_state", "skill_state_change", "skill_conversation")) {
            place.cluster.jdbc.query("SELECT skill_name FROM " + table, (row, n) -> all.append(row.getString(1)));
        }
        return all.toString();
    }

    @Test
    void nothingOfTheTenantIsLeftOnEitherReplicaAndNobodyElseLosesAnything() throws IOException {
        Service one = replica("one");
        Service two = replica("two");
        TenantEraser eraser = TenantEraser.of(one.registry());
        SkillAgent.Builder builder = SkillAgent.builder(one.registry());
        if (place.cluster != null) {
            LoadedSkills loaded = new JdbcLoadedSkills(
                    place.cluster.database(place.cluster.pool()), place.cluster.properties, InstantSource.system());
            loaded.add(new Conversation("acme", "1"), new LoadedSkills.Entry("merger", "", true));
            loaded.add(new Conversation("ACME", "1"), new LoadedSkills.Entry("pdf", "", true));
            builder.loadedSkills(loaded);
        }
        SkillAgent agent = builder.build();
        one.repository().publish(skill("shared", "One"));
        one.repository().publish(skill("shared", "Two"));
        one.repository().stage("shared", 1, Stage.tenants("acme", "ACME"));
        one.repository().forTenant("acme").publish(skill("merger", "Common"));
        one.repository().forTenant("ACME").publish(skill("pdf", "Common"));
        one.registry().setState("merger", SkillState.ACTIVE, ACME);
        one.registry().setState("pdf", SkillState.DISABLE, StateScope.tenant("ACME"));
        two.registry().reload();
        Path checkout =
                two.registry().forTenant("acme").require("merger").directory().orElseThrow();
        two.registry().forTenant("acme").search("merger", 5);
        await().ignoreExceptions().until(() -> files("vectors-two").size() == 3);

        assertThat(eraser.erase("acme")).isEmpty();

        two.registry().reload();
        await().ignoreExceptions().until(() -> files("vectors-two").size() == 2);
        assertThat(allRowsAndFiles()).doesNotContain("merger", "erasing").contains("pdf");
        assertThat(checkout).doesNotExist();
        for (Service each : List.of(one, two, replica("later"))) {
            assertThat(each.registry().statesAt(ACME)).isEmpty();
            assertThat(each.registry().forTenant("acme").list())
                    .extracting(Skill::instructions)
                    .containsExactly("Two");
            assertThat(each.repository().tenants()).containsExactly("ACME");
            assertThat(each.repository().staged().get(0).stage()).contains(Stage.tenants("ACME"));
            assertThat(each.repository().forTenant("ACME").open("pdf", 1, "references/a.md"))
                    .hasContent("Common");
            assertThat(each.registry().forTenant("ACME").isEnabled("pdf")).isFalse();
            assertThat(each.registry().problems()).isEmpty();
        }
        assertThat(place.cluster == null || place.cluster.count("skill_conversation") == 1)
                .isTrue();
        assertThat(two.repository()
                        .forTenant("acme")
                        .publish(skill("merger", "New"))
                        .get(0)
                        .number())
                .isOne();
        assertThat(replica("last")
                        .registry()
                        .forTenant("acme")
                        .require("merger")
                        .instructions())
                .isEqualTo("New");
        // The registry does not keep an agent alive.
        agent.turn().close();
    }

    @Test
    void anErasureThatWasCutShortIsFinishedAtTheNextStartAndARootIsOnlyReported() throws IOException {
        Path file = Files.createDirectories(dir.resolve("tenants/acme/own")).resolve("SKILL.md");
        Files.writeString(file, Place.text("own", ""));
        Service one = replica("one");
        one.registry().putState("merger", SkillState.DISABLE, ACME);
        TenantEraser failing = TenantEraser.of(one.registry(), tenant -> {
            throw new IllegalStateException("The disk has gone");
        });
        assertThatThrownBy(() -> failing.erase("acme")).hasMessageContaining("only partly erased");

        List<String> erased = new CopyOnWriteArrayList<>();
        Registry next = replica("next").registry();
        TenantEraser eraser = TenantEraser.of(next, tenant -> {
            erased.add(tenant);
            return List.of();
        });
        assertThat(erased).containsExactly("acme");
        assertThat(next.statesAt(ACME)).isEmpty();
        assertThat(eraser.erase("acme")).singleElement().asString().contains("tenants/acme/own");
        assertThat(file).exists();
    }
}
