package io.skillregistry.sample;

import static io.skillregistry.sample.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;

/** The skills, stores and sources of the console in Chromium. The tests share one app, with a folder and a git repository. */
class ConsoleIT {

    @TempDir
    static Path dir;

    private static Browser browser;

    private static RunningApp app;
    private static Git git;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser(dir);

        for (String name : new String[] {"pair-a", "pair-b", "stored", "tabs", "unsaved", "edited", "shared"}) {
            skill(name, "Is for one test.", "Body of " + name + ".");
        }
        skill("act-invoices", "Sends invoices to customers.", "Ask for the invoice number.");
        skill("act-books", "Keeps the books.", "File each invoice with the rest of the month's papers.");
        skill("act-count", "Counts the lines of a file.", "Run wc.");
        git = Git.init().setDirectory(dir.resolve("repo").toFile()).call();
        commit("First.");
        app = new RunningApp(
                dir,
                "--folder=" + dir.resolve("my skills"),
                "--git=" + dir.resolve("repo").toUri(),
                "--skills.defaults.active=act-*",
                "--skills.watch.interval=200ms");
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {browser, app, git}) {
            if (part != null) {
                part.close();
            }
        }
    }

    @BeforeEach
    void openPage() {
        browser.setWidth(1280, 1000);
        browser.open(app.url);
    }

    private static String text(String description, String body) {
        return "---\ndescription: " + description + "\n---\n" + body + "\n";
    }

    private static Path skill(String name, String description, String body) throws IOException {
        return write("my skills/" + name + "/SKILL.md", text(description, body));
    }

    private static Path write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        return Files.writeString(dir.resolve(path), text);
    }

    private static String commit(String body) throws Exception {
        write("repo/from-git/SKILL.md", text("Comes from git.", body));
        git.add().addFilepattern(".").call();
        return git.commit().setMessage("Edit").setSign(false).call().name();
    }

    private static String row(String name) {
        return "[data-name='" + name + "'] ";
    }

    private static void click(String name, String state) {
        browser.find(row(name) + "[value=" + state + "]").click();
    }

    @Test
    void openDetailsAndProblemsFollowTheDiskAndALargeFileIsCut() throws Exception {
        browser.press(row("edited") + "summary");
        browser.shows(row("edited"), "Body of edited.", "my skills/edited/SKILL.md", "sha256:");
        write("my skills/edited/large.txt", "line\n".repeat(1_000_000));
        skill("edited", "Is for one test.", "Another body.");
        browser.shows(
                row("edited"),
                "Another body.",
                "large.txt",
                app.get("/api/skill?name=edited").get("digest").asString());
        browser.press(row("edited") + ".files button:last-child");
        eventually(() -> assertThat(browser.find(row("edited") + "pre").getDomProperty("textContent"))
                .hasSizeBetween(100_000, 100_200)
                .contains("Only the first 100,000 characters"));

        browser.section("problems");
        write("my skills/edited/SKILL.md", "\n---\nname: broken\n");
        browser.shows("#problems", "error", "my skills/edited/SKILL.md:2");
        browser.section("skills");
        browser.shows(row("edited"), "broken", "cannot be used until SKILL.md is mended");
        browser.press(row("edited") + ".files button");
        browser.shows(row("edited") + "pre", "name: broken");
        browser.screenshot("broken");
        browser.section("problems");
        skill("edited", "Is for one test.", "Mended.");
        browser.lacks("#problems", "edited");
    }

    @Test
    void aDoubleClickUnderAStateFilterChangesOneSkill() throws Exception {
        browser.find("#state").sendKeys("enable");
        browser.type("#search", "pair");
        browser.shows("#shown", "Showing 2 of 2");
        new Actions(browser.driver)
                .click(browser.find(row("pair-a") + "[value=disable]"))
                .perform();
        browser.shows("#notice", "pair-a is now \"disable\"");
        // Once the other row shows this, the list has been drawn again. The second click lands on the same spot.
        app.post("/api/state", "{'name':'pair-b','scope':'user','state':'enable'}");
        browser.shows(row("pair-b"), "user store: enable");
        new Actions(browser.driver).click().perform();
        browser.shows("#skills > li:first-child", "pair-a", "project store: disable");
        browser.press(row("pair-a") + ".layer.project button");
        browser.shows("#notice", "pair-a is now \"enable\"");
        assertThat(app.get("/api/store?scope=project").toString()).doesNotContain("pair-");
    }

    @Test
    void aSaveGoesThroughWithSevenTabsOpen() {
        String first = browser.driver.getWindowHandle();
        for (int i = 0; i < 6; i++) {
            browser.driver.switchTo().newWindow(WindowType.TAB);
            browser.open(app.url);
        }
        click("tabs", "active");
        browser.shows("#notice", "tabs is now \"active\"");
        for (String tab : browser.driver.getWindowHandles()) {
            if (!tab.equals(first)) {
                browser.driver.switchTo().window(tab).close();
            }
        }
        browser.driver.switchTo().window(first);
        browser.shows(row("tabs"), "project store: active (decides)");
    }

    @Test
    void aStateThatCannotBeSavedIsNotShownAsSaved() throws Exception {
        Path folder = Files.createDirectories(dir.resolve(".sample-data/home/.san"));
        Path aside = Files.move(folder, dir.resolve("aside"));
        Files.writeString(folder, "A file stands where the user store's folder should be.");
        try {
            browser.find("#store").sendKeys("user");
            click("unsaved", "active");
            browser.shows("#notice", "Saving unsaved failed.");
            assertThat(browser.find(row("unsaved") + ":checked").getDomProperty("value"))
                    .isEqualTo("enable");
        } finally {
            Files.delete(folder);
            Files.move(aside, folder);
        }
    }

    @Test
    void eachStoreShowsWhatItHoldsAndIsClearedOnItsOwn() throws Exception {
        app.post("/api/state", "{'name':'stored','scope':'project','state':'enable'}");
        app.post("/api/state", "{'name':'stored','scope':'user','state':'active'}");
        browser.shows(row("stored"), "project store: enable (decides)", "user store: active");
        browser.section("stores");
        browser.shows("#user-store", "stored", "The project store decides");
        browser.screenshot("stores");
        browser.press("[aria-label='Clear stored in the project store']:is(#project-store *)");
        browser.shows("#user-store", "This decides.");
        browser.lacks("#project-store", "stored");
    }

    @Test
    void searchIsInTheRegistrysOrderAndSaysWhyASkillIsMissing() throws Exception {
        browser.type("#search", "invoice");
        browser.shows("#shown", "Showing 2 of 2");
        browser.shows("#skills > li:first-child", "act-invoices", "Rank 1");
        browser.shows("#skills > li:last-child", "act-books", "Rank 2");
        browser.type("#why-name", "act-count", Keys.ENTER);
        browser.shows("#why-answer", "No word of the search");
        browser.type("#why-name", "shared", Keys.ENTER);
        browser.shows("#why-answer", "the model finds only active skills");
        app.post("/api/state", "{'name':'shared','state':'disable'}");
        browser.shows("#why-answer", "shared is \"disable\"");
        browser.screenshot("search");
    }

    @Test
    void aGitSourceShowsItsCommitItsBrokenFileAndAFailedFetch() throws Exception {
        String commit = commit("Second.");
        browser.section("sources");
        browser.press("#reload");
        browser.shows("#sources", commit, "Last fetch");
        browser.screenshot("sources");
        browser.section("skills");
        browser.shows(row("from-git"), "version " + commit.substring(0, 12));

        write("repo/from-git/SKILL.md", "\n---\nname: mend me\n");
        git.commit().setAll(true).setMessage("Break").setSign(false).call();
        app.post("/api/reload", "{}");
        browser.press(row("from-git") + "summary");
        browser.shows(row("from-git"), "broken", "last good version is still served", "name: mend me");

        Files.move(dir.resolve("repo"), dir.resolve("moved"));
        browser.section("sources");
        browser.press("#reload");
        browser.shows("#notice", "Not everything could be read.");
    }

    @Test
    void theTenantAndTheStoreFollowTheAddressThroughBackAndAReload() {
        browser.type("#tenant", "acme", Keys.ENTER);
        browser.shows("#whose", "the tenant \"acme\"");
        browser.find("#store").sendKeys("user");
        browser.driver.navigate().refresh();
        eventually(
                () -> assertThat(browser.find("#store").getDomProperty("value")).isEqualTo("user"));
        browser.type("#tenant", "other", Keys.ENTER);
        browser.shows("#whose", "other");
        browser.driver.navigate().back();
        browser.shows("#whose", "acme");
        assertThat(browser.driver.getCurrentUrl()).contains("tenant=acme");
        eventually(() ->
                assertThat(browser.find("#tenant").getDomProperty("value")).isEqualTo("acme"));
    }
}
