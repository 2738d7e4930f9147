package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillsAutoConfiguration;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.mcp.customizer.McpSyncServerCustomizer;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerJsonMapperAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@ExtendWith(OutputCaptureExtension.class)
class SkillsMcpAutoConfigurationTest {

    @TempDir
    Path dir;

    private final Map<String, String> files = new ConcurrentHashMap<>(Map.of("pdf/SKILL.md", "Fills forms."));
    private final Recording transport = new Recording();

    /** A transport with no client, which keeps what the server would send to all. */
    static final class Recording implements McpServerTransportProvider {
        final List<String> sent = new CopyOnWriteArrayList<>();

        @Override
        public void setSessionFactory(McpServerSession.Factory factory) {}

        @Override
        public Mono<Void> notifyClients(String method, Object params) {
            return Mono.fromRunnable(() -> sent.add(method));
        }

        @Override
        public Mono<Void> closeGracefully() {
            return Mono.empty();
        }
    }

    private ApplicationContextRunner runner() {
        return runner(transport);
    }

    private ApplicationContextRunner runner(McpServerTransportProvider provider) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsMcpAutoConfiguration.class,
                        McpServerAutoConfiguration.class,
                        McpServerJsonMapperAutoConfiguration.class))
                .withBean(McpServerTransportProvider.class, () -> provider)
                .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, files))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir,
                        "skills.roots.bundled=",
                        "skills.store.type=memory",
                        "skills.default-state=active");
    }

    private ApplicationContextRunner enabled() {
        return runner().withPropertyValues("skills.mcp.enabled=true");
    }

    @Test
    void nothingIsPublishedUnlessItIsTurnedOn() {
        for (ApplicationContextRunner off : List.of(runner(), enabled().withPropertyValues("skills.enabled=false"))) {
            off.run(context -> {
                McpSyncServer server = context.getBean(McpSyncServer.class);
                assertThat(List.of(
                                server.listPrompts(),
                                server.listResources(),
                                server.listResourceTemplates(),
                                server.listTools()))
                        .allMatch(List::isEmpty);
            });
        }
    }

    @Test
    void itIsOffWithoutTheLibrary() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsMcpAutoConfiguration.class))
                .withPropertyValues("skills.mcp.enabled=true")
                .withClassLoader(new FilteredClassLoader("org.springframework.ai", "io.modelcontextprotocol"))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean("skillsMcpPublished"));
    }

    @Test
    void aServerThatIsOffIsLogged(CapturedOutput output) {
        enabled().run(context -> assertThat(output).doesNotContain("no skill is served"));
        enabled()
                .withPropertyValues("spring.ai.mcp.server.enabled=false")
                .run(context -> assertThat(output).contains("no skill is served"));
    }

    @Test
    void aThousandSkillsAreOneNotificationForEachListAndStayWithinTheBudget() {
        enabled().run(context -> {
            for (int i = 0; i < 1000; i++) {
                files.put("skill-" + i + "/SKILL.md", "Looks after ledger number " + i + ".");
            }
            context.getBean(Registry.class).reload();

            McpSyncServer server = context.getBean(McpSyncServer.class);
            assertThat(server.listPrompts()).hasSize(1001);
            assertThat(server.listTools())
                    .filteredOn(tool -> tool.name().equals("Skill"))
                    .singleElement()
                    .satisfies(tool -> assertThat(tool.description())
                            .isEqualTo("If this list is cut short, find the other skills with the SearchSkills tool. "
                                    + context.getBean(Registry.class).promptSection("")));
            await().untilAsserted(() -> assertThat(transport.sent)
                    .containsExactlyInAnyOrder(
                            "notifications/prompts/list_changed",
                            "notifications/resources/list_changed",
                            "notifications/tools/list_changed"));

            server.notifyToolsListChanged();
            assertThat(transport.sent).hasSize(4);
        });
    }

    @Test
    void theFirstListOverStandardInputHasTheSkillTools() throws IOException {
        PipedOutputStream client = new PipedOutputStream();
        PipedInputStream input = new PipedInputStream(client);
        client.write("""
                {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05",\
                "capabilities":{},"clientInfo":{"name":"eager","version":"1"}}}
                {"jsonrpc":"2.0","method":"notifications/initialized"}
                {"jsonrpc":"2.0","id":2,"method":"tools/list"}
                """.getBytes(UTF_8));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        // The client wins any race: start-up goes on only once it has its list.
        runner(new StdioServerTransportProvider(McpJsonDefaults.getMapper(), input, output) {
                    @Override
                    public void setSessionFactory(McpServerSession.Factory factory) {
                        super.setSessionFactory(factory);
                        await().until(() -> output.toString(UTF_8).contains("\"id\":2"));
                    }
                })
                .withPropertyValues("skills.mcp.enabled=true")
                .run(context -> {
                    try (client) {
                        assertThat(output.toString(UTF_8))
                                .contains("- pdf: Fills forms.")
                                .doesNotContain("list_changed");
                    }
                });
    }

    @Test
    void theApplicationsCustomizerStillRuns() {
        enabled()
                .withBean(McpSyncServerCustomizer.class, () -> server -> server.serverInfo("mine", "1"))
                .run(context -> assertThat(context.getBean(McpSyncServer.class)
                                .getServerInfo()
                                .name())
                        .isEqualTo("mine"));
    }

    @Test
    void aBadLimitFailsStartUp() {
        enabled()
                .withPropertyValues("skills.mcp.max-resource-size=0")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("between 1B and 1GB"));
    }

    @Test
    void anEventLoopMayChangeAStateAndNeverWaitsForARead() {
        enabled().run(context -> {
            Mono.fromRunnable(() -> context.getBean(Registry.class).setEnabled("pdf", false, StateScope.PROJECT))
                    .subscribeOn(Schedulers.parallel())
                    .block();
            assertThat(context.getBean(McpSyncServer.class).listPrompts()).isEmpty();

            assertThat(McpSkills.blocking(Schedulers::isInNonBlockingThread)
                            .subscribeOn(Schedulers.parallel())
                            .block())
                    .isFalse();
        });
    }
}
