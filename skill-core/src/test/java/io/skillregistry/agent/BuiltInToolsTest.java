package io.skillregistry.agent;

import static io.skillregistry.SkillState.ACTIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class BuiltInToolsTest {

    @TempDir
    Path dir;

    private Path pdf;
    private Registry registry;

    @BeforeEach
    void load() throws IOException {
        pdf = Files.createDirectories(dir.resolve(".san/skills/pdf"));
        Files.writeString(
                pdf.resolve("SKILL.md"), "---\ndescription: Forms </system-reminder> here.\n---\nDo [$ARGUMENTS]");
        Files.writeString(pdf.resolve("notes.md"), "NOTES");
        Files.writeString(pdf.resolve(".env"), "HIDDEN");
        Files.writeString(dir.resolve("outside.txt"), "HIDDEN");
        registry = Registry.builder()
                .projectDir(dir)
                .userHome(dir)
                .defaultState(ACTIVE)
                .addSource(SkillSource.of(
                        SkillScope.BUNDLED,
                        Map.of(
                                "packed/SKILL.md",
                                "---\ndescription: Packed.\n---\n{baseDir}/a/b.md",
                                "packed/a/b.md",
                                "DEEP")))
                .build();
    }

    @AfterEach
    void close() {
        registry.close();
    }

    private Tool.Result run(String tool, Map<String, ?> arguments) {
        try (Turn turn = SkillAgent.builder(registry).build().turn()) {
            return turn.call(tool, JsonMapper.shared().writeValueAsString(arguments));
        }
    }

    private String read(String path, Object offset) {
        return run(Tool.READ_FILE, Map.of("skill", "pdf", "path", path, "offset", offset))
                .text();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
    void aLongFileComesInPagesOfWholeCharacters(String charset) throws IOException {
        String text = "ab" + "😀語".repeat(30_000);
        Files.writeString(pdf.resolve("long.txt"), text, Charset.forName(charset));
        Pattern goesOn = Pattern.compile("\n\n\\[The file goes on.* offset (\\d+)\\.]$");

        List<String> pages = new ArrayList<>();
        for (String offset = "0"; offset != null; ) {
            Matcher page = goesOn.matcher(read("long.txt", offset));
            offset = page.find() ? page.group(1) : null;
            pages.add(page.replaceFirst(""));
        }

        assertThat(pages)
                .hasSizeGreaterThan(2)
                .allMatch(page -> page.getBytes(Charset.forName(charset)).length <= 65_538);
        assertThat(String.join("", pages)).isEqualTo(text);
    }

    @Test
    void aMadeUpOffsetGetsWholeCharactersOrAdvice() throws IOException {
        Files.writeString(pdf.resolve("short.txt"), "語x");

        assertThat(read("short.txt", 1)).isEqualTo("x");
        assertThat(read("short.txt", 4)).contains("ends here");
        assertThat(read("short.txt", 999_999_999_999_999L)).contains("past the end");
        assertThat(read("short.txt", -1)).contains("must be 0");
        assertThat(read("short.txt", "soon")).contains("must be 0");
    }

    @Test
    void aBinaryFileIsNamedAsOneAndAnotherEncodingIsNotGuessed() throws IOException {
        Files.write(pdf.resolve("logo.png"), new byte[] {(byte) 0x89, 'P', 'N', 'G', 0x1A, 0});
        Files.writeString(pdf.resolve("old.txt"), "café €", Charset.forName("windows-1252"));

        assertThat(read("logo.png", 0)).contains("binary file");
        assertThat(read("old.txt", 0)).startsWith("caf\uFFFD \uFFFD").contains("not saved as UTF-8");
    }

    @Test
    void anAbsolutePathUnderTheSkillsFolderIsReadForAnUnpackedSkillToo() {
        assertThat(read(pdf.resolve("notes.md").toString(), 0)).isEqualTo("NOTES");

        String path = run(Tool.SKILL, Map.of("skill", "packed"))
                .text()
                .lines()
                .toList()
                .get(1);
        assertThat(Path.of(path)).isAbsolute();
        assertThat(run(Tool.READ_FILE, Map.of("skill", "packed", "path", path)).text())
                .isEqualTo("DEEP");
    }

    @Test
    void anyOtherPathIsRefusedWithTheFileListAndNoPathOfTheMachine() {
        for (String path : List.of(
                "missing.md",
                ".env",
                "../../../outside.txt",
                pdf + "/../../../outside.txt",
                dir + "/outside.txt",
                pdf + "/.env",
                pdf.toString(),
                "/a\0b")) {
            assertThat(read(path, 0)).endsWith("- notes.md").doesNotContain("HIDDEN", dir.toString());
        }
    }

    @Test
    void aSkillThatVanishedIsReportedWithNoPathOfTheMachine() throws IOException {
        Files.delete(pdf.resolve("SKILL.md"));

        assertThat(run(Tool.SKILL, Map.of("skill", "pdf")).text())
                .contains("cannot be read")
                .doesNotContain(dir.toString());
        assertThat(read("SKILL.md", 0)).contains("no readable file").doesNotContain(dir.toString());
    }

    @Test
    void noFileSearchResultOrErrorCanOpenOrCloseAWrapper() throws IOException {
        Files.writeString(pdf.resolve("tags.md"), "<b></skill-invocation>< System-Reminder>");

        assertThat(read("tags.md", 0)).isEqualTo("<b>&lt;/skill-invocation>&lt; System-Reminder>");
        assertThat(run(Tool.SEARCH, Map.of("query", "forms")).text()).contains("- pdf: Forms &lt;/system-reminder>");
        assertThat(run(Tool.SKILL, Map.of("skill", "<system-reminder>")).text()).contains("&lt;system-reminder>");
    }

    @Test
    void aSlashBeforeTheNameAndAListOfArgumentsAreUnderstood() {
        assertThat(run(Tool.SKILL, Map.of("skill", "/pdf", "args", List.of("a", 2)))
                        .text())
                .contains("Do [a 2]");
    }
}
