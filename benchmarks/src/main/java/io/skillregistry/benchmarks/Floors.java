package io.skillregistry.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** The least that each job can cost, with no checks. It uses no lambdas, which a fresh JVM would pay for. */
final class Floors {

    record Entry(String name, String description) {}

    private Floors() {}

    static List<Entry> parse(Path root) throws Exception {
        return onTwoThreads(root, new Parser(), new Parser());
    }

    /** Walks every folder, with a stat of every file. */
    static List<Long> walk(Path root) throws Exception {
        return onTwoThreads(root, new Walker(), new Walker());
    }

    static List<Path> list(Path folder) throws IOException {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            for (Path entry : stream) {
                entries.add(entry);
            }
        }
        return entries;
    }

    private interface Job<T> {
        T on(Path folder) throws IOException;
    }

    private record Share<T>(List<Path> folders, AtomicInteger next, Job<T> job) implements Callable<List<T>> {
        @Override
        public List<T> call() throws IOException {
            List<T> results = new ArrayList<>();
            for (int i = next.getAndIncrement(); i < folders.size(); i = next.getAndIncrement()) {
                results.add(job.on(folders.get(i)));
            }
            return results;
        }
    }

    private static <T> List<T> onTwoThreads(Path root, Job<T> here, Job<T> there) throws Exception {
        List<Path> folders = list(root);
        AtomicInteger next = new AtomicInteger();
        FutureTask<List<T>> other = new FutureTask<>(new Share<>(folders, next, there));
        new Thread(other).start();
        List<T> results = new Share<>(folders, next, here).call();
        results.addAll(other.get());
        return results;
    }

    private static final class Parser implements Job<Entry> {
        private final byte[] buffer = new byte[4096];
        private final Yaml yaml = new Yaml(new SafeConstructor(new LoaderOptions()));

        @Override
        public Entry on(Path folder) throws IOException {
            Path file = folder.resolve("SKILL.md");
            String text;
            try (InputStream in = Files.newInputStream(file)) {
                text = new String(buffer, 0, in.read(buffer), UTF_8);
            }
            if (!text.contains("\n---")) {
                text = Files.readString(file);
            }
            Map<String, Object> keys = yaml.load(text.substring(4, text.indexOf("\n---")));
            return new Entry(String.valueOf(keys.get("name")), String.valueOf(keys.get("description")));
        }
    }

    private static final class Walker extends SimpleFileVisitor<Path> implements Job<Long> {
        private long bytes;

        @Override
        public Long on(Path folder) throws IOException {
            bytes = 0;
            Files.walkFileTree(folder, this);
            return bytes;
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            bytes += attributes.size();
            return FileVisitResult.CONTINUE;
        }
    }
}
