package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.CatalogChange;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateChange;
import io.skillregistry.StateScope;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StagesTest extends RepositoryFixture {

    private static InputStream version(String name, String word) {
        return zip(
                name + "/SKILL.md",
                "---\nname: " + name + "\ndescription: About " + word + ".\n---\nSay " + word + ".",
                name + "/notes.md",
                "Notes on " + word);
    }

    /** Releases version 1 of pdf, and stages version 2. */
    private void stage(Stage stage) {
        start();
        repository.publish(version("pdf", "apples"));
        repository.release("pdf", 1);
        repository.publish(version("pdf", "giraffes"));
        repository.stage("pdf", 2, stage);
    }

    private static String served(Registry registry, String tenant, String conversation) {
        try (Turn turn = SkillAgent.builder(registry).build().turn(tenant, List.of())) {
            return (conversation == null ? turn : turn.conversation(conversation))
                    .skills()
                    .get("pdf")
                    .map(Skill::version)
                    .orElse("none");
        }
    }

    private static Set<Integer> chosen(Registry registry) {
        return IntStream.range(0, 1000)
                .filter(i -> served(registry, null, "c" + i).equals("2"))
                .boxed()
                .collect(Collectors.toSet());
    }

    @Test
    void aNamedTenantGetsTheListTheInstructionsAndTheFilesOfTheStagedVersion() {
        stage(Stage.tenants("acme"));

        try (Turn turn =
                SkillAgent.builder(registry).build().turn("acme", List.of()).conversation("1")) {
            assertThat(turn.prepare(List.of(Message.of(Message.Role.USER, "Hello")))
                            .messages()
                            .toString())
                    .contains("About giraffes")
                    .doesNotContain("apples");
            assertThat(turn.call("Skill", "{\"skill\": \"pdf\"}").text()).contains("Say giraffes");
            repository.stage("pdf", 2, Stage.percent(1));
            assertThat(turn.skills().get("pdf")).isPresent();
            repository.release("pdf", 2);
            assertThat(turn.call("ReadSkillFile", "{\"skill\": \"pdf\", \"path\": \"notes.md\"}")
                            .text())
                    .contains("Notes on giraffes");
            assertThat(turn.usage().staged()).isEqualTo(Map.of("pdf", "2"));
            assertThat(turn.usage().skills())
                    .extracting(SkillUsage.Use::version)
                    .containsExactly("2");
        }
    }

    @Test
    void everyoneElseGetsTheReleasedVersion() {
        stage(Stage.tenants("acme"));

        assertThat(registry.forTenant("acme").require("pdf").version()).isEqualTo("2");
        assertThat(registry.forTenant("acme").search("giraffe", 5)).hasSize(1);
        assertThat(registry.forTenant("globex").search("giraffe", 5)).isEmpty();
        assertThat(List.of(
                        served(registry, "globex", "1"),
                        served(registry, null, "1"),
                        registry.require("pdf").version()))
                .containsOnly("1");
    }

    @Test
    void replicasAgreeOnEachConversationAndRaisingThePercentageMovesNobodyBack() {
        stage(Stage.percent(10));
        SkillRepository second = settings.build();
        try (Registry other =
                Registry.builder().inMemory().addSource(second.source()).build()) {
            Set<Integer> atTen = chosen(registry);
            assertThat(atTen).hasSizeBetween(70, 130).isEqualTo(chosen(other));

            repository.stage("pdf", 2, Stage.percent(50));
            other.reload();

            assertThat(chosen(other))
                    .hasSizeBetween(450, 550)
                    .containsAll(atTen)
                    .isEqualTo(chosen(registry));
        }
    }

    @Test
    void withNoConversationTheTenantDecidesAndWithNeitherTheReleasedVersionServes() {
        stage(Stage.percent(50));
        assertThat(IntStream.range(0, 40).mapToObj(i -> served(registry, "t" + i, null)))
                .contains("1", "2")
                .containsExactlyElementsOf(IntStream.range(0, 40)
                        .mapToObj(
                                i -> registry.forTenant("t" + i).require("pdf").version())
                        .toList());

        repository.stage("pdf", 2, Stage.percent(100));

        assertThat(served(registry, null, null)).isEqualTo("1");
    }

    @Test
    void aSkillThatIsLoadedKeepsItsVersionWhenTheConversationIsNamedLate() {
        stage(Stage.percent(100));

        try (Turn turn =
                SkillAgent.builder(registry).build().turn().load("pdf", "").conversation("1")) {
            assertThat(turn.prepare(List.of(Message.of(Message.Role.USER, "Hello")))
                            .messages()
                            .toString())
                    .contains("apples")
                    .doesNotContain("giraffes");
        }
    }

    @Test
    void itHasTheSkillsStateAndTools() {
        stage(Stage.tenants("acme"));
        Tool refund = new Tool("refund", "Refunds.", "{}");

        try (Turn turn = SkillAgent.builder(registry)
                .tie("pdf", refund)
                .build()
                .turn("acme", List.of())
                .load("pdf", "")) {
            assertThat(turn.skillInForce("pdf").map(Skill::version)).contains("2");
            registry.setState("pdf", SkillState.DISABLE, StateScope.PROJECT);
            assertThat(turn.skillInForce("pdf")).isEmpty();
            assertThat(turn.skills().listEnabled()).isEmpty();
        }
    }

    @Test
    void aRejectedVersionLeavesARequestInFlightAndNoOtherJoinsIt() {
        stage(Stage.tenants("acme"));
        Tool refund = new Tool("refund", "Refunds.", "{}");
        try (Turn turn = SkillAgent.builder(registry)
                .tie("pdf", refund)
                .build()
                .turn("acme", List.of())
                .load("pdf", "")) {
            List<Message> messages = new ArrayList<>(List.of(Message.of(Message.Role.USER, "Hello")));
            turn.prepare(messages);
            String notes = "{\"skill\": \"pdf\", \"path\": \"notes.md\"}";
            messages.add(Message.toolResult(
                    "1",
                    "ReadSkillFile",
                    notes,
                    turn.call("ReadSkillFile", notes).text()));
            assertThat(turn.prepare(messages).toString()).contains("Say giraffes", "Notes on giraffes", "refund");

            repository.reject("pdf", 2, "Harmful");

            assertThat(turn.prepare(messages).messages().toString()).doesNotContain("giraffes", "apples");
            assertThat(turn.skillInForce("pdf")).isEmpty();
        }
    }

    @Test
    void unstageAndRejectEndItAndListenersHear() {
        stage(Stage.tenants("acme"));
        List<String> heard = new ArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                heard.add(change.changed() + served(registry, "acme", "1"));
            }
        });

        repository.unstage("pdf");
        repository.stage("pdf", 2, Stage.tenants("acme"));
        repository.publish(version("other", "pears"));
        repository.release("other", 1);
        repository.reject("pdf", 2, "Worse");

        assertThat(heard).containsExactly("[pdf]1", "[pdf]2", "[]2", "[pdf]1");
    }

    @Test
    void aSkillThatWasNeverReleasedExistsOnlyForItsStageAndCanBeSwitchedOff() {
        start();
        repository.publish(version("pdf", "apples"));
        repository.stage("pdf", 1, Stage.tenants("acme"));
        assertThat(List.of(served(registry, "acme", null), served(registry, "globex", null)))
                .containsExactly("1", "none");

        registry.setState("pdf", SkillState.DISABLE, StateScope.PROJECT);

        assertThat(registry.forTenant("acme").require("pdf").state()).isEqualTo(SkillState.DISABLE);
    }

    @Test
    void aTenantsOwnSkillStaysAboveASharedStageAndHasItsOwn() {
        stage(Stage.tenants("acme"));
        SkillRepository acme = repository.forTenant("acme");
        acme.publish(version("pdf", "pears"));
        acme.release("pdf", 1);
        assertThat(registry.forTenant("acme").require("pdf").description()).contains("pears");

        acme.publish(version("pdf", "plums"));
        acme.stage("pdf", 2, Stage.percent(100));

        assertThat(registry.forTenant("acme").require("pdf").description()).contains("plums");
        assertThat(registry.forTenant("acme").require("pdf").scope()).isEqualTo(SkillScope.TENANT);
        assertThat(registry.forTenant("globex").require("pdf").description()).contains("apples");
    }

    @Test
    void itLosesToADeployedSkillAsItWouldOnceReleased() throws IOException {
        registrySettings.addRoot(SkillScope.USER, dir.resolve("deployed"));
        stage(Stage.tenants("acme"));
        write("deployed/pdf/SKILL.md", text("pdf", "Deployed"));

        registry.reload();

        assertThat(registry.forTenant("acme").require("pdf").instructions()).isEqualTo("Deployed");
    }

    @Test
    void aRequestsFolderOutlivesTheStageAndNoLonger() {
        stage(Stage.tenants("acme"));
        Path folder;
        try (Turn turn = SkillAgent.builder(registry).build().turn("acme", List.of())) {
            Skill staged = turn.skills().require("pdf");
            repository.unstage("pdf");
            folder = staged.directory().orElseThrow();
            assertThat(folder.resolve("notes.md")).hasContent("Notes on giraffes");
        }
        assertThat(folder).doesNotExist();
    }

    @Test
    void aRequestDoesNotGoThroughTheOtherSkills() {
        Map<String, String> many = new HashMap<>();
        IntStream.range(0, 300).forEach(i -> many.put("s" + i + "/SKILL.md", text("s" + i, "Text")));
        registrySettings.addSource(SkillSource.of(SkillScope.PROJECT, many));
        stage(Stage.tenants("acme"));

        try (Turn turn = SkillAgent.builder(registry).build().turn("acme", List.of())) {
            assertThat(turn.skills().forModel().listActive())
                    .isSameAs(turn.skills().forModel().listActive());
        }
        // A list that was made again would hold new objects.
        assertThat(registry.forTenant("acme").forModel().listActive())
                .hasSize(301)
                .last()
                .isSameAs(registry.forModel().listActive().get(300));
    }

    @Test
    void aFirstVersionStaysBehindABrokenDeployedSkillAsItWouldOnceReleased() throws IOException {
        registrySettings.addRoot(SkillScope.PROJECT, dir.resolve("deployed"));
        write("deployed/pdf/SKILL.md", "");
        start();
        repository.publish(version("pdf", "apples"));

        repository.stage("pdf", 1, Stage.tenants("acme"));
        SkillState staged = registry.forTenant("acme").require("pdf").state();
        repository.release("pdf", 1);

        assertThat(List.of(staged, registry.require("pdf").state())).containsOnly(SkillState.ENABLE);
    }
}
