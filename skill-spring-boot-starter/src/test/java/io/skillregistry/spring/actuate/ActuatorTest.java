package io.skillregistry.spring.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillStateChangedEvent;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real server with Spring Security, set up as docs/operating.md shows. */
class ActuatorTest {

    @TempDir
    Path dir;

    private final HttpClient client = HttpClient.newHttpClient();
    private ConfigurableApplicationContext context;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class App {
        final List<String> actors = new CopyOnWriteArrayList<>();

        @Bean
        SecurityFilterChain skillsSecurity(HttpSecurity http) {
            return http.securityMatcher(EndpointRequest.to("skills", "skillranking", "skillversions"))
                    .authorizeHttpRequests(requests -> requests.anyRequest().hasRole("SKILLS_ADMIN"))
                    .httpBasic(Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("ada")
                            .password("{noop}pw")
                            .roles("SKILLS_ADMIN")
                            .build(),
                    User.withUsername("bob").password("{noop}pw").roles("USER").build());
        }

        @EventListener
        void heard(SkillStateChangedEvent event) {
            actors.add(event.getChange().actor());
        }
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        Files.writeString(dir.resolve(path), text);
    }

    private void start(String... properties) throws IOException {
        write(".san/skills/mail/SKILL.md", "---\nname: Mail/Post Sorter\ndescription: Sorts.\n---\n");
        write(".claude/skills/mail/SKILL.md", "---\nname: Mail/Post Sorter\ndescription: Lost.\n---\n");
        write(".san/skills/bad/SKILL.md", "");
        context = new SpringApplicationBuilder(App.class)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "management.endpoint.health.show-details=always",
                        "spring.ai.mcp.server.enabled=false")
                .properties(Stream.of("chat", "embedding", "image", "moderation", "audio.speech", "audio.transcription")
                        .map(model -> "spring.ai.model." + model + "=none")
                        .toArray(String[]::new))
                .properties("spring.ai.chat.client.enabled=false")
                .properties(properties)
                .run();
    }

    @AfterEach
    void stop() {
        context.close();
    }

    private HttpResponse<String> send(String user, String method, String path, String json) throws Exception {
        return client.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:"
                                + context.getEnvironment().getProperty("local.server.port") + "/actuator" + path))
                        .header(
                                "Authorization",
                                "Basic " + Base64.getEncoder().encodeToString((user + ":pw").getBytes(UTF_8)))
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private JsonNode call(String method, String path, String json, int status) throws Exception {
        HttpResponse<String> response = send("ada", method, path, json);
        assertThat(response.statusCode())
                .as("%s %s: %s", method, path, response.body())
                .isEqualTo(status);
        return JsonMapper.shared().readTree(response.body());
    }

    private JsonNode get(String path) throws Exception {
        return call("GET", path, "", 200);
    }

    @Test
    void itIsNotExposedByDefaultAndABadSkillLeavesHealthUp() throws Exception {
        start();
        call("GET", "/skills", "", 404);
        assertThat(get("/health/skills").toString()).contains("\"UP\"", "\"skills\":1", "\"errors\":1", "lastReload");
        write(".san/skills.json", "{");
        context.getBean(Registry.class).reload();
        assertThat(get("/health/skills").toString()).contains("DEGRADED", "skills.json:1");
        assertThat(get("/health").get("status").asString()).isEqualTo("UP");
    }

    @Test
    void onceExposedItIsReadOnly() throws Exception {
        start("management.endpoints.web.exposure.include=skills");
        assertThat(get("/skills").at("/problems/0").toString()).contains("\"error\"", "bad/SKILL.md", "\"line\":1");
        assertThat(get("/skills?state=enable&scope=project").get("skills").size())
                .isOne();
        assertThat(get("/skills?state=active").get("skills").size()).isZero();
        assertThat(get("/skills?scope=claude-project").get("skills").size()).isZero();
        assertThat(get("/skills/mail-post-sorter").at("/overrides/0/scope").asString())
                .isEqualTo("claude-project");
        assertThat(call("GET", "/skills?state=on", "", 400).toString()).contains("disable, enable, active");
        call("GET", "/skills/nope", "", 404);
        call("POST", "/skills/mail", "{'state':'active','scope':'user'}", 405);
        call("DELETE", "/skills/mail?scope=user", "", 405);
        call("POST", "/skills", "", 405);
    }

    @Test
    void anAdminWritesUnderTheirOwnName() throws Exception {
        start("management.endpoints.web.exposure.include=skills", "management.endpoint.skills.access=unrestricted");
        assertThat(send("bob", "POST", "/skills/mail", "{'state':'active','scope':'user'}")
                        .statusCode())
                .isEqualTo(403);
        assertThat(send("nobody", "GET", "/skills", "").statusCode()).isEqualTo(401);
        call("POST", "/skills/mail", "{'state':'disable','scope':'project'}", 200);
        assertThat(call("POST", "/skills/mail", "{'state':'active','tenant':'acme'}", 200)
                        .toString())
                .contains(
                        "\"state\":\"disable\"",
                        "\"decidedBy\":\"project\"",
                        "\"layers\":{\"tenant\":\"active\",\"project\":\"disable\",\"default\":\"enable\"}");
        assertThat(call("DELETE", "/skills/mail?scope=project", "", 200)
                        .get("state")
                        .asString())
                .isEqualTo("enable");
        assertThat(get("/skills?tenant=acme").at("/skills/0/state").asString()).isEqualTo("active");
        assertThat(context.getBean(App.class).actors).containsExactly("ada", "ada");
        for (String bad : List.of(
                "{'state':'on','scope':'user'}",
                "{'state':'active'}",
                "{'scope':'user'}",
                "{'state':'active','scope':'project','tenant':'acme'}")) {
            call("POST", "/skills/mail", bad, 400);
        }
        call("POST", "/skills/nope", "{'state':'active','scope':'user'}", 404);
        write(".san/skills/bad/SKILL.md", "Mended.");
        assertThat(call("POST", "/skills", "", 200).get("skills").asInt()).isEqualTo(2);
        write(".san/skills.json", "{");
        call("POST", "/skills/mail", "{'state':'active','scope':'project'}", 503);
    }

    @Test
    void metricsCountSkillsAndBoundTheirTags() throws Exception {
        for (int i = 0; i < 205; i++) {
            write(".san/skills/s" + i + "/SKILL.md", "Does it.");
        }
        write("tenants/acme/private/SKILL.md", "Theirs.");
        start("skills.roots.tenant=tenants/{tenant}");
        Registry registry = context.getBean(Registry.class);
        registry.reload();
        registry.forTenant("acme")
                .list()
                .forEach(skill -> context.publishEvent(
                        new SkillInvokedEvent(this, skill, "acme", SkillInvokedEvent.Trigger.MODEL)));
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        assertThat(meters.get("skills.registered")
                        .tag("state", "enable")
                        .gauge()
                        .value())
                .isEqualTo(206);
        assertThat(meters.get("skills.problems")
                        .tag("severity", "error")
                        .gauge()
                        .value())
                .isOne();
        assertThat(meters.get("skills.reloads").functionTimer().count()).isEqualTo(2);
        assertThat(meters.get("skills.invocations").tag("trigger", "model").counters())
                .hasSize(202)
                .noneMatch(counter -> counter.getId().getTag("skill").equals("private"));
        assertThat(meters.get("skills.invocations")
                        .tag("skill", "(other)")
                        .counter()
                        .count())
                .isEqualTo(6);
    }

    @Test
    void theListIsPagedAndFilteredOnlyOnRequest() throws Exception {
        for (int i = 10; i < 40; i++) {
            write(".san/skills/s" + i + "/SKILL.md", i % 2 == 0 ? "Feeds Zebras." : "Other.");
        }
        start("management.endpoints.web.exposure.include=skills");

        assertThat(get("/skills").propertyNames()).containsExactly("skills", "problems");
        assertThat(get("/skills").get("skills").size()).isEqualTo(31);
        JsonNode page = get("/skills?q=zebra&offset=2&limit=2");
        assertThat(page.get("skills").findValuesAsString("name")).containsExactly("s14", "s16");
        assertThat(page.get("totalSkills").asInt()).isEqualTo(15);
        assertThat(page.get("totalProblems").asInt()).isZero();
        assertThat(get("/skills?limit=1").get("problems").size()).isOne();
        call("GET", "/skills?limit=-1", "", 400);
        assertThat(get("/skills/s10").get("digest").asString())
                .isEqualTo(context.getBean(Registry.class).require("s10").digest());
        assertThat(get("/skills/s10").get("version").asString()).isEmpty();
    }

    @Test
    void aNameThatNoSkillHasIsWrittenAndClearedOnlyByForce() throws Exception {
        start("management.endpoints.web.exposure.include=skills", "management.endpoint.skills.access=unrestricted");
        Registry registry = context.getBean(Registry.class);

        call("POST", "/skills/later", "{'state':'disable','scope':'project','force':true}", 200);
        assertThat(registry.disabledAt(StateScope.PROJECT)).containsExactly("later");
        assertThat(context.getBean(App.class).actors).containsExactly("ada");
        call("DELETE", "/skills/later?scope=project", "", 404);
        call("DELETE", "/skills/later?scope=project&force=true", "", 200);
        assertThat(registry.statesAt(StateScope.PROJECT)).isEmpty();
    }

    @Test
    void healthAndAMeterShowARootThatCannotBeScanned() throws Exception {
        start("skills.limits.folders=3");
        Registry registry = context.getBean(Registry.class);
        String lastGood = registry.status().lastGoodScan().toString();

        write(".san/skills/one-too-many/SKILL.md", "Text.");
        registry.reload();

        JsonNode health = get("/health/skills");
        assertThat(health.get("status").asString()).isEqualTo("DEGRADED");
        assertThat(health.at("/details/failures/scan").asString()).contains("skills.limits.folders");
        assertThat(health.at("/details/lastGoodScan").asString()).isEqualTo(lastGood);
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        double poll = meters.get("skills.last.success.age")
                .tag("work", "poll")
                .timeGauge()
                .value();
        assertThat(meters.get("skills.last.success.age")
                        .tag("work", "scan")
                        .timeGauge()
                        .value())
                .isGreaterThan(poll);
    }

    @Test
    void aSkillThatMcpCannotListIsAmongTheProblems() throws Exception {
        start(
                "management.endpoints.web.exposure.include=skills",
                "skills.default-state=active",
                "skills.mcp.enabled=true",
                "spring.ai.mcp.server.enabled=true",
                "spring.ai.mcp.server.protocol=STATELESS");
        String port = context.getEnvironment().getProperty("local.server.port");

        client.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/mcp"))
                        .headers("Content-Type", "application/json", "Accept", "application/json, text/event-stream")
                        .POST(HttpRequest.BodyPublishers.ofString(
                                "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"skills/list\"}"))
                        .build(),
                HttpResponse.BodyHandlers.discarding());

        assertThat(get("/skills").toString()).contains("skills/list leaves out Mail/Post Sorter");
    }
}
