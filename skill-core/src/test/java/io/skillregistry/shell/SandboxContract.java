package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What every sandbox must do. The commands need only a POSIX shell and BusyBox, and each is bounded. */
abstract class SandboxContract extends ShellFixture {

    @Test
    void runsASkillsScriptOnAFileAndGivesBackWhatItMade() throws IOException {
        ShellSession session = session(builder -> builder);
        session.put("in/name.txt", bytes("Zoë\n"));

        Result result = run(session, """
                $CLAUDE_SKILL_DIR/scripts/hello.sh; pwd; cat; echo "it's ünï" >&2
                cat in/name.txt in/name.txt > in/twice.txt; echo kept > /tmp/note; exit 3""");

        assertThat(result.output()).isEqualTo("hello from the skill\n/workdir\nit's ünï\n");
        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.limit()).isNull();
        assertThat(output(session, "cat /tmp/note")).isEqualTo("kept\n");
        session.close();
        assertThat(session.filesMade()).extracting(MadeFile::path).containsExactly("in/twice.txt");
        assertThat(read(session.filesMade().get(0))).isEqualTo("Zoë\nZoë\n");
    }

    @Test
    void onlyTheWorkingFolderAndTmpCanBeWritten() throws IOException {
        Path tool = FileTrees.permit(write("env/bin/tool", "#!/bin/sh\necho tool ran\n"), "rwxrwxrwx");
        FileTrees.permit(tool.getParent(), "rwxrwxrwx");
        ShellSession session = session(builder -> builder.mounts(List.of(temp.resolve("env"))));

        String output = output(session, """
                tool
                for place in / /bin /data /etc /skills /skills/demo/scripts %s /tmp /workdir; do
                  touch $place/new 2>/dev/null && echo $place
                done
                (echo more >> /skills/demo/scripts/hello.sh) 2>/dev/null || echo unchanged
                grep CapEff /proc/self/status""".formatted(tool.getParent()));

        assertThat(output).isEqualTo("tool ran\n/tmp\n/workdir\nunchanged\nCapEff:\t0000000000000000\n");
    }

    @Test
    void seesNoneOfTheServicesFilesEnvironmentOrProcesses() throws IOException {
        Path secret = write("secret.txt", "the service's own");
        ShellSession session = session(builder -> builder);
        Process neighbour = new ProcessBuilder(sleep.split(" ")).start();
        try {
            String output =
                    output(session, """
                    cat %s; test -e '%s' && echo the service is here
                    env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | tr '\\0' ' '""".formatted(secret, Path.of("pom.xml").toAbsolutePath()));

            assertThat(Path.of("pom.xml")).exists();
            assertThat(output)
                    .contains("No such file", "CLAUDE_SKILL_DIR=/skills/demo", "HOME=/tmp")
                    .doesNotContain(
                            "the service", sleep, "HOME=" + System.getenv("HOME"), "PWD=" + System.getenv("PWD"));
        } finally {
            neighbour.destroyForcibly();
        }
    }

    @Test
    void seesOnlyTheFilesThatTheSkillsInForceServe() throws IOException {
        write("root/demo/.env", "KEY=1");
        write("root/demo/inner/SKILL.md", skillText("inner"));
        write("root/demo/inner/notes.md", "inner");
        write("root/other/SKILL.md", skillText("other"));
        write("root/common.txt", "shared");
        Files.createSymbolicLink(temp.resolve("root/demo/outside"), write("secret.txt", "secret"));
        Files.createSymbolicLink(temp.resolve("root/demo/sibling"), temp.resolve("root/other"));
        Files.createSymbolicLink(temp.resolve("root/demo/common.txt"), temp.resolve("root/common.txt"));
        Registry registry = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("root")));
        ShellSession session = session(builder -> builder);
        String list = "cd /skills; find . ! -type d | sort";

        assertThat(session.run(List.of(demo, registry.require("other")), list).output())
                .contains("./other/SKILL.md");
        assertThat(output(session, list).lines())
                .containsExactly("./demo/SKILL.md", "./demo/common.txt", "./demo/scripts/hello.sh");
    }

    @Test
    void seesNothingOfAnotherConversationOrTenant() throws IOException {
        ShellEngine shell = shell();
        try (ShellSession first = shell.session("acme", "1")) {
            output(first, "touch mine /tmp/mine /dev/shm/mine");
        }
        String list = "find /workdir /tmp /dev/shm -name mine";

        assertThat(output(shell.session("acme", "2"), list)).isEmpty();
        assertThat(output(shell.session("other", "1"), list)).isEmpty();
        assertThat(output(shell.session("acme", "1"), list)).isEqualTo("/workdir/mine\n/tmp/mine\n");
    }

    /** Returns whether {@code network: true} shares the service's own loopback. */
    abstract boolean sharesLoopback();

    @Test
    void reachesNoServerUnlessTheNetworkIsOn() throws IOException {
        Programs.need(Host.find("busybox").isPresent(), "busybox");
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        try {
            String get = "busybox wget -q -O - http://127.0.0.1:"
                    + server.getAddress().getPort();

            assertThat(run(session(builder -> builder), get).output()).contains("Connection refused");
            assertThat(requests).hasValue(0);
            if (sharesLoopback()) {
                output(session(builder -> builder.network(true)), get);
                assertThat(requests).hasValue(1);
            }
        } finally {
            server.stop(0);
        }
    }

    @Test
    void stopsAtTheTimeLimit() {
        ShellSession session = session(builder -> builder.timeout(Duration.ofMillis(400)));

        Result result = run(session, "trap '' TERM; setsid " + sleep + " & " + sleep);

        assertThat(result.limit()).isEqualTo(Limit.TIME);
        assertThat(result.exitCode()).isEqualTo(137);
        assertThat(result.note()).contains("time limit of 0.4 s");
        assertThat(sleepers()).isZero();
    }

    @Test
    void stopsAtTheMemoryLimit() {
        ShellSession session = session(builder -> builder.memory(32 * MB));

        Result result = run(session, "echo before; dd if=/dev/zero of=/dev/null bs=128M count=1 && echo after");

        assertThat(result.limit()).as(result.toString()).isEqualTo(Limit.MEMORY);
        assertThat(result.output()).startsWith("before").doesNotContain("after");
        assertThat(result.note()).contains("32 MB");
    }

    @Test
    void stopsAtTheLimitOnProcesses() {
        ShellSession session = session(builder -> builder.processes(10));

        Result result = run(session, "for i in $(seq 80); do " + sleep + " & done; echo all started");

        assertThat(result.limit()).as(result.toString()).isEqualTo(Limit.PROCESSES);
        assertThat(result.output()).doesNotContain("all started");
        assertThat(sleepers()).isZero();
    }

    @Test
    void stopsAtTheDiskLimitAndMakesRoomAgain() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));
        session.put("input.txt", bytes("mine"));

        Result oneFile = run(session, "head -c 4000000 /dev/zero > big");
        Result manyFiles = run(session, "for i in 1 2 3 4; do head -c 500000 /dev/zero > /tmp/$i; done; " + sleep);

        assertThat(List.of(oneFile, manyFiles)).extracting(Result::limit).containsOnly(Limit.DISK);
        assertThat(manyFiles.note()).contains("1 MB", "were deleted");
        assertThat(output(session, "find /workdir /tmp -type f")).isEqualTo("/workdir/input.txt\n");
    }

    @Test
    void keepsTheHeadAndTailOfLongOutput() {
        Result result = run(session(builder -> builder.output(200)), "seq 100000");

        assertThat(result.limit()).isEqualTo(Limit.OUTPUT);
        assertThat(result.exitCode()).isZero();
        assertThat(result.output())
                .startsWith("1\n2\n")
                .contains("[... 588695 bytes left out ...]")
                .endsWith("99999\n100000\n");
    }

    @Test
    void nothingOutlivesItsCommand() {
        String output =
                output(session(builder -> builder), "setsid " + sleep + " & (" + sleep + " >/dev/null &); echo done");

        assertThat(output).isEqualTo("done\n");
        assertThat(sleepers()).isZero();
    }

    @Test
    void nothingOutlivesItsRequest() throws IOException {
        ShellSession session = session(builder -> builder);
        CompletableFuture<Result> running = startSleeping(session);

        session.close();

        assertThat(running.join().note()).contains("request has ended");
        assertThat(sleepers()).isZero();
        assertThat(storedFiles()).isEmpty();
    }

    @Test
    void nothingOutlivesAKilledJvmAndTheNextStartDeletesItsFiles() throws Exception {
        shell().close();
        Process jvm = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Service.class.getName(),
                        getClass().getName(),
                        temp.toString(),
                        "touch left; setsid " + sleep + " & " + sleep)
                .redirectErrorStream(true)
                .redirectOutput(temp.resolve("service.log").toFile())
                .start();
        try {
            soon().until(() -> sleepers() == 2);
            shell().close();
            assertThat(storedFiles()).contains("left");
        } finally {
            jvm.destroyForcibly().waitFor();
        }

        soon().until(() -> sleepers() == 0);
        shell();
        assertThat(storedFiles()).isEmpty();
    }

    /** Runs one command in a JVM of its own. */
    static final class Service {

        public static void main(String[] arguments) throws Exception {
            ShellFixture test = Class.forName(arguments[0])
                    .asSubclass(ShellFixture.class)
                    .getDeclaredConstructor()
                    .newInstance();
            test.temp = Path.of(arguments[1]);
            test.writeSkill();
            test.run(test.session(builder -> builder), arguments[2]);
        }
    }
}
