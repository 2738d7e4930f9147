package io.skillregistry.spring.ai;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.model.anthropic.autoconfigure.AnthropicChatAutoConfiguration;
import org.springframework.ai.model.chat.client.autoconfigure.ChatClientAutoConfiguration;
import org.springframework.ai.model.chat.memory.autoconfigure.ChatMemoryAutoConfiguration;
import org.springframework.ai.model.openai.autoconfigure.OpenAiChatAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Runs each test through both real clients, called and streamed. The skill pdf is active and git:commit enabled. */
@ParameterizedClass
@EnumSource(AgentFixture.Way.class)
abstract class AgentFixture {

    enum Way {
        OPENAI_CALL,
        OPENAI_STREAM,
        ANTHROPIC_CALL,
        ANTHROPIC_STREAM
    }

    interface Steps {
        void run() throws Exception;
    }

    static final String DIRECTORY = "<system-reminder source=\"skills-directory\">";

    static final String WITHDRAWN = "[This result is no longer available. Call the tool again if you need it.]";

    @Parameter
    Way way;

    @TempDir
    Path dir;

    final List<SkillInvokedEvent> events = new CopyOnWriteArrayList<>();
    ScriptedModel model;
    ApplicationContextRunner runner;
    ApplicationContext context;
    Registry registry;
    ChatMemory memory;
    ChatClient client;

    @BeforeEach
    void prepare() throws IOException {
        skill("skills/pdf", "name: pdf\ndescription: Fills {braced} forms.", "PDF-STEPS for {x} [$ARGUMENTS]");
        write("skills/pdf/references/forms.md", "FORM-NOTES");
        skill("skills/commit", "name: commit\nnamespace: git\ndescription: Commits.", "COMMIT-STEPS [$ARGUMENTS]");
        write("skills/commit/style.md", "STYLE-NOTES");
        model = new ScriptedModel();
        boolean openAi = way.name().startsWith("OPENAI");
        String provider = openAi ? "spring.ai.openai" : "spring.ai.anthropic";
        runner = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsAiAutoConfiguration.class,
                        ToolCallingAutoConfiguration.class,
                        ChatClientAutoConfiguration.class,
                        ChatMemoryAutoConfiguration.class,
                        openAi ? OpenAiChatAutoConfiguration.class : AnthropicChatAutoConfiguration.class))
                .withInitializer(starting -> starting.addApplicationListener(event -> {
                    if (event instanceof SkillInvokedEvent invoked) {
                        events.add(invoked);
                    }
                }))
                .withPropertyValues(
                        provider + ".base-url=" + model.url(),
                        provider + ".api-key=test",
                        provider + ".max-retries=0",
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.ai.placement=latest-message",
                        "skills.store.type=memory",
                        "skills.roots.bundled=",
                        "skills.roots.project=skills",
                        "skills.roots.tenant=tenants/{tenant}",
                        "skills.defaults.active=pdf");
    }

    @AfterEach
    void stopModel() {
        model.close();
    }

    void run(Steps steps) {
        run(runner, steps);
    }

    void run(ApplicationContextRunner runner, Steps steps) {
        runner.run(started -> {
            context = started;
            registry = started.getBean(Registry.class);
            memory = started.getBean(ChatMemory.class);
            client = builder().build();
            steps.run();
        });
    }

    ChatClient.Builder builder() {
        return context.getBean(ChatClient.Builder.class);
    }

    /** Sends a request, and returns the last that the model got for it. */
    Sent send(ChatClientRequestSpec request) {
        String answer = way.name().endsWith("STREAM")
                ? request.stream().content().collect(joining()).block()
                : request.call().content();
        assertThat(answer).isEqualTo(ScriptedModel.ANSWER);
        return model.last();
    }

    Sent ask(String text) {
        return send(client.prompt().user(text));
    }

    Sent say(String conversation, String text) {
        return send(in(conversation).user(text));
    }

    ChatClientRequestSpec in(String conversation) {
        return client.prompt()
                .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, conversation));
    }

    void set(String skill, SkillState state) {
        registry.setState(skill, state, StateScope.PROJECT);
    }

    void skill(String folder, String frontmatter, String body) throws IOException {
        write(folder + "/SKILL.md", "---\n" + frontmatter + "\n---\n" + body);
    }

    void write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        Files.writeString(dir.resolve(path), text);
    }
}
