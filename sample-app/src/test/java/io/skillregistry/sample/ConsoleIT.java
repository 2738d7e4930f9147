package io.skillregistry.sample;

import static io.skillregistry.sample.Browser.MARKUP;
import static io.skillregistry.sample.Browser.eventually;
import static io.skillregistry.sample.ScriptedModel.calls;
import static io.skillregistry.sample.ScriptedModel.hangs;
import static io.skillregistry.sample.ScriptedModel.pauses;
import static io.skillregistry.sample.ScriptedModel.refuses;
import static io.skillregistry.sample.ScriptedModel.rejects;
import static io.skillregistry.sample.ScriptedModel.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;

/** Each part of the page in Chromium. The tests share one app, with a folder, a git repository and a scripted model. */
class ConsoleIT {

    private static final String REPLY = "#turns > li:last-child";

    @TempDir
    static Path dir;

    private static Browser browser;
    private static ScriptedModel model;
    private static RunningApp app;
    private static Git git;
    private static boolean shell;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser(dir);
        model = new ScriptedModel();
        for (String name : new String[] {"pair-a", "pair-b", "stored", "tabs", "unsaved", "edited", "shared"}) {
            skill(name, "Is for one test.", "Body of " + name + ".");
        }
        skill("act-invoices", "Sends invoices to customers.", "Ask for the invoice number.");
        skill("act-books", "Keeps the books.", "File each invoice with the rest of the month's papers.");
        skill("act-count", "Counts the lines of a file.", "Run wc.");
        git = Git.init().setDirectory(dir.resolve("repo").toFile()).call();
        commit("First.");
        shell = Browser.CI || bubblewrapWorks();
        app = new RunningApp(
                RunningApp.JAR,
                dir,
                "--folder=my skills",
                "--git=" + dir.resolve("repo").toUri(),
                "--skills.defaults.active=act-*",
                "--skills.watch.interval=200ms",
                "--skills.shell.enabled=" + shell,
                "--skills.shell.skills=act-count",
                "--sample.chat-timeout=6s",
                "--spring.ai.openai.base-url=" + model.url());
        // The first chat loads the model's client, which on a busy machine can outlast the short timeout.
        assertThat(app.send("/api/chat", "{'message':'The script is empty.'}").statusCode())
                .isEqualTo(502);
    }

    private static boolean bubblewrapWorks() throws Exception {
        return Browser.onPath("bwrap").isPresent()
                && new ProcessBuilder("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
                                .start()
                                .waitFor()
                        == 0;
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {browser, app, model, git}) {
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

    private static Path zip(Map<String, String> files) throws IOException {
        Path file = Files.createTempFile(dir, "upload", ".zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (Map.Entry<String, String> entry : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue().getBytes(UTF_8));
            }
        }
        return file;
    }

    private static String row(String name) {
        return "[data-name='" + name + "'] ";
    }

    private static void click(String name, String state) {
        browser.find(row(name) + "[value=" + state + "]").click();
    }

    private static void say(String message, ScriptedModel.Step... steps) {
        model.will(steps);
        eventually(() -> assertThat(browser.find("#send").isDisplayed()).isTrue());
        browser.type("#message", message, Keys.ENTER);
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
            browser.shows("#notice", "unsaved was not saved.");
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
    void aChangeAfterAHalfWrittenLineIsRecordedWithItsDate() throws Exception {
        Files.writeString(
                Files.createDirectories(dir.resolve(".sample-data")).resolve("record.jsonl"),
                "{\"time\":\"20",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        app.post("/api/state", "{'name':'shared','scope':'tenant:recorded','state':'active'}");
        browser.section("record");
        browser.shows("#record li", "shared enable → active (tenant:recorded)");
        assertThat(browser.find("#record time").getText()).containsPattern("\\d{4}");
    }

    @Test
    void searchIsInTheRegistrysOrderAndSaysWhyASkillIsMissing() throws IOException {
        browser.type("#search", "invoice");
        browser.shows("#shown", "Showing 2 of 2");
        browser.shows("#skills > li:first-child", "act-invoices", "Rank 1");
        browser.shows("#skills > li:last-child", "act-books", "Rank 2");
        browser.type("#why-name", "act-count", Keys.ENTER);
        browser.shows("#why-answer", "No word of the search");
        browser.type("#why-name", "pair-b", Keys.ENTER);
        browser.shows("#why-answer", "the model finds only active skills");
        browser.screenshot("search");
    }

    @Test
    void aTenantsZipIsReviewedReleasedAndRolledBackAndNoOtherTenantSeesIt() throws Exception {
        browser.type("#tenant", "acme", Keys.ENTER);
        browser.section("uploads");
        browser.find("#zip")
                .sendKeys(zip(Map.of("my bad/SKILL.md", "\n---\nname: bad\n")).toString());
        browser.shows("#refusals", "was refused", "my bad/SKILL.md:2");

        browser.find("#zip")
                .sendKeys(zip(Map.of("greet/SKILL.md", text("Greets.", "Say hello.")))
                        .toString());
        browser.press("[data-version='greet/1'] .release");
        browser.shows("[data-version='greet/1'] .released", "released");
        Path second = zip(Map.of(
                "greet/SKILL.md", text("Greets.", MARKUP), "greet/.env", "A=1", "greet/<img src=x>.md", "Notes."));
        browser.driver.executeScript("""
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[0]), c => c.charCodeAt(0))], 'greet.zip'));
                document.getElementById('drop').dispatchEvent(new DragEvent('drop', {dataTransfer}));
                """, Base64.getEncoder().encodeToString(Files.readAllBytes(second)));
        browser.shows(
                "[data-version='greet/2']", "pending", ".env", "-Say hello.", "+" + MARKUP, "<img src=x>.md (added)");
        browser.screenshot("uploads");
        browser.setWidth(360, 740);
        browser.assertFitsAPhoneAndHasNoImage();
        browser.screenshot("uploads-phone");
        browser.press("[data-version='greet/2'] .release");
        browser.shows("[data-version='greet/1'] .release", "Roll back");
        assertThat(app.get("/api/skill?name=greet&tenant=acme").get("version").asString())
                .isEqualTo("2");
        browser.press("[data-version='greet/1'] .release");
        browser.shows("[data-version='greet/2'] .retired", "retired");
        browser.press("[data-version='greet/2'] .reject");
        browser.driver.switchTo().alert().sendKeys("It is rude");
        browser.driver.switchTo().alert().accept();
        browser.shows("[data-version='greet/2']", "rejected", "It is rude");

        browser.section("skills");
        browser.shows(row("greet"), "tenant", "version 1");
        click("greet", "active");
        browser.shows(row("greet"), "tenant store: active (decides)");
        say("/greet Ann", says("Hello, Ann."));
        browser.shows(REPLY, "Hello, Ann.", "Used greet by your command, version 1");
        browser.section("uploads");
        browser.press("[data-version='greet/1'] .withdraw");
        browser.shows("[data-version='greet/1'] .retired", "retired");
        browser.press("[data-version='greet/1'] .release");
        browser.shows("[data-version='greet/1'] .released", "released");
        browser.section("skills");
        browser.type("#tenant", "other", Keys.ENTER);
        browser.shows("#skills", "shared");
        assertThat(browser.find("main").getText()).doesNotContain("greet", "Ann");
    }

    @Test
    void aGitSourceShowsItsCommitAndFetchesOnRequest() throws Exception {
        String commit = commit("Second.");
        browser.section("sources");
        browser.press("#reload");
        browser.shows("#sources", commit, "Last fetch");
        browser.screenshot("sources");
        browser.section("skills");
        browser.shows(row("from-git"), "version " + commit.substring(0, 12));
    }

    @Test
    void aReplyStreamsAndShowsTheSkillsThatTheModelWasSent() {
        CountDownLatch rest = new CountDownLatch(1);
        say(
                "One" + Keys.chord(Keys.SHIFT, Keys.ENTER) + "two",
                calls("Skill", Map.of("skill", "act-invoices")),
                pauses("Which ", rest, MARKUP));
        browser.shows(REPLY, "Which", "Waiting for the model");
        rest.countDown();
        browser.shows(REPLY, "Which " + MARKUP, "Used act-invoices by the model's choice", "sha256:");
        assertThat(model.lastRequest.toString()).contains("One\\ntwo");

        say("Number 7", says("Sent."));
        browser.shows(REPLY, "Used act-invoices from an earlier turn");
        browser.press(REPLY + " summary");
        String shown = browser.find(REPLY + " pre").getDomProperty("textContent");
        assertThat(shown).contains("Ask for the invoice number.", "[tool Skill]");
        assertThat(model.lastRequest.get("messages"))
                .hasSize(3)
                .allSatisfy(message ->
                        assertThat(shown).contains(message.get("content").asString()));

        browser.press("#new");
        say("Afresh", says("Yes."));
        browser.shows(REPLY, "Yes.", "No skill was used.");
        assertThat(model.lastRequest.toString()).doesNotContain("Number 7", "Ask for the invoice number.");
    }

    @Test
    void aMessageThatGetsNoAnswerSaysWhyAndIsNotSentWithTheNext() {
        say("Kept", says("Good."));
        browser.shows(REPLY, "Good.");
        say("Lost 1", says(""));
        browser.shows(REPLY, "The model gave an empty reply.");
        say("Lost 2", refuses("Not that."));
        browser.shows(REPLY, "The model refused: Not that.");
        say("/act-books Lost 3", rejects("No such model"));
        browser.shows(REPLY, "No such model");
        say("Lost 4", hangs());
        eventually(() -> assertThat(model.lastRequest.toString()).contains("Lost 4"));
        browser.press("#stop");
        browser.shows(REPLY, "You stopped the reply.");
        say("Again", hangs());
        browser.shows(REPLY, "The model sent nothing for 6 seconds.");

        model.will(says("At last."));
        browser.press(REPLY + " .error button");
        browser.shows(REPLY, "At last.");
        assertThat(model.lastRequest.toString())
                .contains("Kept")
                .containsOnlyOnce("Again")
                .doesNotContain("Lost");
    }

    @Test
    void anAttachedFileReachesAScriptAndItsResultComesBack() throws Exception {
        assumeTrue(shell, "needs bubblewrap");
        eventually(() -> assertThat(browser.find("#attach").isDisplayed()).isTrue());
        browser.find("#files").sendKeys(write("my rows.csv", "a\nb\nc\n").toString());
        say("/act-count it", calls("Bash", Map.of("command", "wc -l < 'my rows.csv' > count.txt")), says("Done."));
        browser.shows(REPLY, "Done.", "exit code 0", "count.txt (2 bytes)");
        browser.screenshot("shell");
        browser.driver.findElement(By.linkText("count.txt")).sendKeys(Keys.ENTER);
        eventually(() -> assertThat(browser.downloads.resolve("count.txt")).hasContent("3"));
    }
}
