package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.skillregistry.Registry;
import io.skillregistry.SkillScope;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
        Path tool = Host.permit(write("env/bin/tool", "#!/bin/sh\necho tool ran\n"), "rwxrwxrwx");
        Host.permit(tool.getParent(), "rwxrwxrwx");
        ShellSession session = session(builder -> isLocal() ? builder.mounts(List.of(temp.resolve("env"))) : builder);

        String output = output(session, """
                tool 2>/dev/null
                for place in / /bin /data /etc /skills /skills/demo/scripts %s /tmp /workdir; do
                  touch $place/new 2>/dev/null && echo $place
                done
                (echo more >> /skills/demo/scripts/hello.sh) 2>/dev/null || echo unchanged
                grep CapEff /proc/self/status""".formatted(tool.getParent()));

        assertThat(output)
                .isEqualTo((isLocal() ? "tool ran\n" : "") + "/tmp\n/workdir\nunchanged\nCapEff:\t0000000000000000\n");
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

    /** Returns whether the working folders and the mounts are on the service's machine. */
    boolean isLocal() {
        return true;
    }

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
            assertThat(run(session(builder -> builder), get.replace("127.0.0.1", "localhost"))
                            .output())
                    .contains("Connection refused");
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
        Process jvm = jvm(
                        Service.class,
                        getClass().getName(),
                        temp.toString(),
                        "touch left; setsid " + sleep + " & " + sleep)
                .redirectOutput(temp.resolve("service.log").toFile())
                .start();
        try {
            soon().until(() -> sleepers() == 2);
            shell().close();
            assertThat(storedFiles().contains("left")).isEqualTo(isLocal());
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

    @Test
    void theDiskLimitCostsNoEarlierFileEvenIfItWasAppendedToOrMoved() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));
        session.put("log.txt", bytes("earlier\n"));
        session.put("input.txt", bytes("given\n"));

        Result result =
                run(session, "mkdir new; mv input.txt new; touch new/junk; head -c 4000000 /dev/zero >> log.txt");

        assertThat(result.limit()).isEqualTo(Limit.DISK);
        assertThat(output(session, "cat log.txt new/*")).isEqualTo("earlier\ngiven\n");
    }

    @Test
    void manyEmptyFilesWithLongPathsMeetTheDiskLimit() throws IOException {
        ShellSession session = session(builder -> builder);
        session.put("input.txt", bytes("given"));

        Result result = run(session, """
                n=$(printf %0200d 0); for i in $(seq 15); do mkdir $n; cd $n; done
                i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); : > $n$i; done""");

        assertThat(result.limit()).isEqualTo(Limit.DISK);
        assertThat(result.note()).contains("too many files");
        assertThat(session.filesMade()).isEmpty();
        assertThat(output(session, "ls")).isEqualTo("input.txt\noutputs\n");
    }

    @Test
    void foldersThatAScriptLockedOrNestedTooDeepAreStillReadAndDeleted() throws IOException {
        ShellEngine shell = shell();
        ShellSession session = shell.session(null, "chat");
        output(session, "mkdir locked; echo made > 'locked/ä\nb'; chmod 0 locked/* locked");
        assertThat(read(session.filesMade().get(0))).isEqualTo("made\n");

        Result deep = run(session, "n=$(printf %0200d 0); for i in $(seq 30); do mkdir $n; cd -P $n; done");

        assertThat(deep.limit()).isEqualTo(Limit.DISK);
        assertThat(output(session, "ls")).isEqualTo("locked\noutputs\n");
        shell.delete(null, "chat");
        assertThat(storedFiles()).isEmpty();
        assertThat(shell.session(null, "chat").folderId()).isEmpty();
    }

    @Test
    void anOutputIsCurrentDuringItsRequestAndFrozenAfterIt() throws IOException {
        ShellEngine shell = shell();
        ShellSession first = shell.session("acme", "chat");
        output(first, "echo draft > outputs/report; echo x > outputs/dropped; echo x > scratch");
        MadeFile report = first.filesMade().get(1);
        output(first, "echo finished > outputs/report; rm outputs/dropped");
        assertThat(read(report)).isEqualTo("finished\n");
        assertThat(report.size()).isEqualTo(9);
        first.close();

        output(shell.session("acme", "chat"), "echo later > outputs/report");

        assertThat(first.filesMade())
                .filteredOn(MadeFile::isOutput)
                .extracting(MadeFile::path)
                .containsExactly("outputs/report");
        assertThat(read(report)).isEqualTo("finished\n");
        output(shell.session("other", "chat"), "touch others");
        shell.deleteTenant("acme");
        assertThatThrownBy(report::open).isInstanceOf(NoSuchFileException.class);
        assertThat(shell.session("acme", "chat").folderId()).isEmpty();
        assertThat(output(shell.session("other", "chat"), "ls others")).isEqualTo("others\n");
    }

    @Test
    void aModelReadsAndWritesWhatCommandsDoButNeverThroughALink() throws IOException {
        Path secret = write("outside/secret.txt", "secret");
        ShellSession session = session(builder -> builder.environment(Map.of("GREETING", "it's $me")));
        byte[] binary = new byte[300_000];
        new Random(1).nextBytes(binary);
        session.put("binary", new ByteArrayInputStream(binary));
        session.write("sub/it's.sh", bytes("#!/bin/sh\necho \"$GREETING\"\n"));

        assertThat(output(
                        session,
                        "chmod +x sub/*; sub/*; cp binary /tmp; ln -s %s file; ln -s /skills folder".formatted(secret)))
                .isEqualTo("it's $me\n");

        try (InputStream in = session.read("/tmp/binary")) {
            assertThat(in.readAllBytes()).isEqualTo(binary);
        }
        for (String path :
                List.of("file", "folder/demo/SKILL.md", "sub", "../etc/passwd", secret + "/../../../../..")) {
            assertThatIllegalArgumentException().isThrownBy(() -> session.read(path));
            assertThatIllegalArgumentException().isThrownBy(() -> session.write(path, bytes("changed")));
        }
        assertThatThrownBy(() -> session.read("missing")).isInstanceOf(NoSuchFileException.class);
        assertThat(secret).hasContent("secret");
        assertThat(session.filesMade()).extracting(MadeFile::path).containsExactly("sub/it's.sh");
    }

    @Test
    void scriptsRunAsTheirAuthorsSavedAndCallThem() throws IOException {
        write(
                "root/demo/SKILL.md",
                skillText("demo") + "bash ~/.claude/skills/demo/scripts/dos, or .github/skills/demo/lib.sh");
        write(
                "root/demo/scripts/dos",
                "\uFEFF#!/bin/sh\r\n. $HOME/.openclaw/workspace/skills/demo/lib.sh\r\necho \"[$word]\"\r\n");
        write("root/demo/lib.sh", "word=unix\r\n");
        write("root/demo/data.csv", "a\r\n");
        write(
                "root/demo/scripts/all.sh",
                "~/.claude/skills/demo/scripts/dos; cat .github/skills/demo/lib.sh $CODEX_HOME/skills/demo/data.csv | wc -c");

        assertThat(output(session(builder -> builder), "sh /skills/demo/scripts/all.sh"))
                .isEqualTo("[unix]\n13\n");
    }

    @Test
    void aNameThatEndsInALineBreakIsNotTakenForAnother() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));

        output(session, "echo one > 'outputs/a\n'; echo earlier > \u00e4");
        Result full = run(session, "head -c 4000000 /dev/zero > '\u00e4\n'");

        assertThat(read(session.filesMade().get(0))).isEqualTo("one\n");
        assertThat(full.limit()).isEqualTo(Limit.DISK);
        assertThat(output(session, "cat \u00e4")).isEqualTo("earlier\n");
    }

    @Test
    void aRequestThatEndsOnAnInterruptedThreadKeepsWhatItMade() throws IOException {
        ShellSession session = session(builder -> builder);
        output(session, "echo kept > file");

        Thread.currentThread().interrupt();
        session.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(storedFiles()).containsExactly("file");
        assertThat(read(session.filesMade().get(0))).isEqualTo("kept\n");
    }

    @Test
    void theDiskLimitCostsNoFileThatWasSetAsideOrReplaced() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));
        session.put("log", bytes("earlier\n"));
        session.put("text", bytes("a\n"));

        run(session, "mv log log.1; : > log; sed -i s/a/longer/ text; : > new; head -c 4000000 /dev/zero > log");

        assertThat(output(session, "ls; cat log.1 text")).isEqualTo("log.1\noutputs\ntext\nearlier\nlonger\n");
    }
}
