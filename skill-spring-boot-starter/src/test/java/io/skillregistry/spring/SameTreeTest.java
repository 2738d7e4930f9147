package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.load.SkillPath;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** One tree gives the same skills, files and digests as a folder, a jar, a commit and an upload. */
class SameTreeTest {

    private static final Map<String, String> FILES = Map.of(
            "pdf/SKILL.md",
            skill("pdf"),
            "pdf/scripts/run.sh",
            "#!/bin/sh",
            "pdf/.env",
            "hidden",
            "pdf/.env.example",
            "served",
            "pdf/node_modules/x/index.js",
            "installed",
            "pdf/assets/t/SKILL.md",
            skill("template"),
            "pdf/inner/SKILL.md",
            skill("inner"),
            "group/mail/SKILL.md",
            skill("mail"),
            "shared/style.md",
            "Style",
            "README.md",
            "In no skill");

    /** A jar has no links. */
    private static final Map<String, String> LINKS = Map.of(
            "pdf/one",
            "../shared",
            "pdf/two",
            "../shared",
            "pdf/x.md",
            "assets/t/SKILL.md",
            "pdf/secret",
            ".env",
            "pdf/theirs",
            "../group/mail",
            "pdf/dead",
            "nowhere",
            "mail-again",
            "group/mail",
            "CLAUDE.md",
            "README.md");

    @TempDir
    Path dir;

    private static String skill(String name) {
        return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nSteps.";
    }

    @ParameterizedTest
    @CsvSource({"jar, false", "commit, false", "upload, false", "commit, true", "upload, true"})
    void itGivesWhatAFolderGives(String way, boolean withLinks) throws Exception {
        Path tree = dir.resolve("top/skills");
        for (Map.Entry<String, String> file : FILES.entrySet()) {
            Files.createDirectories(tree.resolve(file.getKey()).getParent());
            Files.writeString(tree.resolve(file.getKey()), file.getValue());
        }
        for (Map.Entry<String, String> link : withLinks ? LINKS.entrySet() : Set.<Map.Entry<String, String>>of()) {
            Files.createSymbolicLink(tree.resolve(link.getKey()), Path.of(link.getValue()));
        }
        try (Registry folder = Registry.builder()
                        .inMemory()
                        .addRoot(SkillScope.PROJECT, tree)
                        .build();
                Registry other = open(way, tree)) {
            assertThat(folder.list()).extracting(Skill::name).containsExactly("inner", "mail", "pdf");
            assertThat(folder.require("pdf").files()).hasSize(withLinks ? 5 : 3);
            Function<Skill, Object> seen = skill -> List.of(skill.fullName(), skill.files(), skill.digest());
            assertThat(other.list())
                    .map(seen)
                    .isEqualTo(folder.list().stream().map(seen).toList());
            Skill pdf = other.require("pdf");
            assertThat(pdf.files())
                    .allSatisfy(file -> assertThat(pdf.directory().orElseThrow().resolve(file))
                            .hasSameBinaryContentAs(tree.resolve("pdf").resolve(file)));
            assertThat(pdf.directory().orElseThrow().resolve("secret")).doesNotExist();
        }
    }

    private Registry open(String way, Path tree) throws Exception {
        RegistryBuilder builder = Registry.builder().inMemory();
        if (way.equals("upload")) {
            SkillRepository repository = SkillRepository.builder()
                    .directory(dir.resolve("repository"))
                    .review(false)
                    .build();
            Registry registry = builder.addSource(repository.source()).build();
            repository.publish(tree);
            return registry;
        }
        if (way.equals("commit")) {
            try (Git git = Git.init().setDirectory(tree.getParent().toFile()).call()) {
                git.add().addFilepattern(".").call();
                git.commit().setMessage("Add").setSign(false).call();
            }
            return builder.addSource(GitSource.builder(tree.getParent().toString())
                            .path("skills")
                            .build())
                    .build();
        }
        Path jar = dir.resolve("skills.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, String> file : FILES.entrySet()) {
                out.putNextEntry(new JarEntry("same-tree/" + file.getKey()));
                out.write(file.getValue().getBytes(UTF_8));
            }
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            new Classpath(builder, SkillScope.PROJECT, List.of("same-tree")).addRoots(loader);
        }
        return builder.build();
    }

    /** What each way must give of one repository. */
    private record Repository(
            Map<String, String> files, Map<String, String> links, String folderRoot, List<String> names) {}

    private static Stream<Repository> repositories() {
        return Stream.of(
                new Repository(
                        Map.of("skills/memo/SKILL.md", skill("memo"), "AGENTS.md", "About"),
                        Map.of("CLAUDE.md", "AGENTS.md", ".claude/skills", "../skills"),
                        "",
                        List.of("memo")),
                new Repository(
                        Map.of(".claude/skills/memo/SKILL.md", skill("memo"), ".claude/skills/memo/a.md", "A"),
                        Map.of(),
                        ".claude/skills",
                        List.of("memo")),
                new Repository(
                        Map.of(".agents/skills/memo/SKILL.md", skill("memo"), ".agents/skills/memo/a.md", "A"),
                        Map.of("skills/memo", "../.agents/skills/memo"),
                        "",
                        List.of("memo")),
                new Repository(
                        Map.of(".agents/skills/memo/SKILL.md", skill("memo"), ".agents/skills/memo/a.md", "A"),
                        Map.of(".claude/skills/memo", "../../.agents/skills/memo"),
                        ".claude/skills",
                        List.of("memo")),
                new Repository(
                        Map.of(".agents/skills/memo/SKILL.md", skill("memo")),
                        Map.of("skills/memo/SKILL.md", "../../.agents/skills/memo/SKILL.md"),
                        "",
                        List.of("memo")),
                new Repository(
                        Map.of(
                                "lead/SKILL.md",
                                skill("lead") + " Read `collect/fields.md`.",
                                "lead/collect/SKILL.md",
                                skill("collect"),
                                "lead/collect/fields.md",
                                "Fields"),
                        Map.of(),
                        "",
                        List.of("collect", "lead")),
                new Repository(
                        Map.of(
                                "skills/memo/SKILL.md",
                                skill("memo") + " Read `../_shared/style.md`.",
                                "skills/_shared/style.md",
                                "Style"),
                        Map.of(),
                        "",
                        List.of("memo")),
                new Repository(
                        Map.of(
                                ".claude-plugin/plugin.json",
                                "{\"name\": \"kit\"}",
                                "skills/plan/SKILL.md",
                                skill("plan") + " Read `../../shared/helpers.py`.",
                                "skills/go/SKILL.md",
                                skill("go") + " Use kit:plan, and read `../plan/SKILL.md`.",
                                "shared/helpers.py",
                                "Helpers"),
                        Map.of(),
                        "",
                        List.of("go", "plan")));
    }

    @ParameterizedTest
    @MethodSource("repositories")
    void aRepositoryGivesTheSameWorkingSkillsAsAFolderFromGitUnderReviewAndAsAZip(Repository given) throws Exception {
        Path tree = dir.resolve("kit");
        for (Map.Entry<String, String> file : given.files().entrySet()) {
            Files.createDirectories(tree.resolve(file.getKey()).getParent());
            Files.writeString(tree.resolve(file.getKey()), file.getValue());
        }
        for (Map.Entry<String, String> link : given.links().entrySet()) {
            Files.createDirectories(tree.resolve(link.getKey()).getParent());
            Files.createSymbolicLink(tree.resolve(link.getKey()), Path.of(link.getValue()));
        }
        String commit;
        try (Git git = Git.init().setDirectory(tree.toFile()).call()) {
            git.add().addFilepattern(".").call();
            commit = git.commit().setMessage("Add").setSign(false).call().name();
        }
        SkillRepository uploads = SkillRepository.builder()
                .directory(dir.resolve("uploads"))
                .review(false)
                .build();
        SkillRepository reviews =
                SkillRepository.builder().directory(dir.resolve("reviews")).build();
        try (Registry folder = Registry.builder()
                        .inMemory()
                        .addRoot(SkillScope.PROJECT, tree.resolve(given.folderRoot()))
                        .build();
                Registry git = Registry.builder()
                        .inMemory()
                        .addSource(GitSource.builder(tree.toString()).build())
                        .build();
                Registry reviewed = Registry.builder()
                        .inMemory()
                        .addSource(
                                GitSource.builder(tree.toString()).review("kit").build())
                        .addSource(reviews.source())
                        .build();
                Registry zip = Registry.builder()
                        .inMemory()
                        .addSource(uploads.source())
                        .build()) {
            reviews.release(new SkillVersion.Origin("kit", commit));
            uploads.publish(new ByteArrayInputStream(archive(given)));
            assertThat(folder.list()).extracting(Skill::fullName).isEqualTo(given.names());
            assertThat(List.of(git, reviewed, zip))
                    .allSatisfy(other -> assertThat(whatWorks(other)).isEqualTo(whatWorks(folder)));
        }
    }

    /** Returns each skill's files and plugin, and the text of each path that its instructions name. */
    private static List<Object> whatWorks(Registry registry) throws Exception {
        List<Object> seen = new ArrayList<>();
        for (Skill skill : registry.list()) {
            seen.addAll(List.of(
                    skill.fullName(),
                    skill.files(),
                    skill.digest(),
                    skill.definition().plugin()));
            for (String path : Pattern.compile("`(.+?)`")
                    .matcher(skill.instructions())
                    .results()
                    .map(found -> found.group(1))
                    .toList()) {
                try (InputStream in = SkillPath.resolve(
                                skill.definition(),
                                path,
                                () -> registry.list().stream().map(Skill::definition))
                        .open()) {
                    seen.add(new String(in.readAllBytes(), UTF_8));
                }
                // A sibling is not unpacked with a skill.
                seen.add(
                        path.endsWith("SKILL.md")
                                ? ""
                                : Files.readString(
                                        skill.directory().orElseThrow().resolve(path)));
            }
        }
        return seen;
    }

    /** Zips as {@code git archive --prefix=kit-main/} does, in which a link is an entry with a Unix mode. */
    private static byte[] archive(Repository given) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map<String, String> entries : List.of(given.files(), given.links())) {
                for (Map.Entry<String, String> entry : entries.entrySet()) {
                    zip.putNextEntry(new ZipEntry("kit-main/" + entry.getKey()));
                    zip.write(entry.getValue().getBytes(UTF_8));
                }
            }
        }
        ByteBuffer zip = ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        for (String link : given.links().keySet()) {
            int record = bytes.toString(ISO_8859_1).lastIndexOf("kit-main/" + link) - 46;
            zip.put(record + 5, (byte) 3).putInt(record + 38, 0xA1FF_0000);
        }
        return zip.array();
    }
}
