package io.skillregistry.spring.ai;

import static java.util.stream.Collectors.toSet;

import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.agent.Turn;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a turn needs to go on after Spring AI has paused it for a confirmation. It travels as JSON in the metadata of the
 * reply, which the application keeps, so any replica can take it up.
 *
 * @param visible the skills that the reply's calls may reach, which is all that is left of the request's views
 * @param tools the tools of the reply that are ours
 * @param tied those of them that are tied to skills
 */
record PausedTurn(
        @Nullable String tenant,
        @Nullable String conversation,
        Map<String, Trigger> inForce,
        Set<String> visible,
        Set<String> tools,
        Set<String> tied) {

    private static final String KEY = "skills.turn";

    static PausedTurn of(Turn turn, AdvisorSettings settings, @Nullable String conversation, List<ToolCall> calls) {
        // A view is code and cannot be stored, so only its verdict on the skills that the calls name is kept.
        String said = calls.toString().toLowerCase(Locale.ROOT);
        Map<String, Trigger> inForce = turn.inForce();
        Set<String> visible = new TreeSet<>(inForce.keySet());
        turn.skills().listActive().stream()
                .filter(skill -> said.contains(skill.name().toLowerCase(Locale.ROOT)))
                .forEach(skill -> visible.add(skill.fullName()));
        Set<String> ours =
                calls.stream().map(ToolCall::name).filter(turn::handles).collect(toSet());
        return new PausedTurn(
                turn.tenant(),
                conversation,
                inForce,
                visible,
                ours,
                ours.stream().filter(settings::isTied).collect(toSet()));
    }

    static Optional<PausedTurn> in(Message reply) {
        return reply instanceof AssistantMessage && reply.getMetadata().get(KEY) instanceof String json
                ? Optional.of(JsonMapper.shared().readValue(json, PausedTurn.class))
                : Optional.empty();
    }

    Map<String, Object> asMetadata() {
        return Map.of(KEY, JsonMapper.shared().writeValueAsString(this));
    }
}
