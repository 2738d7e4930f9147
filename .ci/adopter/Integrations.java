package demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.langchain4j.model.openai.OpenAiChatModel;
import io.skillregistry.Registry;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Uses each optional integration once, with a scripted model on loopback. */
@Component
record Integrations(ApplicationContext context, Registry registry) implements ApplicationRunner {

    public interface Chat {
        String ask(String question);
    }

    @Override
    public void run(ApplicationArguments args) throws Exception {
        Assert.state(registry.require("contracts").version().equals(System.getenv("TEAM_COMMIT")), "git is read");
        upload();
        int port = context.getEnvironment().getRequiredProperty("model.port", Integer.class);
        try (ScriptedModel model = new ScriptedModel(port)) {
            chat(context.getBean(Assistant.class)::ask, model.requests);
            chat(langChain4j(port), model.requests);
            search();
        }
        Assert.state(get("actuator/skills/greet").contains("\"decidedBy\":\"default\""), "the endpoint explains");
        Assert.state(get("actuator/health/skills").contains("H2"), "health names the database");
        Assert.state(get("actuator/metrics/skills.invocations").contains("greet"), "the use is counted");
        if (context.getEnvironment().getProperty("skills.console.enabled", boolean.class, false)) {
            Assert.state(get("skills/api/skills").contains("greet"), "the console answers");
            System.out.println("The console lists greet.");
        }
    }

    private void upload() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("agenda/SKILL.md"));
            zip.write("---\nname: agenda\ndescription: Plans a meeting.\n---\nList the topics.".getBytes(UTF_8));
        }
        SkillRepository repository = context.getBean(SkillRepository.class);
        repository.publish(new ByteArrayInputStream(bytes.toByteArray()));
        Assert.state(!registry.promptSection().contains("agenda"), "a pending upload is not listed");
        Assert.state(repository.patch("agenda", 1).contains("+List the topics."), "the reviewer gets a patch");
        repository.release("agenda", 1);
        Assert.state(registry.promptSection().contains("- agenda: "), "a released upload is listed");
    }

    private Chat langChain4j(int port) {
        var model = OpenAiChatModel.builder().baseUrl("http://127.0.0.1:" + port).apiKey("test").modelName("m");
        return context.getBean(SkillsAiServices.class).service(Chat.class).chatModel(model.build()).build();
    }

    private static void chat(Chat chat, List<String> requests) {
        requests.clear();
        Assert.state(chat.ask("Hi").equals("Hello."), "the model answers");
        Assert.state(requests.get(0).contains("- greet: "), "the model is told of the skill");
        Assert.state(requests.get(1).contains("skill-invocation"), "the model loads the skill");
        Assert.state(requests.get(1).contains("name: greet"), "the model reads a file from the jar");
        Assert.state(requests.get(2).contains("sum=42"), "the model runs a command in the sandbox");
    }

    /** No skill has the word of either query, and the first by name is agenda. */
    private void search() throws InterruptedException {
        Assert.state(best("Vertrag").equals("contracts"), "Lucene stems German");
        // The skills are embedded in the background.
        for (int tries = 0; !best("salutation").equals("greet"); tries++) {
            Assert.state(tries < 300, "the embedding model finds a meaning");
            Thread.sleep(100);
        }
    }

    private String best(String query) {
        return registry.search(query, 1).stream().map(skill -> skill.name()).findFirst().orElse("");
    }

    private String get(String path) throws Exception {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("user:test".getBytes(UTF_8)))
                .build();
        String body = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
        System.out.println(path + ": " + body);
        return body;
    }
}
