package io.skillregistry.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import io.skillregistry.agent.Turn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one tenant out of another's stored history. It marks each message with its tenant, and looks at the marks
 * before a call first writes. That holds across replicas and restarts, where the record of claims may not.
 *
 * @param currentCall gives the call that uses the memory just now, or null if the application does so itself
 */
record MemoryGuard(ChatMemory memory, Supplier<@Nullable ServiceCall> currentCall) implements ChatMemory {

    @Override
    public void add(ChatMessage message) {
        ServiceCall call = currentCall.get();
        if (call != null && call.needsOwnerCheck.getAndSet(false)) {
            requireOwner(memory.messages(), call.turn);
        }
        memory.add(marked(message, call));
    }

    @Override
    public CompletableFuture<Void> addAsync(List<ChatMessage> messages) {
        ServiceCall call = currentCall.get();
        List<ChatMessage> marked =
                messages.stream().map(message -> marked(message, call)).toList();
        if (call == null || !call.needsOwnerCheck.getAndSet(false)) {
            return memory.addAsync(marked);
        }
        return memory.messagesAsync()
                .thenAccept(history -> requireOwner(history, call.turn))
                .thenCompose(checked -> memory.addAsync(marked));
    }

    private static void requireOwner(List<ChatMessage> history, Turn turn) {
        history.stream()
                .flatMap(message -> Stream.ofNullable(attributes(message).get(SkillsAiServices.TENANT)))
                .findFirst()
                .ifPresent(owner -> turn.requireOwner(owner.toString()));
    }

    private static ChatMessage marked(ChatMessage message, @Nullable ServiceCall call) {
        String tenant = call == null ? null : call.turn.tenant();
        if (tenant == null) {
            return message;
        }
        Map<String, Object> attributes = new HashMap<>(attributes(message));
        attributes.put(SkillsAiServices.TENANT, tenant);
        if (message instanceof UserMessage user) {
            return user.toBuilder().attributes(attributes).build();
        }
        return message instanceof AiMessage reply
                ? reply.toBuilder().attributes(attributes).build()
                : message;
    }

    private static Map<String, Object> attributes(ChatMessage message) {
        if (message instanceof UserMessage user) {
            return user.attributes();
        }
        return message instanceof AiMessage reply ? reply.attributes() : Map.of();
    }

    @Override
    public Object id() {
        return memory.id();
    }

    @Override
    public List<ChatMessage> messages() {
        return memory.messages();
    }

    @Override
    public CompletableFuture<List<ChatMessage>> messagesAsync() {
        return memory.messagesAsync();
    }

    @Override
    public void set(Iterable<ChatMessage> messages) {
        memory.set(messages);
    }

    @Override
    public CompletableFuture<Void> setAsync(List<ChatMessage> messages) {
        return memory.setAsync(messages);
    }

    @Override
    public void clear() {
        memory.clear();
    }
}
