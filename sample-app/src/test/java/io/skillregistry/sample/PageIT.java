package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The start page in headless Chromium. Skipped where there is none, except in CI. */
class PageIT {

    private static final String MARKUP = "<img src=x onerror=\"document.title='ran'\">";

    @TempDir
    Path dir;

    private ChromeDriver browser;

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
    }

    @BeforeEach
    void openBrowser() {
        assumeTrue(
                "true".equals(System.getenv("CI"))
                        || (onPath("chromium").isPresent()
                                && onPath("chromedriver").isPresent()),
                "needs chromium and chromedriver");
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium").orElseThrow())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--user-data-dir=" + dir.resolve("profile"),
                        "--window-size=1280,1100");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService.Builder service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                .usingAnyFreePort();
        browser = new ChromeDriver(
                service.withEnvironment(Map.of("HOME", dir.toString())).build(), options);
    }

    @AfterEach
    void closeBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private WebElement find(String css) {
        return browser.findElement(By.cssSelector(css));
    }

    private void shows(String css, String text) {
        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(find(css).getText()).contains(text));
    }

    private void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void aKeyboardIsEnoughToChangeStatesAndChatWhileAnotherSiteCanChangeNothing() throws Exception {
        try (RunningApp app = new RunningApp(RunningApp.JAR, dir)) {
            browser.get(app.url);
            shows("#summary", "6 skills: 2 active");
            find("#search").sendKeys("commit message", Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB);
            browser.switchTo().activeElement().sendKeys(Keys.ARROW_RIGHT);
            shows("#prompt", "- git:commit:");
            shows("#record", "git:commit enable → active (project)");
            assertThat(browser.switchTo().activeElement().getDomProperty("value"))
                    .isEqualTo("active");

            find("#search").sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
            find("#store").sendKeys("user");
            find("[data-name='git:commit'] [value=disable]").click();
            shows("#notice", "Stored, but masked: git:commit stays \"active\", by the project store");
            shows("[data-name='git:commit'] .masked", "is masked");
            app.post("/api/state", "{'name':'meeting-notes','state':'disable'}");
            shows("#record", "meeting-notes enable → disable");

            find("#message").sendKeys("/git");
            shows("#commands", "/git:release-notes [from] [to]");
            find("#message").sendKeys(Keys.ARROW_DOWN, Keys.ENTER, "v1 v2", Keys.ENTER);
            shows("#turns", "No model answered.");
            screenshot("selector");
            find("#turns summary").sendKeys(Keys.ENTER);
            shows("#turns pre", "git log --oneline v1..v2");
            find("[data-name=code-review] summary").sendKeys(Keys.ENTER);
            shows("[data-name=code-review] details", "Overrides bundled");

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
            browser.get("http://127.0.0.1:" + other.getAddress().getPort());
            assertThat(browser.executeAsyncScript(
                            "fetch(arguments[0], {method: 'POST', headers: {'Content-Type': 'application/json'}, body: '{\"name\":\"commit\"}'}).then(() => 'sent', () => 'refused').then(arguments[1])",
                            app.url + "/api/cycle"))
                    .isEqualTo("refused");
            find("button").click();
            shows("body", "403");
        } finally {
            other.stop(0);
        }
    }

    private Path skill(String folder, String text) throws IOException {
        return Files.writeString(
                Files.createDirectories(dir.resolve("many/" + folder)).resolve("SKILL.md"), text);
    }

    @Test
    void thousandsOfSkillsFitAPhoneAndTheirTextStaysText() throws Exception {
        for (int i = 1000; i < 3000; i++) {
            skill("skill-" + i, "---\nname: skill-" + i + "\ndescription: Does job " + i + ".\n---\n");
        }
        Files.writeString(
                skill(
                                "markup",
                                "---\nname: " + MARKUP + "\ndescription: " + MARKUP + "x".repeat(200) + "\n---\n"
                                        + MARKUP)
                        .resolveSibling("page.html"),
                "File " + MARKUP);
        skill("broken", "\n---\nname: broken\n");
        try (RunningApp app = new RunningApp(
                RunningApp.JAR,
                dir,
                "--folder=many",
                "--skills.default-state=active",
                "--skills.watch.interval=200ms")) {
            browser.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", 360, "height", 740, "deviceScaleFactor", 1, "mobile", false));
            browser.get(app.url);
            shows("#shown", "Showing 50 of 2001");
            shows("#size", "cut to the budget");
            shows("#problems", "broken/SKILL.md:2");
            shows("#skills h3", MARKUP);
            find("#skills summary").sendKeys(Keys.ENTER);
            shows("#skills pre", MARKUP);
            find("#skills .files button:last-child").sendKeys(Keys.ENTER);
            shows("#skills pre", "File " + MARKUP);
            assertThat(browser.findElements(By.tagName("img"))).isEmpty();
            assertThat(browser.executeScript(
                            "return document.documentElement.scrollWidth <= innerWidth && innerWidth == 360"))
                    .isEqualTo(true);
            screenshot("phone");
            find("#more").sendKeys(Keys.ENTER);
            shows("#shown", "Showing 100 of 2001");
            find("#search").sendKeys("job 2999");
            shows("#shown", "Showing 1 of 1");
            skill("skill-2999", "---\nname: skill-2999\ndescription: Does job 2999, edited.\n---\n");
            shows("#skills", "edited");
        }
    }
}
