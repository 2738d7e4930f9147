package io.skillregistry.spring.mcp;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.SkillState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.mcp.annotation.McpPrompt;
import org.springframework.ai.mcp.annotation.McpResource;
import org.springframework.ai.mcp.annotation.McpTool;
import org.springframework.context.annotation.Bean;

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
            assertThat(service.resources()).containsExactly("skill://git%3Acommit/SKILL.md");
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
            assertThatThrownBy(() -> service.prompt("pdf", Map.of())).isInstanceOf(RuntimeException.class);
            assertThat(service.resources()).hasSize(2);
        }
    }

    @Test
    void aClientHearsOfAStateChange() {
        try (McpService service = new McpService(dir, List.of(), "spring.ai.mcp.server.protocol=STREAMABLE")) {
            // The client opens its stream in the background, and what is sent before that is lost.
            await().until(() -> {
                service.set("pdf", service.registry.isEnabled("pdf") ? DISABLE : ACTIVE);
                return service.changedLists.containsAll(List.of("prompts", "resources", "tools"));
            });
        }
    }
}
