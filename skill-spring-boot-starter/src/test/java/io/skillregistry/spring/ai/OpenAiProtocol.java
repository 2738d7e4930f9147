package io.skillregistry.spring.ai;

import static io.skillregistry.spring.ai.Protocol.require;
import static io.skillregistry.spring.ai.Protocol.text;

import io.skillregistry.spring.ai.ScriptedModel.Call;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's chat completions, and Ollama's chat, which differs little. Ollama's model "plain" supports no tools. */
record OpenAiProtocol(boolean ollama) implements Protocol {

    @Override
    public Sent read(JsonNode request) {
        List<String> tools = Protocol.names(request.path("tools"));
        require(ollama || !request.has("tools") || !tools.isEmpty(), "Invalid 'tools': empty array.");
        require(
                !ollama || tools.isEmpty() || !request.path("model").asString().equals("plain"),
                "plain does not support tools");
        String effort = request.path("reasoning_effort").asString("");
        require(
                tools.isEmpty()
                        || effort.equals("none")
                        || !request.path("model")
                                .asString()
                                .matches(effort.isEmpty() ? "gpt-5.6|deployment" : "gpt-5.[4-9]"),
                "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions.");
        // Ollama would drop messages without a word. This server refuses, so that a test notices.
        require(
                !ollama
                        || request.toString().length() / 4
                                <= request.at("/options/num_ctx").asInt(4096),
                "Messages were dropped.");
        StringBuilder system = new StringBuilder();
        List<String> users = new ArrayList<>();
        List<String> results = new ArrayList<>();
        List<String> unanswered = new ArrayList<>();
        for (JsonNode message : request.path("messages")) {
            String role = message.path("role").asString();
            String text = text(message.path("content"));
            if (role.equals("tool")) {
                require(
                        ollama || unanswered.remove(message.path("tool_call_id").asString()),
                        "A 'tool' message must answer a call.");
                results.add(text);
                continue;
            }
            require(ollama || unanswered.isEmpty(), "Each of 'tool_calls' must be followed by a tool message.");
            message.path("tool_calls")
                    .forEach(call -> unanswered.add(call.path("id").asString("")));
            system.append(role.equals("system") ? text : "");
            if (role.equals("user")) {
                users.add(text);
            }
        }
        String prompt = request.path("tools") + "" + request.path("messages");
        return new Sent(request.toString(), prompt, system.toString(), users, results, tools);
    }

    @Override
    public String reply(JsonNode request, List<Call> calls, boolean stream) {
        ObjectNode message = JSON.createObjectNode()
                .put("role", "assistant")
                .put("content", calls.isEmpty() ? ScriptedModel.ANSWER : "");
        for (Call call : calls) {
            ObjectNode function = message.withArray("tool_calls")
                    .addObject()
                    .put("index", calls.indexOf(call))
                    .put("id", call.id())
                    .put("type", "function")
                    .putObject("function")
                    .put("name", call.tool());
            function.set("arguments", ollama ? JSON.readTree(call.arguments()) : JSON.valueToTree(call.arguments()));
        }
        if (ollama) {
            String line = "{\"model\":\"m\",\"created_at\":\"2026-01-01T00:00:00Z\",\"message\":%s,\"done\":%s}\n";
            String done = "true,\"done_reason\":\"stop\",\"prompt_eval_count\":1,\"eval_count\":1";
            return stream
                    ? line.formatted(message, "false")
                            + line.formatted("{\"role\":\"assistant\",\"content\":\"\"}", done)
                    : line.formatted(message, done);
        }
        String finish = calls.isEmpty() ? "\"stop\"" : "\"tool_calls\"";
        return stream
                ? "data: " + choice("delta", message.toString(), "null") + "\n\ndata: " + choice("delta", "{}", finish)
                        + "\n\ndata: [DONE]\n\n"
                : choice("message", message.toString(), finish);
    }

    private static String choice(String key, String message, String finish) {
        return """
            {"id":"c","object":"chat.completion%s","created":1,"model":"m",\
            "choices":[{"index":0,"%s":%s,"finish_reason":%s}]}""".formatted(key.equals("delta") ? ".chunk" : "", key, message, finish);
    }
}
