package io.skillregistry.spring.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.spring.SkillsAutoConfiguration;
import jakarta.servlet.Filter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.mock.web.MockHttpSession;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchyImpl;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.RememberMeAuthenticationToken;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.authorization.EnableMultiFactorAuthentication;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.configuration.WebSecurityCustomizer;
import org.springframework.security.config.core.GrantedAuthorityDefaults;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.context.HttpSessionSecurityContextRepository;
import org.springframework.test.web.servlet.request.MockHttpServletRequestBuilder;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** The console behind Spring Security's real filters, in each of the ways that an application may set them up. */
class RoleGuardTest {

    private static final String ROLE = "ROLE_SKILLS_ADMIN";

    /** Its rules let everyone in, so that only the console's own check stands in the way. */
    @EnableWebMvc
    @EnableWebSecurity
    static class App {

        @Bean
        SecurityFilterChain chain(HttpSecurity http, ObjectProvider<Setup> setups) {
            http.authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
                    .formLogin(Customizer.withDefaults())
                    .csrf(tokens -> tokens.disable());
            setups.forEach(setup -> setup.apply(http));
            return http.build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager();
        }
    }

    interface Setup {
        void apply(HttpSecurity http);
    }

    private final WebApplicationContextRunner runner = new WebApplicationContextRunner()
            .withUserConfiguration(App.class)
            .withConfiguration(
                    AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsConsoleAutoConfiguration.class))
            .withBean(SkillSource.class, () -> SkillSource.of(SkillScope.PROJECT, Map.of("pdf/SKILL.md", "Forms.")))
            .withPropertyValues(
                    "skills.console.enabled=true", "skills.store.type=memory", "skills.default-roots=false");

    private static Authentication user(String... authorities) {
        return new TestingAuthenticationToken("ada", "pw", authorities);
    }

    private static MockHttpServletResponse send(
            WebApplicationContext app, MockHttpServletRequestBuilder request, Authentication who) throws Exception {
        MockHttpSession session = new MockHttpSession();
        if (who != null) {
            session.setAttribute(
                    HttpSessionSecurityContextRepository.SPRING_SECURITY_CONTEXT_KEY, new SecurityContextImpl(who));
        }
        return MockMvcBuilders.webAppContextSetup(app)
                .addFilters(app.getBean("springSecurityFilterChain", Filter.class))
                .build()
                .perform(request.session(session))
                .andReturn()
                .getResponse();
    }

    /** Returns the status, or the login that the user is sent to. */
    private static String read(WebApplicationContext app, Authentication who) throws Exception {
        MockHttpServletResponse response = send(app, get("/skills/api/skills"), who);
        return response.getStatus() == 302 ? response.getRedirectedUrl() : String.valueOf(response.getStatus());
    }

    @Test
    void theRoleHasTheApplicationsPrefixAlsoInItsHierarchy() {
        runner.withBean(GrantedAuthorityDefaults.class, () -> new GrantedAuthorityDefaults("APP_"))
                .withBean(RoleHierarchy.class, () -> RoleHierarchyImpl.fromHierarchy("APP_BOSS > APP_SKILLS_ADMIN"))
                .run(app -> {
                    assertThat(read(app, user("APP_SKILLS_ADMIN"))).isEqualTo("200");
                    assertThat(read(app, user("APP_BOSS"))).isEqualTo("200");
                    assertThat(read(app, user(ROLE))).isEqualTo("403");
                });
    }

    @EnableMultiFactorAuthentication(authorities = {"FACTOR_PASSWORD", "FACTOR_X509"})
    static class TwoFactors {}

    @Test
    void everyFactorThatTheApplicationRequiresIsNeededAndAMissingOneIsAskedFor() {
        runner.withUserConfiguration(TwoFactors.class).run(app -> {
            assertThat(read(app, user(ROLE, "FACTOR_X509"))).startsWith("/login?factor");
            assertThat(read(app, user(ROLE, "FACTOR_X509", "FACTOR_PASSWORD"))).isEqualTo("200");
        });
    }

    @Test
    void onlyATokenThatIsAuthenticatedCountsAndARememberedUserWithoutTheRoleMaySignIn() {
        var role = AuthorityUtils.createAuthorityList(ROLE);
        Authentication unchecked = user(ROLE);
        unchecked.setAuthenticated(false);
        runner.run(app -> {
            assertThat(read(app, null)).isEqualTo("/login");
            assertThat(read(app, unchecked)).isEqualTo("/login");
            assertThat(read(app, new AnonymousAuthenticationToken("key", "guest", role)))
                    .isEqualTo("/login");
            assertThat(read(app, new RememberMeAuthenticationToken("key", "ada", role)))
                    .isEqualTo("200");
            assertThat(read(app, new RememberMeAuthenticationToken("key", "bob", List.of())))
                    .isEqualTo("/login");
        });
    }

    @Test
    void withoutAnonymousTokensAVisitorIsStillSentToTheLogin() {
        runner.withBean(Setup.class, () -> http -> http.anonymous(anonymous -> anonymous.disable()))
                .run(app -> assertThat(read(app, null)).isEqualTo("/login"));
    }

    @Test
    void aPathThatNoChainCoversIsRefusedWithTheFix() {
        for (WebApplicationContextRunner uncovered : List.of(
                runner.withBean(Setup.class, () -> http -> http.securityMatcher("/other/**")),
                runner.withBean(
                        WebSecurityCustomizer.class, () -> web -> web.ignoring().requestMatchers("/skills/**")))) {
            uncovered.run(app -> {
                MockHttpServletResponse response = send(app, get("/skills/"), user(ROLE));
                assertThat(response.getStatus()).isEqualTo(403);
                assertThat(response.getContentAsString()).contains("SecurityFilterChain");
            });
        }
    }

    static final class OwnStrategy implements SecurityContextHolderStrategy {

        private SecurityContext context = createEmptyContext();

        @Override
        public void clearContext() {
            context = createEmptyContext();
        }

        @Override
        public SecurityContext getContext() {
            return context;
        }

        @Override
        public void setContext(SecurityContext context) {
            this.context = context;
        }

        @Override
        public SecurityContext createEmptyContext() {
            return new SecurityContextImpl();
        }
    }

    @Test
    void theApplicationsOwnStrategyGivesTheUserAndTheActor() {
        runner.withBean(OwnStrategy.class).run(app -> {
            List<String> actors = new ArrayList<>();
            app.getBean(Registry.class).addListener(change -> actors.add(change.actor()));
            var write =
                    post("/skills/api/cycle").contentType("application/json").content("{\"name\":\"pdf\"}");
            assertThat(send(app, write, user(ROLE)).getStatus()).isEqualTo(200);
            assertThat(actors).containsExactly("ada");
        });
    }
}
