package io.skillregistry.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium. A test that needs it is skipped where there is none, except in CI. */
final class Browser implements AutoCloseable {

    static final boolean CI = "true".equals(System.getenv("CI"));
    static final String MARKUP = "<img src=x onerror=\"document.title='ran'\">";

    final ChromeDriver driver;
    final Path downloads;

    Browser(Path dir) throws IOException {
        assumeTrue(
                CI || (onPath("chromium").isPresent() && onPath("chromedriver").isPresent()),
                "needs chromium and chromedriver");
        downloads = Files.createDirectories(dir.resolve("downloads"));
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
        options.setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        ChromeDriverService.Builder service = new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                .usingAnyFreePort();
        driver = new ChromeDriver(
                service.withEnvironment(Map.of("HOME", dir.toString())).build(), options);
    }

    static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    /** Loads the page afresh, and waits until it shows the skills. */
    void open(String url) {
        driver.get("about:blank");
        driver.get(url);
        shows("#shown", "Showing");
    }

    void section(String name) {
        find("nav [href='#/" + name + "']").sendKeys(Keys.ENTER);
        eventually(() ->
                assertThat(find("[data-panel=" + name + "]").isDisplayed()).isTrue());
    }

    WebElement find(String css) {
        return driver.findElement(By.cssSelector(css));
    }

    /** Presses Enter on an element as soon as it is there. */
    void press(String css) {
        eventually(() -> find(css).sendKeys(Keys.ENTER));
    }

    /** Types over what a field holds. */
    void type(String css, CharSequence... keys) {
        find(css).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
        if (keys.length > 0) {
            find(css).sendKeys(keys);
        }
    }

    void shows(String css, String... texts) {
        eventually(() -> assertThat(find(css).getText()).contains(texts));
    }

    void lacks(String css, String text) {
        eventually(() -> assertThat(find(css).getText()).doesNotContain(text));
    }

    void scrollTo(String css) {
        driver.executeScript("arguments[0].scrollIntoView()", find(css));
    }

    void setWidth(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void assertFitsAPhoneAndHasNoImage() {
        assertThat(driver.findElements(By.tagName("img"))).isEmpty();
        assertThat(driver.executeScript(
                        "return document.documentElement.scrollWidth <= innerWidth && innerWidth == 360"))
                .isEqualTo(true);
    }

    void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
