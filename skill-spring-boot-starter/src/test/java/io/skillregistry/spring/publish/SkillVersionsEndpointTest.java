package io.skillregistry.spring.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.TenantEraser;
import io.skillregistry.publish.SkillRepository;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

class SkillVersionsEndpointTest {

    @TempDir
    Path dir;

    private final HttpClient client = HttpClient.newHttpClient();
    private ConfigurableApplicationContext context;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @ImportAutoConfiguration(SkillsRepositoryAutoConfiguration.class)
    static class App {
        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .httpBasic(Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .build();
        }
    }

    private void start(String... properties) throws Exception {
        context = new SpringApplicationBuilder(App.class)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.repository.type=file",
                        "management.endpoints.web.exposure.include=skillversions",
                        "spring.security.user.name=ada",
                        "spring.security.user.password=pw",
                        "spring.ai.chat.client.enabled=false",
                        "spring.ai.mcp.server.enabled=false")
                .properties(Stream.of("chat", "embedding", "image", "moderation", "audio.speech", "audio.transcription")
                        .map(model -> "spring.ai.model." + model + "=none")
                        .toArray(String[]::new))
                .properties(properties)
                .run();
        SkillRepository repository = context.getBean(SkillRepository.class);
        repository.publish(PublishingTest.zip("One"));
        repository.forTenant("acme").publish(PublishingTest.zip("Own"));
    }

    @AfterEach
    void stop() {
        context.close();
    }

    /** Returns the status and then the body, with its quotes removed. */
    private String call(String method, String path, String json) throws Exception {
        HttpResponse<String> response = client.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:"
                                + context.getEnvironment().getProperty("local.server.port") + "/actuator/skillversions"
                                + path))
                        .header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("ada", "pw", null))
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body().replace("\"", "");
    }

    @Test
    void byDefaultItOnlyReads() throws Exception {
        start();
        assertThat(call("GET", "", ""))
                .contains("{name:pdf,number:1,status:pending", "{tenant:acme,name:pdf", "tenants:[acme]");
        assertThat(call("GET", "?tenant=globex", "")).contains("pending:[]").doesNotContain("acme");
        assertThat(call("GET", "/pdf", "")).contains("versions:[{name:pdf", "action:published", "digest:sha256:");
        assertThat(call("GET", "/pdf/1", ""))
                .contains(
                        "diff:{SKILL.md:added}",
                        "+++ b/SKILL.md",
                        "check:[]",
                        "state:enable",
                        "tools:[]",
                        "bash:false");
        assertThat(call("GET", "/other", "")).startsWith("404");
        assertThat(call("GET", "/pdf/2", "")).startsWith("400");
        assertThat(call("POST", "/pdf/1", "{'action':'release'}")).startsWith("405");
        assertThat(call("DELETE", "/pdf", "")).startsWith("405");
    }

    @Test
    void withAccessItReleasesRejectsAndWithdrawsAsThePrincipal() throws Exception {
        start("management.endpoint.skillversions.access=unrestricted");
        Registry registry = context.getBean(Registry.class);
        assertThat(call("POST", "/pdf/1", "{'action':'reject','reason':'Too bold','tenant':'acme'}"))
                .contains("tenant:acme", "status:rejected", "reason:Too bold");
        assertThat(call("POST", "/pdf/1", "{'action':'release','tenant':'acme'}"))
                .startsWith("409");
        assertThat(call("POST", "/pdf/1", "{'action':'approve'}")).startsWith("400");
        assertThat(registry.get("pdf")).isEmpty();
        assertThat(call("POST", "/pdf/1", "{'action':'stage'}")).startsWith("400");
        assertThat(call("POST", "/pdf/1", "{'action':'stage','tenants':'b, a','percent':10}"))
                .contains("status:staged", "tenants:[a,b]", "percent:10");
        assertThat(call("POST", "/pdf/1", "{'action':'unstage'}")).contains("status:pending");
        assertThat(call("POST", "/pdf/1", "{'action':'release'}")).contains("status:released", "actor:ada");
        assertThat(registry.get("pdf")).isPresent();
        assertThat(call("DELETE", "/pdf", "")).contains("status:retired", "action:withdrawn");
        assertThat(call("POST", "/pdf/1", "{'action':'purge'}")).contains("status:purged", "heldBy:[]");
        assertThat(call("GET", "/pdf/1", "")).startsWith("200").contains("files:[]");
        assertThat(context.getBean(TenantEraser.class).erase("acme"))
                .allMatch(remains -> remains.contains("ChatMemory"));
        assertThat(call("GET", "", "")).doesNotContain("acme");
        assertThat(registry.get("pdf")).isEmpty();
    }
}
