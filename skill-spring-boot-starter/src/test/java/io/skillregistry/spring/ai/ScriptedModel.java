package io.skillregistry.spring.ai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A loopback server that speaks OpenAI's and Anthropic's protocols. It makes the scripted tool calls, then answers. */
final class ScriptedModel implements AutoCloseable {

    static final String ANSWER = "Done.";
    private static final JsonMapper JSON = JsonMapper.shared();

    private record Call(String tool, String arguments) {}

    /** One request as it arrived, in either protocol. */
    record Sent(String body, String system, List<String> users, List<String> results, List<String> tools) {

        String user() {
            return users.get(users.size() - 1);
        }

        String result() {
            return results.get(results.size() - 1);
        }

        int count(String text) {
            return body.split(Pattern.quote(text), -1).length - 1;
        }
    }

    private final HttpServer server;
    private final Queue<Supplier<Call>> script = new ConcurrentLinkedQueue<>();
    final List<Sent> sent = new CopyOnWriteArrayList<>();

    ScriptedModel() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    ScriptedModel calls(String tool, Map<String, ?> arguments) {
        return calls(tool, JSON.writeValueAsString(arguments), () -> {});
    }

    /** Runs {@code meanwhile} after the request has arrived and before the tool is called. */
    ScriptedModel calls(String tool, String arguments, Runnable meanwhile) {
        script.add(() -> {
            meanwhile.run();
            return new Call(tool, arguments);
        });
        return this;
    }

    Sent last() {
        return sent.get(sent.size() - 1);
    }

    private void answer(HttpExchange exchange) throws IOException {
        JsonNode request = JSON.readTree(exchange.getRequestBody());
        sent.add(read(request));
        Supplier<Call> next = script.poll();
        Call call = next == null ? null : next.get();
        boolean stream = request.path("stream").asBoolean(false);
        byte[] body = (exchange.getRequestURI().getPath().endsWith("/messages")
                        ? anthropic(call, stream)
                        : openAi(call, stream))
                .getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", stream ? "text/event-stream" : "application/json");
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private static Sent read(JsonNode request) {
        String system = text(request.path("system"));
        List<String> users = new ArrayList<>();
        List<String> results = new ArrayList<>();
        for (JsonNode message : request.path("messages")) {
            JsonNode content = message.path("content");
            String role = message.path("role").asString();
            if (role.equals("system")) {
                system += text(content);
            } else if (role.equals("tool")) {
                results.add(text(content));
            } else if (content.path(0).has("tool_use_id")) {
                content.forEach(result -> results.add(text(result.path("content"))));
            } else if (role.equals("user")) {
                users.add(text(content));
            }
        }
        List<String> tools = request.path("tools")
                .valueStream()
                .map(tool -> (tool.has("function") ? tool.get("function") : tool)
                        .get("name")
                        .asString())
                .toList();
        return new Sent(request.toString(), system, users, results, tools);
    }

    private static String text(JsonNode content) {
        StringBuilder text = new StringBuilder(content.isString() ? content.asString() : "");
        content.forEach(part -> text.append(part.path("text").asString("")));
        return text.toString();
    }

    private String openAi(Call call, boolean stream) {
        String message = call == null
                ? "{\"role\":\"assistant\",\"content\":\"" + ANSWER + "\"}"
                : """
                {"role":"assistant","tool_calls":[{"index":0,"id":"call%d","type":"function",\
                "function":{"name":"%s","arguments":%s}}]}""".formatted(sent.size(), call.tool(), JSON.writeValueAsString(call.arguments()));
        String finish = call == null ? "\"stop\"" : "\"tool_calls\"";
        return stream
                ? "data: " + choice("delta", message, "null") + "\n\ndata: " + choice("delta", "{}", finish)
                        + "\n\ndata: [DONE]\n\n"
                : choice("message", message, finish);
    }

    private static String choice(String key, String message, String finish) {
        return """
            {"id":"c","object":"chat.completion%s","created":1,"model":"m",\
            "choices":[{"index":0,"%s":%s,"finish_reason":%s}]}""".formatted(key.equals("delta") ? ".chunk" : "", key, message, finish);
    }

    private String anthropic(Call call, boolean stream) {
        String stop = call == null ? "\"end_turn\"" : "\"tool_use\"";
        String block = call == null
                ? "{\"type\":\"text\",\"text\":\"" + (stream ? "" : ANSWER) + "\"}"
                : """
                {"type":"tool_use","id":"call%d","name":"%s","caller":{"type":"direct"},"input":%s}""".formatted(sent.size(), call.tool(), stream ? "{}" : call.arguments());
        if (!stream) {
            return message(block, stop);
        }
        String delta = call == null
                ? "{\"type\":\"text_delta\",\"text\":\"" + ANSWER + "\"}"
                : "{\"type\":\"input_json_delta\",\"partial_json\":" + JSON.writeValueAsString(call.arguments()) + "}";
        return event("message_start", ",\"message\":" + message("", "null"))
                + event("content_block_start", ",\"index\":0,\"content_block\":" + block)
                + event("content_block_delta", ",\"index\":0,\"delta\":" + delta)
                + event("content_block_stop", ",\"index\":0")
                + event("message_delta", ",\"delta\":{\"stop_reason\":" + stop + "},\"usage\":{\"output_tokens\":1}")
                + event("message_stop", "");
    }

    private static String message(String content, String stop) {
        return """
            {"id":"m","type":"message","role":"assistant","model":"m","content":[%s],"stop_reason":%s,\
            "usage":{"input_tokens":1,"output_tokens":1}}""".formatted(content, stop);
    }

    private static String event(String type, String fields) {
        return "event: " + type + "\ndata: {\"type\":\"" + type + "\"" + fields + "}\n\n";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
