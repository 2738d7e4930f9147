package io.skillregistry.spring.ai;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.Skill;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.ai.SkillTools.Tied;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.metadata.ToolMetadata;
import org.springframework.beans.DirectFieldAccessor;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One turn's tools as Spring AI callbacks. The tool loop takes no new tool once it has started, so it is given all of
 * them at once. Each round then offers the model only some, and each checks permission when it runs.
 */
final class TurnTools {

    private static final Tool PLACEHOLDER = new Tool("SkillsMissingTool", "Not for use.", "{\"type\":\"object\"}");

    /** The most calls of built-in tools in one turn. */
    static final int MAX_CALLS = 200;

    private final AtomicInteger calls = new AtomicInteger();
    private final Turn turn;
    private final List<Tied> tied;

    private final boolean enabled;
    private final Set<String> registered = ConcurrentHashMap.newKeySet();
    /** The callbacks that the tool loop was last given, and must hold to run our tools. */
    private volatile List<ToolCallback> ours = List.of();

    /** The names of the tools that the latest reply calls and that do not exist, in the order of the calls. */
    private final Queue<String> missing = new ConcurrentLinkedQueue<>();

    TurnTools(Turn turn, List<Tied> tied, boolean enabled) {
        this.turn = turn;
        this.tied = tied;
        this.enabled = enabled;
    }

    static Tool describe(ToolCallback tool) {
        ToolDefinition definition = tool.getToolDefinition();
        return new Tool(definition.name(), definition.description(), definition.inputSchema());
    }

    static List<Tool> describe(List<ToolCallback> tools) {
        return tools.stream().map(TurnTools::describe).toList();
    }

    static List<ToolCallback> of(@Nullable ChatOptions options) {
        return options instanceof ToolCallingChatOptions calling
                ? requireNonNullElse(calling.getToolCallbacks(), List.of())
                : List.of();
    }

    /** Returns the turn's tools that these belong to, if any of them is ours. */
    static Optional<TurnTools> among(List<ToolCallback> tools) {
        return tools.stream()
                .filter(Callback.class::isInstance)
                .map(tool -> ((Callback) tool).owner())
                .findFirst();
    }

    static List<ToolCallback> withoutOurs(@Nullable ChatOptions options) {
        return of(options).stream().filter(tool -> !(tool instanceof Callback)).toList();
    }

    boolean isBuiltIn(String name) {
        return turn.builtInTools().stream().anyMatch(tool -> tool.name().equals(name));
    }

    /**
     * Returns the application's tools, followed by those of ours whose names are still free.
     *
     * @param called further names to answer to, with advice
     */
    List<ToolCallback> addTo(List<ToolCallback> given, Set<String> called) {
        List<Tool> candidates = new ArrayList<>(turn.builtInTools());
        tied.forEach(each -> candidates.add(describe(each.tool())));
        called.forEach(name -> candidates.add(new Tool(name, PLACEHOLDER.description(), PLACEHOLDER.schema())));
        registered.clear();
        given.forEach(tool -> registered.add(tool.getToolDefinition().name()));
        Stream<Callback> free = candidates.stream()
                .filter(tool -> enabled && registered.add(tool.name()))
                .map(Callback::new);
        ours = Stream.<ToolCallback>concat(free, Stream.of(new MissingTool())).toList();
        return Stream.concat(given.stream(), ours.stream()).toList();
    }

    /** Returns the advisors that give a tool loop our tools, whatever options other advisors have set. */
    List<Advisor> advisorsAround(Advisor loop) {
        Advisor before = new RequestAdvisor("SkillsTools", loop.getOrder() - 1, this::register);
        Advisor inside = new RequestAdvisor("SkillsToolsRestorer", loop.getOrder() + 1, this::restore);
        if (loop.getClass() == ToolCallingAdvisor.class) {
            return List.of(before);
        }
        // Tool search would index our tools, and so name those that are not granted.
        return loop.getClass().getName().contains("ToolSearch") ? List.of(inside) : List.of(before, inside);
    }

    private ChatClientRequest register(ChatClientRequest request) {
        if (!(request.prompt().getOptions() instanceof ToolCallingChatOptions options) || !turn.canCallTools()) {
            return request;
        }
        turn.applicationTools(describe(withoutOurs(options)));
        ChatOptions withOurs = options.mutate()
                .toolCallbacks(addTo(withoutOurs(options), Set.of()))
                .build();
        return PromptAdvisor.withPrompt(request, new Prompt(request.prompt().getInstructions(), withOurs));
    }

    /**
     * Puts our tools into the options that a loop has made for one round without them, as Spring AI's tool search does.
     * The loop runs the reply's calls with this very object, which is immutable, and its hooks are open only to a
     * subclass. So the field is set, but only here, where no other advisor can have put in options that requests share.
     */
    private ChatClientRequest restore(ChatClientRequest request) {
        if (request.prompt().getOptions() instanceof ToolCallingChatOptions options
                && turn.canCallTools()
                && (ours.isEmpty() || !of(options).containsAll(ours))) {
            new DirectFieldAccessor(options).setPropertyValue("toolCallbacks", addTo(withoutOurs(options), Set.of()));
        }
        return request;
    }

    /** Returns the application's tools, and those of ours that the round offers. */
    List<ToolCallback> offered(ChatOptions options, Turn.Round round, boolean strict) {
        missing.clear();
        Stream<Callback> offered = round.tools().stream()
                .map(tool -> new Callback(strict && isBuiltIn(tool.name()) ? strict(tool) : tool));
        return Stream.concat(withoutOurs(options).stream(), offered).toList();
    }

    /** A strict schema requires every property, so an optional one may be null instead. */
    static Tool strict(Tool tool) {
        ObjectNode schema =
                JsonMapper.shared().readTree(tool.schema()).asObject().put("additionalProperties", false);
        ArrayNode required = schema.withArray("required");
        schema.path("properties").forEachEntry((name, property) -> {
            if (required.valueStream().noneMatch(each -> each.asString().equals(name))) {
                required.add(name);
                JsonNode type = property.get("type");
                property.asObject().putArray("type").add(type).add("null");
            }
        });
        return new Tool(tool.name(), tool.description(), schema.toString());
    }

    /**
     * Looks at a reply before the tool loop does, which would fail the request for a tool that it does not hold.
     *
     * @param resolvable whether Spring AI can find a tool among the application's beans
     */
    void expectCalls(ChatResponse reply, Predicate<String> resolvable) {
        reply.getResults().stream()
                .flatMap(result -> result.getOutput().getToolCalls().stream())
                .map(ToolCall::name)
                .filter(name -> !registered.contains(name) && turn.handles(name) && !resolvable.test(name))
                .forEach(missing::add);
    }

    /**
     * Returns a result as Spring AI needs it for Gemini, where it fails on plain text. A built-in tool's result is always
     * text, even if the file that it read happens to be JSON.
     */
    String asJson(String tool, String result) {
        boolean isJson;
        try {
            isJson = !isBuiltIn(tool) && !JsonMapper.shared().readTree(result).isMissingNode();
        } catch (JacksonException e) {
            isJson = false;
        }
        return isJson ? result : JsonMapper.shared().writeValueAsString(result);
    }

    static ToolDefinition definition(Tool tool, String name) {
        return ToolDefinition.builder()
                .name(name)
                .description(tool.description())
                .inputSchema(tool.schema())
                .build();
    }

    private record Grant(Skill skill, ToolCallback tool) {}

    /** From Spring AI 2.1 on, the second component implements a method of the interface too. */
    private record Metadata(boolean returnDirect, boolean requiresConfirmation) implements ToolMetadata {}

    /** A built-in or a tied tool. */
    private class Callback implements ToolCallback {

        private final Tool tool;

        Callback(Tool tool) {
            this.tool = tool;
        }

        @Override
        public ToolDefinition getToolDefinition() {
            return definition(tool, tool.name());
        }

        TurnTools owner() {
            return TurnTools.this;
        }

        /**
         * A refusal must go back to the model, even from a tool whose result goes straight to the user. Confirmation is
         * needed whether or not the tool is granted yet, since an earlier call of the same reply may load its skill.
         */
        @Override
        public ToolMetadata getToolMetadata() {
            boolean direct = grant().filter(
                            grant -> grant.tool().getToolMetadata().returnDirect())
                    .isPresent();
            boolean confirm = MessageParts.PRESENT
                    && ties().map(each -> each.tool().getToolMetadata())
                            .anyMatch(metadata ->
                                    Boolean.TRUE.equals(MessageParts.invoke(metadata, "requiresConfirmation")));
            return new Metadata(direct, confirm);
        }

        @Override
        public String call(String input) {
            return call(input, null);
        }

        @Override
        public String call(String input, @Nullable ToolContext given) {
            Grant grant = grant().orElse(null);
            if (grant == null) {
                return calls.incrementAndGet() > MAX_CALLS
                        ? "This was not run: a turn may use the skills' tools " + MAX_CALLS + " times. Call no more of"
                                + " them. Tell the user what is done, and what is left for their next message."
                        : turn.call(tool.name(), requireNonNullElse(input, "")).text();
            }
            Map<String, Object> context = new HashMap<>(given == null ? Map.of() : given.getContext());
            context.put(SkillTools.SKILL, grant.skill());
            context.compute(SkillsAdvisor.TENANT, (key, old) -> turn.tenant());
            return requireNonNullElse(grant.tool().call(input, new ToolContext(context)), "");
        }

        private Stream<Tied> ties() {
            return tied.stream().filter(each -> each.name().equals(tool.name()));
        }

        private Optional<Grant> grant() {
            return ties().flatMap(each ->
                            turn.skillInForce(each.pattern()).map(skill -> new Grant(skill, each.tool())).stream())
                    .findFirst();
        }
    }

    /**
     * Answers calls to tools that do not exist, and is never offered. The tool loop looks each call up by name, and asks
     * every callback for its name anew, so this one goes by the name of the next call in {@link #missing}.
     */
    private final class MissingTool extends Callback {

        MissingTool() {
            super(PLACEHOLDER);
        }

        @Override
        public ToolDefinition getToolDefinition() {
            return definition(PLACEHOLDER, requireNonNullElse(missing.peek(), PLACEHOLDER.name()));
        }

        @Override
        public String call(String input, @Nullable ToolContext context) {
            return turn.call(requireNonNullElse(missing.poll(), PLACEHOLDER.name()), input)
                    .text();
        }
    }
}
