package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.agent.Placement;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StagedChatTest extends ChatFixture {

    @ParameterizedTest
    @EnumSource(names = {"OPENAI", "LANGCHAIN4J_OPENAI"})
    void aConversationFollowsItsStageAndIsNeverSentTwoVersions(Chat.Provider provider) throws IOException {
        SkillRepository repository =
                SkillRepository.builder().directory(dir.resolve("repository")).build();
        registry.close();
        registry = Registry.builder()
                .inMemory()
                .defaultState(SkillState.ACTIVE)
                .addSource(repository.source())
                .build();
        Path folder = Files.createDirectories(dir.resolve("pdf"));
        for (String word : List.of("RELEASED", "STAGED")) {
            Files.writeString(
                    folder.resolve("SKILL.md"), "---\ndescription: " + word + "-LINE\n---\n" + word + "-STEPS");
            Files.writeString(folder.resolve("notes.md"), word + "-NOTES");
            repository.publish(folder);
        }
        repository.release("pdf", 1);
        repository.stage("pdf", 2, Stage.percent(100));
        List<String> observed = new CopyOnWriteArrayList<>();
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(context -> true).observationFilter(context -> {
            Optional.ofNullable(context.getHighCardinalityKeyValue("skills.version"))
                    .ifPresent(version -> observed.add(context.getName() + " " + version.getValue()));
            return context;
        });
        Chat chat = new Chat(
                new Chat.Way(provider, false, true), model.url(), registry, Placement.FIRST_MESSAGE, observations);
        model.calls("Skill", Map.of("skill", "pdf"))
                .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "notes.md"))
                .calls("submit", Map.of("form", "a"));

        SkillUsage usage = chat.say("Fill it in", Map.of()).orElseThrow();

        assertThat(model.last().body())
                .contains("STAGED-LINE", "STAGED-STEPS", "STAGED-NOTES")
                .doesNotContain("RELEASED");
        assertThat(usage.skills()).extracting(SkillUsage.Use::version).containsExactly("2");
        assertThat(chat.events).extracting(event -> event.getSkill().version()).containsExactly("2");
        assertThat(observed).containsExactly("skills.load 2", "skills.read 2");
        assertThat(chat.submitted).hasSize(1);

        repository.reject("pdf", 2, "Worse");
        usage = chat.say("Go on", Map.of()).orElseThrow();

        assertThat(model.last().body())
                .contains("RELEASED-LINE", "RELEASED-STEPS")
                .doesNotContain("STAGED");
        assertThat(usage.skills()).extracting(SkillUsage.Use::version).containsExactly("1");
    }
}
