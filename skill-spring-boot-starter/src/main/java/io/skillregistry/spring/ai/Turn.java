package io.skillregistry.spring.ai;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * One request's second stage, which runs just before the model in every tool round. What it adds is seen by neither
 * chat memory nor the tool loop's own history, so it is never stored and never there twice.
 */
final class Turn implements CallAdvisor, StreamAdvisor {

    private final Setup setup;
    private final InForce skills;
    private final EarlierResults earlier;
    private final ChatClientRequest original;
    private final Map<String, @Nullable Object> chosenBy;
    private volatile @Nullable Attachment attachment;

    Turn(Setup setup, SkillAudience audience, ChatClientRequest original) {
        this.setup = setup;
        this.skills = new InForce(setup, audience);
        this.earlier = new EarlierResults(
                skills,
                original.prompt().getOptions() instanceof ToolCallingChatOptions options ? tools(options) : List.of());
        this.original = original;
        this.chosenBy = new HashMap<>(original.context());
    }

    /** Returns the request with every tool that it could come to need: the tool loop takes none later. */
    ChatClientRequest withTools() {
        if (!(original.prompt().getOptions() instanceof ToolCallingChatOptions options)) {
            return original;
        }
        List<ToolCallback> given = tools(options);
        List<ToolCallback> tools = new ArrayList<>(given);
        for (TurnTool tool : TurnTool.all(skills, setup.ties())) {
            String name = tool.getToolDefinition().name();
            if (given.stream()
                    .noneMatch(other -> other.getToolDefinition().name().equals(name))) {
                tools.add(tool);
            }
        }
        return with(
                original,
                new Prompt(
                        original.prompt().getInstructions(),
                        options.mutate().toolCallbacks(tools).build()));
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return chain.nextCall(round(request));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        Flux<ChatClientResponse> round = Flux.defer(() -> chain.nextStream(round(request)));
        // Skills are read from disk, and the loaded ones may be in a database.
        return Schedulers.isInNonBlockingThread() ? round.subscribeOn(Schedulers.boundedElastic()) : round;
    }

    private ChatClientRequest round(ChatClientRequest request) {
        requireUnchanged(request, SkillsAdvisor.TENANT);
        requireUnchanged(request, SkillsAdvisor.VIEW);
        List<Message> messages = new ArrayList<>(request.prompt().getInstructions());
        int latest = latestUserMessage(messages);
        List<Message> history = messages.subList(0, latest < 0 ? afterLatestAnswer(messages) : latest);
        Attachment attached = attachment;
        if (attached == null) {
            List<Message> asTyped = original.prompt().getInstructions();
            String id = Objects.toString(request.context().get(ChatMemory.CONVERSATION_ID), "");
            attached = new Attachment(
                    setup,
                    skills,
                    id.isBlank() ? null : id,
                    text(asTyped, latestUserMessage(asTyped)),
                    text(messages, latest),
                    history,
                    earlier);
            attachment = attached;
        }
        Collections.copy(history, earlier.vetted(history));
        String text = latest < 0 ? null : attached.after(text(messages, latest));
        if (text != null) {
            UserMessage user = (UserMessage) messages.get(latest);
            messages.set(
                    latest,
                    UserMessage.builder()
                            .text(text)
                            .media(user.getMedia())
                            .metadata(user.getMetadata())
                            .build());
        }
        return with(request, new Prompt(messages, offering(request.prompt().getOptions(), attached.offer())));
    }

    @SuppressWarnings("NullAway") // The record's accessor allows null values, but its constructor is not annotated to.
    private static ChatClientRequest with(ChatClientRequest request, Prompt prompt) {
        return new ChatClientRequest(prompt, request.context());
    }

    /** To ignore the change would serve the wrong skills without a word. */
    private void requireUnchanged(ChatClientRequest request, String parameter) {
        Object now = request.context().get(parameter);
        if (now != null && !now.equals(chosenBy.get(parameter))) {
            throw new IllegalStateException("An advisor set " + parameter + " after the skills were chosen. Set it on"
                    + " the request, in a SkillAudienceResolver, or in an advisor ordered before SkillsAdvisor.ORDER.");
        }
    }

    private static @Nullable ChatOptions offering(@Nullable ChatOptions options, TurnTool.Offer offer) {
        if (!(options instanceof ToolCallingChatOptions calling)) {
            return options;
        }
        List<ToolCallback> tools = new ArrayList<>(tools(calling));
        return tools.removeIf(tool -> tool instanceof TurnTool ours && !ours.isOffered(offer))
                ? calling.mutate().toolCallbacks(tools).build()
                : options;
    }

    private static List<ToolCallback> tools(ToolCallingChatOptions options) {
        return Objects.requireNonNullElse(options.getToolCallbacks(), List.of());
    }

    private static int latestUserMessage(List<Message> messages) {
        int index = messages.size() - 1;
        while (index >= 0 && !(messages.get(index) instanceof UserMessage)) {
            index--;
        }
        return index;
    }

    /** Where the present turn starts in a request that has no user message. */
    private static int afterLatestAnswer(List<Message> messages) {
        int end = messages.size();
        while (end > 0 && !(messages.get(end - 1) instanceof AssistantMessage answer && !answer.hasToolCalls())) {
            end--;
        }
        return end;
    }

    private static String text(List<Message> messages, int index) {
        return index < 0 ? "" : Objects.requireNonNullElse(messages.get(index).getText(), "");
    }

    @Override
    public String getName() {
        return "SkillsPromptAdvisor";
    }

    @Override
    public int getOrder() {
        return SkillsAdvisor.PROMPT_ORDER;
    }
}
