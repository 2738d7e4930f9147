package io.skillregistry.spring.ai;

import static io.skillregistry.spring.ai.Protocol.require;
import static io.skillregistry.spring.ai.Protocol.text;

import io.skillregistry.spring.ai.ScriptedModel.Call;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Anthropic's messages. A thinking block is bound to the tools, the system prompt and all content before it, and to the
 * block before it. The cache is written only at a breakpoint. Like Bedrock, it refuses tool blocks without tools.
 */
final class AnthropicProtocol implements Protocol {

    private record Binding(String prefix, String previousSignature) {}

    private final Map<String, Binding> bySignature = new HashMap<>();
    private final List<String> cache = new ArrayList<>();
    private Binding next;

    /** For each request, the share of it that was read from the cache. */
    final List<Double> cachedShares = new ArrayList<>();

    void reset() {
        cache.clear();
        cachedShares.clear();
    }

    @Override
    public Sent read(JsonNode request) {
        StringBuilder prefix = new StringBuilder();
        List<String> breakpoints = new ArrayList<>();
        request.path("tools").forEach(tool -> append(prefix, tool, breakpoints));
        blocks(request.path("system")).forEach(block -> append(prefix, block, breakpoints));
        List<String> users = new ArrayList<>();
        List<String> results = new ArrayList<>();
        List<String> unanswered = new ArrayList<>();
        String previous = "";
        for (JsonNode message : request.path("messages")) {
            String role = message.path("role").asString();
            JsonNode blocks = blocks(message.path("content"));
            require(!blocks.isEmpty(), "messages: all messages must have non-empty content");
            require(
                    unanswered.isEmpty() || blocks.path(0).has("tool_use_id"),
                    "`tool_use` needs a `tool_result` immediately after");
            prefix.append(role);
            for (JsonNode block : blocks) {
                String type = block.path("type").asString();
                if (type.equals("thinking")) {
                    Binding bound = bySignature.get(block.path("signature").asString());
                    require(
                            bound != null
                                    && bound.prefix().contentEquals(prefix)
                                    && (previous.isEmpty() || previous.equals(bound.previousSignature())),
                            "Invalid `signature` in `thinking` block. The block is bound to a different conversation.");
                    previous = block.path("signature").asString();
                    continue;
                }
                append(prefix, block, breakpoints);
                require(
                        !type.equals("text") || !block.path("text").asString().isEmpty(),
                        "text content blocks must be non-empty");
                if (type.equals("tool_use")) {
                    require(
                            !request.path("tools").isEmpty(),
                            "The toolConfig field must be defined when using toolUse");
                    unanswered.add(block.path("id").asString());
                } else if (type.equals("tool_result")) {
                    require(unanswered.remove(block.path("tool_use_id").asString()), "unexpected `tool_use_id`");
                    results.add(text(block.path("content")));
                }
            }
            if (role.equals("user") && !blocks.path(0).has("tool_use_id")) {
                users.add(text(blocks));
            }
        }
        require(breakpoints.size() <= 4, "A maximum of 4 blocks with cache_control may be provided.");
        String prompt = prefix.toString();
        cachedShares.add(cache.stream()
                        .filter(prompt::startsWith)
                        .mapToInt(String::length)
                        .max()
                        .orElse(0)
                / (double) prompt.length());
        cache.addAll(breakpoints);
        next = new Binding(prompt + "assistant", previous);
        return new Sent(
                request.toString(),
                prompt,
                text(request.path("system")),
                users,
                results,
                Protocol.names(request.path("tools")));
    }

    private static JsonNode blocks(JsonNode content) {
        return content.isString() ? JSON.createArrayNode().add(textBlock(content.asString())) : content;
    }

    private static ObjectNode textBlock(String text) {
        return JSON.createObjectNode().put("type", "text").put("text", text);
    }

    /** Neither the order of keys nor a breakpoint counts as content. */
    private static void append(StringBuilder prefix, JsonNode block, List<String> breakpoints) {
        Map<String, JsonNode> sorted = new TreeMap<>();
        block.forEachEntry(sorted::put);
        boolean breakpoint = sorted.remove("cache_control") != null;
        prefix.append(sorted);
        if (breakpoint) {
            breakpoints.add(prefix.toString());
        }
    }

    @Override
    public String reply(JsonNode request, List<Call> calls, boolean stream) {
        ArrayNode blocks = JSON.createArrayNode();
        if (request.has("thinking")) {
            String signature = "signature" + bySignature.size();
            bySignature.put(signature, next);
            // Some models give their thinking's text, and others only its signature.
            blocks.addObject()
                    .put("type", "thinking")
                    .put("thinking", bySignature.size() % 2 == 0 ? "" : "THOUGHT")
                    .put("signature", signature);
        }
        if (calls.isEmpty() || request.has("thinking")) {
            blocks.add(textBlock(calls.isEmpty() ? ScriptedModel.ANSWER : ScriptedModel.REMARK));
        }
        for (Call call : calls) {
            ObjectNode block = blocks.addObject()
                    .put("type", "tool_use")
                    .put("id", call.id())
                    .put("name", call.tool());
            block.set("input", JSON.readTree(call.arguments()))
                    .putObject("caller")
                    .put("type", "direct");
        }
        String stop = calls.isEmpty() ? "\"end_turn\"" : "\"tool_use\"";
        if (!stream) {
            return message(blocks.toString(), stop);
        }
        StringBuilder events = new StringBuilder(event("message_start", ",\"message\":" + message("[]", "null")));
        for (int i = 0; i < blocks.size(); i++) {
            events.append(streamed(blocks.get(i).asObject(), ",\"index\":" + i));
        }
        return events
                + event("message_delta", ",\"delta\":{\"stop_reason\":" + stop + "},\"usage\":{\"output_tokens\":1}")
                + event("message_stop", "");
    }

    private static String streamed(ObjectNode block, String index) {
        StringBuilder deltas = new StringBuilder();
        for (String key : List.of("thinking", "signature", "text", "input")) {
            if (block.has(key)) {
                ObjectNode delta = key.equals("input")
                        ? JSON.createObjectNode()
                                .put("type", "input_json_delta")
                                .put("partial_json", block.get(key).toString())
                        : JSON.createObjectNode().put("type", key + "_delta").set(key, block.get(key));
                deltas.append(event("content_block_delta", index + ",\"delta\":" + delta));
                block.set(key, key.equals("input") ? JSON.createObjectNode() : JSON.valueToTree(""));
            }
        }
        return event("content_block_start", index + ",\"content_block\":" + block)
                + deltas
                + event("content_block_stop", index);
    }

    private static String message(String content, String stop) {
        return """
            {"id":"m","type":"message","role":"assistant","model":"m","content":%s,"stop_reason":%s,\
            "usage":{"input_tokens":1,"output_tokens":1}}""".formatted(content, stop);
    }

    private static String event(String type, String fields) {
        return "event: " + type + "\ndata: {\"type\":\"" + type + "\"" + fields + "}\n\n";
    }
}
