package io.skillregistry.sample;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** A reverse proxy on loopback that serves an app below {@code /ops}. It can hold writes back, or lose their answers. */
final class Proxy implements AutoCloseable {

    private static final Set<String> OWN_HEADERS = Set.of("connection", "content-length", "transfer-encoding");

    private final OkHttpClient client =
            new OkHttpClient.Builder().followRedirects(false).build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    final String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/ops";

    /** Writes wait until this completes. */
    volatile CompletableFuture<Void> writesMayPass = CompletableFuture.completedFuture(null);

    volatile boolean losesAnswers;

    Proxy(String app) throws IOException {
        server.setExecutor(threads);
        server.createContext("/ops", exchange -> {
            try (exchange) {
                forward(exchange, app);
            }
        });
        server.start();
    }

    private void forward(HttpExchange exchange, String app) throws IOException {
        boolean write = exchange.getRequestMethod().equals("POST");
        Request.Builder request = new Request.Builder()
                .url(app + exchange.getRequestURI().toString().substring("/ops".length()))
                .header("X-Forwarded-Prefix", "/ops/app");
        exchange.getRequestHeaders().forEach((name, values) -> {
            if (!OWN_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                values.forEach(value -> request.addHeader(name, value));
            }
        });
        if (write) {
            request.post(RequestBody.create(exchange.getRequestBody().readAllBytes()));
            writesMayPass.join();
        }
        try (Response response = client.newCall(request.build()).execute()) {
            if (write && losesAnswers) {
                exchange.sendResponseHeaders(504, -1);
                return;
            }
            exchange.getResponseHeaders().putAll(response.headers().toMultimap());
            OWN_HEADERS.forEach(exchange.getResponseHeaders()::remove);
            exchange.sendResponseHeaders(response.code(), 0);
            response.body().byteStream().transferTo(exchange.getResponseBody());
        }
    }

    @Override
    public void close() {
        writesMayPass.complete(null);
        server.stop(0);
        threads.shutdownNow();
    }
}
