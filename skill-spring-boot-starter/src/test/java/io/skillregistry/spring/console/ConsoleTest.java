package io.skillregistry.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.SkillStateChangedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.jdbc.SkillsJdbcAutoConfiguration;
import io.skillregistry.spring.jdbc.SkillsJdbcRepositoryAutoConfiguration;
import io.skillregistry.spring.publish.SkillsRepositoryAutoConfiguration;
import java.io.IOException;
import java.net.CookieManager;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.security.autoconfigure.web.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The console over HTTP, on real servers. The sample app's tests drive its page in a browser. */
class ConsoleTest {

    private static final List<String> READS = List.of(
            "/",
            "/console/console.js",
            "/api/session",
            "/api/skills",
            "/api/skill?name=pdf",
            "/api/file?name=pdf&path=SKILL.md",
            "/api/search",
            "/api/ranking?query=pdf",
            "/api/prompt",
            "/api/store?scope=user",
            "/api/status",
            "/api/problems",
            "/api/problems/page",
            "/api/sources",
            "/api/versions",
            "/api/versions/queue");

    @TempDir
    Path dir;

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        TomcatServletWebServerAutoConfiguration.class,
        DispatcherServletAutoConfiguration.class,
        WebMvcAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        HttpMessageConvertersAutoConfiguration.class,
        DataSourceAutoConfiguration.class,
        SkillsAutoConfiguration.class,
        SkillsJdbcAutoConfiguration.class,
        SkillsJdbcRepositoryAutoConfiguration.class,
        SkillsRepositoryAutoConfiguration.class,
        SkillsConsoleAutoConfiguration.class
    })
    static class App {}

    /** Its rules let everyone in, so that only the console's own check stands in the way. */
    @EnableWebSecurity
    @ImportAutoConfiguration(SecurityFilterAutoConfiguration.class)
    static class Login {

        @Bean
        SecurityFilterChain chain(HttpSecurity http, @Value("${csrf:true}") boolean csrf) {
            http.authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
                    .httpBasic(Customizer.withDefaults());
            return (csrf ? http : http.csrf(tokens -> tokens.disable())).build();
        }

        @Bean
        InMemoryUserDetailsManager users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("ada")
                            .password("{noop}pw")
                            .roles("SKILLS_ADMIN")
                            .build(),
                    User.withUsername("bob").password("{noop}pw").roles("USER").build());
        }
    }

    @BeforeEach
    void writeSkill() throws IOException {
        skill("pdf", "Fills in forms.");
    }

    private Path skill(String name, String description) throws IOException {
        return Files.writeString(
                Files.createDirectories(dir.resolve("skills/" + name)).resolve("SKILL.md"),
                "---\ndescription: " + description + "\n---\nBody.");
    }

    private ConfigurableApplicationContext start(boolean login, String... properties) {
        return new SpringApplicationBuilder(
                        login ? new Class<?>[] {App.class, Login.class} : new Class<?>[] {App.class})
                .web(WebApplicationType.SERVLET)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.datasource.url=jdbc:h2:mem:" + dir.getFileName(),
                        "skills.console.enabled=true",
                        "skills.repository.type=file",
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.project-dir=" + dir,
                        "skills.roots.bundled=",
                        "skills.roots.project=skills")
                .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
    }

    /** One user, with cookies of its own. */
    private static final class Client {

        final HttpClient http =
                HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
        final Map<String, String> headers = new HashMap<>();
        final int port;
        final String path;

        Client(ConfigurableApplicationContext app, String path, String user) {
            this.port = ((WebServerApplicationContext) app).getWebServer().getPort();
            this.path = path;
            if (!user.isEmpty()) {
                headers.put("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(user, "pw", UTF_8));
            }
        }

        HttpResponse<String> send(String route, String json) throws Exception {
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path + route));
            headers.forEach(request::header);
            if (json != null) {
                request.header(
                                "Content-Type",
                                json.matches("\\w+=.*") ? "application/x-www-form-urlencoded" : "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')));
            }
            return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        }

        int status(String route, String json) throws Exception {
            return send(route, json).statusCode();
        }

        JsonNode get(String route) throws Exception {
            HttpResponse<String> response = send(route, null);
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            return JsonMapper.shared().readTree(response.body());
        }

        void takeToken() throws Exception {
            get("/api/session").get("csrf").forEachEntry((name, token) -> headers.put(name, token.asString()));
        }
    }

    @Test
    void itIsOffByDefaultAndDoesNotStartOpenToANetwork() {
        WebApplicationContextRunner runner = new WebApplicationContextRunner()
                .withBean(Registry.class, () -> Registry.builder().inMemory().build())
                .withConfiguration(AutoConfigurations.of(SkillsConsoleAutoConfiguration.class));
        runner.run(app -> assertThat(app).doesNotHaveBean("skillsConsole"));
        for (String address : List.of("server.port=0", "server.address=0.0.0.0")) {
            runner.withPropertyValues("skills.console.enabled=true", address)
                    .run(app -> assertThat(app).getFailure().hasStackTraceContaining("set server.address=127.0.0.1"));
        }
        runner.withPropertyValues("skills.console.enabled=true", "server.address=::1")
                .run(app -> assertThat(app).hasBean("skillsConsole"));
        runner.withPropertyValues("skills.console.enabled=true")
                .withClassLoader(new FilteredClassLoader("org.springframework.web.servlet"))
                .run(app -> assertThat(app).getFailure().hasStackTraceContaining("spring-boot-starter-webmvc"));
    }

    @Test
    void withSecurityEveryRouteNeedsTheRoleAndAWriteItsTokenAndAnotherReplicaSeesIt() throws Exception {
        String[] properties = {
            "server.servlet.context-path=/app",
            "skills.console.path=/admin/skills/",
            "skills.store.type=jdbc",
            "skills.repository.type=jdbc",
            "spring.jackson.property-naming-strategy=SNAKE_CASE"
        };
        try (ConfigurableApplicationContext one = start(true, properties);
                ConfigurableApplicationContext two = start(true, properties)) {
            Client ada = new Client(one, "/app/admin/skills", "ada");
            Client bob = new Client(one, ada.path, "bob");
            Client nobody = new Client(one, ada.path, "");
            for (String route : READS) {
                assertThat(List.of(ada.status(route, null), bob.status(route, null), nobody.status(route, null)))
                        .as(route)
                        .containsExactly(200, 403, 401);
            }
            assertThat(ada.send("?tenant=acme", null).headers().firstValue("Location"))
                    .contains("./skills/?tenant=acme");
            assertThat(ada.send("/", null)
                            .headers()
                            .firstValue("Content-Security-Policy")
                            .orElseThrow())
                    .contains("script-src 'self';");

            List<String> actors = new CopyOnWriteArrayList<>();
            one.addApplicationListener(event -> {
                if (event instanceof SkillStateChangedEvent changed) {
                    actors.add(changed.getChange().actor());
                }
            });
            assertThat(ada.status("/api/cycle", "{'name':'pdf'}")).isIn(401, 403);
            ada.takeToken();
            assertThat(ada.status("/api/cycle", "{'name':'pdf'}")).isEqualTo(200);
            assertThat(actors).containsExactly("ada");
            Client other = new Client(two, ada.path, "ada");
            await().untilAsserted(() -> assertThat(
                            other.get("/api/skills").at("/0/decidedBy").asString())
                    .isEqualTo("project"));
        }
    }

    @Test
    void whereTheApplicationHasNoCsrfTokensAWriteMustComeFromTheConsolesOwnOrigin() throws Exception {
        try (ConfigurableApplicationContext app = start(true, "csrf=false")) {
            assertThat(new Client(app, "/skills", "bob").status("/api/reload", "{}"))
                    .isEqualTo(403);
            Client ada = new Client(app, "/skills", "ada");
            assertThat(ada.status("/api/reload", "{}")).isEqualTo(200);
            ada.headers.put("Origin", "http://other.example");
            assertThat(ada.status("/api/reload", "{}")).isEqualTo(403);
            ada.headers.put("Sec-Fetch-Site", "same-site");
            assertThat(ada.status("/api/reload", "{}")).isEqualTo(403);
            // Behind a proxy that rewrites Host, the browser still knows its own page.
            ada.headers.put("Sec-Fetch-Site", "same-origin");
            assertThat(ada.status("/api/reload", "{}")).isEqualTo(200);
        }
    }

    @Test
    void withoutSecurityAForeignOriginOrHostIsRefusedAndBadInputChangesNothing() throws Exception {
        try (ConfigurableApplicationContext app = start(false)) {
            Client client = new Client(app, "/skills", "");
            assertThat(client.status("/api/state", "null")).isEqualTo(400);
            assertThat(client.send("/api/search?limit=many", null).body()).contains("'limit'");
            assertThat(client.status("/api/state", "{'name':'pdf','state':'on'}"))
                    .isEqualTo(400);
            assertThat(client.status("/api/state", "{'name':'pdf','state':'active','tenant':'acme'}"))
                    .isEqualTo(400);
            assertThat(client.status("/api/state", "{'name':")).isEqualTo(400);
            assertThat(client.status("/api/state", "{'name':'nope','state':'active'}"))
                    .isEqualTo(404);
            assertThat(client.status("/api/versions?tenant=", null)).isEqualTo(400);
            SkillRepository repository = app.getBean(SkillRepository.class);
            repository.publish(Files.move(skill("mail", "Sends mail.").getParent(), dir.resolve("mail")));
            assertThat(client.status("/api/versions/mail/1/release", "{'tenant':'acme'}"))
                    .isEqualTo(400);
            assertThat(client.status("/api/versions/mail/1/release", "tenant=acme"))
                    .isEqualTo(404);
            assertThat(repository.pending()).hasSize(1);
            assertThat(client.get("/api/store?scope=project").get("total").asInt())
                    .isZero();
            for (String origin : List.of("http://other.example", "http://127.0.0.1:1", "null")) {
                client.headers.put("Origin", origin);
                assertThat(List.of(client.status("/api/skills", null), client.status("/api/reload", "{}")))
                        .containsOnly(403);
            }
            // Java's HTTP client does not let a caller set Host.
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), client.port)) {
                socket.getOutputStream().write("GET /skills/ HTTP/1.0\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .startsWith("HTTP/1.1 403");
            }
        }
    }

    @Test
    void searchFindsWhatIsNotActiveAndABrokenSkillShowsTheFileToMend() throws Exception {
        for (int i = 0; i < 60; i++) {
            skill("tool-" + i, "Reads a pdf.");
        }
        try (ConfigurableApplicationContext app = start(false, "skills.repository.type=none")) {
            Client client = new Client(app, "/skills", "");
            JsonNode question = client.get("/api/search?query=how+do+I+deal+with+these+forms%3F");
            assertThat(question.get("note").asString()).contains("No skill is active");
            assertThat(question.at("/items/0/skill/name").asString()).isEqualTo("pdf");

            Registry registry = app.getBean(Registry.class);
            registry.list()
                    .forEach(skill -> registry.setState(
                            skill.fullName(),
                            skill.name().equals("pdf") ? SkillState.DISABLE : SkillState.ACTIVE,
                            StateScope.PROJECT));
            JsonNode exact = client.get("/api/search?query=PDF");
            assertThat(exact.at("/items/0/skill/name").asString()).isEqualTo("pdf");
            assertThat(exact.at("/items/1/rank").asInt()).isOne();

            Files.writeString(dir.resolve("skills/tool-1/SKILL.md"), "\n---\nname: mend me\n");
            registry.reload();
            assertThat(client.get("/api/search?query=tool-1")
                            .at("/items/0/broken/line")
                            .asInt())
                    .isEqualTo(2);
            assertThat(client.get("/api/skill?name=tool-1").get("broken").asBoolean())
                    .isTrue();
            assertThat(client.send("/api/file?name=tool-1&path=SKILL.md", null).body())
                    .contains("mend me");
        }
    }

    /** Spring's filter takes the first address of the header, which the proxy's client may have written. */
    @ParameterizedTest
    @ValueSource(strings = {"none", "framework", "native"})
    void withoutSecurityARequestThatAProxyHasForwardedIsRefused(String strategy) throws Exception {
        try (ConfigurableApplicationContext app =
                start(false, "server.forward-headers-strategy=" + strategy, "skills.repository.type=none")) {
            Client client = new Client(app, "/skills", "");
            assertThat(client.status("/api/skills", null)).isEqualTo(200);
            client.headers.put("X-Forwarded-For", "127.0.0.1, 203.0.113.9");
            assertThat(client.status("/api/skills", null)).isEqualTo(403);
        }
    }
}
