package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A state change on the file store, and bare writes of the same bytes. */
@SuppressWarnings("NullAway.Init")
public class WriteBenchmark extends Cases {

    static final int SET_STATE = 0;
    static final int BARE = 1;
    static final int BARE_WITH_FOLDER = 2;

    @Param("")
    String tree;

    @Param("10")
    int entries;

    private Registry registry;
    private String name;
    private Path copy;
    private byte[] bytes;
    private boolean active;

    @Setup
    public void start() throws IOException {
        List<String> names = Floors.list(Path.of(tree)).stream()
                .map(folder -> folder.getFileName().toString())
                .sorted()
                .limit(entries)
                .toList();
        name = names.get(entries / 2);
        Path project = Ours.newProject();
        Path file = project.resolve(".san/skills.json");
        copy = file.resolveSibling("bare.json");
        ObjectNode document = JsonMapper.shared().createObjectNode();
        ObjectNode states = document.putObject("skills");
        names.forEach(each -> states.put(each, "enable"));
        Trees.write(file, document.toString());
        registry = Ours.builder(Path.of(tree), project).build();
        setState();
        bytes = Files.readAllBytes(file);
        Ours.check(registry.statesAt(StateScope.PROJECT).size() == entries, "The state file was not read");
    }

    @Benchmark
    public void write() throws IOException {
        switch (current) {
            case SET_STATE -> setState();
            case BARE -> bare();
            default -> bareWithFolder();
        }
    }

    private void setState() {
        active = !active;
        Ours.flip(registry, name, StateScope.PROJECT, active);
    }

    private void bare() throws IOException {
        Path temporary = copy.resolveSibling("bare.tmp");
        try (FileChannel out = FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                out.write(rest);
            }
            out.force(true);
        }
        Files.move(temporary, copy, StandardCopyOption.ATOMIC_MOVE);
    }

    private void bareWithFolder() throws IOException {
        bare();
        try (FileChannel folder = FileChannel.open(copy.resolveSibling(""), StandardOpenOption.READ)) {
            folder.force(true);
        }
    }
}
