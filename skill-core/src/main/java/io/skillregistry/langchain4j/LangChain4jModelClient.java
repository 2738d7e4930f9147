package io.skillregistry.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.TokenUsage;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.Turn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Lets an evaluation use a LangChain4j model. */
public record LangChain4jModelClient(ChatModel model) implements ModelClient {

    @Override
    public Reply send(Turn.Round round, List<Reply> earlier) {
        Iterator<Reply> replies = earlier.iterator();
        List<ChatMessage> messages = new ArrayList<>();
        for (Message message : round.messages()) {
            messages.add(
                    switch (message.role()) {
                        case SYSTEM -> SystemMessage.from(message.text());
                        case USER -> UserMessage.from(message.text());
                        case ASSISTANT ->
                            (AiMessage) requireNonNull(replies.next().original());
                        case TOOL ->
                            ToolExecutionResultMessage.from(
                                    message.callId().isEmpty() ? null : message.callId(),
                                    message.tool(),
                                    message.text());
                    });
        }
        List<ToolSpecification> tools =
                round.tools().stream().map(ChatRequests::specification).toList();
        ChatResponse response = model.chat(ChatRequests.with(
                ChatRequest.builder().messages(messages).build(),
                round,
                tools,
                new ProviderOptions(model.provider(), model.defaultRequestParameters())));
        AiMessage reply = response.aiMessage();

        int tokens = Optional.ofNullable(response.tokenUsage())
                .map(TokenUsage::totalTokenCount)
                .orElse(0);
        return new Reply(requireNonNullElse(reply.text(), ""), ChatRequests.calls(reply), tokens, reply);
    }

    @Override
    public String name() {
        return requireNonNullElse(
                model.defaultRequestParameters().modelName(), model.getClass().getName());
    }
}
