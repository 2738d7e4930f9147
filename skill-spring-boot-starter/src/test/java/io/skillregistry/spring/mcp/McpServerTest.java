package io.skillregistry.spring.mcp;

import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.modelcontextprotocol.spec.McpSchema.BlobResourceContents;
import io.modelcontextprotocol.spec.McpSchema.CompleteReference;
import io.modelcontextprotocol.spec.McpSchema.CompleteRequest;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.PromptArgument;
import io.modelcontextprotocol.spec.McpSchema.PromptReference;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceReference;
import io.modelcontextprotocol.spec.McpSchema.ResourceTemplate;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillInvokedEvent.Trigger;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** The same behaviour from each kind of server. A test undoes what it changes. */
@ParameterizedClass
@CsvSource({"STREAMABLE,SYNC", "STREAMABLE,ASYNC", "STATELESS,SYNC", "STATELESS,ASYNC"})
class McpServerTest {

    private static final byte[] PNG = {(byte) 0x89, 'P', 'N', 'G', 0, 1};

    @TempDir
    static Path dir;

    private static McpService service;

    @Parameter(0)
    String protocol;

    @Parameter(1)
    String type;

    @BeforeParameterizedClassInvocation
    static void start(String protocol, String type) throws IOException {
        Path pdf = dir.resolve("skills/pdf");
        McpService.skill(pdf, "description: Fills forms.\nargument-hint: '[file]'");
        McpService.write(pdf.resolve("a/b/c/d/one + two.py"), "print('é')");
        McpService.write(pdf.resolve("LICENSE"), "Terms");
        McpService.write(pdf.resolve("large.txt"), "x".repeat(1025));
        McpService.write(pdf.resolve(".env"), "hidden");
        Files.write(pdf.resolve("logo.PNG"), PNG);
        McpService.skill(dir.resolve("skills/commit"), "name: commit\nnamespace: git\ndescription: Commits.");
        McpService.skill(dir.resolve("skills/report"), "name: Отчёт 報告\ndescription: Reports.\nuser-invocable: false");
        McpService.skill(dir.resolve("skills/twin1"), "name: Twin One\ndescription: Has a twin.");
        McpService.skill(dir.resolve("skills/twin2"), "name: Twin/One\ndescription: Has a twin.");
        McpService.skill(dir.resolve("tenants/acme/private"), "description: Acme's own.");
        service = new McpService(
                dir,
                List.of(),
                "spring.ai.mcp.server.protocol=" + protocol,
                "spring.ai.mcp.server.type=" + type,
                "skills.mcp.max-resource-size=1KB");
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        service.close();
    }

    @AfterEach
    void reset() {
        service.registry.clearState("pdf", StateScope.PROJECT);
        events().clear();
    }

    private static List<SkillInvokedEvent> events() {
        return service.context.getBean(McpService.Application.class).events;
    }

    @Test
    void eachSlashCommandIsAPromptWithOneOptionalArgument() {
        assertThat(service.prompts()).containsExactlyInAnyOrder("git:commit", "pdf");
        assertThat(service.client.listPrompts().prompts())
                .filteredOn(prompt -> prompt.name().equals("pdf"))
                .flatExtracting(Prompt::arguments)
                .extracting(PromptArgument::name, PromptArgument::required, PromptArgument::description)
                .containsExactly(tuple("arguments", false, "[file]"));
        assertThat(service.prompt("pdf", Map.of("arguments", "tax {x}")))
                .isEqualTo(service.registry.skillInvocationPrompt("pdf", "tax {x}"));
        assertThat(service.prompt("git:commit", null)).contains("Steps for []");
        assertThat(events()).extracting(SkillInvokedEvent::getTrigger).containsExactly(Trigger.USER, Trigger.USER);
        for (String name : List.of("commit", "twin-one", "отчёт-報告")) {
            assertThatThrownBy(() -> service.prompt(name, Map.of())).hasMessageContaining("Invalid prompt name");
        }
    }

    @Test
    void argumentsThatAreTooLongNameTheLimit() {
        assertThatThrownBy(() -> service.prompt("pdf", Map.of("arguments", "x".repeat(250_001))))
                .hasMessageContaining("skills.limits.arguments");
    }

    @Test
    void aListedPromptOrTemplateCompletesToNothingRatherThanAnError() {
        assertThat(completions(PromptReference.builder("pdf").build(), "arguments"))
                .isEmpty();
        assertThat(completions(new ResourceReference("skill://{skill}/{+path}"), "skill"))
                .isEmpty();
        assertThatThrownBy(() -> completions(PromptReference.builder("absent").build(), "arguments"))
                .hasMessageContaining("not found");
    }

    private static List<String> completions(CompleteReference reference, String argument) {
        return service.client
                .completeCompletion(
                        CompleteRequest.builder(reference, new CompleteRequest.CompleteArgument(argument, ""))
                                .build())
                .completion()
                .values();
    }

    @Test
    void eachActiveSkillIsAResourceWithAValidUri() {
        assertThat(service.resources())
                .containsExactlyInAnyOrder(
                        "skill://pdf/SKILL.md",
                        "skill://git/commit/SKILL.md",
                        "skill://%D0%BE%D1%82%D1%87%D1%91%D1%82-%E5%A0%B1%E5%91%8A/SKILL.md")
                .allSatisfy(uri -> {
                    assertThat(URI.create(uri).getPath()).endsWith("/SKILL.md");
                    assertThat(service.text(uri)).startsWith("---\n").endsWith("Steps for [$ARGUMENTS]");
                    assertThat(service.read(uri).mimeType()).isEqualTo("text/markdown");
                });
        assertThat(service.text("skill://git%3Acommit/SKILL.md"))
                .isEqualTo(service.text("skill://git/commit/SKILL.md"));
        assertThat(service.client.listResourceTemplates().resourceTemplates())
                .extracting(ResourceTemplate::uriTemplate)
                .containsExactly("skill://{skill}/{+path}");
    }

    @Test
    void aFileIsReadAtAnyDepthAsTextOrBinaryWithItsMediaType() {
        String script = "skill://pdf/a/b/c/d/one%20+%20two.py";
        assertThat(service.text(script)).isEqualTo("print('é')");
        assertThat(service.read(script).mimeType()).isEqualTo("text/x-python");
        assertThat(service.read("skill://pdf/LICENSE").mimeType()).isEqualTo("text/plain");

        BlobResourceContents logo = (BlobResourceContents) service.read("skill://pdf/logo.PNG");
        assertThat(logo.mimeType()).isEqualTo("image/png");
        assertThat(Base64.getDecoder().decode(logo.blob())).isEqualTo(PNG);
    }

    @Test
    void whatIsOutOfBoundsIsNotFoundAndALargeFileNamesTheLimit() {
        for (String path : List.of(
                "pdf/.env",
                "pdf/../commit/SKILL.md",
                "pdf/%2E%2E%2Fcommit/SKILL.md",
                "pdf/" + dir + "/skills/pdf/LICENSE",
                "pdf/a",
                "pdf/",
                "pdf",
                "pdf/%zz",
                "commit/SKILL.md",
                "twin-one/SKILL.md")) {
            assertThatThrownBy(() -> service.read("skill://" + path))
                    .as(path)
                    .hasMessageContaining("Resource not found");
        }
        assertThatThrownBy(() -> service.read("skill://pdf/large.txt"))
                .hasMessageContaining("skills.mcp.max-resource-size");
    }

    @Test
    void theToolsListLoadReadAndSearchTheActiveSkills() {
        assertThat(service.tools()).containsExactlyInAnyOrder("Skill", "ReadSkillFile", "SearchSkills");
        assertThat(service.directory()).isEqualTo(service.registry.promptSection());
        assertThat(service.call("Skill", Map.of("skill", "pdf", "args", "tax")))
                .isEqualTo(service.registry.skillInvocationPrompt("pdf", "tax"));
        assertThat(service.call("ReadSkillFile", Map.of("skill", "pdf", "path", "LICENSE", "offset", 1)))
                .isEqualTo("erms");
        assertThat(service.call("SearchSkills", Map.of("query", "forms"))).endsWith("- pdf: Fills forms.");
        assertThat(service.call("Skill", Map.of("skill", "pfd")))
                .startsWith("error: ")
                .contains("Did you mean pdf?");
        assertThat(events()).extracting(SkillInvokedEvent::getTrigger).containsExactly(Trigger.MODEL);
    }

    @Test
    void aStateChangeShowsAtOnce() {
        service.set("pdf", ENABLE);
        assertThat(service.prompt("pdf", Map.of())).contains("Steps");
        assertThat(service.resources()).doesNotContain("skill://pdf/SKILL.md");
        assertThat(service.directory()).doesNotContain("pdf");
        assertThatThrownBy(() -> service.read("skill://pdf/LICENSE")).hasMessageContaining("Resource not found");
        assertThat(service.call("Skill", Map.of("skill", "pdf"))).startsWith("error: No skill is named");
        assertThat(service.call("ReadSkillFile", Map.of("skill", "pdf", "path", "LICENSE")))
                .startsWith("error: No skill");

        service.set("pdf", DISABLE);
        assertThat(service.prompts()).containsExactly("git:commit");
        assertThatThrownBy(() -> service.prompt("pdf", Map.of())).hasMessageContaining("Invalid prompt name");
    }

    @Test
    void aReloadShowsAtOnceAndAVanishedFileNamesNoPath() throws IOException {
        Path fresh = dir.resolve("skills/fresh");
        for (String description : List.of("First.", "The second.")) {
            McpService.skill(fresh, "description: " + description);
            service.registry.reload();
            assertThat(service.client.listPrompts().prompts())
                    .extracting(Prompt::description)
                    .contains(description);
            assertThat(service.client.listResources().resources())
                    .extracting(Resource::description)
                    .contains(description);
        }

        Files.delete(fresh.resolve("SKILL.md"));
        assertThatThrownBy(() -> service.prompt("fresh", Map.of()))
                .hasMessageContaining("cannot be read")
                .hasMessageNotContaining(dir.toString());
        service.registry.reload();
        assertThat(service.prompts()).doesNotContain("fresh");
    }

    @Test
    void aTenantsSkillsAndStatesAreNotServed() {
        assertThat(service.registry.forTenant("acme").get("private")).isPresent();
        service.registry.setState("pdf", DISABLE, StateScope.tenant("acme"));

        assertThat(service.prompts()).containsExactlyInAnyOrder("git:commit", "pdf");
        assertThat(service.call("Skill", Map.of("skill", "private"))).startsWith("error: No skill is named");
    }
}
