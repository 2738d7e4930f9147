package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The time from the end of a fetch until the registry serves a commit that changes one skill. */
final class CommitTimes {

    private static final int WARM_UP = 100;

    private CommitTimes() {}

    /** Takes turns between the repositories in a JVM with every compiler, and returns a figure for each. */
    static List<Figure> measure(Path few, Path many, int rounds) throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Duser.home=" + Ours.newProject(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        CommitTimes.class.getName(),
                        String.valueOf(rounds),
                        few.toString(),
                        many.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        Ours.check(process.waitFor() == 0, "The measuring JVM failed");
        return Stream.of("0\t", "1\t")
                .map(side -> Figure.of(
                        lines.stream()
                                .filter(line -> line.startsWith(side))
                                .map(line -> Double.valueOf(line.substring(2)))
                                .toList(),
                        true))
                .toList();
    }

    public static void main(String[] arguments) throws Exception {
        List<Path> clones = List.of(Ours.newProject(), Ours.newProject());
        List<GitSource> sources = new ArrayList<>();
        List<Registry> registries = new ArrayList<>();
        for (Path clone : clones) {
            GitTargets.git(clone, "", "clone", "-q", "--bare", arguments[1 + sources.size()], ".");
            GitTargets.git(clone, "", "read-tree", "HEAD");
            GitSource source = GitSource.builder(clone.toString())
                    .pollInterval(Duration.ZERO)
                    .timeout(Duration.ofMinutes(5))
                    .build();
            sources.add(source);
            registries.add(Registry.builder().inMemory().addSource(source).build());
        }
        List<String> names = registries.stream()
                .map(registry -> registry.list().get(registry.count() / 2).name())
                .toList();
        for (int round = -WARM_UP; round < Integer.parseInt(arguments[0]); round++) {
            for (int side = 0; side < clones.size(); side++) {
                GitTargets.commit(clones.get(side), names.get(side), "Edit " + round);
                sources.get(side).refresh();
                String served = registries.get(side).require(names.get(side)).description();
                Instant now = Instant.now();
                Ours.check(served.equals("Edit " + round), "The commit was missed");
                if (round >= 0) {
                    System.out.println(side + "\t"
                            + Duration.between(
                                            Instant.parse(requireNonNull(
                                                    sources.get(side).status().get("lastFetch"))),
                                            now)
                                    .toNanos());
                }
            }
        }
        registries.forEach(Registry::close);
        for (Path clone : clones) {
            FileSystemUtils.deleteRecursively(clone);
        }
    }
}
