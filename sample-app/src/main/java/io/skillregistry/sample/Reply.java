package io.skillregistry.sample;

import io.skillregistry.spring.ai.SkillsAdvisor;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Reads each of the model's answers to one message, inside the loop of tool calls, and fails the request if one is not
 * whole. A request that fails carries no skill over to the next turn, and runs no tool call that was cut short.
 */
final class Reply implements CallAdvisor, StreamAdvisor {

    /** The model answered, but not with a whole reply. */
    static final class Incomplete extends RuntimeException {

        final String text;

        Incomplete(String why, String text) {
            super(why);
            this.text = text;
        }
    }

    static String textOf(ChatClientResponse response) {
        return result(response).map(result -> result.getOutput().getText()).orElse("");
    }

    private static Optional<Generation> result(ChatClientResponse response) {
        return Optional.ofNullable(response.chatResponse()).map(ChatResponse::getResult);
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        Round round = new Round();
        ChatClientResponse response = chain.nextCall(request);
        round.add(response);
        round.check();
        return response;
    }

    /** Each round starts with an empty response, which brings the commands so far out even if the model then fails. */
    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        Round round = new Round();
        return chain.nextStream(request)
                .doOnNext(round::add)
                .concatWith(Mono.fromRunnable(round::check))
                .startWith(ChatClientResponse.builder()
                        .chatResponse(new ChatResponse(List.of()))
                        .context(request.context())
                        .build());
    }

    @Override
    public String getName() {
        return "Reply";
    }

    @Override
    public int getOrder() {
        return SkillsAdvisor.PROMPT_ORDER + 2;
    }

    private static final class Round {

        private final StringBuilder text = new StringBuilder();
        private final StringBuilder refusal = new StringBuilder();
        private String finishReason = "";
        private boolean callsTools;

        void add(ChatClientResponse response) {
            text.append(textOf(response));
            result(response).ifPresent(result -> {
                refusal.append(Objects.toString(result.getOutput().getMetadata().get("refusal"), ""));
                callsTools |= result.getOutput().hasToolCalls();
                String reason = Objects.toString(result.getMetadata().getFinishReason(), "");
                finishReason = reason.isEmpty() ? finishReason : reason.toLowerCase(Locale.ROOT);
            });
        }

        void check() {
            String why = !refusal.isEmpty()
                    ? "The model refused: " + refusal
                    : switch (finishReason) {
                        case "stop", "tool_calls" ->
                            callsTools || !text.toString().isBlank() ? "" : "The model gave an empty reply.";
                        case "length" -> "The reply was cut off at the model's limit on length.";
                        case "content_filter" -> "The provider's content filter stopped the reply.";
                        default -> "The reply broke off before its end.";
                    };
            if (!why.isEmpty()) {
                throw new Incomplete(why, text.toString());
            }
        }
    }
}
