package io.skillregistry.sample;

import static io.skillregistry.sample.Browser.MARKUP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The page in Chromium, with the app's own skills and with very many. */
class PageIT {

    @TempDir
    Path dir;

    private Browser browser;

    @BeforeEach
    void openBrowser() throws IOException {
        browser = new Browser(dir);
    }

    @AfterEach
    void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    @Test
    void aKeyboardIsEnoughToChangeStatesAndChatWhileAnotherSiteCanChangeNothing() throws Exception {
        try (RunningApp app = new RunningApp(dir, "--skills.roots.bundled=classpath:skills")) {
            browser.driver.get(app.url);
            browser.shows("#summary", "6 skills: 2 active");
            browser.shows("#shown", "Showing 6 of 6");
            browser.shows("nav", "Review");
            browser.screenshot("selector");
            assertThat(browser.find("#problem-count").getText()).isEmpty();
            browser.find("#search").sendKeys("commit message");
            browser.shows("#skills h3", "git:commit");
            browser.find("#search").sendKeys(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB);
            browser.driver.switchTo().activeElement().sendKeys(Keys.ARROW_RIGHT);
            browser.shows("#summary", "3 active");
            assertThat(browser.driver.switchTo().activeElement().getDomProperty("value"))
                    .isEqualTo("active");

            browser.press("#preview summary");
            browser.shows("#prompt", "- git:commit:");
            browser.press("#preview summary");
            browser.type("#search");
            browser.shows("#shown", "Showing 6 of 6");
            browser.find("#store").sendKeys("user");
            browser.find("[data-name='git:commit'] [value=disable]").click();
            browser.shows("#notice", "Stored, but masked: git:commit stays \"active\", by the project store");
            browser.shows("[data-name='git:commit'] .masked", "is masked");
            app.post("/api/state", "{'name':'meeting-notes','state':'disable'}");
            browser.section("problems");
            browser.find("#notes").sendKeys(Keys.SPACE);
            browser.shows("#problems", "info", "code-review/SKILL.md");
            browser.section("skills");

            browser.press("[data-name=code-review] summary");
            browser.shows("[data-name=code-review] details", "Overrides bundled");
            browser.screenshot("details");

            browser.press("#links a");
            browser.press("#recorded summary");
            browser.shows("#record", "git:commit enable → active (project)", "meeting-notes enable → disable");
            browser.find("#message").sendKeys("/git");
            browser.shows("#commands", "/git:release-notes [from] [to]");
            browser.find("#message").sendKeys(Keys.ARROW_DOWN, Keys.ENTER, "v1 v2", Keys.ENTER);
            browser.shows("#turns", "No model answered.", "Used git:release-notes");
            browser.find("#turns summary").sendKeys(Keys.ENTER);
            browser.shows("#turns pre", "git log --oneline v1..v2");
            browser.screenshot("chat");

            attackFromAnotherSite(app);
            assertThat(app.get("/api/record").size()).isEqualTo(2);
        }
    }

    private void attackFromAnotherSite(RunningApp app) throws IOException {
        HttpServer other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other.createContext("/", exchange -> {
            byte[] page = ("<form method=post enctype=text/plain action=" + app.url
                            + "/api/cycle><input name='{\"name\":\"commit\",\"x\":\"' value='\"}'><button>Go</button></form>")
                    .getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        });
        other.start();
        try {
            browser.driver.get("http://127.0.0.1:" + other.getAddress().getPort());
            assertThat(browser.driver.executeAsyncScript(
                            "fetch(arguments[0], {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{\"name\":\"commit\"}'}).then(() => 'sent', () => 'refused').then(arguments[1])",
                            app.url + "/api/cycle"))
                    .isEqualTo("refused");
            browser.find("button").click();
            browser.shows("body", "403");
        } finally {
            other.stop(0);
        }
    }

    private Path skill(String folder, String text) throws IOException {
        return Files.writeString(
                Files.createDirectories(dir.resolve("many/" + folder)).resolve("SKILL.md"), text);
    }

    @Test
    void tenThousandSkillsFitAPhoneAndTheirTextStaysText() throws Exception {
        for (int i = 1000; i < 11_000; i++) {
            skill("skill-" + i, "---\nname: skill-" + i + "\ndescription: Does job " + i + ".\n---\n");
        }
        Files.writeString(
                skill(
                                "markup",
                                "---\nname: " + MARKUP + "\ndescription: " + MARKUP + "x".repeat(200) + "\n---\n"
                                        + MARKUP)
                        .resolveSibling("page.html"),
                "File " + MARKUP);
        for (int i = 100; i < 350; i++) {
            skill("cut-" + i, "\n---\nname: cut\n");
        }
        skill("broken", "\n---\nname: broken\n");
        try (RunningApp app = new RunningApp(
                dir,
                "--folder=" + dir.resolve("many"),
                "--skills.default-state=active",
                "--skills.watch.interval=1s")) {
            browser.setWidth(360, 740);
            browser.driver.get(app.url);
            browser.shows("#shown", "Showing 50 of 10001");
            browser.press("#preview summary");
            browser.shows("#size", "cut to the budget");
            browser.shows("#skills h3", MARKUP);
            browser.find("#skills summary").sendKeys(Keys.ENTER);
            browser.shows("#skills pre", MARKUP);
            browser.find("#skills .files button:last-child").sendKeys(Keys.ENTER);
            browser.shows("#skills pre", "File " + MARKUP);
            browser.assertFitsAPhoneAndHasNoImage();
            browser.screenshot("phone");
            browser.find("#more").sendKeys(Keys.ENTER);
            browser.shows("#shown", "Showing 100 of 10001");
            browser.find("#search").sendKeys("job 2999");
            browser.shows("#skills > li:first-child", "skill-2999", "Rank 1");
            skill("skill-2999", "---\nname: skill-2999\ndescription: Does job 2999, edited.\n---\n");
            browser.shows("#skills > li:first-child", "edited");

            browser.section("problems");
            browser.shows("#problems li", "broken/SKILL.md:2");
            for (int shown : new int[] {50, 100, 200}) {
                browser.shows("#problems + p", "Showing " + shown + " of");
                browser.press("#problems + p button");
            }
            Browser.eventually(() -> assertThat(browser.find("#problems").getDomProperty("textContent"))
                    .contains("cut-349/SKILL.md"));
            browser.assertFitsAPhoneAndHasNoImage();

            // Over the budget, the list that is sent depends on the message.
            browser.driver.get(app.url + "/chat.html");
            browser.type("#message", "Do 2999", Keys.ENTER);
            browser.press("#turns summary");
            browser.shows("#turns .offered", "skill-2999");
            browser.shows("#turns pre", "- skill-2999: Does job 2999, edited.");
            browser.assertFitsAPhoneAndHasNoImage();
            browser.screenshot("chat-phone");
        }
    }
}
