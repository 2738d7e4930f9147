package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.security.autoconfigure.SecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.UserDetailsServiceAutoConfiguration;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The app on a free loopback port: the packaged jar in its own process, or for a quicker start, its classes in this one. */
final class RunningApp implements AutoCloseable {

    static final Path JAR = Path.of("target/sample-app.jar").toAbsolutePath();

    private final HttpClient client = HttpClient.newHttpClient();
    private Process process;
    private Path log;
    private ConfigurableApplicationContext context;
    final String url;

    /** Spring Security is on the tests' classpath, and stays out unless the arguments give it a user. */
    RunningApp(Path dir, String... arguments) {
        Map<String, String> all = new LinkedHashMap<>(Map.of(
                "--server.port", "0",
                "--sample.data", dir.resolve(".sample-data").toString(),
                "--spring.ai.openai.api-key", "",
                "--spring.ai.openai.base-url", ""));
        Stream.of(arguments).map(argument -> argument.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        if (!all.containsKey("--spring.security.user.name")) {
            all.put(
                    "--spring.autoconfigure.exclude",
                    Stream.of(
                                    SecurityAutoConfiguration.class,
                                    UserDetailsServiceAutoConfiguration.class,
                                    SecurityFilterAutoConfiguration.class,
                                    ServletWebSecurityAutoConfiguration.class,
                                    ManagementWebSecurityAutoConfiguration.class)
                            .map(Class::getName)
                            .collect(Collectors.joining(",")));
        }
        context = SampleApp.application()
                .run(all.entrySet().stream().map(Object::toString).toArray(String[]::new));
        url = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    RunningApp(Path jar, Path dir, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + dir.resolve("real-home"),
                "-jar",
                jar.toString(),
                "--server.port=0"));
        command.addAll(List.of(arguments));
        log = Files.createTempFile(dir, "app", ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().keySet().removeIf(name -> name.contains("OPENAI"));
        process = builder.start();
        try {
            await().atMost(Duration.ofMinutes(3))
                    .until(() -> !process.isAlive() || log().contains("Started SampleApp"));
            Matcher port = Pattern.compile("started on port (\\d+)").matcher(log());
            assertThat(port.find()).as(log()).isTrue();
            url = "http://127.0.0.1:" + port.group(1);
        } catch (RuntimeException | AssertionError e) {
            process.destroyForcibly();
            throw e;
        }
    }

    String log() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    HttpResponse<byte[]> send(String path, String json, String... headers) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).header("Content-Type", "application/json");
        if (headers.length > 0) {
            request.headers(headers);
        }
        return client.send(
                (json == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))))
                        .build(),
                HttpResponse.BodyHandlers.ofByteArray());
    }

    JsonNode get(String path) throws Exception {
        return post(path, null);
    }

    JsonNode post(String path, String json) throws Exception {
        HttpResponse<byte[]> response = send(path, json);
        assertThat(response.statusCode()).as(new String(response.body(), UTF_8)).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body());
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
            return;
        }
        process.destroy();
        process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
    }
}
