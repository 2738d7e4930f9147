package io.skillregistry.spring.mcp;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.ENABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.mcp.annotation.McpResource;
import org.springframework.ai.mcp.annotation.McpTool;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** SEP-2640 on each kind of server and in each protocol. A test undoes what it changes. */
@ParameterizedClass
@CsvSource({"STREAMABLE,2025-11-25", "STREAMABLE,2026-07-28", "STATELESS,2025-11-25", "STATELESS,2026-07-28"})
class SkillsExtensionTest {

    @TempDir
    static Path dir;

    private static McpService service;
    private static Wire wire;

    @Parameter(0)
    String protocol;

    @Parameter(1)
    String version;

    public static class Own {
        @McpResource(uri = "skill://taken/SKILL.md", name = "own")
        public String resource() {
            return "OWN-RESOURCE";
        }

        @McpTool(name = "weather", description = "The application's.")
        public String tool() {
            return "OWN-TOOL";
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(String protocol, String version) throws IOException {
        Path pdf =
                skill("pdf", "name: pdf\ndescription: Fills.\nlicense:\nmetadata: {version: 1.10, beta: true, by: ~}");
        McpService.write(pdf.resolve("scripts/deep/one + two.py"), "\uFEFFprint('é')\r\n");
        McpService.write(pdf.resolve("scripts/empty.txt"), "");
        McpService.write(pdf.resolve(".env"), "hidden");
        Files.write(pdf.resolve("logo.png"), new byte[] {(byte) 0x89, 'P', 0, 1});
        skill("commit", "name: commit\nnamespace: git\ndescription: Commits.");
        McpService.write(skill("git", "name: git\ndescription: Git.").resolve("push/notes.md"), "Of git");
        McpService.write(
                skill("push", "name: push\nnamespace: git\ndescription: Pushes.")
                        .resolve("notes.md"),
                "Of git:push");
        skill("repaired", "name: repaired\ndescription: Use when: asked");
        skill("spaces", "name: My Skill\ndescription: Has spaces.");
        skill("nameless", "description: Has no name.");
        skill("mute", "name: mute");
        skill("taken", "name: taken\ndescription: Is shadowed.");
        McpService.write(skill("large", "name: large\ndescription: Is large.").resolve("a.txt"), "x".repeat(1025));
        service = new McpService(
                dir,
                List.of(Own.class),
                "spring.ai.mcp.server.protocol=" + protocol,
                "skills.mcp.max-resource-size=1KB");
        wire = new Wire(service, version).connect();
    }

    private static Path skill(String folder, String frontmatter) throws IOException {
        McpService.skill(dir.resolve("skills/" + folder), frontmatter);
        return dir.resolve("skills/" + folder);
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stop() {
        service.close();
    }

    private static JsonNode entry(String uri) {
        return wire.result("skills/get", Map.of("uri", uri)).get("skill");
    }

    private static JsonNode read(String uri) {
        return wire.result("resources/read", Map.of("uri", uri)).at("/contents/0");
    }

    private static JsonNode directory(String uri) {
        return wire.result("resources/directory/read", Map.of("uri", uri)).get("resources");
    }

    @Test
    void theExtensionIsDeclaredAndItsResultsAreNeverCached() {
        assertThat(wire.capabilities().get("extensions"))
                .hasToString("{\"io.modelcontextprotocol/skills\":{\"directoryRead\":true}}");
        JsonNode list = wire.result("skills/list", Map.of());
        assertThat(List.of(list.get("resultType"), list.get("ttlMs"), list.get("cacheScope")))
                .hasToString("[\"complete\", 0, \"private\"]");
    }

    @Test
    void eachListedFileReadsBackWithItsDigestAndSize() throws Exception {
        JsonNode skills = wire.result("skills/list", Map.of()).get("skills");
        assertThat(Wire.values(skills, "uri"))
                .containsExactly("skill://git/SKILL.md", "skill://git/commit/SKILL.md", "skill://pdf/SKILL.md");
        assertThat(Wire.values(skills.get(2).get("resources"), "uri"))
                .containsExactly(
                        "skill://pdf/SKILL.md",
                        "skill://pdf/logo.png",
                        "skill://pdf/scripts/deep/one%20%2B%20two.py",
                        "skill://pdf/scripts/empty.txt");
        for (JsonNode skill : skills) {
            assertThat(entry(skill.get("uri").asString())).isEqualTo(skill);
            for (JsonNode file : skill.get("resources")) {
                JsonNode content = read(file.get("uri").asString());
                byte[] bytes = content.has("blob")
                        ? Base64.getDecoder().decode(content.get("blob").asString())
                        : content.get("text").asString().getBytes(UTF_8);
                byte[] hash = MessageDigest.getInstance("SHA-256").digest(bytes);
                assertThat(file.get("digest").asString())
                        .isEqualTo("sha256:" + HexFormat.of().formatHex(hash));
                assertThat(file.get("size").asInt()).isEqualTo(bytes.length);
            }
        }
    }

    @Test
    void theFrontmatterIsTypedAndKeepsEveryKey() {
        assertThat(entry("skill://pdf/SKILL.md").get("frontmatter"))
                .isEqualTo(JsonMapper.shared().readTree("""
                        {"name":"pdf","description":"Fills.","license":null,
                         "metadata":{"version":1.1,"beta":true,"by":null}}"""));
    }

    @Test
    void anEditShowsInTheEntryAndTheDirectoryWithNoReload() throws IOException {
        JsonNode before = entry("skill://git/commit/SKILL.md");
        Path added = dir.resolve("skills/commit/added.md");
        McpService.write(added, "New");
        assertThat(Wire.values(directory("skill://git/commit"), "name")).containsExactly("SKILL.md", "added.md");
        assertThat(entry("skill://git/commit/SKILL.md").at("/resources/1/size").asInt())
                .isEqualTo(3);
        McpService.write(added, "Newer");
        assertThat(entry("skill://git/commit/SKILL.md").at("/resources/1/size").asInt())
                .isEqualTo(5);
        Files.delete(added);
        assertThat(entry("skill://git/commit/SKILL.md")).isEqualTo(before);
    }

    @Test
    void invisibleTextIsInNoFileAndNoEntry() throws IOException {
        Path notes = dir.resolve("skills/commit/notes.md");
        Path skillFile = dir.resolve("skills/commit/SKILL.md");
        String before = Files.readString(skillFile);
        McpService.write(notes, "New" + Character.toString(0xE0041).repeat(3));
        McpService.write(skillFile, before.replace("Commits.", "\"Commits.\\U000E0041\"") + "\u202E");
        try {
            JsonNode entry = entry("skill://git/commit/SKILL.md");
            assertThat(entry.at("/frontmatter/description").asString()).isEqualTo("Commits.");
            assertThat(entry.at("/resources/1/size").asInt()).isEqualTo(3);
            assertThat(read("skill://git/commit/notes.md").get("text").asString())
                    .isEqualTo("New");
            assertThat(read("skill://git/commit/SKILL.md").get("text").asString())
                    .doesNotContain("\u202E");
        } finally {
            Files.delete(notes);
            McpService.write(skillFile, before);
        }
    }

    @Test
    void aDirectoryListsItsDirectChildren() {
        assertThat(Wire.values(directory("skill://pdf"), "mimeType"))
                .containsExactly("text/markdown", "image/png", "inode/directory");
        assertThat(Wire.values(directory("skill://pdf/scripts"), "uri"))
                .containsExactly("skill://pdf/scripts/deep", "skill://pdf/scripts/empty.txt");
        for (String uri : List.of("pdf/SKILL.md", "pdf/script", "pdf/scripts/", "pdf/..", "absent", "")) {
            assertThat(wire.error("resources/directory/read", Map.of("uri", "skill://" + uri)))
                    .startsWith("-32602");
        }
    }

    @Test
    void aPercentEncodedNameStillWorksAndAFileOfAnotherSkillKeepsItsUri() {
        assertThat(entry("skill://git%3Acommit/SKILL.md")).isEqualTo(entry("skill://git/commit/SKILL.md"));
        assertThat(read("skill://git%3Acommit/SKILL.md").get("text").asString()).contains("Commits.");
        assertThat(read("skill://git/push/notes.md").get("text").asString()).isEqualTo("Of git");
        assertThat(read("skill://git%3Apush/notes.md").get("text").asString()).isEqualTo("Of git:push");
        assertThat(wire.list("resources", "uri")).contains("skill://git%3Apush/SKILL.md");
    }

    @Test
    void aSkillThatTheExtensionCannotExpressIsAProblemAndIsStillServedTheOtherWays() {
        wire.list("skills", "uri");
        List<Problem> problems = service.context.getBean(McpSkillProblems.class).in(service.registry);
        assertThat(problems)
                .extracting(problem -> problem.line() + " " + problem.message())
                .zipSatisfy(
                        List.of(
                                "My Skill. It has no valid name",
                                "git:push. Its URI belongs to another",
                                "large. a.txt is larger than skills.mcp.max-resource-size",
                                "mute. It has no description",
                                "nameless. It has no valid name",
                                "3 MCP's skills/list leaves out repaired. The frontmatter is not valid YAML",
                                "taken. Its URI belongs to another"),
                        (message, part) -> assertThat(message).contains(part));
        assertThat(wire.error("skills/get", Map.of("uri", "skill://repaired/SKILL.md")))
                .startsWith("-32602")
                .contains("not valid YAML");
        assertThat(read("skill://my-skill/SKILL.md").get("text").asString()).contains("Has spaces.");
        assertThat(wire.list("prompts", "name")).contains("repaired", "my-skill");
    }

    @Test
    void aSkillThatIsNotActiveIsLikeOneThatDoesNotExist() {
        service.set("pdf", ENABLE);
        assertThat(wire.list("skills", "uri")).doesNotContain("skill://pdf/SKILL.md");
        assertThat(wire.error("skills/get", Map.of("uri", "skill://pdf/SKILL.md")))
                .startsWith("-32602")
                .isEqualTo(wire.error("skills/get", Map.of("uri", "skill://absent/SKILL.md")))
                .isEqualTo(wire.error("skills/get", Map.of("uri", "skill://git/push/notes.md")))
                .isEqualTo(wire.error("skills/get", Map.of()));
        assertThat(wire.error("resources/directory/read", Map.of("uri", "skill://pdf")))
                .startsWith("-32602");
        assertThat(wire.error("resources/read", Map.of("uri", "skill://pdf/logo.png")))
                .startsWith(version.equals(Wire.MODERN) ? "-32602" : "-32002");
        service.set("pdf", ACTIVE);
    }

    @Test
    void theApplicationsOwnItemsAreThereBesideTheSkills() {
        assertThat(wire.list("tools", "name")).containsExactly("weather", "Skill", "ReadSkillFile", "SearchSkills");
        assertThat(wire.result("tools/call", Map.of("name", "weather", "arguments", Map.of()))
                        .toString())
                .contains("OWN-TOOL");
        assertThat(read("skill://taken/SKILL.md").get("text").asString()).isEqualTo("OWN-RESOURCE");
    }

    @Test
    void aForeignOriginIsRefusedAndTheServersOwnIsNot() {
        Wire page = new Wire(service, version);
        for (String origin : List.of("https://evil.example", "null", "http://127.0.0.1:1", service.origin() + "0")) {
            page.headers.put("Origin", origin);
            assertThat(page.hello().body()).contains("skills.mcp.allowed-origins");
            for (String verb : List.of("POST", "GET", "DELETE")) {
                assertThat(List.of(page.status(verb, "/mcp"), page.status(verb, "/m%63p;x=1")))
                        .containsOnly(403);
            }
            assertThat(page.status("GET", "/other")).isEqualTo(404);
        }
        page.headers.put("Origin", service.origin());
        assertThat(page.hello().statusCode()).isEqualTo(200);
    }
}
