package io.skillregistry.sample;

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
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A server on loopback that streams chat completions as OpenAI does, one scripted step for each request. */
final class ScriptedModel implements AutoCloseable {

    interface Step {
        void answer(HttpExchange exchange) throws IOException, InterruptedException;
    }

    private final Queue<Step> script = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    volatile JsonNode lastRequest;

    ScriptedModel() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/chat/completions", exchange -> {
            try (exchange) {
                lastRequest =
                        JsonMapper.shared().readTree(exchange.getRequestBody().readAllBytes());
                Step step = script.poll();
                (step == null ? rejects("The script has ended") : step).answer(exchange);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void will(Step... steps) {
        script.clear();
        script.addAll(List.of(steps));
    }

    static Step says(String text) {
        return streams(Map.of("content", text), "stop");
    }

    static Step refuses(String why) {
        return streams(Map.of("refusal", why), "stop");
    }

    static Step ends(String text, String reason) {
        return streams(Map.of("content", text), reason);
    }

    /** Promises more bytes than it sends. */
    static Step breaksOff() {
        return exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 10_000);
            send(exchange, Map.of("role", "assistant", "content", "Half"), null);
            throw new IOException("The server then drops the connection.");
        };
    }

    /** Talks until the client hangs up. */
    static Step rambles(CountDownLatch hungUp) {
        return exchange -> {
            try {
                start(exchange);
                while (!hungUp.await(100, TimeUnit.MILLISECONDS)) {
                    send(exchange, Map.of("content", "and "), null);
                }
            } catch (IOException e) {
                hungUp.countDown();
            }
        };
    }

    static Step calls(String tool, Map<String, String> arguments) {
        return saysAndCalls("", tool, arguments);
    }

    static Step saysAndCalls(String text, String tool, Map<String, String> arguments) {
        Map<String, String> function =
                Map.of("name", tool, "arguments", JsonMapper.shared().writeValueAsString(arguments));
        Map<String, Object> call = Map.of("index", 0, "id", "call_" + tool, "type", "function", "function", function);
        return exchange -> {
            start(exchange);
            send(exchange, Map.of("content", text), null);
            send(exchange, Map.of("tool_calls", List.of(call)), null);
            finish(exchange, "tool_calls");
        };
    }

    /** Says the first text, and the second once the latch opens. */
    static Step pauses(String first, CountDownLatch latch, String second) {
        return exchange -> {
            start(exchange);
            send(exchange, Map.of("content", first), null);
            latch.await();
            send(exchange, Map.of("content", second), null);
            finish(exchange, "stop");
        };
    }

    static Step hangs() {
        return exchange -> new CountDownLatch(1).await();
    }

    static Step rejects(String why) {
        return exchange -> {
            byte[] body = JsonMapper.shared().writeValueAsBytes(Map.of("error", Map.of("message", why)));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(400, body.length);
            exchange.getResponseBody().write(body);
        };
    }

    private static Step streams(Map<String, Object> delta, String reason) {
        return exchange -> {
            start(exchange);
            send(exchange, delta, null);
            finish(exchange, reason);
        };
    }

    private static void start(HttpExchange exchange) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
        send(exchange, Map.of("role", "assistant"), null);
    }

    private static void finish(HttpExchange exchange, String reason) throws IOException {
        send(exchange, Map.of(), reason);
        exchange.getResponseBody().write("data: [DONE]\n\n".getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, Map<String, Object> delta, String reason) throws IOException {
        String event = """
                data: {"id":"1","object":"chat.completion.chunk","created":0,"model":"m","choices":[{"index":0,"delta":%s,"finish_reason":%s}]}

                """.formatted(
                        JsonMapper.shared().writeValueAsString(delta),
                        JsonMapper.shared().writeValueAsString(reason));
        exchange.getResponseBody().write(event.getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
