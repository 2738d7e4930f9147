package io.skillregistry.spring.ai;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A loopback server that speaks each provider's {@link Protocol}, and refuses what that provider refuses. It makes the
 * scripted tool calls, then answers.
 */
final class ScriptedModel implements AutoCloseable {

    static final String ANSWER = "Done.";
    static final String REMARK = "One moment.";
    private static final JsonMapper JSON = JsonMapper.shared();

    record Call(String id, String tool, String arguments) {}

    /** One request as it arrived, in any protocol. Its prompt is what a cache sees: tools, system prompt, messages. */
    record Sent(
            String body, String prompt, String system, List<String> users, List<String> results, List<String> tools) {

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
    private final Queue<Supplier<List<Call>>> script = new ConcurrentLinkedQueue<>();
    private final AtomicReference<UnaryOperator<String>> ending = new AtomicReference<>(UnaryOperator.identity());
    final List<Sent> sent = new CopyOnWriteArrayList<>();
    final List<String> refusals = new CopyOnWriteArrayList<>();
    final AnthropicProtocol anthropic = new AnthropicProtocol();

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
            return List.of(new Call("call" + sent.size(), tool, arguments));
        });
        return this;
    }

    /** Makes two calls in one reply. */
    ScriptedModel callsTogether(String first, Map<String, ?> itsArguments, String second, Map<String, ?> arguments) {
        script.add(() -> List.of(
                new Call("first" + sent.size(), first, JSON.writeValueAsString(itsArguments)),
                new Call("second" + sent.size(), second, JSON.writeValueAsString(arguments))));
        return this;
    }

    /** Ends the next turn with an empty reply, as a provider does for some refusals. */
    ScriptedModel saysNothing() {
        ending.set(reply -> reply.replace(ANSWER, ""));
        return this;
    }

    /** Ends the next turn with an answer that a content filter cuts off, in the words of OpenAI or Anthropic. */
    ScriptedModel isFiltered() {
        ending.set(reply -> reply.replace("\"stop\"", "\"content_filter\"").replace("end_turn", "refusal"));
        return this;
    }

    Sent last() {
        return sent.get(sent.size() - 1);
    }

    private void answer(HttpExchange exchange) throws IOException {
        JsonNode request = JSON.readTree(exchange.getRequestBody());
        String path = exchange.getRequestURI().getPath();
        boolean ollama = path.equals("/api/chat");
        Protocol protocol = path.endsWith("/messages")
                ? anthropic
                : path.endsWith("/responses")
                        ? new ResponsesProtocol()
                        : path.endsWith("Content") ? new GeminiProtocol() : new OpenAiProtocol(ollama);
        boolean stream = request.path("stream").asBoolean(false) || path.endsWith("streamGenerateContent");
        try {
            sent.add(protocol.read(request));
        } catch (Protocol.Refused refused) {
            refusals.add(refused.getMessage());
            Object error = ollama
                    ? refused.getMessage()
                    : Map.of("type", "invalid_request_error", "message", refused.getMessage());
            respond(exchange, 400, "application/json", JSON.writeValueAsString(Map.of("error", error)));
            return;
        }
        Supplier<List<Call>> next = script.poll();
        String type = !stream ? "application/json" : ollama ? "application/x-ndjson" : "text/event-stream";
        String reply = protocol.reply(request, next == null ? List.of() : next.get(), stream);
        respond(
                exchange,
                200,
                type,
                next == null ? ending.getAndSet(UnaryOperator.identity()).apply(reply) : reply);
    }

    private static void respond(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", type);
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
