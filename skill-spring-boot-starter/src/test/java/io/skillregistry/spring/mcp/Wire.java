package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A client that writes its own JSON-RPC, for the methods and the protocol version that the official one lacks. */
final class Wire {

    static final String CLASSIC = "2025-11-25";
    static final String MODERN = "2026-07-28";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Map<String, String> headers = new HashMap<>();
    private final URI endpoint;
    private final boolean modern;

    Wire(McpService service, String version) {
        endpoint = URI.create(service.origin() + "/mcp");
        modern = version.equals(MODERN);
        headers.put("MCP-Protocol-Version", version);
    }

    Wire as(String user) {
        headers.put("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, "secret", UTF_8));
        return this;
    }

    Wire connect() {
        capabilities();
        return this;
    }

    /** Starts a session, if the protocol and the server have them. */
    JsonNode capabilities() {
        headers.remove("Mcp-Session-Id");
        HttpResponse<String> response = hello();
        response.headers().firstValue("Mcp-Session-Id").ifPresent(id -> headers.put("Mcp-Session-Id", id));
        return json(response).path("result").path("capabilities");
    }

    HttpResponse<String> hello() {
        return modern
                ? send("server/discover", Map.of())
                : send(
                        "initialize",
                        Map.of(
                                "protocolVersion",
                                CLASSIC,
                                "capabilities",
                                Map.of(),
                                "clientInfo",
                                Map.of("name", "wire", "version", "1")));
    }

    JsonNode result(String method, Map<String, ?> params) {
        JsonNode response = json(send(method, params));
        assertThat(response.has("result")).as("%s", response).isTrue();
        return response.get("result");
    }

    /** Returns the error's code and message. */
    String error(String method, Map<String, ?> params) {
        JsonNode response = json(send(method, params));
        assertThat(response.has("error")).as("%s", response).isTrue();
        return response.at("/error/code") + " " + response.at("/error/message").asString();
    }

    /** Returns one field of each item on a list's first page. */
    List<String> list(String kind, String field) {
        return values(result(kind + "/list", Map.of()).get(kind), field);
    }

    static List<String> values(JsonNode items, String field) {
        return items.valueStream().map(item -> item.path(field).asString()).toList();
    }

    /** Opens the stream of notifications, and returns the list that their methods are added to. */
    List<String> listen() {
        List<String> heard = new CopyOnWriteArrayList<>();
        Map<String, Boolean> all =
                Map.of("promptsListChanged", true, "resourcesListChanged", true, "toolsListChanged", true);
        HttpRequest request = modern
                ? post("subscriptions/listen", Map.of("notifications", all))
                : request().build();
        var unused = HTTP.sendAsync(request, BodyHandlers.fromLineSubscriber(new Flow.Subscriber<String>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(Long.MAX_VALUE);
            }

            @Override
            public void onNext(String line) {
                if (line.startsWith("data:") && line.contains("list_changed")) {
                    heard.add(parse(line).get("method").asString());
                }
            }

            @Override
            public void onError(Throwable serverStopped) {}

            @Override
            public void onComplete() {}
        }));
        return heard;
    }

    HttpResponse<String> send(String method, Map<String, ?> params) {
        return HTTP.sendAsync(post(method, params), BodyHandlers.ofString()).join();
    }

    int status(String verb, String path) {
        HttpRequest request = request()
                .uri(endpoint.resolve(path))
                .method(verb, BodyPublishers.noBody())
                .build();
        return HTTP.sendAsync(request, BodyHandlers.discarding()).join().statusCode();
    }

    private HttpRequest post(String method, Map<String, ?> given) {
        Map<String, Object> params = new HashMap<>(given);
        HttpRequest.Builder request = request().header("Content-Type", "application/json");
        if (modern) {
            params.put(
                    "_meta",
                    Map.of(
                            "io.modelcontextprotocol/protocolVersion",
                            MODERN,
                            "io.modelcontextprotocol/clientCapabilities",
                            Map.of()));
            request.header("Mcp-Method", method);
            if (List.of("tools/call", "prompts/get", "resources/read").contains(method)) {
                request.header("Mcp-Name", String.valueOf(params.getOrDefault("name", params.get("uri"))));
            }
        }
        return request.POST(BodyPublishers.ofString(JsonMapper.shared()
                        .writeValueAsString(Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", params))))
                .build();
    }

    private HttpRequest.Builder request() {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(endpoint).header("Accept", "application/json, text/event-stream");
        headers.forEach(request::header);
        return request;
    }

    /** A stateful server answers with a stream of events, of which the last is the response. */
    private static JsonNode json(HttpResponse<String> response) {
        return parse(response.body()
                .lines()
                .filter(line -> line.startsWith("data:"))
                .reduce((first, second) -> second)
                .orElse(response.body()));
    }

    private static JsonNode parse(String line) {
        return JsonMapper.shared().readTree(line.replaceFirst("^data:", ""));
    }
}
