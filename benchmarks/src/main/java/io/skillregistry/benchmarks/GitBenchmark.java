package io.skillregistry.benchmarks;

import io.skillregistry.GitSource;
import io.skillregistry.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Loads and follows a repository that holds a tree, beside a load of the tree itself. */
@SuppressWarnings("NullAway.Init")
public class GitBenchmark extends Cases {

    static final int FOLDER = 0;
    static final int CACHE = 1;
    static final int CLONE = 2;
    static final int POLL_SMALLER = 3;
    static final int POLL_LARGER = 4;
    static final int COMMIT = 5;

    @Param("")
    String tree;

    @Param("")
    String smallerRepository;

    @Param("")
    String repository;

    private Path cache;
    private Path edited;
    private GitSource smaller;
    private GitSource larger;
    private Registry following;
    private @Nullable Registry loaded;
    private String name;
    private int edits;

    @Setup
    public void start() throws Exception {
        cache = Ours.newProject();
        edited = Ours.newProject();
        GitTargets.git(edited, "", "clone", "-q", "--bare", repository, ".");
        GitTargets.git(edited, "", "read-tree", "HEAD");
        registry(source(repository).cacheDir(cache).build()).close();
        smaller = source(smallerRepository).cacheDir(Ours.newProject()).build();
        registry(smaller);
        larger = source(edited.toString()).cacheDir(Ours.newProject()).build();
        following = registry(larger);
        name = following.list().get(following.count() / 2).name();
    }

    private static GitSource.Builder source(String uri) {
        return GitSource.builder(uri).pollInterval(Duration.ZERO).timeout(Duration.ofMinutes(5));
    }

    private static Registry registry(GitSource source) throws IOException {
        Path empty = Files.createDirectories(Path.of(System.getProperty("java.io.tmpdir"), "no-skills"));
        return Ours.builder(empty).addSource(source).build();
    }

    @Setup(Level.Invocation)
    public void commit() throws Exception {
        if (current == COMMIT) {
            GitTargets.commit(edited, name, "Edit " + ++edits);
        }
    }

    @Benchmark
    public Object run() throws Exception {
        switch (current) {
            case FOLDER -> loaded = Ours.builder(Path.of(tree)).build();
            case CACHE -> loaded = registry(source(repository).cacheDir(cache).build());
            case CLONE -> loaded = registry(source(repository).build());
            case POLL_SMALLER -> smaller.refresh();
            default -> larger.refresh();
        }
        return (loaded == null ? following : loaded).list();
    }

    @TearDown(Level.Invocation)
    public void check() {
        if (loaded != null) {
            Ours.check(loaded.count() == following.count(), "A load missed skills");
            loaded.close();
            loaded = null;
        }
        Ours.check(
                !smaller.status().containsKey("failure") && !larger.status().containsKey("failure"), "A fetch failed");
        Ours.check(
                edits == 0 || following.require(name).description().equals("Edit " + edits), "The commit was missed");
    }
}
