package io.skillregistry.sample;

import io.skillregistry.spring.ai.SkillsAdvisor;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;

/**
 * Keeps the last request that one chat turn sent to the model. It runs after the skills' text has been added, so it
 * sees the list, the loaded skills and the tool results as the model does.
 */
final class SentRequest implements BaseAdvisor {

    private volatile String text = "";

    String text() {
        return text;
    }

    @Override
    public int getOrder() {
        return SkillsAdvisor.PROMPT_ORDER + 1;
    }

    @Override
    public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
        StringJoiner parts = new StringJoiner("\n\n");
        for (Message message : request.prompt().getInstructions()) {
            if (message instanceof ToolResponseMessage results) {
                results.getResponses()
                        .forEach(result -> parts.add("[result of " + result.name() + "]\n" + result.responseData()));
            } else {
                parts.add("[" + message.getMessageType().getValue() + "]\n" + Objects.toString(message.getText(), ""));
            }
            if (message instanceof AssistantMessage reply) {
                reply.getToolCalls().forEach(call -> parts.add("[call of " + call.name() + "]\n" + call.arguments()));
            }
        }
        if (request.prompt().getOptions() instanceof ToolCallingChatOptions options) {
            for (ToolCallback callback :
                    Objects.requireNonNullElse(options.getToolCallbacks(), List.<ToolCallback>of())) {
                ToolDefinition tool = callback.getToolDefinition();
                parts.add("[tool " + tool.name() + "]\n" + tool.description() + "\n" + tool.inputSchema());
            }
        }
        text = parts.toString();
        return request;
    }

    @Override
    public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
        return response;
    }
}
