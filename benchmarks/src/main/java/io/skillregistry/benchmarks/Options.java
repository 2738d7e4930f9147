package io.skillregistry.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The command line, which {@code benchmarks/run} describes. */
record Options(Path skills, @Nullable Path data, boolean oursOnly, boolean small, int effort, List<String> sections) {

    static Options parse(String... args) {
        Deque<String> rest = new ArrayDeque<>(List.of(args));
        Path skills = folder(rest.poll(), "The first argument");
        Path data = null;

        boolean oursOnly = false;
        boolean small = false;
        int effort = 1;
        List<String> sections = new ArrayList<>();
        while (!rest.isEmpty()) {
            String arg = rest.remove();
            switch (arg) {
                case "--data" -> data = folder(rest.poll(), "--data");

                case "--ours" -> oursOnly = true;
                case "--small" -> small = true;
                case "--effort" -> effort = effort(rest.poll());
                case "--no-build" -> {}
                default -> sections.add(arg);
            }
        }
        return new Options(skills, data, oursOnly, small, effort, sections);
    }

    private static Path folder(@Nullable String path, String what) {
        if (path == null || !Files.isDirectory(Path.of(path))) {
            throw new IllegalArgumentException(what + " must name a folder.");
        }
        return Path.of(path).toAbsolutePath();
    }

    private static int effort(@Nullable String text) {
        if (text == null || !text.matches("[1-9][0-9]?")) {
            throw new IllegalArgumentException("--effort takes a number from 1 to 99.");
        }
        return Integer.parseInt(text);
    }

    /** Returns the size that this run uses where a target names the given one. */
    int size(int full) {
        return small ? full / 10 : full;
    }

    Optional<Path> dataFile(String name) {
        return Optional.ofNullable(data).map(folder -> folder.resolve(name)).filter(Files::exists);
    }

    List<Contender> contenders() {
        return oursOnly ? List.of(Contender.OURS) : List.of(Contender.values());
    }
}
