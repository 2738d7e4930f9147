package io.skillregistry.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class SampleAppIT {

    @TempDir
    Path dir;

    @Test
    void anActivatedSkillReachesThePromptTheRecordAndTheChatAndSurvivesARestart() throws Exception {
        try (RunningApp app = new RunningApp(RunningApp.JAR, dir)) {
            assertThat(app.get("/api/skills")
                            .valueStream()
                            .map(skill -> skill.get("name").asString() + " "
                                    + skill.get("scope").asString()))
                    .containsExactly(
                            "code-review project",
                            "csv-profile project",
                            "explain-stack-trace bundled",
                            "git:commit project-plugin",
                            "git:release-notes project-plugin",
                            "meeting-notes user");
            assertThat(app.log()).contains("0 errors, 0 warnings");
            assertThat(app.get("/api/prompt").get("text").asString())
                    .contains("[1 scripts, 1 refs]")
                    .doesNotContain("git:commit");
            assertThat(app.post("/api/cycle", "{'name':'commit'}")
                            .at("/skill/state")
                            .asString())
                    .isEqualTo("active");
            assertThat(app.post("/api/state", "{'name':'commit','scope':'user','state':'disable'}")
                            .get("masked")
                            .asBoolean())
                    .isTrue();
            assertThat(app.post("/api/command", "{'text':'/release-notes v1 v2'}")
                            .get("prompt")
                            .asString())
                    .contains("git log --oneline v1..v2");
            assertThat(app.send("/api/command", "{'text':'/nope'}").statusCode())
                    .isEqualTo(404);
            assertThat(app.send("/api/state", "{'name':'commit','state':'on'}").statusCode())
                    .isEqualTo(400);
            assertThat(app.send("/api/cycle", "{'name':'commit'}", "Origin", "http://127.0.0.1:1")
                            .statusCode())
                    .isEqualTo(403);
            assertThat(statusForHost(app, "rebound.example")).contains("403");
        }
        try (RunningApp app = new RunningApp(RunningApp.JAR, dir)) {
            assertThat(app.get("/api/prompt").get("text").asString()).contains("- git:commit: Writes a commit message");
            assertThat(app.get("/api/record")
                            .valueStream()
                            .map(line -> line.get("name").asString() + " "
                                    + line.get("current").asString()))
                    .containsExactly("git:commit active");
            JsonNode answer = app.post("/api/chat", "{'message':'/meeting-notes {ship} Friday'}");
            assertThat(answer.get("modelAnswered").asBoolean()).isFalse();
            assertThat(answer.get("request").asString())
                    .contains(
                            "skills-directory",
                            "- git:commit:",
                            "no owner",
                            "ARGUMENTS: {ship} Friday",
                            "ReadSkillFile");
            byte[] mcp = app.send(
                            "/mcp",
                            "{'jsonrpc':'2.0','id':1,'method':'initialize','params':{'protocolVersion':'2025-11-25','capabilities':{},'clientInfo':{'name':'test','version':'1'}}}",
                            "Accept",
                            "application/json, text/event-stream")
                    .body();
            assertThat(new String(mcp, UTF_8)).contains("skill-sample", "prompts");
        }
        assertThat(dir.resolve(".sample-data/record.jsonl")).content().hasLineCount(1);
        assertThat(dir.resolve("real-home")).doesNotExist();
    }

    /** Java's HTTP client does not let a caller set Host. */
    private static String statusForHost(RunningApp app, String host) throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), URI.create(app.url).getPort())) {
            socket.getOutputStream().write(("GET /api/skills HTTP/1.1\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        }
    }

    @Test
    void skillsLoadFromJarsNestedInAnExecutableJarUnderAPathWithSpaces() throws Exception {
        byte[] binary = {0, (byte) 0xFF, 13, 10, (byte) 0x89};
        ByteArrayOutputStream ours = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(ours)) {
            add(zip, "skills/logo/SKILL.md", "---\ndescription: Draws.\n---\n${CLAUDE_SKILL_DIR}".getBytes(UTF_8));
            add(zip, "skills/logo/assets/my logo+1.png", binary);
        }
        Path jar = Files.createDirectories(dir.resolve("my apps")).resolve("an app.jar");
        try (ZipFile original = new ZipFile(RunningApp.JAR.toFile());
                ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (ZipEntry each : Collections.list(original.entries())) {
                add(zip, each.getName(), original.getInputStream(each).readAllBytes());
            }
            add(zip, "BOOT-INF/lib/our skills.jar", ours.toByteArray());
            // Where Boot's repackaging leaves an application's own META-INF.
            add(zip, "META-INF/skills/top/SKILL.md", "At the top.".getBytes(UTF_8));
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                if (entry.contains("skillsjars")) {
                    add(zip, "BOOT-INF/lib/" + Path.of(entry).getFileName(), Files.readAllBytes(Path.of(entry)));
                }
            }
        }
        Path unpacked;
        try (RunningApp app = new RunningApp(jar, dir, "--skills.roots.project=")) {
            List<String> bundled = app.get("/actuator/skills?scope=bundled")
                    .get("skills")
                    .valueStream()
                    .map(skill -> skill.get("name").asString())
                    .toList();
            assertThat(bundled)
                    .hasSize(6)
                    .contains("code-review", "explain-stack-trace", "logo", "pdf", "top")
                    .anyMatch(name -> name.startsWith("spring-boot"));
            assertThat(app.get("/api/skill?name=pdf").get("files").toString()).contains("forms.md", "scripts/");
            assertThat(app.send("/api/file?name=logo&path=assets/my%20logo%2B1.png", null)
                            .body())
                    .isEqualTo(binary);
            unpacked = Path.of(app.post("/api/command", "{'text':'/logo'}")
                    .get("prompt")
                    .asString()
                    .lines()
                    .toList()
                    .get(1));
            assertThat(unpacked.resolve("assets/my logo+1.png")).hasBinaryContent(binary);
        }
        assertThat(unpacked).doesNotExist();
    }

    private static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
        CRC32 crc = new CRC32();
        crc.update(content);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(content.length);
        entry.setCrc(crc.getValue());
        zip.putNextEntry(entry);
        zip.write(content);
    }
}
