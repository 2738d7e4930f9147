package io.skillregistry.internal.content;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {

    private static final List<String> STEPS = List.of("..", "..", ".", "a", "b", "link", "missing");
    private static final List<String> FOLDERS = List.of("", "a/", "b/", "a/a/", "a/b/");

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkEndsWhereItDoesOnDisk(@TempDir Path temp) throws IOException {
        Random random = new Random(36);
        int ends = 0;
        for (int round = 0; round < 200; round++) {
            Path top = temp.toRealPath().resolve(round + "/1/2/3/top");
            Map<String, Manifest.Entry> entries = new HashMap<>();
            for (String folder : FOLDERS) {
                String target = random.ints(1 + random.nextInt(3), 0, STEPS.size())
                        .mapToObj(STEPS::get)
                        .collect(joining("/"))
                        .replaceFirst("(/\\.)+$", "");
                Files.createFile(Files.createDirectories(top.resolve(folder)).resolve("file"));
                Files.createSymbolicLink(top.resolve(folder + "link"), Path.of(target));
                entries.put(folder + "file", new Manifest.File("", 0, false));
                entries.put(folder + "link", new Manifest.Link(target));
            }
            Manifest files = Manifest.EMPTY.with(entries);

            for (String folder : FOLDERS) {
                Links.End end = Links.follow(files, folder + "link", path -> files.get(path) != null);
                Path link = top.resolve(folder + "link");
                Optional<Path> onDisk = Files.exists(link) ? Optional.of(link.toRealPath()) : Optional.empty();

                assertThat(end.failure() == null ? top.resolve(end.path()) : null)
                        .as("%slink among %s", folder, entries)
                        .isEqualTo(onDisk.filter(real -> real.startsWith(top)).orElse(null));
                ends += end.failure() == null ? 1 : 0;
            }
        }
        assertThat(ends).isBetween(200, 800);
    }

    @Test
    void aFewLongTargetsInARowAreNotFollowedToTheirEnd() {
        Map<String, Manifest.Entry> entries = new HashMap<>(Map.of("a/file", new Manifest.File("", 0, false)));
        for (int i = 0; i < 5; i++) {
            entries.put("link" + i, new Manifest.Link("a/../".repeat(400) + (i == 0 ? "a/file" : "link" + (i - 1))));
        }
        Manifest files = Manifest.EMPTY.with(entries);

        assertThat(Links.follow(files, "link1", any -> true)).isEqualTo(new Links.End("a/file", null));
        assertThat(Links.follow(files, "link4", any -> true).failure()).isEqualTo(Links.DeadEnd.CIRCLE);
    }
}
