package io.skillregistry.spring.ai;

import io.skillregistry.agent.Turn;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.InMemoryChatMemoryRepository;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps one tenant out of another's conversation, for one request. It stands just ahead of the chat memory, so a
 * request that it refuses has written nothing.
 *
 * <p>Two things show whose a conversation is. One is the agent's record of claims. The other is the tenant that each
 * stored message is marked with, which holds where that record is missing: on another replica, or after a restart.
 */
final class MemoryGuard {

    private final Turn turn;
    private final Advisor memoryAdvisor;
    private volatile @Nullable String claimed;
    private volatile boolean checksMarks;

    MemoryGuard(Turn turn, Advisor memoryAdvisor) {
        this.turn = turn;
        this.memoryAdvisor = memoryAdvisor;
    }

    Advisor advisor() {
        return new RequestAdvisor(
                "SkillsMemoryGuard", Math.max(SkillsAdvisor.ORDER, memoryAdvisor.getOrder()) - 1, this::admit);
    }

    /** Refuses another tenant's conversation, and otherwise returns the request with the user's message marked. */
    private ChatClientRequest admit(ChatClientRequest request) {
        String id = PromptAdvisor.conversationId(request);
        if (id != null && !id.equals(claimed)) {
            checksMarks = turn.claimConversation(id);
            if (checksMarks) {
                stored(id).stream()
                        .flatMap(message -> owner(message).stream())
                        .findFirst()
                        .ifPresent(turn::requireOwner);
            }
            claimed = id;
        }
        List<Message> messages = new ArrayList<>(request.prompt().getInstructions());
        int latest = ChatMessages.latestUserMessage(messages);
        if (turn.tenant() == null || latest < 0) {
            return request;
        }
        messages.set(latest, ChatMessages.withMetadata(messages.get(latest), mark()));
        return PromptAdvisor.withPrompt(
                request, new Prompt(messages, request.prompt().getOptions()));
    }

    /** Reads the history ahead of the memory's advisor, which reads and writes in one step. One that holds no {@link ChatMemory} is left to {@link #ownMessages}. */
    private List<Message> stored(String id) {
        return part(memoryAdvisor, ChatMemory.class)
                .map(memory -> memory.get(id))
                .orElse(List.of());
    }

    /** Returns a name that is the same wherever the same histories are kept: in one object's heap, or in one kind of store. */
    String memoryName() {
        Object memory =
                part(memoryAdvisor, ChatMemory.class).map(Object.class::cast).orElse(memoryAdvisor);
        Object store =
                part(memory, ChatMemoryRepository.class).map(Object.class::cast).orElse(memory);
        return store instanceof InMemoryChatMemoryRepository
                ? ObjectUtils.getIdentityHexString(store)
                : AopUtils.getTargetClass(store).getName();
    }

    /** Spring AI has no getter for an advisor's memory, or for a memory's repository. */
    private static <T> Optional<T> part(Object holder, Class<T> type) {
        Field field = ReflectionUtils.findField(holder.getClass(), null, type);
        Object value = field != null && field.trySetAccessible() ? ReflectionUtils.getField(field, holder) : null;
        return value == null ? Optional.empty() : Optional.of(type.cast(value));
    }

    /**
     * Checks the history that the memory has added. Another tenant's reply refuses the request. Another tenant's message
     * with no reply is one that was stored before it could be refused, and is left out.
     */
    List<Message> ownMessages(List<Message> history) {
        List<Message> own = new ArrayList<>();
        for (Message message : history) {
            String owner = checksMarks ? owner(message).orElse(null) : null;
            if (owner == null || owner.equals(turn.tenant())) {
                own.add(message);
            } else if (message instanceof AssistantMessage) {
                turn.requireOwner(owner);
            }
        }
        return own;
    }

    /** Returns the metadata for a message that is about to be stored. */
    Map<String, Object> mark() {
        String tenant = turn.tenant();
        return tenant == null ? Map.of() : Map.of(SkillsAdvisor.TENANT, tenant);
    }

    private static Optional<String> owner(Message message) {
        return Optional.ofNullable(message.getMetadata().get(SkillsAdvisor.TENANT))
                .map(Object::toString);
    }
}
