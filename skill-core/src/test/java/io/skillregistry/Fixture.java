package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.internal.text.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A home and a project in a temporary folder, and short ways to fill them. */
abstract class Fixture {

    @TempDir
    Path dir;

    private final List<Registry> opened = new ArrayList<>();

    @AfterEach
    void closeRegistries() {
        opened.forEach(Registry::close);
    }

    RegistryBuilder builder() {
        return Registry.builder().projectDir(dir.resolve("project")).userHome(dir.resolve("home"));
    }

    Registry open(RegistryBuilder builder) {
        Registry registry = builder.build();
        opened.add(registry);
        return registry;
    }

    Registry open() {
        return open(builder());
    }

    Registry openActive() {
        return open(builder().defaultState(SkillState.ACTIVE));
    }

    /** The default root of the project scope. */
    Path root() {
        return dir.resolve("project/.san/skills");
    }

    Path stateFile() {
        return dir.resolve("project/.san/skills.json");
    }

    Path tenantFile() throws IOException {
        try (Stream<Path> files = Files.list(stateFile().resolveSibling("skills.json.tenants"))) {
            return files.filter(file -> file.toString().endsWith(".json"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    Path skill(String name) {
        return skill(root().resolve(name), name, "Does " + name + ".");
    }

    Path skill(String name, String frontmatter, String body) {
        write(root().resolve(name + "/SKILL.md"), "---\nname: " + name + "\n" + frontmatter + "\n---\n" + body + "\n");
        return root().resolve(name);
    }

    static Path skill(Path folder, String name, String description) {
        write(folder.resolve("SKILL.md"), text(name, description));
        return folder;
    }

    static String text(String name, String description) {
        return "---\nname: " + name + "\ndescription: " + description + "\n---\nBody of " + name + ".\n";
    }

    static Path write(Path file, String text) {
        return write(file, text.getBytes(UTF_8));
    }

    static Path write(Path file, byte[] bytes) {
        try {
            Files.createDirectories(file.getParent());
            return Files.write(file, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path link(Path link, String target) throws IOException {
        Files.createDirectories(link.getParent());
        return Files.createSymbolicLink(link, link.getFileSystem().getPath(target));
    }

    static String read(Skill skill, String path) throws IOException {
        try (InputStream in = skill.open(path)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    static List<String> names(List<Skill> skills) {
        return skills.stream().map(Skill::fullName).toList();
    }

    static List<String> problems(SkillView view, Problem.Severity severity) {
        return view.problems().stream()
                .filter(problem -> problem.severity() == severity)
                .map(Problem::toString)
                .toList();
    }

    static List<String> errors(SkillView view) {
        return problems(view, Problem.Severity.ERROR);
    }

    static List<String> warnings(SkillView view) {
        return problems(view, Problem.Severity.WARNING);
    }

    /** Loads one file, in a folder named a, with no disk involved. */
    static Registry alone(byte[] file) {
        return Registry.builder()
                .inMemory()
                .defaultState(SkillState.ACTIVE)
                .addSource(new SkillSource() {
                    @Override
                    public Map<String, String> list() {
                        return Map.of("a/SKILL.md", "");
                    }

                    @Override
                    public InputStream open(String path) {
                        return new ByteArrayInputStream(file);
                    }
                })
                .build();
    }

    static Registry alone(String file) {
        return alone(file.getBytes(UTF_8));
    }

    static ProcessBuilder jvm(List<String> options, String classpath, Class<?> main, Object... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + System.getProperty("user.home")));
        command.addAll(options);
        command.addAll(List.of("-cp", classpath, main.getName()));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        return new ProcessBuilder(command).redirectErrorStream(true);
    }

    static String output(ProcessBuilder builder) throws Exception {
        Process process = builder.start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    /** Returns what the ReadSkillFile tool answers. */
    static String readAsModel(Registry registry, String skill, String path) {
        try (Turn turn = SkillAgent.builder(registry).build().turn()) {
            return turn.call("ReadSkillFile", Json.writeLine(Map.of("skill", skill, "path", path)))
                    .text();
        }
    }
}
