package io.skillregistry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;

/** Runs {@code git http-backend} on loopback, behind a login. */
final class GitHttpServer implements AutoCloseable {

    static final String USER = "deploy";
    static final String TOKEN = "s3cr3t/T0ken+value";

    final AtomicInteger requests = new AtomicInteger();
    final AtomicLong bytesSent = new AtomicLong();

    /** The user and password that it accepts. */
    volatile String login = USER + ":" + TOKEN;

    /** Answers in place of git while it is set. */
    volatile HttpHandler fault;

    volatile boolean oldProtocol;

    private final Path root;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    GitHttpServer(Path root, SSLContext tls) throws IOException {
        this.root = root;
        InetSocketAddress address = new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0);
        server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    String uri() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + "/skills.git";
    }

    void goDown() {
        fault = exchange -> exchange.sendResponseHeaders(503, -1);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            requests.incrementAndGet();
            exchange.getResponseHeaders().add("Connection", "close");
            HttpHandler instead = fault;
            if (!("Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                    .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"git\"");
                exchange.sendResponseHeaders(401, -1);
            } else if (instead != null) {
                instead.handle(exchange);
            } else {
                byte[] body = runGit(exchange);
                exchange.getResponseBody().write(body);
            }
        }
    }

    /** Sends git's headers, and returns its body. */
    byte[] runGit(HttpExchange exchange) throws IOException {
        ProcessBuilder backend = GitFixture.gitCommand(root, "http-backend");
        Map<String, String> cgi = backend.environment();
        cgi.put("GIT_PROJECT_ROOT", root.toString());
        cgi.put("GIT_HTTP_EXPORT_ALL", "1");
        cgi.put("REQUEST_METHOD", exchange.getRequestMethod());
        cgi.put("PATH_INFO", exchange.getRequestURI().getPath());
        cgi.put("QUERY_STRING", String.valueOf(exchange.getRequestURI().getRawQuery()));
        Map.of(
                        "Content-Type",
                        "CONTENT_TYPE",
                        "Content-Encoding",
                        "HTTP_CONTENT_ENCODING",
                        "Git-Protocol",
                        "GIT_PROTOCOL")
                .forEach((header, name) -> cgi.compute(
                        name, (key, old) -> exchange.getRequestHeaders().getFirst(header)));
        if (oldProtocol) {
            cgi.remove("GIT_PROTOCOL");
        }
        Process git = backend.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try (OutputStream in = git.getOutputStream()) {
            exchange.getRequestBody().transferTo(in);
        }
        String[] answer = new String(git.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
        int status = 200;
        for (String line : answer[0].split("\r\n", -1)) {
            String[] header = line.split(": ", 2);
            if (header[0].equals("Status")) {
                status = Integer.parseInt(header[1].substring(0, 3));
            } else {
                exchange.getResponseHeaders().add(header[0], header[1]);
            }
        }
        bytesSent.addAndGet(answer[1].length());
        exchange.sendResponseHeaders(status, 0);
        return answer[1].getBytes(ISO_8859_1);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
