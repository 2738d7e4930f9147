package demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.skillregistry.Registry;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Uses each optional integration once, with a scripted model on loopback. */
@Component
record Integrations(ApplicationContext context) implements ApplicationRunner {

    private static final String ANSWER = """
            {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [{"index": 0, "message": %s}]}""";
    private static final String LOAD = """
            {"role": "assistant", "tool_calls": [{"id": "c", "type": "function",
             "function": {"name": "Skill", "arguments": "{\\"skill\\": \\"greet\\"}"}}, {"id": "d", "type": "function",
             "function": {"name": "ReadSkillFile", "arguments": "{\\"skill\\": \\"greet\\", \\"path\\": \\"SKILL.md\\"}"}}]},
             "finish_reason": "tool_calls\"""";
    private static final String DONE = """
            {"role": "assistant", "content": "Hello."}, "finish_reason": "stop\"""";

    @Override
    public void run(ApplicationArguments args) throws Exception {
        List<String> requests = new CopyOnWriteArrayList<>();
        int port = context.getEnvironment().getRequiredProperty("model.port", Integer.class);
        HttpServer model = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        model.createContext("/", exchange -> {
            requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(ANSWER.formatted(requests.size() == 1 ? LOAD : DONE).getBytes(UTF_8));
            exchange.close();
        });
        model.start();
        try {
            Assert.state(context.getBean(Assistant.class).ask("Hi").equals("Hello."), "the model answers");
        } finally {
            model.stop(0);
        }
        Assert.state(requests.get(0).contains("- greet: "), "the model is told of the skill");
        Assert.state(requests.get(1).contains("skill-invocation"), "the model loads the skill");
        Assert.state(requests.get(1).contains("name: greet"), "the model reads a file from the jar");
        Assert.state(context.getBean(Registry.class).search("greeting", 1).size() == 1, "search works");
        Assert.state(get("skills/greet").contains("\"decidedBy\":\"default\""), "the endpoint explains");
        Assert.state(get("health/skills").contains("H2"), "health names the database");
        Assert.state(get("metrics/skills.invocations").contains("greet"), "the use is counted");
    }

    private String get(String path) throws Exception {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("user:test".getBytes(UTF_8)))
                .build();
        String body = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
        System.out.println(path + ": " + body);
        return body;
    }
}
