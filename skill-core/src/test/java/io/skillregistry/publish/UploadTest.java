package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SkillPath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Zips and folders as people make them, and as they should not. */
class UploadTest extends RepositoryFixture {

    private static final String PDF = text("pdf", "Steps.");
    private static final Path MADE_BY_TOOLS = Path.of("src/test/resources/zips");

    @BeforeEach
    void releaseAtOnce() {
        settings.review(false).uploadLimits(1 << 20, 1 << 20, 20);
        start();
    }

    private List<String> refusal(InputStream zip) {
        List<String> reasons = reasons(() -> repository.publish(zip));
        assertThat(dir.resolve("repository")).doesNotExist();
        return reasons;
    }

    @Test
    void everyLayoutGivesTheDigestThatAFolderRootGives() throws IOException {
        write("root/pdf/SKILL.md", PDF);
        write("root/pdf/references/a.md", "A");
        write("root/pdf/.env", "SECRET=1");
        String digest;
        try (Registry plain = Registry.builder()
                .inMemory()
                .addRoot(SkillScope.PROJECT, dir.resolve("root"))
                .build()) {
            digest = plain.require("pdf").digest();
        }
        assertThat(Stream.of(
                        repository.publish(zip("SKILL.md", PDF, "references/a.md", "A")),
                        repository.publish(zip("pdf/", "", "pdf/SKILL.md", PDF, "pdf/references/a.md", "A")),
                        repository.publish(zip("./", "", "./skill.md", PDF, "./references/a.md", "A")),
                        repository.publish(zip("pdf\\", "", "pdf\\SKILL.md", PDF, "pdf\\references\\a.md", "A")),
                        repository.publish(zip(
                                "main/skills/pdf/SKILL.md", PDF,
                                "main/skills/pdf/references/a.md", "A",
                                "main/README.md", "About")),
                        repository.publish(zip(
                                "pdf/SKILL.md", PDF,
                                "pdf/references/a.md", "A",
                                "pdf/.DS_Store", "x",
                                "pdf/Thumbs.db", "x",
                                "__MACOSX/pdf/._SKILL.md", "x",
                                "__MACOSX/pdf/SKILL.md", "x")),
                        repository.publish(dir.resolve("root")),
                        repository.publish(dir.resolve("root/pdf")),
                        repository.publish(repository.export("pdf", 1))))
                .allSatisfy(versions -> assertThat(versions).containsExactly(repository.version("pdf", 1)));
        assertThat(repository.version("pdf", 1).digest())
                .isEqualTo(digest)
                .isEqualTo(registry.require("pdf").digest());
        assertThat(repository.version("pdf", 1).problems()).isEmpty();
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void whatASystemAddsToAZipIsLeftOut() {
        SkillVersion version = repository
                .publish(zip(
                        "/", "",
                        "pdf/SKILL.md", PDF,
                        "pdf/Icon", "A file of the author's",
                        "pdf/Icon\r", "",
                        "pdf/Desktop.ini", "x",
                        "pdf/thumbs.db", "x",
                        "pdf/SKILL.md:Zone.Identifier", "x"))
                .get(0);
        assertThat(version.files()).containsExactlyInAnyOrder("SKILL.md", "Icon");
        assertThat(version.problems()).isEmpty();
    }

    @Test
    void aSkillReadsTheReleasedFilesOfASiblingThatMayBeRead() {
        repository.publish(zip("a/SKILL.md", text("a", ""), "b/SKILL.md", text("b", ""), "b/x.md", "One"));
        repository.publish(zip("b/SKILL.md", text("b", ""), "b/x.md", "Two"));
        Definition a = registry.require("a").definition();
        Definition b = registry.require("b").definition();

        SkillPath found = SkillPath.resolve(a, "../b/x.md", () -> Stream.of(a, b));

        assertThat(found.skill()).isEqualTo(b);
        assertThat(found.open()).hasContent("Two");
        assertThatThrownBy(() -> SkillPath.resolve(a, "../b/x.md", () -> Stream.of(a)))
                .hasMessageContaining("Cannot open");
        for (String path : List.of("../b/missing.md", "../b", "..", "../..")) {
            assertThatThrownBy(() -> SkillPath.resolve(a, path, () -> Stream.of(a, b)))
                    .hasMessageContaining("Cannot open");
        }
    }

    @Test
    void severalSkillsAreEachAVersionWithItsOwnFiles() {
        List<SkillVersion> versions = repository.publish(zip(
                "pdf/SKILL.md", PDF,
                "pdf/.env", "SECRET=1",
                "pdf/assets/template/SKILL.md", text("template", ""),
                "pdf/forms/SKILL.md", "---\ndescription: Named by its folder.\n---\n",
                "pdf/forms/a.md", "A",
                "git/SKILL.md", "---\nname: commit\nnamespace: git\ndescription: Commits.\n---\n"));
        assertThat(versions).extracting(SkillVersion::name).containsExactly("forms", "git:commit", "pdf");
        assertThat(versions.get(2).files())
                .containsExactly("SKILL.md", "assets/template/SKILL.md", "forms/SKILL.md", "forms/a.md");
        assertThat(versions.get(2).problems()).singleElement().asString().contains("left out: pdf/.env");
        assertThat(registry.list()).hasSize(3);
        versions.forEach(version -> {
            assertThat(registry.require(version.name()).digest()).isEqualTo(version.digest());
            assertThat(repository.publish(repository.export(version.name(), 1))).contains(version);
        });
        assertThat(repository.history("forms")).hasSize(1);
    }

    @Test
    void namesThatAreNotAsciiAreKept() throws IOException {
        String name = "résumé-履歴";
        repository.publish(zip("re\u0301sume\u0301-履歴/SKILL.md", "---\ndescription: D.\n---\n", name + "/說明.md", "A"));
        assertThat(registry.require(name).files()).containsExactly("說明.md");

        Charset gbk = Charset.forName("GBK");
        repository.publish(new ByteArrayInputStream(
                zipWith(gbk, withUnicodeField("pdf/说明.md", "pdf/说明.md".getBytes(gbk), "pdf/说明.md"))));
        assertThat(registry.require("pdf").files()).containsExactly("说明.md");
    }

    /** Makes an entry with a Unicode field that was written when the entry's name had the bytes {@code writtenFor}. */
    private static ZipEntry withUnicodeField(String name, byte[] writtenFor, String unicodeName) {
        CRC32 checksum = new CRC32();
        checksum.update(writtenFor);
        byte[] unicode = unicodeName.getBytes(UTF_8);
        ZipEntry entry = new ZipEntry(name);
        entry.setExtra(ByteBuffer.allocate(9 + unicode.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putChar((char) 0x7075)
                .putChar((char) (5 + unicode.length))
                .put((byte) 1)
                .putInt((int) checksum.getValue())
                .put(unicode)
                .array());
        return entry;
    }

    /** Zips pdf/SKILL.md and these entries, each of which holds its own number. */
    private static byte[] zipWith(Charset names, ZipEntry... entries) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes, names)) {
            zip.putNextEntry(new ZipEntry("pdf/SKILL.md"));
            zip.write(PDF.getBytes(UTF_8));
            for (int i = 0; i < entries.length; i++) {
                zip.putNextEntry(entries[i]);
                zip.write('1' + i);
            }
        }
        return bytes.toByteArray();
    }

    @Test
    void aUnicodeFieldThatARenameLeftBehindIsIgnored() throws IOException {
        ZipEntry renamed = withUnicodeField("pdf/new.md", "pdf/old.md".getBytes(UTF_8), "pdf/öld.md");
        repository.publish(new ByteArrayInputStream(zipWith(UTF_8, renamed)));
        assertThat(registry.require("pdf").files()).containsExactly("new.md");
    }

    @Test
    void namesThatDifferOnlyInTheirUnicodeFieldsKeepTheirOwnBytes() throws IOException {
        // A tool writes an underscore for each character that its code page lacks.
        byte[] lossy = "pdf/__.md".getBytes(UTF_8);
        byte[] zip = zipWith(
                ISO_8859_1,
                withUnicodeField("pdf/__.md", lossy, "pdf/说明.md"),
                withUnicodeField("pdf/_x.md", lossy, "pdf/表格.md"));
        repository.publish(new ByteArrayInputStream(
                new String(zip, ISO_8859_1).replace("_x.md", "__.md").getBytes(ISO_8859_1)));
        assertThat(registry.require("pdf").open("说明.md")).hasContent("1");
        assertThat(registry.require("pdf").open("表格.md")).hasContent("2");
    }

    /** Returns a zip from its first entry's record in the central directory on, to be changed in place. */
    private static ByteBuffer firstRecord(byte[] zip) {
        int at = new String(zip, ISO_8859_1).indexOf("PK\1\2");
        return ByteBuffer.wrap(zip).slice(at, zip.length - at).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Test
    void attributesAreReadAsTheSystemThatMadeTheZipMeansThem() {
        byte[] zip = zipBytes(UTF_8, "pdf/a", "", "pdf/SKILL.md", PDF, "pdf/a/b.md", "B");
        // The JDK says that it made the zip on DOS. There 0x10 marks a folder, and the upper half is no mode.
        firstRecord(zip).putInt(38, 0xA000_0010);
        assertThat(repository.publish(new ByteArrayInputStream(zip)).get(0).files())
                .containsExactly("SKILL.md", "a/b.md");
    }

    @Test
    void aCommentThatLooksLikeTheEndAndPaddingAreBothTaken() throws IOException {
        byte[] plain = zipBytes(UTF_8, "SKILL.md", PDF);
        byte[] comment = ("PK\5\6" + "x".repeat(30)).getBytes(ISO_8859_1);
        byte[] commented = ByteBuffer.allocate(plain.length + comment.length)
                .put(plain)
                .put(comment)
                .put(plain.length - 2, (byte) comment.length)
                .array();
        assertThat(repository.publish(new ByteArrayInputStream(commented)))
                .hasSize(1)
                .isEqualTo(repository.publish(new ByteArrayInputStream(Arrays.copyOf(plain, plain.length + 512))));
    }

    @Test
    void entriesThatClaimMoreBytesThanTheZipHasAreRefused() {
        byte[] zip = zipBytes(UTF_8, "SKILL.md", PDF, "a.md", "A");
        firstRecord(zip).putInt(20, zip.length);
        assertThat(refusal(new ByteArrayInputStream(zip)))
                .singleElement()
                .asString()
                .contains("overlap");
    }

    /** Info-ZIP 3.0 made these with {@code -Z bzip2}, and with {@code -0 -fd}, which puts each size after its file. */
    @Test
    void anotherMethodIsNamedAndStoredFilesWithDataDescriptorsAreTaken() throws IOException {
        assertThat(refusal(made("bzip2.zip"))).singleElement().asString().contains("with the method Deflate");
        repository.publish(made("descriptors.zip"));
        assertThat(registry.require("pdf").instructions()).startsWith("Steps.");
    }

    /** Info-ZIP 3.0 made these from one folder, with {@code -r} and with {@code -fz}, {@code -y} or {@code -P}. */
    @Test
    void zipsFromInfoZipAreTakenUnlessTheyHoldALinkOrAPassword() throws IOException {
        assertThat(refusal(made("link.zip"))).singleElement().asString().contains("upload:/pdf/passwd", "a link");
        assertThat(refusal(made("encrypted.zip"))).singleElement().asString().contains("without a password");
        assertThat(repository.publish(made("plain.skill"))).isEqualTo(repository.publish(made("zip64.zip")));
        assertThat(registry.require("pdf").files()).containsExactly("bin/run", "說明.md");
    }

    private static InputStream made(String name) throws IOException {
        return new ByteArrayInputStream(Files.readAllBytes(MADE_BY_TOOLS.resolve(name)));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void scriptsAndProgramsAreUnpackedAsExecutables() {
        repository.publish(zip("SKILL.md", PDF, "scripts/a.py", "1", "bin/run", "#!/bin/sh", "notes.md", "N"));
        Path folder = registry.require("pdf").directory().orElseThrow();
        assertThat(Stream.of("scripts/a.py", "bin/run", "notes.md")
                        .map(path -> Files.isExecutable(folder.resolve(path))))
                .containsExactly(true, true, false);
    }

    @Test
    void aRefusalGivesEveryReason() {
        assertThat(refusal(zip(
                        "pdf/SKILL.md",
                        PDF,
                        "../outside",
                        "",
                        "/etc/absolute",
                        "",
                        "C:\\drive",
                        "",
                        "pdf/a/../../../b/",
                        "",
                        "pdf/line\nbreak",
                        "",
                        "pdf/" + "x".repeat(256),
                        "",
                        "pdf/Notes.md",
                        "",
                        "pdf/notes.md",
                        "",
                        "pdf/é",
                        "",
                        "pdf/e\u0301",
                        "",
                        "pdf/file",
                        "",
                        "pdf/file/below",
                        "",
                        "empty/SKILL.md",
                        "",
                        "twin/SKILL.md",
                        PDF,
                        "pdf/" + "d/".repeat(11) + "deep",
                        "")))
                .map(reason ->
                        reason.replaceFirst(".*(leaves|too long|collides|empty|Two skills|folders deep).*", "$1"))
                .containsExactlyInAnyOrder(
                        "leaves",
                        "leaves",
                        "leaves",
                        "leaves",
                        "too long",
                        "too long",
                        "collides",
                        "collides",
                        "collides",
                        "empty",
                        "Two skills",
                        "folders deep");
    }

    @Test
    void twoEntriesOfOneNameCollide() {
        String twice = new String(zipBytes(UTF_8, "SKILL.md", PDF, "a.md", "1", "b.md", "2"), ISO_8859_1);
        assertThat(refusal(
                        new ByteArrayInputStream(twice.replace("b.md", "a.md").getBytes(ISO_8859_1))))
                .singleElement()
                .asString()
                .contains("collides");
    }

    @Test
    void anUploadNeedsASkillWithAName() {
        assertThat(refusal(zip())).singleElement().asString().contains("holds no skill");
        assertThat(refusal(zip(".claude/pdf/SKILL.md", PDF)))
                .singleElement()
                .asString()
                .contains("holds no skill");
        assertThat(refusal(zip("SKILL.md", "---\ndescription: D.\n---\n")))
                .singleElement()
                .asString()
                .contains("has no name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "a/b", ".hidden", "node_modules", "50% \\\\ off"})
    void aNameThatIsNoFolderNameIsServedAndExported(String name) {
        SkillVersion version =
                repository.publish(zip("SKILL.md", text(name, ""))).get(0);
        assertThat(registry.get(name).orElseThrow().digest()).isEqualTo(version.digest());
        assertThat(repository.publish(repository.export(name, 1))).containsExactly(version);
    }

    @ParameterizedTest
    @ValueSource(strings = {"git:commit", "Résumé writer", "50% a+b"})
    void aLocationDecodesToTheNameAndTheNumber(String name) {
        repository.publish(zip("folder/SKILL.md", text(name, "")));
        assertThat(registry.get(name).orElseThrow().location().getPath()).isEqualTo("/v1-" + name + "/folder/SKILL.md");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkInAFolderIsRefused() throws IOException {
        Files.createSymbolicLink(write("pdf/SKILL.md", PDF).resolveSibling("a"), write("secret", "S"));
        assertThat(reasons(() -> repository.publish(dir.resolve("pdf"))))
                .singleElement()
                .asString()
                .contains("upload:/a", "a link");
    }

    @Test
    void aZipThatIsCutOffIsRefusedAndOneWithAChangedByteNeverGivesOtherBytes() throws IOException {
        byte[] zip = zipBytes(UTF_8, "SKILL.md", PDF, "a.md", "The original text");
        for (int length = 0; length < zip.length; length += 7) {
            assertThat(refusal(new ByteArrayInputStream(Arrays.copyOf(zip, length))))
                    .singleElement()
                    .asString()
                    .contains("cut off");
        }
        Random random = new Random(19);
        int refused = 0;
        for (int at = 0; at < zip.length; at++) {
            byte[] changed = zip.clone();
            changed[at] ^= (byte) (1 + random.nextInt(255));
            try {
                SkillVersion version =
                        repository.publish(new ByteArrayInputStream(changed)).get(0);
                for (String path : version.files()) {
                    assertThat(repository.open("pdf", version.number(), path))
                            .asString(UTF_8)
                            .isIn(PDF, "The original text");
                }
            } catch (UploadRefusedException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(100);
    }

    @Test
    void eachLimitIsExact() {
        String[] entries = new String[42];
        Arrays.setAll(entries, i -> i == 0 ? "SKILL.md" : i == 1 ? PDF : i % 2 == 0 ? "f" + i : "");
        assertThat(refusal(zip(entries))).singleElement().asString().contains("skills.limits.upload.files");
        String rest = "x".repeat((1 << 20) - PDF.length());
        assertThat(refusal(zip("SKILL.md", PDF, "a", rest + "x")))
                .singleElement()
                .asString()
                .contains("skills.limits.upload.unpacked-size");
        assertThat(repository.publish(zip(Arrays.copyOf(entries, 40)))).hasSize(1);
        assertThat(repository.publish(zip("SKILL.md", PDF, "a", rest))).hasSize(1);
    }

    /** Publishes a stream without end and then each given zip, with the default limits, and prints the reasons. */
    static final class SmallHeap {
        public static void main(String[] arguments) throws IOException {
            SkillRepository repository =
                    SkillRepository.builder().directory(Path.of(arguments[0])).build();
            try (Registry registry =
                    Registry.builder().inMemory().addSource(repository.source()).build()) {
                InputStream endless = new InputStream() {
                    @Override
                    public int read() {
                        return 0;
                    }

                    @Override
                    public int read(byte[] bytes, int offset, int length) {
                        return length;
                    }
                };
                for (int i = 0; i < arguments.length; i++) {
                    try (InputStream zip = i == 0 ? endless : Files.newInputStream(Path.of(arguments[i]))) {
                        repository.publish(zip);
                    } catch (UploadRefusedException e) {
                        e.problems().stream().map(Problem::message).forEach(System.out::println);
                    }
                }
            }
        }

        private SmallHeap() {}
    }

    @Test
    void hugeUploadsAreRefusedUnderASmallHeapAndLeaveNoFile() throws Exception {
        try (ZipOutputStream bomb = new ZipOutputStream(Files.newOutputStream(dir.resolve("bomb.zip")))) {
            bomb.setLevel(1);
            bomb.putNextEntry(new ZipEntry("SKILL.md"));
            bomb.write(PDF.getBytes(UTF_8));
            bomb.putNextEntry(new ZipEntry("large"));
            for (int i = 0; i < 100; i++) {
                bomb.write(new byte[1 << 20]);
            }
        }
        String[] entries = new String[20_000];
        Arrays.setAll(entries, i -> i % 2 == 0 ? "x".repeat(1000) + i + "/" : "");
        Files.write(dir.resolve("many.zip"), zipBytes(UTF_8, entries));
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx16m",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallHeap.class.getName(),
                        dir.resolve("repository").toString(),
                        dir.resolve("bomb.zip").toString(),
                        dir.resolve("many.zip").toString())
                .redirectErrorStream(true)
                .start();
        assertThat(process.inputReader(UTF_8).lines())
                .map(line -> line.replaceFirst(".* skills.limits.upload.", ""))
                .containsExactly("size.", "unpacked-size.", "files.");
        assertThat(process.waitFor()).isZero();
        assertThat(temporary).isEmptyDirectory();
        assertThat(dir.resolve("repository")).doesNotExist();
    }
}
