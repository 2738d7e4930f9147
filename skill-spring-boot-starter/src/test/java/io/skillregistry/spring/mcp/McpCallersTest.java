package io.skillregistry.spring.mcp;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.SkillAudience;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.FileSystemUtils;

/** Two tenants on one server, behind Spring Security. */
@ParameterizedClass
@CsvSource({"STREAMABLE,SYNC,2025-11-25", "STATELESS,ASYNC,2025-11-25", "STREAMABLE,ASYNC,2026-07-28"})
class McpCallersTest {

    private static final Map<String, Map<String, ?>> CALLS = Map.ofEntries(
            Map.entry("prompts/list", Map.of()),
            Map.entry("resources/list", Map.of()),
            Map.entry("resources/templates/list", Map.of()),
            Map.entry("tools/list", Map.of()),
            Map.entry("skills/list", Map.of()),
            Map.entry("prompts/get", Map.of("name", "pdf")),
            Map.entry("resources/read", Map.of("uri", "skill://pdf/SKILL.md")),
            Map.entry("resources/directory/read", Map.of("uri", "skill://pdf")),
            Map.entry("skills/get", Map.of("uri", "skill://pdf/SKILL.md")),
            Map.entry("tools/call", Map.of("name", "Skill", "arguments", Map.of("skill", "pdf"))),
            Map.entry("completion/complete", completion("pdf")));

    @TempDir
    static Path dir;

    private static McpService service;

    @Parameter(0)
    String protocol;

    @Parameter(1)
    String type;

    @Parameter(2)
    String version;

    @EnableWebSecurity
    @ImportAutoConfiguration(SecurityFilterAutoConfiguration.class)
    static class Secured {
        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .build();
        }

        @Bean
        UserDetailsService users() {
            return name -> User.withUsername(name)
                    .password("{noop}secret")
                    .roles(name.equals("acme") ? "OPS" : "USER")
                    .build();
        }

        @Bean
        McpAudienceResolver mcpAudience(Registry registry) {
            return request -> {
                String tenant = request.getUserPrincipal().getName();
                boolean operator = request.isUserInRole("OPS");
                SkillView allowed = registry.forTenant(tenant)
                        .filter(skill -> operator || !skill.namespace().equals("ops"));
                return SkillAudience.tenant(tenant).within(allowed);
            };
        }

        @Bean
        @Primary
        McpAudienceResolver failingForSome(McpAudienceResolver mcpAudience, Registry registry) {
            return request -> switch (request.getUserPrincipal().getName()) {
                case "unknown" -> null;
                case "throws" -> throw new IllegalStateException("PRIVATE-CAUSE");
                case "unreadable" ->
                    SkillAudience.shared().within(registry.filter(skill -> {
                        throw new SkillException("PRIVATE-CAUSE");
                    }));
                default -> mcpAudience.resolve(request);
            };
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(String protocol, String type, String version) throws IOException {
        McpService.skill(dir.resolve("skills/pdf"), "name: pdf\ndescription: Fills forms.");
        McpService.skill(dir.resolve("skills/deploy"), "name: deploy\nnamespace: ops\ndescription: Deploys.");
        for (String tenant : List.of("acme", "beta")) {
            McpService.skill(dir.resolve("tenants/" + tenant + "/style"), "name: style\ndescription: Of " + tenant);
            McpService.skill(
                    dir.resolve("tenants/" + tenant + "/" + tenant), "name: " + tenant + "\ndescription: Own.");
        }
        service = new McpService(
                dir,
                List.of(Secured.class),
                "spring.ai.mcp.server.protocol=" + protocol,
                "spring.ai.mcp.server.type=" + type);
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        service.close();
    }

    private Wire caller(String user) {
        return new Wire(service, version).as(user).connect();
    }

    private static Map<String, ?> completion(String prompt) {
        return Map.of(
                "ref",
                Map.of("type", "ref/prompt", "name", prompt),
                "argument",
                Map.of("name", "arguments", "value", ""));
    }

    private static String tool(Wire wire, String name, Map<String, String> arguments) {
        return wire.result("tools/call", Map.of("name", name, "arguments", arguments))
                .at("/content/0/text")
                .asString();
    }

    @Test
    void twoTenantsAtOnceEachSeeTheirOwnSkills() {
        assertThat(new Wire(service, version).hello().statusCode()).isEqualTo(401);
        Stream.of(List.of("acme", "beta"), List.of("beta", "acme"))
                .map(pair -> CompletableFuture.runAsync(
                        () -> seesOnlyItsOwn(pair.get(0), pair.get(1)), work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(service.context.getBean(McpService.Application.class).events)
                .filteredOn(event -> event.getSkill().name().equals("style"))
                .isNotEmpty()
                .allSatisfy(event -> assertThat(event.getSkill().description())
                        .isEqualTo("Of " + event.getTenant().orElseThrow()));
    }

    private void seesOnlyItsOwn(String tenant, String other) {
        Wire wire = caller(tenant);
        for (int round = 0; round < 3; round++) {
            for (String list : List.of("prompts/list", "resources/list", "tools/list", "skills/list")) {
                assertThat(wire.result(list, Map.of()).toString())
                        .contains("pdf", "Of " + tenant)
                        .doesNotContain(other);
            }
            assertThat(List.of(
                            wire.result("resources/read", Map.of("uri", "skill://style/SKILL.md")),
                            wire.result("skills/get", Map.of("uri", "skill://style/SKILL.md")),
                            wire.result("prompts/get", Map.of("name", "style")),
                            tool(wire, "ReadSkillFile", Map.of("skill", "style", "path", "SKILL.md")),
                            tool(wire, "SearchSkills", Map.of("query", "style"))))
                    .allSatisfy(answer -> assertThat(answer.toString()).contains("Of " + tenant));
            assertThat(wire.result("completion/complete", completion(tenant)).has("completion"))
                    .isTrue();
            assertLacks(wire, other, other);
        }
    }

    private static void assertLacks(Wire wire, String name, String folder) {
        String uri = "skill://" + folder;
        assertThat(wire.error("prompts/get", Map.of("name", name))).contains("Invalid prompt name");
        assertThat(wire.error("completion/complete", completion(name))).contains("not found");
        assertThat(wire.error("resources/read", Map.of("uri", uri + "/SKILL.md")))
                .contains("not found");
        assertThat(wire.error("skills/get", Map.of("uri", uri + "/SKILL.md"))).contains("No skill");
        assertThat(wire.error("resources/directory/read", Map.of("uri", uri))).contains("No skill");
        assertThat(tool(wire, "Skill", Map.of("skill", name))).startsWith("No skill is named");
    }

    @Test
    void theFilterFollowsTheCallerOfEachRequestAndNotTheSession() {
        Wire wire = caller("acme");
        assertThat(wire.list("skills", "uri")).contains("skill://ops/deploy/SKILL.md");

        assertThat(wire.as("beta").list("prompts", "name")).containsExactly("beta", "pdf", "style");
        assertLacks(wire, "ops:deploy", "ops/deploy");
    }

    @Test
    void aFailingResolverOrViewRefusesEveryCallAndKeepsItsCauseToItself() {
        Wire good = caller("acme");
        CALLS.forEach(good::result);
        for (String user : List.of("unknown", "throws", "unreadable")) {
            Wire wire = caller(user);
            CALLS.forEach((method, params) -> {
                // The template names no skill, and a tool tells the model of a failure in its result.
                if (user.equals("unreadable") && method.matches("resources/templates/list|tools/call")) {
                    assertThat(wire.send(method, params).body()).doesNotContain("Steps", "PRIVATE-CAUSE");
                } else {
                    assertThat(wire.error(method, params)).startsWith("-32603").doesNotContain("PRIVATE-CAUSE");
                }
            });
        }
    }

    @Test
    void aCallerHearsOnlyOfChangesToItsOwnLists() throws IOException {
        // A stateless server notifies only in the newer protocol.
        String listening = protocol.equals("STATELESS") ? Wire.MODERN : version;
        new Wire(service, listening).as("unreadable").connect().listen();
        List<String> acme = new Wire(service, listening).as("acme").connect().listen();
        List<String> beta = new Wire(service, listening).as("beta").connect().listen();
        Path manual = dir.resolve("skills/manual");
        // The streams open in the background, and what is sent before that is lost.
        await().until(() -> {
            changeOnlyPrompts(manual);
            return !acme.isEmpty() && !beta.isEmpty();
        });

        service.registry.setState("pdf", DISABLE, StateScope.tenant("acme"));
        service.set("ops:deploy", DISABLE);
        await().until(() -> acme.containsAll(List.of(ListChanges.RESOURCES, ListChanges.TOOLS)));
        int heard = beta.size();
        changeOnlyPrompts(manual);
        await().until(() -> beta.size() > heard);
        assertThat(beta).containsOnly(ListChanges.PROMPTS);

        service.registry.clearState("pdf", StateScope.tenant("acme"));
        service.set("ops:deploy", ACTIVE);
        FileSystemUtils.deleteRecursively(manual);
        service.registry.reload();
    }

    private static void changeOnlyPrompts(Path skill) throws IOException {
        McpService.skill(skill, "disable-model-invocation: true\ndescription: Edit " + UUID.randomUUID());
        service.registry.reload();
    }
}
