package io.skillregistry;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/** A repository that the git program writes, and a server for it that wants a login. */
@Tag("process")
abstract class GitFixture extends Fixture {

    Path repo;
    GitHttpServer server;
    GitSource source;

    @BeforeAll
    static void needsGit() throws InterruptedException {
        try {
            new ProcessBuilder("git", "--version").start().waitFor();
        } catch (IOException e) {
            assumeTrue("true".equals(System.getenv("CI")), "git is not installed");
            throw new AssertionError("git is not installed", e);
        }
    }

    @BeforeEach
    void startServer() throws Exception {
        repo = Files.createDirectories(dir.resolve("served/skills.git"));
        git("init", "-q", "-b", "main", "--template=");
        server = new GitHttpServer(dir.resolve("served"), null);
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    /** Starts git with none of the machine's settings. */
    static ProcessBuilder gitCommand(Path folder, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("git", "-c", "user.name=Test", "-c", "user.email=test@example.com"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().put("GIT_CONFIG_NOSYSTEM", "1");
        builder.environment().put("GIT_CONFIG_GLOBAL", folder.resolve("none").toString());
        return builder;
    }

    String git(String... arguments) throws Exception {
        return output(gitCommand(repo, arguments).redirectErrorStream(true)).strip();
    }

    /** Runs git with this text as its input. */
    String gitReading(String input, String... arguments) throws Exception {
        return output(gitCommand(repo, arguments)
                        .redirectErrorStream(true)
                        .redirectInput(write(dir.resolve("input"), input).toFile()))
                .strip();
    }

    String commit() throws Exception {
        git("add", "-A");
        git("commit", "-q", "--allow-empty", "-m", "Change");
        return git("rev-parse", "HEAD");
    }

    /** Commits one skill with this description. */
    String commit(String name, String description) throws Exception {
        skill(repo.resolve(name), name, description);
        return commit();
    }

    GitSource.Builder remote() {
        return GitSource.builder(server.uri())
                .username(GitHttpServer.USER)
                .password(GitHttpServer.TOKEN)
                .pollInterval(Duration.ZERO);
    }

    GitSource.Builder cached() {
        return remote().cacheDir(dir.resolve("cache"));
    }

    List<Path> cacheFiles() throws IOException {
        try (Stream<Path> files = Files.list(dir.resolve("cache"))) {
            return files.toList();
        }
    }

    Registry open(GitSource.Builder git) {
        source = git.build();
        return open(builder().inMemory().defaultState(SkillState.ACTIVE).addSource(source));
    }
}
