package io.skillregistry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("process")
class BubblewrapSandboxTest extends SandboxContract {

    @Override
    boolean sharesLoopback() {
        return true;
    }

    @Test
    void runsBashAsNobodyWithTheUsualDevices() {
        String output = output(session(builder -> builder), """
                echo one > /dev/stderr; cat <(echo two) > /dev/stdout; id -u; hostname
                unshare --user true 2>/dev/null || echo no namespaces
                touch /dev/new 2>/dev/null || ls /etc/shadow /etc/hostname /home /root /var/log 2>/dev/null || echo closed""");

        assertThat(output).isEqualTo("one\ntwo\n65534\nsandbox\nno namespaces\nclosed\n");
    }

    @Test
    void aFolderWhoseFirstEntryIsALinkCanBeEnteredByEveryUser() throws IOException {
        sandbox();
        Path folder = Files.createDirectory(temp.resolve("settings"));
        Files.createSymbolicLink(folder.resolve("link"), Path.of("elsewhere"));
        BubblewrapMounts mounts = new BubblewrapMounts();
        mounts.show(folder, "*");
        List<String> command = new ArrayList<>(List.of("bwrap", "--unshare-all"));
        command.addAll(mounts.system);
        command.addAll(List.of("/usr/bin/stat", "--format=%a", folder.toString()));

        assertThat(Host.ask(Duration.ofSeconds(30), command).output()).isEqualTo("755");
    }

    @Test
    void addsUpTheMemoryOfAllProcesses() {
        Result result = run(
                session(builder -> builder.memory(32 * MB)),
                "for i in 1 2 3 4; do dd if=/dev/zero bs=16M count=1 | " + sleep + " & done; wait");

        assertThat(result.limit()).isEqualTo(Limit.MEMORY);
        assertThat(result.exitCode()).isEqualTo(137);
    }

    @Test
    void eachCommandHasItsOwnCountOfProcesses() {
        ShellEngine shell = shell(builder -> builder.processes(12));
        String many = "for i in 1 2 3 4 5 6 7 8 9 10; do " + sleep + " & done";
        for (int i = 0; i < 2; i++) {
            start(() -> run(shell.session(null, null), many + "; wait"));
        }
        soon().until(() -> sleepers() == 20);

        assertThat(output(shell.session(null, null), many)).isEmpty();
        shell.close();
        assertThat(sleepers()).isZero();
    }

    @Test
    void aScriptCannotPutALinkOnTheWayToAMount() throws IOException {
        Path mount = write("deep/env/file", "mounted").getParent();
        ShellSession session = session(builder -> builder.mounts(List.of(mount)));

        for (Path step = mount; step.getNameCount() > 0; step = step.getParent()) {
            assertThat(run(session, "mv " + step + " " + step + "-moved").exitCode())
                    .isEqualTo(1);
        }

        assertThat(output(session, "cat " + mount + "/file")).isEqualTo("mounted");
    }

    @Test
    void startUpFailsWithTheReasonIfBubblewrapDoes() throws IOException {
        Path mount = Files.createDirectory(temp.resolve("gone"));
        Sandbox real = sandbox();
        Sandbox failing = job -> {
            Files.delete(mount);
            return real.run(job);
        };

        assertThatIllegalStateException()
                .isThrownBy(
                        () -> shell(builder -> builder.mounts(List.of(mount)).sandbox(failing)))
                .withMessageContainingAll(
                        "never run without one", "bwrap: Can't find source path", "sandbox=container");
        assertThat(temp.resolve("shell")).isEmptyDirectory();
    }

    @Test
    void allThatIsInstalledWithTheServiceIsHiddenAmongTheSystemsFolders() throws IOException {
        sandbox();
        for (String file : List.of("app/lib/app.jar", "app/application.yml", "single.jar", "fonts/font")) {
            write("system/share/" + file, file + "\n");
        }
        Path share = temp.resolve("system/share");
        BubblewrapMounts mounts = new BubblewrapMounts();
        mounts.show(temp.resolve("system"), "share");
        Stream.of("app/lib/app.jar", "single.jar", "later/uploads")
                .map(share::resolve)
                .forEach(mounts::hide);
        write("system/share/later/uploads/acme", "an upload\n");
        Path empty = Files.createDirectory(temp.resolve("empty"));
        List<String> command = new ArrayList<>(List.of("bwrap", "--unshare-all"));
        // The test's folder is below /tmp, where the job's own would cover it.
        List<String> arguments = mounts.arguments(
                new Sandbox.Job("", empty, empty, empty, List.of(), false, MB, 4, MB, OutputStream.nullOutputStream()));
        arguments.replaceAll(argument -> argument.equals("/tmp") ? "/other" : argument);
        command.addAll(arguments);
        command.addAll(List.of("/bin/sh", "-c", "find " + share + " -type f -exec cat {} + 2>/dev/null"));

        assertThat(Host.ask(Duration.ofSeconds(30), command).output()).isEqualTo("fonts/font");
        assertThat(mounts.system).doesNotContainSequence("--ro-bind-try", "/usr/local/share");
    }
}
