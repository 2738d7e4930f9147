package io.skillregistry.spring.mcp;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.SkillAudience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.mcp.annotation.McpPrompt;
import org.springframework.ai.mcp.annotation.McpResource;
import org.springframework.ai.mcp.annotation.McpTool;
import org.springframework.ai.mcp.customizer.McpStatelessSyncServerCustomizer;
import org.springframework.ai.mcp.server.webmvc.transport.WebMvcStatelessServerTransport;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

class McpApplicationTest {

    @TempDir
    Path dir;

    public static class Own {
        @McpPrompt(name = "pdf", description = "The application's.")
        public String prompt() {
            return "OWN-PROMPT";
        }

        @McpResource(uri = "skill://pdf/SKILL.md", name = "own")
        public String resource() {
            return "OWN-RESOURCE";
        }

        @McpResource(uri = "skill://elsewhere/{id}", name = "template")
        public String template(String id) {
            return "OWN-" + id;
        }

        @McpTool(name = "SearchSkills", description = "The application's.")
        public String tool() {
            return "OWN-TOOL";
        }
    }

    static class GitOnly {
        @Bean
        McpSkillView mcpView() {
            return registry -> registry.filter(skill -> skill.namespace().equals("git"));
        }
    }

    static class OwnTransport {
        @Bean
        WebMvcStatelessServerTransport webMvcStatelessServerTransport() {
            return WebMvcStatelessServerTransport.builder().build();
        }

        @Bean
        McpStatelessSyncServerCustomizer noSearch() {
            return server ->
                    server.addToolFilter((context, tool) -> !tool.name().equals("SearchSkills"));
        }
    }

    static class TenantByHeader {
        @Bean
        McpAudienceResolver byHeader() {
            return request -> SkillAudience.tenant(request.getHeader("Tenant"));
        }
    }

    @BeforeEach
    void writeSkills() throws IOException {
        McpService.skill(dir.resolve("skills/pdf"), "description: Fills forms.");
        McpService.skill(dir.resolve("skills/commit"), "name: commit\nnamespace: git\ndescription: Commits.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMABLE", "STATELESS"})
    void theApplicationsOwnItemsKeepTheirNamesThroughStateChanges(String protocol) {
        try (McpService service =
                new McpService(dir, List.of(Own.class), "spring.ai.mcp.server.protocol=" + protocol)) {
            for (SkillState state : List.of(ENABLE, DISABLE, ACTIVE)) {
                service.set("pdf", state);

                assertThat(service.prompts()).containsExactlyInAnyOrder("pdf", "git:commit");
                assertThat(service.prompt("pdf", Map.of())).isEqualTo("OWN-PROMPT");
                assertThat(service.text("skill://pdf/SKILL.md")).isEqualTo("OWN-RESOURCE");
                assertThat(service.text("skill://elsewhere/7")).isEqualTo("OWN-7");
                assertThat(service.call("SearchSkills", Map.of())).contains("OWN-TOOL");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMABLE", "STATELESS"})
    void theApplicationsViewIsServedWithLazyInitializationToo(String protocol) {
        try (McpService service = new McpService(
                dir,
                List.of(GitOnly.class),
                "spring.ai.mcp.server.protocol=" + protocol,
                "spring.main.lazy-initialization=true")) {
            assertThat(service.prompts()).containsExactly("git:commit");
            assertThat(service.resources()).containsExactly("skill://git/commit/SKILL.md");
            assertThat(service.directory()).contains("git:commit").doesNotContain("pdf");
            assertThat(service.call("Skill", Map.of("skill", "pdf"))).startsWith("error: No skill is named");
            assertThatThrownBy(() -> service.read("skill://pdf/SKILL.md")).hasMessageContaining("Resource not found");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"STREAMABLE", "STATELESS"})
    void aCapabilityThatIsOffStaysOff(String protocol) {
        try (McpService service = new McpService(
                dir,
                List.of(),
                "spring.ai.mcp.server.protocol=" + protocol,
                "spring.ai.mcp.server.capabilities.prompt=false")) {
            assertThat(new Wire(service, Wire.MODERN).capabilities().has("prompts"))
                    .isFalse();
            assertThatThrownBy(() -> service.prompt("pdf", Map.of())).isInstanceOf(RuntimeException.class);
            assertThat(service.resources()).hasSize(2);
        }
    }

    @Test
    void aClientHearsOfAStateChange() {
        try (McpService service = new McpService(dir, List.of(), "spring.ai.mcp.server.protocol=STREAMABLE")) {
            service.client.initialize();
            // The client opens its stream in the background, and what is sent before that is lost.
            await().until(() -> {
                service.set("pdf", service.registry.isEnabled("pdf") ? DISABLE : ACTIVE);
                service.prompts();
                return service.changedLists.containsAll(List.of("prompts", "resources", "tools"));
            });
        }
    }

    @Test
    void aTenantWhoseStatesCannotBeReadIsRefusedAndTheOthersGetWhatTheViewHolds() throws IOException {
        try (Registry earlier = Registry.builder()
                .projectDir(dir)
                .userHome(dir.resolve("home"))
                .roots(SkillScope.PROJECT, dir.resolve("skills"))
                .build()) {
            earlier.setState("git:commit", DISABLE, StateScope.tenant("acme"));
        }
        try (Stream<Path> files = Files.list(dir.resolve(".san/skills.json.tenants"))) {
            Files.writeString(
                    files.filter(file -> file.toString().endsWith(".json"))
                            .findAny()
                            .orElseThrow(),
                    "{");
        }
        try (McpService service = new McpService(
                dir,
                List.of(TenantByHeader.class, GitOnly.class),
                "spring.ai.mcp.server.protocol=STATELESS",
                "skills.store.type=file")) {
            Wire wire = new Wire(service, Wire.CLASSIC);
            wire.headers.put("Tenant", "beta");
            assertThat(wire.list("prompts", "name")).containsExactly("git:commit");

            wire.headers.put("Tenant", "acme");
            assertThat(List.of(
                            wire.error("prompts/list", Map.of()),
                            wire.error("skills/list", Map.of()),
                            wire.error("resources/read", Map.of("uri", "skill://git/commit/SKILL.md")),
                            wire.error(
                                    "tools/call", Map.of("name", "Skill", "arguments", Map.of("skill", "git:commit")))))
                    .containsOnly("-32603 The skills cannot be read just now. The server's log says why.");
        }
    }

    @Test
    void theApplicationsOwnTransportAndToolFilterAreNotGoneAround() {
        try (McpService service = new McpService(
                dir,
                List.of(OwnTransport.class),
                "spring.ai.mcp.server.protocol=STATELESS",
                "spring.ai.mcp.server.capabilities.resource=false")) {
            assertThat(service.tools()).containsExactly("Skill", "ReadSkillFile");
            assertThat(new Wire(service, Wire.MODERN).error("server/discover", Map.of()))
                    .startsWith("-32601");

            Wire wire = new Wire(service, Wire.CLASSIC);
            assertThat(wire.capabilities().has("extensions")).isFalse();
            assertThat(wire.error("skills/list", Map.of())).startsWith("-32601");
        }
    }

    @Test
    @SuppressWarnings({"deprecation", "removal"})
    void theOlderSseTransportServesSkillsAndChecksOrigins() {
        try (McpService service = new McpService(
                        dir,
                        List.of(Sse.class),
                        "spring.ai.mcp.server.protocol=SSE",
                        "skills.mcp.allowed-origins=https://*.example.com");
                McpSyncClient client = McpClient.sync(
                                io.modelcontextprotocol.client.transport.HttpClientSseClientTransport.builder(
                                                service.origin())
                                        .build())
                        .build()) {
            assertThat(client.listPrompts().prompts()).hasSize(2);

            Wire page = new Wire(service, Wire.CLASSIC);
            page.headers.put("Origin", "https://example.com.evil.example");
            assertThat(List.of(page.status("GET", "/sse"), page.status("POST", "/mcp/message")))
                    .containsOnly(403);
            page.headers.put("Origin", "https://app.example.com");
            assertThat(page.status("POST", "/mcp/message"))
                    .as("lacks only its session")
                    .isEqualTo(400);
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    @ImportAutoConfiguration(
            org.springframework.ai.mcp.server.webmvc.autoconfigure.McpServerSseWebMvcAutoConfiguration.class)
    static class Sse {}

    @Test
    void aLongListIsPagedWithCursorsThatSurviveAReloadAndWorkOnAnotherReplica() throws IOException {
        for (int i = 1000; i < 2010; i++) {
            McpService.skill(dir.resolve("skills/s" + i), "name: s" + i + "\ndescription: Counts.");
        }
        try (McpService one = new McpService(dir, List.of(), "spring.ai.mcp.server.protocol=STREAMABLE")) {
            Wire first = new Wire(one, Wire.CLASSIC).connect();
            Map<String, JsonNode> pages = new HashMap<>();
            for (String kind : List.of("prompts", "resources", "skills")) {
                pages.put(kind, first.result(kind + "/list", Map.of()));
            }
            assertThat(one.prompts())
                    .as("the official client follows the cursors")
                    .hasSize(1012)
                    .doesNotHaveDuplicates();

            // The skill that the prompts' cursor names goes too.
            for (String gone : List.of("s1000", "s1997")) {
                FileSystemUtils.deleteRecursively(dir.resolve("skills/" + gone));
            }
            one.registry.reload();
            try (McpService two = new McpService(dir, List.of(), "spring.ai.mcp.server.protocol=STATELESS")) {
                pages.forEach((kind, page) -> {
                    assertThat(page.get(kind)).hasSize(1000);
                    for (Wire replica : List.of(first, new Wire(two, Wire.MODERN))) {
                        JsonNode rest = replica.result(kind + "/list", Map.of("cursor", page.get("nextCursor")));
                        assertThat(rest.has("nextCursor")).isFalse();
                        // The extension leaves out pdf, which has no name.
                        assertThat(rest.get(kind))
                                .hasSize(kind.equals("skills") ? 11 : 12)
                                .doesNotContainAnyElementsOf(page.get(kind));
                        assertThat(replica.error(kind + "/list", Map.of("cursor", "bad")))
                                .startsWith("-32602");
                    }
                });
            }
        }
    }

    @Test
    void aPageOfLargeItemsEndsSooner() {
        Map<String, Object> page = new Page("")
                .of(
                        "items",
                        List.of("own"),
                        List.of("c", "b", "a"),
                        key -> key,
                        key -> Optional.of(key.repeat(600_000)));
        assertThat((List<?>) page.get("items")).hasSize(3);
        assertThat(new Page((String) page.get("nextCursor"))
                        .of("items", List.of("own"), List.of("c", "b", "a"), key -> key, Optional::of))
                .isEqualTo(Map.of("items", List.of("c")));
    }
}
