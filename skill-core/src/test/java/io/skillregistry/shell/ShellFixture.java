package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder with the skill "demo", and shells that keep their working folders beside it. */
abstract class ShellFixture {

    static final int MB = 1 << 20;

    @TempDir
    Path temp;

    Skill demo;

    /** A command that runs for a minute, and that no other process on the machine has. */
    final String sleep = "sleep 60." + ThreadLocalRandom.current().nextInt(100_000_000, 1_000_000_000);

    final List<AutoCloseable> opened = new ArrayList<>();

    Sandbox sandbox() {
        return Programs.bubblewrap();
    }

    SkillShell.Builder builder() {
        return SkillShell.builder().sandbox(sandbox());
    }

    @BeforeEach
    void writeSkill() throws IOException {
        write("root/demo/SKILL.md", skillText("demo"));
        write("root/demo/scripts/hello.sh", "#!/bin/sh\necho hello from the skill\n");
        demo = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("root")))
                .require("demo");
    }

    @AfterEach
    void closeAll() throws Exception {
        Collections.reverse(opened);
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    Registry registry(UnaryOperator<RegistryBuilder> settings) {
        Registry registry = settings.apply(Registry.builder().inMemory()).build();
        opened.add(registry);
        return registry;
    }

    ShellEngine shell(UnaryOperator<SkillShell.Builder> settings) {
        ShellEngine shell =
                (ShellEngine) settings.apply(builder().skills(List.of("*")).directory(temp.resolve("shell")))
                        .build();
        opened.add(shell);
        return shell;
    }

    ShellEngine shell() {
        return shell(builder -> builder);
    }

    ShellSession session(UnaryOperator<SkillShell.Builder> settings) {
        return shell(settings).session(null, null);
    }

    Result run(ShellSession session, String command) {
        return session.run(List.of(demo), command);
    }

    /** Returns the output of a command that must succeed. */
    String output(ShellSession session, String command) {
        Result result = run(session, command);
        assertThat(result.exitCode()).as(result.toString()).isZero();
        return result.output();
    }

    /** Starts {@link #sleep} on another thread, and waits until it runs. */
    CompletableFuture<Result> startSleeping(ShellSession session) {
        CompletableFuture<Result> result = new CompletableFuture<>();
        start(() -> result.complete(run(session, "setsid " + sleep + " & " + sleep)));
        soon().until(() -> sleepers() == 2);
        return result;
    }

    long sleepers() {
        return ProcessHandle.allProcesses()
                .filter(process -> commandLine(process).equals(sleep))
                .count();
    }

    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"))
                    .replace('\0', ' ')
                    .strip();
        } catch (IOException e) {
            return "";
        }
    }

    static Thread start(Runnable work) {
        Thread thread = new Thread(work, "test-command");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .ignoreExceptions();
    }

    /** Returns the names of the files in all working folders. */
    List<String> storedFiles() throws IOException {
        try (Stream<Path> paths = Files.walk(temp.resolve("shell"))) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> path.getFileName().toString())
                    .filter(name -> !name.equals("lock"))
                    .toList();
        }
    }

    Path write(String path, String text) throws IOException {
        Path file = temp.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    static String skillText(String name) {
        return "---\nname: " + name + "\ndescription: Does things.\n---\nRun `sh scripts/hello.sh`.\n";
    }

    static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    static String read(MadeFile file) throws IOException {
        try (InputStream in = file.open()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** Prepares another JVM on the tests' classpath, with both its outputs on one stream. */
    static ProcessBuilder jvm(Class<?> main, String... arguments) {
        ProcessBuilder jvm = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
        jvm.command().addAll(List.of(arguments));
        return jvm.redirectErrorStream(true);
    }
}
