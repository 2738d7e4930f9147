package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCNotification;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.ai.SkillAudience;
import io.skillregistry.spring.internal.Sha256;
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
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.HttpStatus;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.util.unit.DataSize;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(OutputCaptureExtension.class)
class SkillsMcpAutoConfigurationTest {

    @TempDir
    Path dir;

    private final Map<String, String> files = new ConcurrentHashMap<>(Map.of("pdf/SKILL.md", "Fills forms."));
    private final Recording transport = new Recording();

    /** A transport with one client, which keeps the notifications that it gets. */
    static final class Recording implements McpServerTransportProvider, McpServerTransport {
        final List<String> sent = new CopyOnWriteArrayList<>();
        private McpServerSession session;
        private volatile JsonNode response;

        @Override
        public void setSessionFactory(McpServerSession.Factory factory) {
            session = factory.create(this);
            session.handle(new JSONRPCNotification("notifications/initialized", Map.of()))
                    .block();
        }

        JsonNode list(String kind) {
            return call(kind + "/list", Map.of());
        }

        JsonNode call(String method, Map<String, String> params) {
            session.handle(new JSONRPCRequest(method, 1, params)).block();
            return response.has("error") ? response.get("error") : response.get("result");
        }

        @Override
        public Mono<Void> sendMessage(JSONRPCMessage message) {
            if (message instanceof JSONRPCNotification notification) {
                sent.add(notification.method());
            } else {
                response = JsonMapper.shared().valueToTree(message);
            }
            return Mono.empty();
        }

        @Override
        public Mono<Void> notifyClients(String method, Object params) {
            return session.sendNotification(method, params);
        }

        @Override
        public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
            return McpJsonDefaults.getMapper().convertValue(data, type);
        }

        @Override
        public List<String> protocolVersions() {
            return List.of(Wire.CLASSIC);
        }

        @Override
        public Mono<Void> closeGracefully() {
            return Mono.empty();
        }

        @Override
        public void close() {}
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
                assertThat(transport.list("prompts").get("prompts")).isEmpty();
                assertThat(transport.list("skills").get("code").asInt()).isEqualTo(-32601);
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

            assertThat(transport.list("prompts").get("prompts")).hasSize(1000);
            assertThat(transport.list("prompts").has("nextCursor")).isTrue();
            assertThat(transport.list("tools").get("tools"))
                    .filteredOn(tool -> tool.get("name").asString().equals("Skill"))
                    .singleElement()
                    .satisfies(tool -> assertThat(tool.get("description").asString())
                            .isEqualTo("If this list is cut short, find the other skills with the SearchSkills tool. "
                                    + context.getBean(Registry.class).promptSection("")));
            await().untilAsserted(() -> assertThat(transport.sent)
                    .containsExactlyInAnyOrder(
                            "notifications/prompts/list_changed",
                            "notifications/resources/list_changed",
                            "notifications/tools/list_changed"));

            context.getBean(McpSyncServer.class).notifyToolsListChanged();
            assertThat(transport.sent).hasSize(4);
        });
    }

    @Test
    void aChangeThatAClientListedIsNotifiedEvenIfItIsUndoneAtOnce() {
        enabled()
                .withPropertyValues("spring.ai.mcp.server.tool-change-notification=false")
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    registry.setEnabled("pdf", false, StateScope.PROJECT);
                    assertThat(transport.list("prompts").get("prompts")).isEmpty();
                    registry.clearState("pdf", StateScope.PROJECT);

                    await().untilAsserted(() ->
                            assertThat(transport.sent).containsOnly(ListChanges.PROMPTS, ListChanges.RESOURCES));
                });
    }

    @Test
    void aResolverRefusesACallThatIsNotAServletRequest(CapturedOutput output) {
        enabled()
                .withBean(McpAudienceResolver.class, () -> request -> SkillAudience.shared())
                .run(context -> {
                    assertThat(transport.list("prompts").get("code").asInt()).isEqualTo(-32603);
                    assertThat(output).contains("needs a servlet request");
                });
    }

    @Test
    void aSkillPastTheExtensionsLimitsIsLoggedOnceAndIsNoProblemAfterItsFix(CapturedOutput output) {
        files.put("pdf/SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\n");
        for (int i = 0; i < 512; i++) {
            files.put("pdf/" + i, i < 2 ? "x".repeat(8 << 20) : "");
        }
        enabled().run(context -> {
            Registry registry = context.getBean(Registry.class);
            for (String limit : List.of("more than 512 files", "larger than 16 MiB")) {
                assertThat(List.of(transport.list("skills"), transport.list("skills")))
                        .allSatisfy(list -> assertThat(list.get("skills")).isEmpty());
                assertThat(output.getAll()).containsOnlyOnce(limit);
                files.remove(files.containsKey("pdf/511") ? "pdf/511" : "pdf/0");
                registry.reload();
            }
            assertThat(transport.list("skills").at("/skills/0/resources")).hasSize(511);
            assertThat(context.getBean(McpSkillProblems.class).in(registry)).isEmpty();
        });
    }

    @Test
    void anOlderSdkFailsTheStartAndSaysWhichIsNeeded() {
        enabled()
                .withClassLoader(new FilteredClassLoader("io.modelcontextprotocol.server.McpAsyncListFilter"))
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageContaining("version 2.1 or 2.2"));
    }

    private void addSkill(String folder, String name) {
        files.put(folder + "/SKILL.md", "---\nname: " + name + "\ndescription: Is in " + folder + ".\n---\n");
    }

    /** Returns the paths in a skill's entry, after checking that each reads back with its digest. */
    private List<String> entryOf(String skill) {
        String root = "skill://" + skill + "/";
        JsonNode entry =
                transport.call("skills/get", Map.of("uri", root + "SKILL.md")).at("/skill/resources");
        for (JsonNode file : entry) {
            String text =
                    read(file.get("uri").asString()).at("/contents/0/text").asString();
            assertThat(file.get("digest").asString()).isEqualTo("sha256:" + Sha256.hex(text.getBytes(UTF_8)));
        }
        return Wire.values(entry, "uri").stream()
                .map(uri -> uri.substring(root.length()))
                .toList();
    }

    private JsonNode read(String uri) {
        return transport.call("resources/read", Map.of("uri", uri));
    }

    private List<String> childrenOf(String uri) {
        return Wire.values(
                transport.call("resources/directory/read", Map.of("uri", uri)).get("resources"), "name");
    }

    @Test
    void aNestedSkillsFilesAreTheOuterSkillsTooButOnlyWhileItIsActive() {
        addSkill("pdf", "pdf");
        addSkill("pdf/my forms", "forms");
        addSkill("pdf/my forms/tax", "tax");
        addSkill("pdf-tools", "pdf-tools");
        files.put("pdf/my forms/tax/notes.md", "Of tax");
        files.put("pdf/my forms/.env", "KEY=1");
        enabled().run(context -> {
            assertThat(entryOf("pdf"))
                    .containsExactly(
                            "SKILL.md", "my%20forms/SKILL.md", "my%20forms/tax/SKILL.md", "my%20forms/tax/notes.md");
            assertThat(entryOf("tax")).containsExactly("SKILL.md", "notes.md");
            assertThat(childrenOf("skill://pdf/my%20forms")).containsExactly("SKILL.md", "tax");
            assertThat(read("skill://pdf/my%20forms/.env").path("code").asInt()).isEqualTo(-32002);
            assertThat(transport
                            .call("skills/get", Map.of("uri", "skill://pdf/my%20forms/SKILL.md"))
                            .at("/skill/uri")
                            .asString())
                    .isEqualTo("skill://forms/SKILL.md");

            for (SkillState state : List.of(SkillState.ENABLE, SkillState.DISABLE)) {
                context.getBean(Registry.class).setState("tax", state, StateScope.PROJECT);

                assertThat(entryOf("pdf")).containsExactly("SKILL.md", "my%20forms/SKILL.md");
                assertThat(childrenOf("skill://pdf/my%20forms")).containsExactly("SKILL.md");
                assertThat(read("skill://pdf/my%20forms/tax/notes.md")
                                .path("code")
                                .asInt())
                        .isEqualTo(-32002);
            }
        });
    }

    @Test
    void aNestedSkillIsLeftOutOfTheOuterOneIfItsUriWouldLeadToAnotherSkill() {
        addSkill("pdf", "pdf");
        addSkill("pdf/fill", "fill\nnamespace: pdf");
        addSkill("pdf/sign", "signature");
        addSkill("elsewhere", "sign\nnamespace: pdf");
        enabled().run(context -> assertThat(entryOf("pdf")).containsExactly("SKILL.md", "fill/SKILL.md"));
    }

    @Test
    void aSkillOfAnotherScopeIsNeverPartOfTheOuterOne() {
        addSkill("pdf", "pdf");
        SkillSource other = SkillSource.of(SkillScope.USER, Map.of("pdf/extra/SKILL.md", "Adds to it."));
        enabled().withBean("other", SkillSource.class, () -> other).run(context -> {
            assertThat(read("skill://extra/SKILL.md").has("contents")).isTrue();
            assertThat(entryOf("pdf")).containsExactly("SKILL.md");
        });
    }

    @Test
    void onWebFluxAForeignOriginIsRefusedEvenIfItsNameLeadsHere() {
        new ReactiveWebApplicationContextRunner()
                .withUserConfiguration(HttpSetup.Flux.class)
                .withBean(ServerCapabilities.Builder.class, ServerCapabilities::builder)
                .withBean(
                        SkillsMcpProperties.class,
                        () -> new SkillsMcpProperties(true, DataSize.ofMegabytes(10), List.of()))
                .withPropertyValues(
                        "spring.ai.mcp.server.protocol=STATELESS",
                        "spring.ai.mcp.server.streamable-http.mcp-endpoint=/ai")
                .run(context -> Map.of(
                                "http://evil.example/ai",
                                true,
                                "http://evil.example/mcp",
                                false,
                                "http://localhost:80/ai",
                                false)
                        .forEach((url, refused) -> {
                            MockServerWebExchange exchange = MockServerWebExchange.from(MockServerHttpRequest.post(url)
                                    .header("Origin", url.substring(0, url.lastIndexOf('/'))));
                            context.getBean(WebFilter.class)
                                    .filter(exchange, passed -> Mono.empty())
                                    .block();
                            assertThat(exchange.getResponse().getStatusCode())
                                    .as(url)
                                    .isEqualTo(refused ? HttpStatus.FORBIDDEN : null);
                        }));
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
        enabled()
                .withPropertyValues("skills.mcp.allowed-origins=app.example.com")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("Write a scheme and a host"));
    }

    @Test
    void anEventLoopMayChangeAStateAndNeverWaitsForARead() {
        enabled().run(context -> {
            Mono.fromRunnable(() -> context.getBean(Registry.class).setEnabled("pdf", false, StateScope.PROJECT))
                    .subscribeOn(Schedulers.parallel())
                    .block();
            assertThat(transport.list("prompts").get("prompts")).isEmpty();

            assertThat(McpSkills.blocking(Schedulers::isInNonBlockingThread)
                            .subscribeOn(Schedulers.parallel())
                            .block())
                    .isFalse();
        });
    }
}
