package io.skillregistry.sample;

import static java.util.Objects.requireNonNull;

import com.openai.errors.OpenAIException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The chat. It knows nothing of skills: the injected builder brings them. */
@RestController
class ChatController {

    record Question(@Nullable String message, @Nullable String conversation) {}

    /** The request is there only if no model answered. */
    record Answer(
            String text, boolean modelAnswered, @Nullable String request) {}

    private final ChatClient chat;
    private final @Nullable StandInModel standIn;

    ChatController(ChatClient.Builder builder, ChatMemory memory, ObjectProvider<StandInModel> standIn) {
        this.chat = builder.defaultAdvisors(
                        MessageChatMemoryAdvisor.builder(memory).build())
                .build();
        this.standIn = standIn.getIfAvailable();
    }

    @PostMapping("/api/chat")
    Answer chat(@RequestBody Question question) {
        String message = Errors.required(question.message(), "message");
        String conversation = StringUtils.hasText(question.conversation())
                ? question.conversation()
                : UUID.randomUUID().toString();
        ChatResponse response;
        try {
            response = requireNonNull(chat.prompt()
                    .user(message)
                    .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, conversation))
                    .call()
                    .chatResponse());
        } catch (OpenAIException e) {
            throw new ResponseStatusException(HttpStatus.BAD_GATEWAY, "The model failed: " + e.getMessage(), e);
        }
        Generation result = response.getResult();
        String text = result == null ? null : result.getOutput().getText();
        return new Answer(
                text == null ? "" : text,
                standIn == null,
                standIn == null ? null : standIn.take(response.getMetadata().getId()));
    }
}
