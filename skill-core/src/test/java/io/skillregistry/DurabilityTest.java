package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
@Tag("process")
class DurabilityTest extends Fixture {

    private static final int SKILLS = 400;

    private static Registry registry(Path dir) {
        Map<String, String> files = IntStream.range(0, SKILLS)
                .boxed()
                .collect(Collectors.toMap(i -> "s" + i + "/SKILL.md", i -> text("s" + i, "D.")));
        return Registry.builder()
                .projectDir(dir.resolve("project"))
                .userHome(dir.resolve("home"))
                .addSource(SkillSource.of(SkillScope.PROJECT, files))
                .build();
    }

    /** Says that it is ready, waits for a line, then disables a range of skills and prints each once it is stored. */
    static final class Writer {
        public static void main(String[] args) throws IOException {
            Registry registry = registry(Path.of(args[0]));
            System.out.println("ready");
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
            for (int i = Integer.parseInt(args[1]); i < Integer.parseInt(args[2]); i++) {
                System.out.println(
                        registry.setEnabled("s" + i, false, StateScope.PROJECT).name());
            }
        }

        private Writer() {}
    }

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stopWriters() {
        started.forEach(Process::destroyForcibly);
    }

    private Process writer(int from, int to) throws IOException {
        Process process = jvm(List.of(), System.getProperty("java.class.path"), Writer.class, dir, from, to)
                .start();
        started.add(process);
        assertThat(process.inputReader().readLine()).isEqualTo("ready");
        return process;
    }

    static void together(int threads, IntConsumer work) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Object> done : pool.invokeAll(IntStream.range(0, threads)
                    .mapToObj(i -> Executors.callable(() -> work.accept(i)))
                    .toList())) {
                done.get();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    @Test
    void twoProcessesLoseNoUpdate() throws Exception {
        List<Process> writers = List.of(writer(0, 200), writer(200, 400));
        for (Process writer : writers) {
            writer.getOutputStream().close();
        }
        for (Process writer : writers) {
            assertThat(writer.inputReader().lines()).hasSize(200);
            assertThat(writer.waitFor()).isZero();
        }
        assertThat(registry(dir).disabledAt(StateScope.PROJECT)).hasSize(400);
    }

    @Test
    void twoRegistriesInOneProcessLoseNoUpdate() throws Exception {
        List<Registry> registries = List.of(registry(dir), registry(dir));
        together(
                4,
                thread -> IntStream.range(0, 100)
                        .forEach(i -> registries
                                .get(thread % 2)
                                .setEnabled("s" + (thread * 100 + i), false, StateScope.PROJECT)));
        assertThat(registry(dir).disabledAt(StateScope.PROJECT)).hasSize(400);
    }

    @Test
    void aKillInMidWriteLeavesEveryAcknowledgedWriteAndNoLock() throws Exception {
        // A large file, so that most of a writer's time is spent inside a write.
        write(stateFile(), "{\"skills\": {}, \"padding\": \"" + "x".repeat(2 << 20) + "\"}");
        Set<String> acknowledged = new HashSet<>();
        for (int round = 0; round < 3; round++) {
            Process writer = writer(round * 100, SKILLS);
            writer.getOutputStream().close();
            writer.inputReader().lines().limit(3).forEach(acknowledged::add);
            while (writer.isAlive() && !Files.exists(stateFile().resolveSibling("skills.json.tmp"))) {
                Thread.onSpinWait();
            }
            assertThat(writer.destroyForcibly().waitFor()).isNotZero();
            assertThat(registry(dir).disabledAt(StateScope.PROJECT)).containsAll(acknowledged);
        }
        assertThat(acknowledged).hasSize(9);
        assertThat(registry(dir)
                        .setState("s399", SkillState.ACTIVE, StateScope.PROJECT)
                        .state())
                .isEqualTo(SkillState.ACTIVE);
        assertThat(Files.size(stateFile())).isGreaterThan(2 << 20);
    }
}
