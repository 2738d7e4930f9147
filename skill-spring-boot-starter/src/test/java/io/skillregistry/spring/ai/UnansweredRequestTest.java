package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;

/** Requests that end without an error and without an answer. Those that fail are in {@link EveryProviderTest}. */
class UnansweredRequestTest extends ChatFixture {

    /** Answers with all that it was sent, or with nothing if that holds "silence". Its streams never end. */
    private final class Echo implements ChatModel {

        @Override
        public ChatResponse call(Prompt prompt) {
            String text = prompt.getContents().contains("silence") ? "" : prompt.getContents();
            return new ChatResponse(List.of(new Generation(new AssistantMessage(text))));
        }

        @Override
        public Flux<ChatResponse> stream(Prompt prompt) {
            return Flux.just(call(prompt)).concatWith(Flux.never()).doOnCancel(() -> cancelled.set(true));
        }
    }

    private final AtomicBoolean cancelled = new AtomicBoolean();

    private ChatClient.ChatClientRequestSpec say(SkillsAdvisor advisor, String text) {
        return ChatClient.create(new Echo())
                .prompt()
                .messages(new UserMessage("Begin"), new AssistantMessage("Begun"), new UserMessage(text))
                .advisors(spec -> spec.advisors(advisor).param(ChatMemory.CONVERSATION_ID, "c"));
    }

    @Test
    void anEmptyReplyOrACancelledStreamLeavesNoSkillLoaded() {
        SkillsAdvisor advisor = SkillsAdvisor.builder(registry).build();
        say(advisor, "/pdf kept").call().content();
        assertThat(say(advisor, "/commit silence").call().content()).isEmpty();
        assertThat(say(advisor, "Go on").call().content())
                .contains("File: [kept]")
                .doesNotContain("COMMIT-STEPS");

        assertThat(say(advisor, "/commit stopped").stream().content().blockFirst())
                .contains("COMMIT-STEPS");
        await().untilTrue(cancelled);
        assertThat(say(advisor, "Go on").call().content())
                .contains("File: [kept]")
                .doesNotContain("COMMIT-STEPS");
    }
}
