package io.skillregistry.spring.ai;

import static io.skillregistry.spring.ai.Protocol.require;

import io.skillregistry.spring.ai.ScriptedModel.Call;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Responses, not streamed. A strict tool must require each of its properties, and allow no other. */
final class ResponsesProtocol implements Protocol {

    @Override
    public Sent read(JsonNode request) {
        for (JsonNode tool : request.path("tools")) {
            JsonNode schema = tool.path("parameters");
            require(
                    !tool.path("strict").asBoolean(false)
                            || (!schema.path("additionalProperties").asBoolean(true)
                                    && schema.path("required").size()
                                            == schema.path("properties").size()),
                    "Invalid schema for function " + tool.path("name"));
        }
        List<JsonNode> input = request.path("input").valueStream().toList();
        return new Sent(
                request.toString(),
                request.toString(),
                request.path("instructions").asString(""),
                input.stream()
                        .filter(item -> item.path("role").asString("").equals("user"))
                        .map(item -> Protocol.text(item.path("content")))
                        .toList(),
                input.stream()
                        .filter(item -> item.has("output"))
                        .map(item -> Protocol.text(item.path("output")))
                        .toList(),
                Protocol.names(request.path("tools")));
    }

    @Override
    public String reply(JsonNode request, List<Call> calls, boolean stream) {
        ArrayNode output = JSON.createArrayNode();
        calls.forEach(call -> output.addObject()
                .put("type", "function_call")
                .put("call_id", call.id())
                .put("name", call.tool())
                .put("arguments", call.arguments()));
        if (calls.isEmpty()) {
            ObjectNode text = output.addObject()
                    .put("type", "message")
                    .put("id", "m")
                    .put("role", "assistant")
                    .put("status", "completed")
                    .withArray("content")
                    .addObject();
            text.put("type", "output_text").put("text", ScriptedModel.ANSWER).putArray("annotations");
        }
        return "{\"id\":\"r\",\"object\":\"response\",\"created_at\":1,\"model\":\"m\",\"status\":\"completed\",\"output\":"
                + output + "}";
    }
}
