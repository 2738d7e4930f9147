package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.publish.SkillRepository;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
            new Classpath(loader).addRoots(builder, SkillScope.PROJECT, List.of("same-tree"));
        }
        return builder.build();
    }
}
