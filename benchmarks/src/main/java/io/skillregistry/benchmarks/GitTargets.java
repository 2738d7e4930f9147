package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The section that measures the git source. It needs the git program, which makes the repositories. */
record GitTargets(Options options, Trees trees, Jvms jvms, Report report) {

    void run() throws Exception {
        int few = options.size(100);
        int many = options.size(10_000);
        report.section(
                "Git with " + Report.count(many) + " skills",
                "The remote is a packed `file:` repository, so JGit does the server's work too, in the same JVM and"
                        + " within the time. A commit's time runs from the start of the fetch until the registry serves"
                        + " it. The fetch ends when the commit's changed paths have been read. The cache is written afterwards, in the background.");
        List<Figure> times = jvms.jmh(
                "GitBenchmark.run",
                Jvms.Pace.DISK,
                GitBenchmark.COMMIT + 1,
                Map.of("tree", trees.of(many), "smallerRepository", repository(few), "repository", repository(many)));
        Figure cache = times.get(GitBenchmark.CACHE);
        Figure commit = times.get(GitBenchmark.COMMIT);
        report.targets();
        report.atMostTimes("Warm load from the cache", cache, "folder", times.get(GitBenchmark.FOLDER), 1.5);
        report.atMostTimes(
                "Idle poll",
                times.get(GitBenchmark.POLL_LARGER),
                few + " skills",
                times.get(GitBenchmark.POLL_SMALLER),
                1.5);
        List<Figure> served = CommitTimes.measure(repository(few), repository(many), 40 * options.effort());
        report.atMostTimes(
                "A commit that changes one skill, after the fetch", served.get(1), few + " skills", served.get(0), 3);
        report.beside("A commit that changes one skill", commit, "load from the remote", times.get(GitBenchmark.CLONE));
    }

    private Path repository(int size) throws IOException, InterruptedException {
        String tree = "--work-tree=" + trees.of(size);
        return trees.kept("git-" + size, folder -> {
            git(folder, "", "init", "-q", "--bare");
            git(folder, "", "--git-dir=.", tree, "add", "-A");
            git(folder, "", "--git-dir=.", tree, "commit", "-q", "-m", "Add the skills");
            git(folder, "", "gc", "-q");
        });
    }

    /** Runs git in a folder, with none of the machine's settings, and returns what it prints. */
    static String git(Path folder, String input, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().putAll(Map.of("GIT_CONFIG_NOSYSTEM", "1", "GIT_CONFIG_GLOBAL", folder + "/none"));
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        Ours.check(process.onExit().join().exitValue() == 0, command + " failed: " + output);
        return output;
    }

    /** Commits a new description for one skill of a bare repository. */
    static void commit(Path bare, String name, String description) throws IOException {
        String file = git(
                bare,
                "---\nname: " + name + "\ndescription: " + description + "\n---\nInstructions.\n",
                "hash-object",
                "-w",
                "--stdin");
        git(bare, "", "update-index", "--cacheinfo", "100644," + file + "," + name + "/SKILL.md");
        git(
                bare,
                "",
                "update-ref",
                "HEAD",
                git(bare, "Edit", "commit-tree", "-p", "HEAD", git(bare, "", "write-tree")));
    }
}
