package io.skillregistry.sample;

import static io.skillregistry.sample.Browser.MARKUP;
import static io.skillregistry.sample.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.Stage;
import io.skillregistry.spring.ai.SpringAiModelClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Cookie;
import org.openqa.selenium.Keys;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;

/** The console's versions in Chromium, behind a login, a context path and a proxy. */
class ReviewIT {

    @TempDir
    static Path dir;

    private static Browser browser;
    private static RunningApp app;
    private static Proxy proxy;
    private static Git git;
    private static SkillRepository repository;
    private static volatile String tokens = "session";
    private static final Semaphore modelIsFree = new Semaphore(1);

    /** A login for each way to keep CSRF tokens, and a model that a test can hold up. */
    static class Beans {

        @Bean
        @Order(1)
        SecurityFilterChain spa(HttpSecurity http) {
            // As after a login by HTTP Basic or by a proxy, a wrong token is not answered with a plain 403.
            http.csrf(CsrfConfigurer::spa)
                    .exceptionHandling(refusals ->
                            refusals.accessDeniedHandler((request, response, e) -> response.setStatus(401)));
            return chain("spa", http);
        }

        @Bean
        @Order(2)
        SecurityFilterChain cookie(HttpSecurity http) {
            return chain(
                    "cookie",
                    http.csrf(csrf -> csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse())));
        }

        @Bean
        @Order(3)
        SecurityFilterChain session(HttpSecurity http) {
            return chain("session", http);
        }

        private static SecurityFilterChain chain(String name, HttpSecurity http) {
            return http.securityMatcher(request -> tokens.equals(name))
                    .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .build();
        }

        @Bean
        ModelClient model(ChatModel standIn) {
            return (round, earlier) -> {
                try {
                    modelIsFree.acquire();
                } catch (InterruptedException cancelled) {
                    throw new IllegalStateException(cancelled);
                }
                modelIsFree.release();
                return new SpringAiModelClient(standIn).send(round, earlier);
            };
        }
    }

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser(dir);
        git = Git.init().setDirectory(dir.resolve("repo").toFile()).call();
        commit("First.");
        app = new RunningApp(
                dir,
                "--skills.sources.git.vendor.uri=" + dir.resolve("repo").toUri(),
                "--skills.sources.git.vendor.review=true",
                "--spring.main.sources=" + Beans.class.getName(),
                "--skills.eval.use-model=true",
                "--skills.roots.project=" + Files.createDirectories(dir.resolve("deployed")),
                "--skills.console.path=/skills",
                "--server.servlet.context-path=/app",
                "--server.servlet.session.cookie.path=/ops",
                "--server.forward-headers-strategy=framework",
                "--spring.security.user.name=ada",
                "--spring.security.user.password=pw",
                "--spring.security.user.roles=SKILLS_ADMIN");
        repository = app.bean(SkillRepository.class);
        proxy = new Proxy(app.url);
        browser.driver.get(proxy.url + "/app/skills");
        browser.find("#username").sendKeys("ada", Keys.TAB, "pw", Keys.ENTER);
        browser.shows("#user", "Signed in as ada");
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {browser, proxy, app, git}) {
            if (part != null) {
                part.close();
            }
        }
    }

    private static String commit(String body) throws Exception {
        for (String name : List.of("mail", "sheets")) {
            Files.writeString(
                    Files.createDirectories(dir.resolve("repo/" + name)).resolve("SKILL.md"),
                    "---\nname: " + name + "\ndescription: Comes from git.\n---\n" + body);
        }
        git.add().addFilepattern(".").call();
        return git.commit().setMessage("Edit").setSign(false).call().name();
    }

    private static void open(String query, String section) {
        browser.setWidth(1280, 1000);
        browser.open(proxy.url + "/app/skills" + query);
        browser.shows("#user", "ada");
        browser.section(section);
    }

    private static Path zip(String name, String body, String... pathsAndTexts) throws IOException {
        Path file = Files.createTempDirectory(dir, "upload").resolve(name + ".zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.putNextEntry(new ZipEntry(name + "/SKILL.md"));
            zip.write(("---\nname: " + name + "\ndescription: Greets a guest.\n---\n" + body + "\n").getBytes(UTF_8));
            for (int i = 0; i < pathsAndTexts.length; i += 2) {
                zip.putNextEntry(new ZipEntry(pathsAndTexts[i]));
                zip.write(pathsAndTexts[i + 1].getBytes(UTF_8));
            }
        }
        return file;
    }

    private static void publish(SkillRepository into, Path zip) throws IOException {
        into.publish(new ByteArrayInputStream(Files.readAllBytes(zip)));
    }

    private static void drop(Path zip) throws IOException {
        browser.driver.executeScript("""
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0))], 'dropped.zip'));
                document.getElementById('drop').dispatchEvent(new DragEvent('drop', {dataTransfer}));
                """, Base64.getEncoder().encodeToString(Files.readAllBytes(zip)));
    }

    private static String version(String id) {
        return "section:not([hidden]) [data-version='" + id + "'] ";
    }

    @Test
    void uploadsGoToTheTenantThatIsShownAndToNoOther() throws Exception {
        open("", "uploads");
        browser.type("#tenant", "first");
        drop(zip("typed", "Hello."));
        browser.shows("#results", "still shows the shared skills");

        browser.press("#show");
        browser.shows("#target", "first");
        proxy.writesMayPass = new CompletableFuture<>();
        browser.find("#zip").sendKeys(zip("a", "A.") + "\n" + zip("b", "B.") + "\n" + zip("c", "C."));
        browser.type("#tenant", "second", Keys.ENTER);
        browser.shows("#notice", "still on their way");
        proxy.writesMayPass.complete(null);
        browser.shows("#results", "Stored a as version 1", "Stored c as version 1");
        assertThat(repository.forTenant("first").names()).containsExactly("a", "b", "c");
        assertThat(repository.tenants()).doesNotContain("second");
        assertThat(repository.names()).doesNotContain("typed");
        assertThat(repository.forTenant("first").version("a", 1).lastStep().actor())
                .isEqualTo("ada");
    }

    @Test
    void aLostAnswerIsNotCalledAFailure() throws Exception {
        open("?tenant=lost", "uploads");
        proxy.losesAnswers = true;
        try {
            drop(zip("arrived", "Hello."));
            browser.shows("#results", "may or may not have gone through");
            browser.shows(version("arrived/1"), "pending");
            browser.section("skills");
            browser.find("[data-name=meeting-notes] [value=active]").click();
            browser.shows("#notice", "Saving meeting-notes may or may not have gone through");
            browser.shows("[data-name=meeting-notes]", "tenant store: active");
        } finally {
            proxy.losesAnswers = false;
        }
    }

    @Test
    void aTenantsZipIsReviewedFromTheQueueRolledBackRejectedAndPurged() throws Exception {
        SkillRepository acme = repository.forTenant("acme");
        open("?tenant=acme", "uploads");
        drop(zip("good", "Fine.", "my bad/SKILL.md", "\n---\nname: bad\n"));
        browser.shows("#results", "was refused", "my bad/SKILL.md:2");
        drop(zip("greet", "Say hello."));
        browser.press(version("greet/1") + ".release");
        browser.shows("#notice", "is released", "is \"enable\"");
        Path second = zip("greet", MARKUP, "greet/.env", "A=1", "greet/<img src=x>.md", "Notes.");
        drop(second);
        browser.shows(version("greet/2"), "pending");

        open("?tenant=other", "review");
        browser.press(version("greet/2") + "> details > summary");
        browser.shows(version("greet/2"), "tenant acme", ".env", "-Say hello.", "+" + MARKUP, "<img src=x>.md (added)");
        browser.scrollTo(version("greet/2"));
        browser.shows(version("greet/2"), "Releasing it grants", "enable");
        browser.screenshot("review");
        browser.setWidth(360, 740);
        browser.assertFitsAPhoneAndHasNoImage();
        browser.scrollTo(version("greet/2"));
        browser.screenshot("review-phone");
        browser.press(version("greet/2") + ".release");
        browser.shows("#notice", "Version 2 of greet, for the tenant \"acme\", is released");

        open("?tenant=acme", "uploads");
        browser.shows(version("greet/1") + ".release", "Roll back");
        browser.press(version("greet/1") + ".release");
        browser.shows(version("greet/2") + ".retired", "retired");
        browser.press(version("greet/2") + ".reject");
        browser.driver.switchTo().activeElement().sendKeys("It is rude", Keys.ENTER);
        browser.shows(version("greet/2"), "rejected", "by ada (It is rude)");
        drop(second);
        browser.shows("#results", "Nothing new: version 2 of greet has the same content, and is rejected.");

        browser.press(version("greet/2") + ".purge");
        browser.shows("#dialog", "version 2 of greet", "acme", "SKILL.md", "<img src=x>.md");
        browser.screenshot("purge");
        browser.driver.switchTo().activeElement().sendKeys(Keys.ENTER);
        eventually(() -> assertThat(browser.find("#dialog").isDisplayed()).isFalse());
        assertThat(acme.version("greet", 2).status()).isEqualTo(SkillVersion.Status.REJECTED);
        browser.press(version("greet/2") + ".purge");
        browser.press("#dialog [value=yes]");
        browser.shows(version("greet/2") + ".purged", "purged");
    }

    @Test
    void withdrawOnAStalePageWithdrawsNothing() throws Exception {
        SkillRepository stale = repository.forTenant("stale");
        publish(stale, zip("old", "One."));
        publish(stale, zip("old", "Two."));
        stale.release("old", 1);
        open("?tenant=stale", "uploads");
        proxy.writesMayPass = new CompletableFuture<>();
        browser.press(version("old/1") + ".withdraw");
        stale.release("old", 2);
        proxy.writesMayPass.complete(null);
        browser.shows("#notice", "Withdrawing version 1 of old", "failed");
        assertThat(stale.version("old", 2).status()).isEqualTo(SkillVersion.Status.RELEASED);
        browser.press(version("old/2") + ".withdraw");
        browser.shows(version("old/2") + ".retired", "retired");
        browser.shows("#notice", "Any stage of the skill has ended");
    }

    @Test
    void aVersionIsStagedForSomeAndItsStageEnded() throws Exception {
        publish(repository, zip("tried", "One."));
        publish(repository, zip("tried", "Two."));
        repository.release("tried", 1);
        open("", "review");
        browser.press(version("tried/2") + ".stage");
        browser.driver.switchTo().activeElement().sendKeys("acme, beta", Keys.TAB, "10", Keys.ENTER);
        browser.shows("#notice", "is staged for acme, beta and 10% of conversations");
        assertThat(repository.version("tried", 2).stage())
                .contains(Stage.tenants("acme", "beta").percent(10));
        browser.press(version("tried/2") + ".unstage");
        browser.shows(version("tried/2") + ".pending", "pending");
    }

    @Test
    void aCommitIsReleasedOrRejectedWhole() throws Exception {
        open("", "review");
        browser.shows(
                version("mail/1"),
                "git source vendor, commit "
                        + git.getRepository().resolve("HEAD").name());
        browser.press(version("mail/1") + ".release-commit");
        browser.shows("#dialog", "mail 1", "sheets 1");
        browser.press("#dialog [value=yes]");
        browser.shows("#notice", "Now released: mail 1; sheets 1.");

        commit("Second.");
        browser.section("sources");
        browser.press("#reload");
        browser.section("review");
        browser.press(version("sheets/2") + ".reject-commit");
        browser.shows("#dialog", "mail 2", "sheets 2");
        browser.driver.switchTo().activeElement().sendKeys("Not now", Keys.ENTER);
        browser.shows("#notice", "Now rejected: mail 2; sheets 2.");
        assertThat(app.bean(Registry.class).require("mail").instructions()).isEqualTo("First.");
    }

    /** The stand-in model loads no skill, so the first case fails and the second passes. */
    @Test
    void anEvaluationIsRunAndReadBesideItsBaseline() throws Exception {
        String cases = """
            {"evals": [{"prompt": "Greet a guest <img src=x>"}, {"prompt": "Add two numbers", "should_trigger": false}]}""";
        publish(repository, zip("tested", "One."));
        repository.release("tested", 1);
        publish(repository, zip("tested", "Two.", "tested/evals/evals.json", cases));
        open("", "review");
        browser.press(version("tested/2") + "> details > summary");
        browser.press(version("tested/2") + ".evaluate");
        browser.shows(version("tested/2"), "evaluation not passed");
        browser.shows(
                version("tested/2") + "table",
                "This version",
                "Released (1)",
                "50% pass",
                "Loaded in 0% of 3 runs",
                "tokens");
        browser.scrollTo(version("tested/2"));
        browser.screenshot("evaluation");
        browser.setWidth(360, 740);
        browser.assertFitsAPhoneAndHasNoImage();
        browser.scrollTo(version("tested/2") + ".evaluation");
        browser.screenshot("evaluation-phone");
    }

    @Test
    void aReleasedVersionThatIsOverriddenSaysSo() throws Exception {
        publish(repository, zip("shadowed", "Uploaded."));
        repository.release("shadowed", 1);
        Files.writeString(
                Files.createDirectories(dir.resolve("deployed/shadowed")).resolve("SKILL.md"),
                "---\ndescription: Came later.\n---\nBody.");
        app.bean(Registry.class).reload();
        open("", "uploads");
        browser.shows(version("shadowed/1"), "It is overridden by", "deployed/shadowed/SKILL.md");
    }

    @Test
    void aPageWhoseSessionHasEndedSaysSo() {
        open("", "skills");
        Cookie session = browser.driver.manage().getCookieNamed("JSESSIONID");
        browser.driver.manage().deleteAllCookies();
        try {
            browser.find("[data-name=meeting-notes] [value=disable]").click();
            browser.shows("#notice", "Saving meeting-notes failed. You are signed out.");
        } finally {
            browser.driver.get(proxy.url + "/app/login");
            browser.driver.manage().deleteAllCookies();
            browser.driver.manage().addCookie(session);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spa", "cookie"})
    void aWriteGoesThroughWhereTheTokenIsKeptInACookie(String way) throws Exception {
        tokens = way;
        try {
            open("?tenant=" + way, "uploads");
            drop(zip("sent", "Hello."));
            browser.shows("#results", "Stored sent as version 1");
        } finally {
            tokens = "session";
        }
    }

    @Test
    void anEvaluationIsCancelledAndTheNextShowsEachVerdict() throws Exception {
        String cases = """
            {"evals": [{"prompt": "Greet a guest", "assertions": [
              {"text": "Answers <img src=x>", "type": "contains_phrase", "phrase": "answered"},
              {"text": "Says hello", "type": "contains_phrase", "phrase": "hello"}]}]}""";
        publish(repository, zip("judged", "One.", "judged/evals/evals.json", cases));
        open("", "review");
        browser.press(version("judged/1") + "> details > summary");
        modelIsFree.acquire();
        try {
            browser.press(version("judged/1") + ".evaluate");
            browser.shows(version("judged/1"), "Running: 0 of");
            browser.press(version("judged/1") + ".cancel");
            browser.shows(version("judged/1"), "The evaluation was cancelled.");
        } finally {
            modelIsFree.release();
        }
        assertThat(repository.version("judged", 1).evaluation()).isEmpty();

        browser.press(version("judged/1") + ".evaluate");
        browser.shows(version("judged/1"), "evaluation not passed");
        browser.press(version("judged/1") + "table summary");
        browser.shows(
                version("judged/1") + "table",
                "Holds: Answers <img src=x>",
                "Fails: Says hello (The answer has no match.)");
    }

    @Test
    void aLongFileHidesNoOtherChangeAndASupersededVersionIsCalledARollBack() throws Exception {
        SkillRepository own = repository.forTenant("wordy");
        publish(
                own,
                zip(
                        "long",
                        "One.",
                        "long/a.md",
                        "A line of reference.\n".repeat(6000),
                        "long/scripts/run",
                        "echo last"));
        publish(own, zip("long", "Two."));
        own.release("long", 2);
        open("", "review");
        browser.shows(version("long/1") + ".release", "Roll back");
        browser.press(version("long/1") + "> details > summary");
        browser.shows(version("long/1") + "pre:last-of-type", "+echo last");
    }
}
