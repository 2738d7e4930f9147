package io.skillregistry.sample;

import io.skillregistry.agent.SkillUsage;
import io.skillregistry.spring.ai.SkillsAdvisor;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

/** Collects a model's reply from one response, or from the many responses of a stream. */
final class Reply {

    private final StringBuilder text = new StringBuilder();
    private final StringBuilder refusal = new StringBuilder();
    private String finishReason = "";
    private @Nullable SkillUsage usage;

    /** Takes the next response, and returns the text that it adds. */
    synchronized String add(ChatClientResponse response) {
        usage = SkillsAdvisor.usage(response).orElse(usage);
        ChatResponse body = response.chatResponse();
        Generation result = body == null ? null : body.getResult();
        if (result == null) {
            return "";
        }
        refusal.append(Objects.toString(result.getOutput().getMetadata().get("refusal"), ""));
        String reason = Objects.toString(result.getMetadata().getFinishReason(), "");
        finishReason = reason.isEmpty() ? finishReason : reason.toLowerCase(Locale.ROOT);
        String more = Objects.toString(result.getOutput().getText(), "");
        text.append(more);
        return more;
    }

    synchronized String text() {
        return text.toString();
    }

    synchronized Optional<SkillUsage> usage() {
        return Optional.ofNullable(usage);
    }

    /** Returns why this is no answer, or {@code ""} if it is one. */
    synchronized String failure() {
        if (!refusal.isEmpty()) {
            return "The model refused: " + refusal;
        }
        if (finishReason.equals("content_filter")) {
            return "The provider's content filter stopped the reply.";
        }
        return text().isBlank() ? "The model gave an empty reply." : "";
    }
}
