package io.skillregistry.spring.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.chat.response.StreamingHandle;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.skillregistry.Registry;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.Turn;
import io.skillregistry.shell.MadeFile;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellCommand;
import io.skillregistry.shell.ShellListener;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillsAdvisor;
import io.skillregistry.spring.ai.SkillsAiAutoConfiguration;
import io.skillregistry.spring.langchain4j.SkillsAiServices;
import io.skillregistry.spring.langchain4j.SkillsLangChain4jAutoConfiguration;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.InMemoryChatMemoryRepository;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import reactor.core.Disposable;

/** Serves a skill from a jar, puts a file in through each framework, and checks the workbook that comes out. */
@Tag("process")
class ScriptsEndToEndTest {

    private static final byte[] RECEIPTS = "Café,12\nTrain,30\n".getBytes(UTF_8);

    @TempDir
    Path dir;

    private final List<SkillCommandEvent> events = new CopyOnWriteArrayList<>();
    private final List<Observation.Context> observed = new CopyOnWriteArrayList<>();

    interface Assistant {
        Result<String> chat(@UserMessage String message, InvocationParameters parameters);

        TokenStream stream(String message);
    }

    @BeforeEach
    void needPrograms() throws InterruptedException {
        boolean present;
        try {
            present = new ProcessBuilder(
                                    "bwrap --unshare-user --disable-userns --ro-bind / / /usr/bin/python3 -c __import__('openpyxl')"
                                            .split(" "))
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException e) {
            present = false;
        }
        String advice = "needs bubblewrap and python3-openpyxl: source .ci/sandboxes.sh";
        if ("true".equals(System.getenv("CI"))) {
            assertThat(present).as(advice).isTrue();
        }
        assumeTrue(present, advice);
    }

    private ApplicationContextRunner application() throws IOException {
        Path jar = dir.resolve("skills.jar");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (String file : List.of("SKILL.md", "scripts/build.py", "scripts/receipts.py")) {
                zip.putNextEntry(new ZipEntry("skills/expense-report/" + file));
                try (InputStream in = getClass().getResourceAsStream("/shell/expense-report/" + file)) {
                    in.transferTo(zip);
                }
            }
        }
        return new ApplicationContextRunner()
                .withClassLoader(new URLClassLoader(
                        new URL[] {jar.toUri().toURL()}, getClass().getClassLoader()))
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsShellAutoConfiguration.class,
                        SkillsAiAutoConfiguration.class,
                        SkillsLangChain4jAutoConfiguration.class))
                .withInitializer(context -> context.addApplicationListener(event -> {
                    if (event instanceof SkillCommandEvent command) {
                        events.add(command);
                    }
                }))
                .withBean(ObservationRegistry.class, this::observations)
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.default-state=active",
                        "skills.shell.enabled=true",
                        "skills.shell.skills=expense-*",
                        "skills.shell.directory=" + dir);
    }

    private ObservationRegistry observations() {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                if ("skills.command".equals(context.getName())) {
                    observed.add(context);
                }
            }
        });
        return registry;
    }

    private static ChatClient client(ApplicationContext context, InstructedModel model) {
        return ChatClient.builder(model.forSpringAi(), context.getBean(ObservationRegistry.class), null, null)
                .defaultAdvisors(context.getBean(SkillsAdvisor.class))
                .build();
    }

    private static void assertWorkbook(SkillUsage usage) throws IOException {
        assertThat(usage.commands()).singleElement().satisfies(command -> {
            assertThat(command.output()).isEqualTo("Total: 42\n");
            assertThat(command.exitCode()).isZero();
        });
        assertThat(usage.filesMade()).extracting(MadeFile::path).containsExactly("outputs/report.xlsx");
        StringBuilder xml = new StringBuilder();
        try (ZipInputStream zip = new ZipInputStream(usage.filesMade().get(0).open())) {
            while (zip.getNextEntry() != null) {
                xml.append(new String(zip.readAllBytes(), UTF_8));
            }
        }
        assertThat(xml.toString().replace("&#233;", "é")).contains("Café", "<v>30</v>", "<f>SUM(B1:B2)</f>");
    }

    @Test
    void springAiGetsAWorkbookCalledOrStreamed() throws IOException {
        application().run(context -> {
            ChatClient chatClient = client(context, InstructedModel.FOLLOWS_THE_SKILL);
            Resource upload = new ByteArrayResource(RECEIPTS);

            ChatClientResponse response = chatClient
                    .prompt("Make an expense report from my receipts.")
                    .advisors(advisor -> advisor.param(SkillsAdvisor.FILES, Map.of("receipts.csv", upload)))
                    .call()
                    .chatClientResponse();

            for (MadeFile file : SkillsAdvisor.usage(response).orElseThrow().filesMade()) {
                try (InputStream content = file.open()) {
                    attach(file.path(), content);
                }
            }
            for (MadeFile file : SkillsAdvisor.usage(response).orElseThrow().outputs()) {
                try (InputStream content = file.open()) {
                    attach(file.path(), content);
                }
            }

            assertThat(response.chatResponse().getResult().getOutput().getText())
                    .startsWith("Exit code 0\nTotal: 42");
            assertWorkbook(SkillsAdvisor.usage(response).orElseThrow());
            assertWorkbook(SkillsAdvisor.usage(chatClient
                            .prompt("Again")
                            .advisors(
                                    advisor -> advisor.param(SkillsAdvisor.FILES, Map.of("my receipts.csv", RECEIPTS)))
                            .stream()
                            .chatClientResponse()
                            .blockLast())
                    .orElseThrow());
        });
    }

    private static void attach(String name, InputStream content) throws IOException {
        assertThat(content.readNBytes(2)).as(name).asString(UTF_8).isEqualTo("PK");
    }

    @Test
    void langChain4jGetsAWorkbook() throws IOException {
        Path receipts = Files.write(dir.resolve("upload"), RECEIPTS);
        application().run(context -> {
            Assistant assistant = context.getBean(SkillsAiServices.class)
                    .service(Assistant.class)
                    .chatModel(InstructedModel.FOLLOWS_THE_SKILL.forLangChain4j())
                    .build();

            Result<String> result = assistant.chat(
                    "Make a report.",
                    InvocationParameters.from(SkillsAiServices.FILES, Map.of("receipts.csv", receipts)));

            assertThat(result.content()).startsWith("Exit code 0\nTotal: 42");
            assertWorkbook(SkillsAiServices.usage(result).orElseThrow());
            assertThat(observed).hasSize(1);
        });
    }

    /** The other tests run as whoever builds the project. Where that is root, as in CI, this one covers other users. */
    @Test
    void bothWorkForAnOrdinaryUserToo() throws Exception {
        assumeTrue(Files.getAttribute(dir, "unix:uid").equals(0), "the other tests have run as an ordinary user");
        Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxrwxrwx"));
        List<String> classpath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (Files.exists(Path.of(entry))) {
                classpath.add(readableCopy(Path.of(entry), dir.resolve("lib" + classpath.size()))
                        .toString());
            }
        }
        List<String> command = new ArrayList<>(List.of("setpriv", "--reuid=4242", "--regid=4242", "--clear-groups"));
        command.add(ProcessHandle.current().info().command().orElseThrow());
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", String.join(File.pathSeparator, classpath)));
        command.addAll(List.of(getClass().getName(), dir.toString()));

        Process jvm = new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8)).endsWith("Both passed as 4242\n");
        assertThat(jvm.waitFor()).isZero();
    }

    /** Root's local Maven repository is closed to other users. */
    private static Path readableCopy(Path source, Path target) throws IOException {
        try (Stream<Path> paths = Files.walk(source)) {
            for (Path path : paths.toList()) {
                Path copy = Files.copy(path, target.resolve(source.relativize(path)));
                Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        }
        return target;
    }

    public static void main(String[] arguments) throws IOException {
        ScriptsEndToEndTest test = new ScriptsEndToEndTest();
        test.dir = Files.createTempDirectory(Path.of(arguments[0]), "user");
        test.langChain4jGetsAWorkbook();
        test.springAiGetsAWorkbookCalledOrStreamed();
        System.out.println("Both passed as " + Files.getAttribute(test.dir, "unix:uid"));
    }

    @Test
    void aCommandIsAnEventAndAnObservationWithNoUsersTextInItsTags() throws IOException {
        application().run(context -> {
            client(context, new InstructedModel(text -> "echo private; exit 3"))
                    .prompt("Go")
                    .advisors(advisor -> advisor.param(SkillsAdvisor.TENANT, "acme"))
                    .call()
                    .content();

            String digest =
                    context.getBean(Registry.class).require("expense-report").digest();
            assertThat(events).singleElement().satisfies(event -> {
                assertThat(event.getCommand())
                        .isEqualTo(new ShellCommand(
                                "echo private; exit 3", Map.of("expense-report", digest), "acme", null));
                assertThat(event.getResult().exitCode()).isEqualTo(3);
            });
            assertThat(observed).singleElement().satisfies(observation -> {
                assertThat(observation.getParentObservation()).isNotNull();
                assertThat(observation.getAllKeyValues().stream().map(tag -> tag.getKey() + "=" + tag.getValue()))
                        .contains("skills.digest=" + digest, "skills.tenant=acme", "skills.exit_code=3", "limit=none")
                        .noneMatch(tag -> tag.contains("private"));
            });
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEmptyMemoryDeletesTheFilesOnlyIfItMustHaveBeenCleared(boolean insideToolLoop) throws IOException {
        ChatMemory memory = MessageWindowChatMemory.builder().build();
        MessageChatMemoryAdvisor.Builder advisor = MessageChatMemoryAdvisor.builder(memory);
        if (insideToolLoop) {
            advisor.order(0);
        }
        application().run(context -> {
            for (int turn = 0; turn < 2; turn++) {
                memory.clear("1");
                client(context, new InstructedModel(text -> "ls; touch made"))
                        .prompt("Go")
                        .advisors(spec -> spec.advisors(advisor.build()).param(ChatMemory.CONVERSATION_ID, "1"))
                        .call()
                        .content();
            }

            assertThat(events.get(1).getResult().output()).isEqualTo(insideToolLoop ? "made\noutputs\n" : "outputs\n");
        });
    }

    @Test
    void aSecondSpringAiMemoryWithTheSameIdDeletesNoFiles() throws IOException {
        ChatMemoryRepository first = new InMemoryChatMemoryRepository();
        application().run(context -> {
            for (ChatMemoryRepository repository : List.of(first, new InMemoryChatMemoryRepository(), first)) {
                first.deleteByConversationId("1");
                ChatMemory memory = MessageWindowChatMemory.builder()
                        .chatMemoryRepository(repository)
                        .build();
                client(context, new InstructedModel(text -> "ls; touch made"))
                        .prompt("Go")
                        .advisors(MessageChatMemoryAdvisor.builder(memory).build())
                        .advisors(spec -> spec.param(ChatMemory.CONVERSATION_ID, "1"))
                        .call()
                        .content();
            }

            assertThat(events)
                    .extracting(event -> event.getResult().output())
                    .containsExactly("outputs\n", "made\noutputs\n", "outputs\n");
        });
    }

    interface Writer {
        String chat(@MemoryId String user, @UserMessage String message);
    }

    interface Editor extends Writer {}

    @Test
    void aSecondLangChain4jServiceWithTheSameMemoryIdDeletesNoFiles() throws IOException {
        application().run(context -> {
            for (Class<? extends Writer> type : List.of(Writer.class, Editor.class, Writer.class)) {
                context.getBean(SkillsAiServices.class)
                        .service(type)
                        .chatModel(new InstructedModel(text -> "ls; touch made").forLangChain4j())
                        .chatMemoryProvider(
                                id -> dev.langchain4j.memory.chat.MessageWindowChatMemory.withMaxMessages(20))
                        .build()
                        .chat("ada", "Go");
            }

            assertThat(events)
                    .extracting(event -> event.getResult().output())
                    .containsExactly("outputs\n", "made\noutputs\n", "outputs\n");
        });
    }

    static class Policy {

        @Bean
        ShellListener noCommandsForTrials() {
            return new ShellListener() {
                @Override
                public Optional<String> refusal(ShellCommand command) {
                    boolean onTrial = "trial".equals(command.tenant());
                    return onTrial ? Optional.of("Scripts need a paid plan.") : Optional.empty();
                }
            };
        }
    }

    @Test
    void aBeanCanRefuseACommand() throws IOException {
        application()
                .withUserConfiguration(Policy.class)
                .run(context -> assertThat(client(context, new InstructedModel(text -> "echo ran"))
                                .prompt("Go")
                                .advisors(advisor -> advisor.param(SkillsAdvisor.TENANT, "trial"))
                                .call()
                                .content())
                        .isEqualTo("The command was refused. Scripts need a paid plan."));
    }

    static class OwnBash {

        @Tool(name = "Bash", description = "The application's own.")
        String bash(String command) {
            return "own " + command;
        }
    }

    @Test
    void theApplicationsOwnBashWinsAndNoBeanPublishesOurs() throws IOException {
        application().run(context -> {
            assertThat(client(context, new InstructedModel(text -> "true"))
                            .prompt("Go")
                            .tools(new OwnBash())
                            .call()
                            .content())
                    .contains("own true");
            assertThat(events).isEmpty();
            assertThat(context).doesNotHaveBean(ToolCallback.class).doesNotHaveBean(ToolCallbackProvider.class);
        });
    }

    @Test
    void cancellingAStreamStopsItsCommandInBothFrameworks() throws IOException {
        application().run(context -> {
            Disposable stream = client(context, new InstructedModel(text -> "sleep 50; true")).prompt("Go").stream()
                    .content()
                    .subscribe();
            assertStopsTheCommand(stream::dispose);

            AtomicReference<StreamingHandle> handle = new AtomicReference<>();
            context
                    .getBean(SkillsAiServices.class)
                    .service(Assistant.class)
                    .streamingChatModel(new InstructedModel(text -> "sleep 50; true").streamingForLangChain4j())
                    .build()
                    .stream("Go")
                    .onPartialResponseWithContext((word, streamed) -> handle.set(streamed.streamingHandle()))
                    .ignoreErrors()
                    .start();
            assertStopsTheCommand(() -> handle.get().cancel());
        });
    }

    private void assertStopsTheCommand(Runnable cancel) {
        await().atMost(Duration.ofSeconds(30)).until(ScriptsEndToEndTest::isSleeping);

        cancel.run();

        await().atMost(Duration.ofSeconds(30)).until(() -> !events.isEmpty());
        assertThat(events.remove(0).getResult().exitCode()).isEqualTo(137);
        assertThat(isSleeping()).isFalse();
    }

    private static boolean isSleeping() {
        return ProcessHandle.current()
                .descendants()
                .anyMatch(process -> process.info().commandLine().orElse("").endsWith("sleep 50"));
    }

    @Test
    void itIsOffByDefaultAndASandboxThatCannotRunFailsTheStart() throws IOException {
        Sandbox broken = job -> {
            throw new IOException("The sandbox service is down.");
        };
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsShellAutoConfiguration.class))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(SkillShell.class));
        application()
                .withBean(Sandbox.class, () -> broken)
                .run(context -> assertThat(context).getFailure().hasMessageContaining("service is down"));
        application()
                .withPropertyValues("skills.shell.sandbox=container")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("Set skills.shell.image"));
    }

    @Test
    void plainJavaNeedsNoSpring() {
        try (Registry registry = Registry.builder().inMemory().build()) {
            SkillShell shell =
                    SkillShell.builder().skills(List.of("pdf", "xlsx")).build();
            SkillAgent agent = SkillAgent.builder(registry).shell(shell).build();

            try (shell;
                    Turn turn = agent.turn()) {
                assertThat(turn.builtInTools()).anyMatch(tool -> tool.name().equals("Bash"));
            }
        }
    }
}
