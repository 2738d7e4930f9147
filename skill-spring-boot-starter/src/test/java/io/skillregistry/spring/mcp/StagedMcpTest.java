package io.skillregistry.spring.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.ai.SkillAudience;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;

class StagedMcpTest {

    @ImportAutoConfiguration(SkillsRepositoryAutoConfiguration.class)
    static class Tenants {
        @Bean
        McpAudienceResolver audience() {
            return request -> SkillAudience.tenant(request.getHeader("Tenant"));
        }
    }

    private static Wire caller(McpService service, String tenant) {
        Wire wire = new Wire(service, Wire.CLASSIC);
        wire.headers.put("Tenant", tenant);
        return wire.connect();
    }

    private static List<String> answers(Wire wire) {
        return Stream.of(
                        wire.result("prompts/list", Map.of()),
                        wire.result("tools/list", Map.of()),
                        wire.result("skills/list", Map.of()),
                        wire.result("prompts/get", Map.of("name", "pdf")),
                        wire.result("resources/read", Map.of("uri", "skill://pdf/notes.md")),
                        wire.result("tools/call", Map.of("name", "Skill", "arguments", Map.of("skill", "pdf"))))
                .map(Object::toString)
                .toList();
    }

    @Test
    void theTenantDecidesAndItsClientIsToldOfTheChange(@TempDir Path dir) throws IOException {
        try (McpService service = new McpService(
                dir,
                List.of(Tenants.class),
                "skills.repository.type=file",
                "spring.ai.mcp.server.protocol=STREAMABLE")) {
            SkillRepository repository = service.context.getBean(SkillRepository.class);
            for (String word : List.of("RELEASED", "STAGED")) {
                McpService.write(
                        dir.resolve("upload/pdf/SKILL.md"), "---\nname: pdf\ndescription: " + word + "\n---\n" + word);
                McpService.write(dir.resolve("upload/pdf/notes.md"), word);
                repository.publish(dir.resolve("upload/pdf"));
            }
            repository.release("pdf", 1);
            Wire acme = caller(service, "acme");
            List<String> heard = acme.listen();

            repository.stage("pdf", 2, Stage.tenants("acme"));

            assertThat(answers(acme))
                    .allSatisfy(answer -> assertThat(answer).contains("STAGED").doesNotContain("RELEASED"));
            assertThat(answers(caller(service, "beta")))
                    .allSatisfy(
                            answer -> assertThat(answer).contains("RELEASED").doesNotContain("STAGED"));
            await().until(() -> heard.contains(ListChanges.PROMPTS));
        }
    }
}
