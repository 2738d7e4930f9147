package io.skillregistry.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** This module's tests have no Spring on their classpath. The starter's LangChain4jTest holds the adapter's rules. */
class WithoutSpringTest {

    interface Assistant {
        String chat(String message);
    }

    @Test
    void aServiceGetsTheListOfSkills() {
        ChatModel echo = new ChatModel() {
            @Override
            public ChatResponse doChat(ChatRequest request) {
                return ChatResponse.builder()
                        .aiMessage(AiMessage.from(request.messages().toString()))
                        .build();
            }
        };
        try (Registry registry = Registry.builder()
                .inMemory()
                .defaultState(SkillState.ACTIVE)
                .addSource(SkillSource.of(
                        SkillScope.PROJECT, Map.of("greet/SKILL.md", "---\ndescription: Greets.\n---\nGreet.")))
                .build()) {
            Assistant assistant = SkillsAiServices.builder(registry)
                    .build()
                    .service(Assistant.class)
                    .chatModel(echo)
                    .build();
            assertThat(assistant.chat("Hello")).contains("- greet: Greets.");
        }
    }
}
