package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stands where a model would when none is configured. The real OpenAI client posts to it on loopback, so what it keeps
 * is the exact request that a model would have got.
 */
final class StandInModel implements AutoCloseable {

    private static final String ANSWER = """
            {"id": "%s", "object": "chat.completion", "created": 0, "model": "none", "choices": [{"index": 0,
             "finish_reason": "stop", "message": {"role": "assistant", "content": "No model answered."}}]}""";

    private static final String STREAMED_ANSWER = """
            data: {"id": "%s", "object": "chat.completion.chunk", "created": 0, "model": "none", "choices": [{"index": 0, \
            "finish_reason": "stop", "delta": {"role": "assistant", "content": "No model answered."}}]}

            data: [DONE]

            """;

    /** Only this process knows the path, so no web page can fill the map. */
    private final String secret = UUID.randomUUID().toString();

    private final HttpServer server;
    private final Map<String, String> requests = new ConcurrentHashMap<>();

    private StandInModel() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/" + secret, this::answer);
        // Its thread inherits being a daemon, so that a failed start-up still ends the JVM.
        Thread starter = new Thread(server::start);
        starter.setDaemon(true);
        starter.start();
    }

    static void startIfNeeded(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        Map<String, Object> properties = new HashMap<>();
        boolean hasKey = StringUtils.hasText(environment.getProperty("spring.ai.openai.api-key"));
        if (!hasKey) {
            properties.put("spring.ai.openai.api-key", "none");
        }
        if (!StringUtils.hasText(environment.getProperty("spring.ai.openai.base-url"))) {
            properties.put(
                    "spring.ai.openai.base-url",
                    hasKey ? "https://api.openai.com/v1" : start((GenericApplicationContext) context));
        }
        environment.getPropertySources().addFirst(new MapPropertySource("model", properties));
    }

    private static String start(GenericApplicationContext context) {
        try {
            StandInModel model = new StandInModel();

            context.registerBean(StandInModel.class, () -> model);
            InetSocketAddress address = model.server.getAddress();
            return new URI(
                            "http",
                            null,
                            address.getAddress().getHostAddress(),
                            address.getPort(),
                            "/" + model.secret,
                            null,
                            null)
                    .toString();
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("Cannot start the stand-in model on loopback", e);
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String id = UUID.randomUUID().toString();
            String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            boolean streamed =
                    JsonMapper.shared().readTree(request).path("stream").asBoolean(false);
            if (!streamed) {
                requests.put(id, request);
            }
            byte[] body = (streamed ? STREAMED_ANSWER.formatted(id) : ANSWER.formatted(id)).getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", streamed ? "text/event-stream" : "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** Returns, once, the request that the answer with this id was given to. */
    @Nullable
    String take(String id) {
        return requests.remove(id);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
