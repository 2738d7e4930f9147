package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.generate.ClassNameGenerator;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

/** Bundled skills where there is no ordinary classpath: on the module path, and in a native image. */
class BundledSkillsTest {

    @TempDir
    Path dir;

    /** Prints each skill with the content of its other files. */
    static final class Application {
        public static void main(String[] args) throws IOException {
            try (var context = new AnnotationConfigApplicationContext(SkillsAutoConfiguration.class)) {
                for (Skill skill : context.getBean(Registry.class).list()) {
                    try (InputStream file = skill.open(skill.files().get(0))) {
                        System.out.println("skill " + skill.name() + ": " + new String(file.readAllBytes(), UTF_8));
                    }
                }
            }
        }
    }

    @Test
    @Tag("process")
    void modulesGiveTheirSkillsInTheOrderOfTheModulePath() throws Exception {
        skill("automatic", "skills/both");
        skill("automatic", "META-INF/skills/library");
        jar("automatic", "lib/automatic.jar");
        skill("z-app", "skills/own");
        skill("z-app", "skills/both");
        module("z-app", "module app { requires automatic; }");
        skill("unused", "skills/unused");
        module("unused", "module unused {}");
        jar("unused", "lib/unused.jar");

        String output = run("--module-path", "z-app" + File.pathSeparator + "lib", "--add-modules", "app");

        assertThat(output.lines().filter(line -> line.startsWith("skill ")))
                .as(output)
                .containsExactly("skill both: z-app", "skill library: automatic", "skill own: z-app");
        assertThat(output).doesNotContain("native image");
    }

    /** A jar's file system stands in for an image's, which also has to be opened before it can be listed. */
    @Test
    @Tag("process")
    void aNativeImageListsItsResourcesAndWarnsThatItIsNotTested() throws Exception {
        skill("image", "META-INF/skills/first");
        skill("image", "team skills/second");
        jar("image", "image.jar");

        String output =
                run("-Dorg.graalvm.nativeimage.imagecode=runtime", "-Dskills.roots.project=classpath:team skills");

        assertThat(output).contains("skill first: image", "skill second: image", "not been tested in a native image");
    }

    @Test
    void aNativeImageIncludesTheBundledSkillsTheClasspathRootsAndTheStopWords() {
        RuntimeHints hints = hints("skills.roots.project=classpath:/team/skills/,./folder");

        for (String name : List.of(
                "skills",
                "skills/pdf/SKILL.md",
                "META-INF/skills/pdf/scripts/fill.py",
                "META-INF/resources/skills/org/repo/pdf/SKILL.md",
                "team/skills/pdf/SKILL.md",
                "org/apache/lucene/analysis/snowball/german_stop.txt")) {
            assertThat(resource().forResource(name)).as(name).accepts(hints);
        }
        assertThat(resource().forResource("folder/pdf/SKILL.md")).rejects(hints);
    }

    @Test
    void aNativeImageIncludesNoSkillsWhileTheRegistryIsOff() {
        assertThat(resource().forResource("skills/pdf/SKILL.md")).rejects(hints("skills.enabled=false"));
    }

    private static RuntimeHints hints(String property) {
        try (var context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of(property).applyTo(context);
            context.register(SkillsAutoConfiguration.class);
            var generation = new DefaultGenerationContext(
                    new ClassNameGenerator(ClassName.get("demo", "Demo")), new InMemoryGeneratedFiles());
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
            return generation.getRuntimeHints();
        }
    }

    /** Writes a skill whose one other file names the entry that it is in. */
    private void skill(String entry, String path) throws IOException {
        Path folder = Files.createDirectories(dir.resolve(entry).resolve(path));
        Files.writeString(
                folder.resolve("SKILL.md"),
                "---\nname: " + folder.getFileName() + "\ndescription: Does it.\n---\nBody.");
        Files.writeString(Files.createDirectory(folder.resolve("references")).resolve("from #1.txt"), entry);
    }

    private void module(String entry, String declaration) throws IOException {
        Path source = Files.writeString(dir.resolve("module-info.java"), declaration);
        tool(
                "javac",
                "-p",
                dir.resolve("lib").toString(),
                "-d",
                dir.resolve(entry).toString(),
                source.toString());
    }

    private void jar(String entry, String file) throws IOException {
        Files.createDirectories(dir.resolve(file).getParent());
        tool("jar", "cf", dir.resolve(file).toString(), "-C", dir.resolve(entry).toString(), ".");
    }

    private static void tool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private String run(String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + dir,
                "-cp",
                "image.jar" + File.pathSeparator + System.getProperty("java.class.path")));
        command.addAll(List.of(options));
        command.add(Application.class.getName());
        Process java = new ProcessBuilder(command)
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(java.getInputStream().readAllBytes(), UTF_8);
        assertThat(java.waitFor()).as(output).isZero();
        return output;
    }
}
