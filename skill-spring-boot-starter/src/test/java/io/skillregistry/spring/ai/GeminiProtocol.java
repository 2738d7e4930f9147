package io.skillregistry.spring.ai;

import static io.skillregistry.spring.ai.Protocol.require;
import static io.skillregistry.spring.ai.Protocol.text;

import io.skillregistry.spring.ai.ScriptedModel.Call;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Gemini 3's generateContent. Its calls have no ids, and each step of the open turn must return its signature. */
final class GeminiProtocol implements Protocol {

    private static final String SIGNATURE = "c2lnbmVk";

    @Override
    public Sent read(JsonNode request) {
        JsonNode tools = request.path("tools");
        if (tools.path(0).has("functionDeclarations")) {
            require(!request.has("cachedContent"), "CachedContent can not be used with a request setting tools.");
            require(
                    !request.at("/generationConfig/responseMimeType")
                            .asString("")
                            .equals("application/json"),
                    "Function calling with a response mime type: 'application/json' is unsupported");
            require(tools.findValue("googleSearch") == null, "Tool use with function calling is unsupported");
        }
        List<String> users = new ArrayList<>();
        List<String> results = new ArrayList<>();
        boolean unsigned = false;
        int unanswered = 0;
        for (JsonNode content : request.path("contents")) {
            JsonNode parts = content.path("parts");
            List<JsonNode> calls =
                    parts.valueStream().filter(part -> part.has("functionCall")).toList();
            List<JsonNode> responses = parts.findValues("functionResponse");
            require(responses.size() == unanswered, "The number of function responses must equal the number of calls.");
            unanswered = calls.size();
            for (JsonNode response : responses) {
                JsonNode value = response.path("response");
                require(value.isObject(), "A function's response must be an object.");
                results.add(
                        value.path("result").isString() ? value.get("result").asString() : value.toString());
            }
            unsigned |= !calls.isEmpty()
                    && !calls.get(0).path("thoughtSignature").asString("").equals(SIGNATURE);
            if (responses.isEmpty() && content.path("role").asString().equals("user")) {
                users.add(text(parts));
                unsigned = false;
            }
        }
        require(!unsigned, "Function call is missing a thought_signature");
        return new Sent(
                request.toString(),
                request.path("tools") + "" + request.path("systemInstruction") + request.path("contents"),
                text(request.path("systemInstruction").path("parts")),
                users,
                results,
                Protocol.names(request.path("tools").path(0).path("functionDeclarations")));
    }

    @Override
    public String reply(JsonNode request, List<Call> calls, boolean stream) {
        ArrayNode parts = JSON.createArrayNode();
        calls.forEach(call -> parts.addObject()
                .putObject("functionCall")
                .put("name", call.tool())
                .set("args", JSON.readTree(call.arguments())));
        if (calls.isEmpty()) {
            parts.addObject().put("text", ScriptedModel.ANSWER);
        }
        parts.get(0).asObject().put("thoughtSignature", SIGNATURE);
        String body = """
            {"candidates":[{"index":0,"content":{"role":"model","parts":%s},"finishReason":"STOP"}],"modelVersion":"m",\
            "usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}""".formatted(parts);
        return stream ? "data: " + body + "\n\n" : body;
    }
}
