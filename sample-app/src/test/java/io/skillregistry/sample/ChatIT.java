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
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.springframework.ai.chat.memory.ChatMemoryRepository;

/** The chat in Chromium, with a scripted model. */
class ChatIT {

    private static final String REPLY = "#turns > li:last-child";

    @TempDir
    static Path dir;

    private static Browser browser;
    private static ScriptedModel model;
    private static RunningApp app;
    private static boolean shell;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser(dir);
        model = new ScriptedModel();
        skill("act-invoices", "Sends invoices to customers.", "Ask for the invoice number.");
        skill("act-books", "Keeps the books.", "File each invoice.");
        skill("act-count", "Counts the lines of a file.", "Run wc.");
        skill("shared", "Is for one test.", "Body.");
        shell = Browser.CI || bubblewrapWorks();
        app = new RunningApp(
                dir,
                "--folder=" + dir.resolve("skills"),
                "--skills.defaults.active=act-*",
                "--skills.shell.enabled=" + shell,
                "--skills.shell.skills=act-count",
                "--sample.chat-timeout=3s",
                // The client's own timeout must not count.
                "--spring.ai.openai.timeout=1s",
                "--spring.ai.openai.base-url=" + model.url());
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable part : new AutoCloseable[] {browser, app, model}) {
            if (part != null) {
                part.close();
            }
        }
    }

    @BeforeEach
    void openPage() {
        browser.driver.get(app.url + "/chat.html");
    }

    private static void skill(String name, String description, String body) throws IOException {
        write("skills/" + name + "/SKILL.md", "---\ndescription: " + description + "\n---\n" + body);
    }

    private static Path write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        return Files.writeString(dir.resolve(path), text);
    }

    private static boolean bubblewrapWorks() throws Exception {
        return Browser.onPath("bwrap").isPresent()
                && new ProcessBuilder("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
                                .start()
                                .waitFor()
                        == 0;
    }

    private static void say(String message, ScriptedModel.Step... steps) {
        model.will(steps);
        eventually(() -> assertThat(browser.find("#send").isDisplayed()).isTrue());
        browser.type("#message", message, Keys.ENTER);
    }

    @Test
    void aChangeAfterAHalfWrittenLineIsRecordedWithItsDate() throws Exception {
        Files.writeString(
                Files.createDirectories(dir.resolve(".sample-data")).resolve("record.jsonl"),
                "{\"time\":\"20",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        app.post("/api/state", "{'name':'shared','scope':'tenant:recorded','state':'active'}");
        browser.press("#recorded summary");
        browser.shows("#record li", "shared enable → active (tenant:recorded)");
        assertThat(browser.find("#record time").getText()).containsPattern("\\d{4}");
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
        browser.shows(REPLY + " .offered", "Skills offered (3): act-books, act-count, act-invoices");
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
        say("/act-books Lost 5", ScriptedModel.ends("Half", "length"));
        browser.shows(REPLY, "cut off at the model's limit");
        for (String reason : new String[] {null, "error"}) {
            say("Lost " + reason, ScriptedModel.ends("Half " + reason, reason));
            browser.shows(REPLY, "Half " + reason, "The reply broke off");
        }
        say("Lost 6", ScriptedModel.breaksOff());
        browser.shows(REPLY, "The model's answer broke off");
        say("Lost 7", ScriptedModel.saysAndCalls("Let me look.", "Skill", Map.of("skill", "act-books")), says(""));
        browser.shows(REPLY, "Let me look.", "The model gave an empty reply.");
        say("Lost 4", hangs());
        eventually(() -> assertThat(model.lastRequest.toString()).contains("Lost 4"));
        browser.press("#stop");
        browser.shows(REPLY, "You stopped the reply.");
        say("Again", hangs());
        browser.shows(REPLY, "The model sent nothing for 3 seconds.");

        model.will(says("At last."));
        browser.press(REPLY + " button");
        browser.shows(REPLY, "At last.");
        assertThat(model.lastRequest.toString())
                .contains("Kept")
                .containsOnlyOnce("Again")
                .doesNotContain("Lost", "File each invoice.");
    }

    @Test
    void attachedFilesReachAScriptWhoseResultStaysAsItWasAndAFailedReplyShowsItsCommands() throws Exception {
        assumeTrue(shell, "needs bubblewrap");
        eventually(() -> assertThat(browser.find("#attach").isDisplayed()).isTrue());
        browser.find("#files").sendKeys(write("a/my rows.csv", "a\nb\n") + "\n" + write("b/my rows.csv", "c\n"));
        say("/act-count them", calls("Bash", Map.of("command", "cat my*.csv | wc -l > count.txt")), says("Done."));
        browser.shows(REPLY, "Done.", "exit code 0", "my rows.csv, my rows-2.csv", "count.txt (2 bytes)");
        say("Change it", calls("Bash", Map.of("command", "echo later > count.txt")), rejects("Overloaded"));
        browser.shows(REPLY, "Overloaded", "Ran echo later > count.txt (exit code 0)");
        browser.screenshot("shell");
        browser.driver.findElement(By.linkText("count.txt")).sendKeys(Keys.ENTER);
        eventually(() -> assertThat(browser.downloads.resolve("count.txt")).hasContent("3"));
    }

    @Test
    void stopHangsUpOnTheModelWhileAReplyMayOutlastEveryTimeout() {
        CountDownLatch hungUp = new CountDownLatch(1);
        say("Go on", ScriptedModel.rambles(hungUp));
        browser.shows(REPLY, "Waiting for the model… 4 s");
        browser.press("#stop");
        eventually(() -> assertThat(hungUp.getCount()).isZero());
    }

    @Test
    void aChatWithoutAStreamHasTheSameTimeout() throws Exception {
        model.will(hangs());
        HttpResponse<byte[]> response = app.send("/api/chat", "{'message':'Hello'}");
        assertThat(response.statusCode()).isEqualTo(502);
        assertThat(new String(response.body(), UTF_8)).contains("The model sent nothing for 3 seconds.");
    }

    @Test
    void aChatWithoutAStreamSaysThatAnAnswerWithNoEndBrokeOff() throws Exception {
        model.will(exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("""
                    {"id": "1", "created": 0, "model": "m", "choices": [
                      {"index": 0, "finish_reason": null, "message": {"role": "assistant", "content": "Half"}}]}""".getBytes(UTF_8));
        });
        assertThat(new String(app.send("/api/chat", "{'message':'Hello'}").body(), UTF_8))
                .contains("broke off");
    }

    @Test
    void whatTheServerHasForgottenIsMarked() {
        say("Remember me", says("Yes."));
        browser.shows(REPLY, "No skill was used.");
        ChatMemoryRepository memory = app.bean(ChatMemoryRepository.class);
        memory.findConversationIds().forEach(memory::deleteByConversationId);
        browser.shows("#turns .mine", "The model no longer has this message");
    }
}
