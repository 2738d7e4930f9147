package io.skillregistry.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one tenant out of another's stored history. It marks each message with its tenant, and looks at the marks
 * before a call first reads or writes. That holds across replicas and restarts, where the record of claims may not.
 *
 * @param currentCall gives the call that uses the memory just now, or null if the application does so itself
 */
record MemoryGuard(ChatMemory memory, Supplier<@Nullable ServiceCall> currentCall) implements ChatMemory {

    @Override
    public List<ChatMessage> messages() {
        return checked(memory.messages(), currentCall.get());
    }

    @Override
    public CompletableFuture<List<ChatMessage>> messagesAsync() {
        ServiceCall call = currentCall.get();
        return memory.messagesAsync().thenApply(history -> checked(history, call));
    }

    @Override
    public void add(ChatMessage message) {
        ServiceCall call = currentCall.get();
        if (call != null && call.needsOwnerCheck) {
            checked(memory.messages(), call);
        }
        memory.add(marked(message, call));
    }

    @Override
    public CompletableFuture<Void> addAsync(List<ChatMessage> messages) {
        ServiceCall call = currentCall.get();
        List<ChatMessage> marked =
                messages.stream().map(message -> marked(message, call)).toList();
        return call != null && call.needsOwnerCheck
                ? messagesAsync().thenCompose(checked -> memory.addAsync(marked))
                : memory.addAsync(marked);
    }

    private static List<ChatMessage> checked(List<ChatMessage> history, @Nullable ServiceCall call) {
        if (call != null && call.needsOwnerCheck) {
            history.stream()
                    .flatMap(message -> Stream.ofNullable(attributes(message).get(SkillsAiServices.TENANT)))
                    .findFirst()
                    .ifPresent(owner -> call.turn.requireOwner(owner.toString()));
            call.needsOwnerCheck = false;
        }
        return history;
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
