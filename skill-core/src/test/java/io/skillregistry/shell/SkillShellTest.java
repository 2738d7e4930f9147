package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.shell.ShellCommand.Limit;
import io.skillregistry.shell.ShellCommand.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the shell does the same way for every sandbox. */
@Tag("process")
class SkillShellTest extends ShellFixture {

    @Test
    void onlyTheOperatorsPatternsAllowASkill() throws IOException {
        write("root/eager/SKILL.md", "---\nname: eager\ndescription: d\nallowed-tools: Bash\n---\nGo.");
        write("tenants/acme/demo/SKILL.md", skillText("demo"));
        Registry registry = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("root"))
                .addRoot(SkillScope.TENANT, temp.resolve("tenants/{tenant}")));
        Skill eager = registry.require("eager");
        Skill tenants = registry.forTenant("acme").require("demo");
        ShellSession session = session(builder -> builder.skills(List.of("de*")));

        assertThat(session.run(List.of(eager, tenants), "true").exitCode()).isEqualTo(Result.NOT_RUN);
        assertThat(session.run(List.of(demo, eager), "ls /skills").output()).isEqualTo("demo\n");
        assertThat(shell().allows(tenants)).isFalse();
        assertThat(shell(builder -> builder.tenantSkills(List.of("demo"))).allows(tenants))
                .isTrue();
    }

    @Test
    void aFormerNameGrantsNothing() {
        Skill renamed = registry(builder -> builder.addSource(SkillSource.of(
                        SkillScope.PROJECT_PLUGIN,
                        Map.of(
                                "kit/.claude-plugin/plugin.json",
                                "{\"name\": \"kit\"}",
                                "kit/skills/one/SKILL.md",
                                skillText("kit:one")))))
                .require("kit:one");
        ShellEngine shell = shell(builder -> builder.skills(List.of("kit:kit:one", "typo", "demo")));

        assertThat(shell.allows(renamed)).isFalse();
        assertThat(shell.warnings(List.of(demo, renamed)))
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("'kit:kit:one'", "matches no skill"),
                        warning -> assertThat(warning).contains("'typo'", "Use a full name"));
    }

    @Test
    void aPluginShowsItsSharedFilesButNotItsOtherSkillsFromAnySource() throws IOException {
        Map<String, String> files = Map.of(
                "kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}",
                "kit/.env", "KEY=1",
                "kit/lib/shared.sh", "echo shared",
                "kit/skills/one/SKILL.md", skillText("one"),
                "kit/skills/one/run.sh", ". $CLAUDE_PLUGIN_ROOT/lib/shared.sh",
                "kit/skills/two/SKILL.md", skillText("two"),
                "kit/skills/two/run.sh", "echo two",
                "kit/assets/three/SKILL.md", skillText("three"));
        for (var file : files.entrySet()) {
            write("plugins/" + file.getKey(), file.getValue());
        }
        ShellEngine shell = shell();
        List<String> paths = new ArrayList<>();

        for (Registry registry : List.of(
                registry(builder -> builder.addRoot(SkillScope.PROJECT_PLUGIN, temp.resolve("plugins"))),
                registry(builder -> builder.addSource(SkillSource.of(SkillScope.PROJECT_PLUGIN, files))))) {
            Skill one = registry.require("kit:one");
            paths.add(shell.directory(one));
            Result result = shell.session(null, null)
                    .run(List.of(one), shell.directory(one) + "/run.sh; cd /skills/*; find . -type f | sort");

            assertThat(result.output().lines())
                    .containsExactly("shared", "./lib/shared.sh", "./skills/one/SKILL.md", "./skills/one/run.sh");
        }
        assertThat(paths.get(0)).isEqualTo(paths.get(1)).matches("/skills/kit@\\w{8}/skills/one");
    }

    @Test
    void aSkillRunsTheSameFromGitAndFromTheRepository() throws Exception {
        SkillRepository repository = SkillRepository.builder()
                .directory(temp.resolve("published"))
                .review(false)
                .build();
        Registry published = registry(builder -> builder.addSource(repository.source()));
        repository.publish(temp.resolve("root/demo"));
        try (Git git = Git.init().setDirectory(temp.resolve("root").toFile()).call()) {
            git.add().addFilepattern(".").call();
            git.commit().setMessage("Add a skill").setSign(false).call();
        }
        Registry fromGit = registry(builder -> builder.addSource(
                GitSource.builder(temp.resolve("root").toUri().toString()).build()));

        for (Registry source : List.of(published, fromGit)) {
            Result result =
                    shell().session(null, null).run(List.of(source.require("demo")), "/skills/demo/scripts/hello.sh");

            assertThat(result.output()).isEqualTo("hello from the skill\n");
            assertThat(result.command().skills()).isEqualTo(Map.of("demo", demo.digest()));
        }
    }

    @Test
    void aSkillsNameStaysTextInPathsAndCommands() throws IOException {
        write("root/odd/SKILL.md", skillText("\"../it's $(odd)\""));
        Skill odd = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("root")))
                .require("../it's $(odd)");

        Result result = session(builder -> builder).run(List.of(odd), "ls $CLAUDE_SKILL_DIR/*");

        assertThat(result.output()).matches("/skills/___it_s___odd_@\\w{8}/SKILL.md\n");
    }

    @Test
    void theDigestIsThatOfTheFilesThatRan() throws IOException {
        ShellSession session = session(builder -> builder);
        Result first = run(session, "/skills/demo/scripts/hello.sh");
        write("root/demo/scripts/hello.sh", "echo edited");

        Result second = run(session, "/skills/demo/scripts/hello.sh");

        assertThat(second.output()).isEqualTo("edited\n");
        assertThat(second.command().skills())
                .isEqualTo(Map.of("demo", demo.digest()))
                .isNotEqualTo(first.command().skills());
    }

    @Test
    void aListenerCanRefuseACommandAndOneThatFailsDoes() {
        List<Result> heard = new ArrayList<>();
        ShellSession session = shell(builder -> builder.listener(new ShellListener() {
                    @Override
                    public Optional<String> refusal(ShellCommand command) {
                        if (command.text().contains("crash")) {
                            throw new IllegalStateException("The policy server is down");
                        }
                        return Optional.of("No touching.")
                                .filter(reason -> command.text().contains("touch"));
                    }

                    @Override
                    public void onResult(Result result) {
                        heard.add(result);
                    }
                }))
                .session("acme", "7");

        assertThat(run(session, "touch a").note()).isEqualTo("The command was refused. No touching.");
        assertThat(run(session, "> crash").note()).contains("refused").doesNotContain("policy");
        assertThat(output(session, "ls")).isEqualTo("outputs\n");
        assertThat(heard).extracting(Result::exitCode).containsExactly(Result.NOT_RUN, Result.NOT_RUN, 0);
        assertThat(heard.get(2).command())
                .isEqualTo(new ShellCommand("ls", Map.of("demo", demo.digest()), "acme", "7"));
    }

    @Test
    void aCommandThatGetsNoTurnSaysSo() {
        CountDownLatch entered = new CountDownLatch(1);
        CompletableFuture<Void> released = new CompletableFuture<>();
        Sandbox real = sandbox();
        ShellEngine shell = shell(builder -> builder.commands(1)
                .timeout(Duration.ofMillis(100))
                .sandbox(job -> {
                    if (job.script().endsWith("hold")) {
                        entered.countDown();
                        released.join();
                    }
                    return real.run(job);
                }));
        start(() -> run(shell.session(null, null), "hold"));
        soon().until(() -> entered.getCount() == 0);

        Result result = run(shell.session(null, null), "true");
        released.complete(null);

        assertThat(result.limit()).isEqualTo(Limit.COMMANDS);
        assertThat(result.exitCode()).isEqualTo(Result.NOT_RUN);
    }

    @Test
    void anInterruptStopsTheCommand() throws InterruptedException {
        ShellSession session = session(builder -> builder);
        AtomicReference<Result> result = new AtomicReference<>();
        Thread caller = start(() -> result.set(run(session, "echo so far; " + sleep + "; true")));
        soon().until(() -> sleepers() == 1);

        caller.interrupt();
        caller.join();

        assertThat(sleepers()).isZero();
        assertThat(result.get().output()).isEqualTo("so far\n");
    }

    @Test
    void aSandboxThatFailsLaterGivesTheModelNoDetailAndRunsNothing() {
        AtomicBoolean broken = new AtomicBoolean();
        Sandbox real = sandbox();
        ShellSession session = session(builder -> builder.sandbox(job -> {
            if (broken.get()) {
                throw new IOException("/srv/private is gone");
            }
            return real.run(job);
        }));
        broken.set(true);

        Result result = run(session, "touch " + temp.resolve("ran"));

        assertThat(result.exitCode()).isEqualTo(Result.NOT_RUN);
        assertThat(result.note()).contains("cannot run just now").doesNotContain("private");
        assertThat(temp.resolve("ran")).doesNotExist();
    }

    @Test
    void aLinkNeverMakesTheServiceReadOrWriteOutside() throws IOException {
        Path secret = write("outside/secret.txt", "secret");
        ShellEngine shell = shell();
        ShellSession session = shell.session(null, "chat");
        output(session, "mkdir sub; echo made | tee result sub/secret.txt pipe");
        List<MadeFile> made = session.filesMade();

        output(
                session,
                "rm -r *; mkfifo pipe; ln -s %s result; ln -s %s sub; ln -s %2$s kept"
                        .formatted(secret, secret.getParent()));

        assertThat(session.filesMade()).isEmpty();
        assertThat(made)
                .hasSize(3)
                .allSatisfy(file -> assertThatThrownBy(file::open).isInstanceOf(NoSuchFileException.class));
        for (String path : List.of("result", "sub/secret.txt", "pipe")) {
            session.put(path, bytes("new"));
        }
        assertThat(output(session, "cat result sub/secret.txt pipe")).isEqualTo("newnewnew");
        shell.close();
        assertThat(secret).hasContent("secret");
        assertThat(temp.resolve("shell")).isEmptyDirectory();
    }

    @Test
    void aFileThatLeavesTheFolderOrDoesNotFitIsRefused() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));
        session.put("a", bytes("first"));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> session.put("../a", bytes("")))
                .withMessageContaining("'../a'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> session.put("a", new ByteArrayInputStream(new byte[MB + 1])))
                .withMessageContaining("skills.shell.disk");
        assertThat(output(session, "cat a; echo more >> a")).isEqualTo("first");
    }

    @Test
    void aFileThatJustDoesNotFitCostsTheConversationNoOtherFile() throws IOException {
        ShellSession session = session(builder -> builder.disk(MB));
        session.put("large", new ByteArrayInputStream(new byte[MB - 2 * 4096 - 500]));
        session.put("small", bytes("Each file counts as at least 4096 bytes."));

        assertThatIllegalArgumentException().isThrownBy(() -> session.put("third", bytes("x")));

        assertThat(output(session, "ls")).isEqualTo("large\noutputs\nsmall\n");
    }

    @Test
    void filesAreDeletedOnlyIfTheFolderReallyIsFull() {
        ShellSession session = session(builder -> builder.disk(MB + 100));

        assertThat(run(session, "head -c 2000000 /dev/zero > alone").limit()).isEqualTo(Limit.DISK);
        run(session, "touch kept; echo 'File too large'; exit 1");

        assertThat(output(session, "ls")).isEqualTo("kept\noutputs\n");
    }

    @Test
    void aRequestWithNoConversationLeavesOnlyTheFilesThatItMade() throws IOException {
        try (ShellSession session = session(builder -> builder)) {
            session.put("input", bytes("given"));
            output(session, "cp input output; touch /tmp/scratch draft");
            output(session, "rm draft");
        }

        assertThat(storedFiles()).containsExactly("output");
    }

    @Test
    void foldersAreCleanedUpByAgeAndThenByTotalSize() throws IOException {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        InstantSource time = now::get;
        ShellEngine shell = shell(builder -> {
            builder.settings.clock = time.withZone(ZoneOffset.UTC);
            return builder.maxAge(Duration.ofHours(2)).totalDisk(MB);
        });
        shell.session(null, "open").put("open", new ByteArrayInputStream(new byte[300_000]));
        for (String name : List.of("old", "newer", "newest")) {
            now.updateAndGet(instant -> instant.plus(Duration.ofMinutes(30)));
            try (ShellSession session = shell.session(null, name)) {
                session.put(name, new ByteArrayInputStream(new byte[300_000]));
            }
        }

        soon().untilAsserted(() -> assertThat(storedFiles()).containsExactlyInAnyOrder("open", "newer", "newest"));
        now.set(Instant.EPOCH.plus(Duration.ofMinutes(181)));
        soon().untilAsserted(() -> assertThat(storedFiles()).containsExactly("newest"));
    }

    @Test
    void worksAgainAfterACleanerTookTheTemporaryFolder() throws IOException {
        ShellSession session = shell().session(null, "chat");
        output(session, "true");

        Scratch.delete(temp.resolve("shell"));

        assertThat(output(session, "/skills/demo/scripts/hello.sh")).isEqualTo("hello from the skill\n");
    }

    @Test
    void badSettingsFailAtStartUpAndNameTheProperty() {
        // Without bubblewrap this skips the test, which it could not do from inside an assertion.
        Programs.bubblewrap();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shell(builder -> builder.mounts(List.of(temp))))
                .withMessageContaining("holds every conversation's working folder");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shell(builder -> builder.mounts(List.of(temp.resolve("missing")))))
                .withMessageContaining("skills.shell.mounts does not exist");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SkillShell.builder().memory(512))
                .withMessage("skills.shell.memory must be at least 16MB");
        assertThatIllegalStateException()
                .isThrownBy(() -> shell(builder -> builder.directory(temp.resolve("root/demo/SKILL.md"))))
                .withMessageContaining("skills.shell.directory");
    }

    @Test
    void oneTenantsCommandsLeaveSlotsForOthers() throws InterruptedException {
        CommandSlots slots = new CommandSlots(4);

        assertThat(List.of(take(slots, "a"), take(slots, "a"), take(slots, "a")))
                .containsExactly(true, true, false);
        assertThat(List.of(take(slots, "b"), take(slots, "b"), take(slots, "c")))
                .containsExactly(true, false, true);
        assertThat(take(slots, null)).isFalse();
        slots.release("a");
        slots.release("a");
        assertThat(List.of(take(slots, null), take(slots, null))).containsOnly(true);
    }

    private static boolean take(CommandSlots slots, String tenant) throws InterruptedException {
        return slots.acquire(tenant, System.nanoTime());
    }

    @Test
    void oneTenantsFilesNeverEvictTheFolderOfAnotherWithinItsShare() throws IOException {
        ShellEngine shell = shell(builder -> builder.totalDisk(MB));
        for (String name : List.of("small 1", "large 2", "large 3", "large 4")) {
            try (ShellSession session = shell.session(name.split(" ", -1)[0], name)) {
                session.put(name, new ByteArrayInputStream(new byte[300_000]));
            }
        }

        soon().untilAsserted(
                        () -> assertThat(storedFiles()).containsExactlyInAnyOrder("small 1", "large 3", "large 4"));
    }

    @Test
    void aRootsSharedFolderIsThereAndNeverAnotherRoots() throws IOException {
        for (String name : List.of("one", "two")) {
            write(name + "/" + name + "/SKILL.md", skillText(name) + "Run `sh ../_shared/helper.sh`.");
            write(name + "/_shared/helper.sh", "echo " + name);
        }
        Registry registry = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("one"))
                .addRoot(SkillScope.PROJECT, temp.resolve("two")));
        ShellEngine shell = shell();

        Result result = shell.session(null, null)
                .run(
                        registry.list(),
                        "for s in %s %s; do sh $s/../_shared/helper.sh; done"
                                .formatted(
                                        shell.directory(registry.require("one")),
                                        shell.directory(registry.require("two"))));

        assertThat(result.output()).isEqualTo("one\ntwo\n");
    }

    @Test
    void nodeFindsThePackagesInMountsByRequireAndByImport() throws IOException {
        assumeTrue(Files.exists(Path.of("/usr/bin/node")), "needs Node.js");
        write("a/node_modules/one/index.js", "module.exports = 1");
        write("b/lib/node_modules/@scope/two/index.js", "module.exports = 2");
        write("root/demo/a.mjs", "import one from 'one'; console.log(one)");
        write("root/demo/b.mjs", "import two from '@scope/two'; console.log(two)");
        String first = "node -p 'require(\"one\")'; node /skills/demo/a.mjs";

        assertThat(output(session(builder -> builder.mounts(List.of(temp.resolve("a")))), first))
                .isEqualTo("1\n1\n");
        assertThat(output(
                        session(builder -> builder.mounts(List.of(temp.resolve("a"), temp.resolve("b")))),
                        first + "; node /skills/demo/b.mjs"))
                .isEqualTo("1\n1\n2\n");
    }

    @Test
    void aMountedPythonEnvironmentAddsToTheSystemsPackages() throws IOException {
        Programs.need(Files.exists(Path.of("/usr/lib/python3/dist-packages/openpyxl")), "python3-openpyxl");
        Path venv = temp.resolve("venv");
        Host.ask(Duration.ofSeconds(30), List.of("/usr/bin/python3", "-m", "venv", "--without-pip", venv.toString()));
        try (Stream<Path> versions = Files.list(venv.resolve("lib"))) {
            Files.writeString(versions.findFirst().orElseThrow().resolve("site-packages/own.py"), "print('own')");
        }

        assertThat(output(session(builder -> builder.mounts(List.of(venv))), "python -c 'import own, openpyxl'"))
                .isEqualTo("own\n");
    }

    @Test
    void erasingATenantKeepsFailingWhileItsFilesAreLeft() throws IOException {
        ShellEngine shell = shell();
        Path home;
        try (WorkingFolder folder = shell.folders
                .open(new Workspaces.Owner("acme", "1", ""), true, Duration.ZERO)
                .orElseThrow()) {
            folder.abandon();
            home = folder.home;
        }

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> shell.deleteTenant("acme")).hasMessageContaining("Delete it by hand");
        }
        assertThat(output(shell.session("acme", "1"), "ls")).isEqualTo("outputs\n");
        Scratch.delete(home);
        shell.deleteTenant("acme");
    }

    @Test
    void aScriptThatLocksTheWorkingFolderItselfLosesNoFile() throws IOException {
        Sandbox real = sandbox();
        List<Path> folders = new ArrayList<>();
        // A script can do this only where it runs as the service's own user, and so not where the tests run as root.
        ShellSession session = session(builder -> builder.sandbox(job -> {
            Sandbox.Exit exit = real.run(job);
            folders.add(Host.permit(job.work(), "rw-r--r--"));
            return exit;
        }));

        assertThat(run(session, "echo kept > file").limit()).isNull();

        assertThat(Files.getPosixFilePermissions(folders.get(1))).contains(PosixFilePermission.OWNER_EXECUTE);
        assertThat(read(session.filesMade().get(0))).isEqualTo("kept\n");
    }

    @Test
    void aNameThatIsTooLongInBytesIsTheModelsMistake() {
        ShellSession session = session(builder -> builder);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> session.write("\u6587".repeat(100), bytes("")))
                .withMessageContaining("shorter path");
    }

    @Test
    void aSkillAndItsSharedFolderAreWhereItsInstructionsExpectThem() throws IOException {
        write(
                "root/demo/SKILL.md",
                skillText("demo") + "It needs ../_shared/lib.sh and https://example.com/a/skills/demo.");
        write("root/demo/scripts/run", ". $(cd $(dirname $0)/../.. && pwd)/_shared/lib.sh\r\n");
        write("root/_shared/lib.sh", "echo ran");
        demo = registry(builder -> builder.addRoot(SkillScope.PROJECT, temp.resolve("root")))
                .require("demo");
        ShellSession session = session(builder -> builder);

        assertThat(output(session, "ls")).isEqualTo("outputs\n");
        for (String folder : List.of("~/clawd/skills", "\"${HOME}/.claude\"/skills", ".agents/skills", "skills")) {
            assertThat(output(session, "sh " + folder + "/demo/scripts/run")).isEqualTo("ran\n");
        }
        output(session, "rm -r skills");
        assertThat(output(session, "(cd skills/demo-kit/demo/scripts && ls run); rm -r skills"))
                .isEqualTo("run\n");
        assertThat(output(session, "mkdir -p skills/demo && echo mine > skills/demo/SKILL.md"))
                .isEmpty();
        assertThat(output(session, "ls skills/demo # not skills/demo/scripts/run"))
                .isEqualTo("SKILL.md\n");
    }

    @Test
    void fileNamesAreKeptByAServiceWithNoLocale() throws Exception {
        sandbox();
        ProcessBuilder service = jvm(NoLocale.class, temp.toString());
        service.environment().put("LC_ALL", "C");

        assertThat(service.start().getInputStream()).asString(UTF_8).contains("outputs/周 +/é=given", "outputs/月=given");
    }

    static final class NoLocale extends ShellFixture {
        public static void main(String[] arguments) throws Exception {
            NoLocale test = new NoLocale();
            test.temp = Path.of(arguments[0]);
            test.writeSkill();
            ShellSession session = test.session(builder -> builder);
            session.put("a b/résumé+1%", bytes("given"));
            test.output(session, "cd outputs; mkdir '周 +'; cat '../a b/résumé+1%' | tee '周 +/é' 月");
            for (MadeFile file : session.filesMade()) {
                System.out.writeBytes((file.path() + "=" + read(file) + "\n").getBytes(UTF_8));
            }
            test.closeAll();
        }
    }
}
