package io.skillregistry.spring.ai;

import io.skillregistry.agent.SkillAgent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import reactor.core.publisher.Flux;

/**
 * Keeps one tenant out of another's conversation, for one request. It stands just ahead of the chat memory, so a request
 * that it refuses has neither read nor written anything.
 *
 * <p>Each reply is also marked with its tenant. A memory that keeps metadata thereby shows whose it is, even if the
 * record of owners has been lost or is another advisor's.
 */
final class MemoryGuard implements CallAdvisor, StreamAdvisor {

    private final SkillAgent agent;
    private final @Nullable String tenant;
    private final int order;
    private volatile String claimed = "";
    private volatile Runnable release = () -> {};

    MemoryGuard(SkillAgent agent, @Nullable String tenant, Advisor memory) {
        this.agent = agent;
        this.tenant = tenant;
        this.order = Math.max(SkillsAdvisor.ORDER, memory.getOrder()) - 1;
    }

    private ChatClientRequest claim(ChatClientRequest request) {
        String id = Objects.toString(request.context().get(ChatMemory.CONVERSATION_ID), "");
        if (!id.isBlank() && !id.equals(claimed)) {
            release = agent.claimConversation(tenant, id);
            claimed = id;
        }
        return request;
    }

    Map<String, Object> mark() {
        return tenant == null ? Map.of() : Map.of(SkillsAdvisor.TENANT, tenant);
    }

    void check(List<Message> history) {
        for (Message message : history) {
            if (message instanceof AssistantMessage
                    && message.getMetadata().get(SkillsAdvisor.TENANT) instanceof String owner
                    && !owner.equals(tenant)) {
                release.run();
                throw new IllegalStateException("The conversation id belongs to another tenant, whose history the chat"
                        + " memory holds. Give each tenant its own ids.");
            }
        }
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return chain.nextCall(claim(request));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return PromptAdvisor.mayBlock(Flux.defer(() -> chain.nextStream(claim(request))));
    }

    @Override
    public String getName() {
        return "SkillsMemoryGuard";
    }

    @Override
    public int getOrder() {
        return order;
    }
}
