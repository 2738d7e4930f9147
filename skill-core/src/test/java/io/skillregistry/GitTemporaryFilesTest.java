package io.skillregistry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Looks at the unnamed files that hold a source's objects, which only Linux shows. */
@EnabledOnOs(OS.LINUX)
class GitTemporaryFilesTest extends GitFixture {

    /** Returns the open stores' descriptors, by the names that the files had. */
    private static Map<String, Path> stores() throws IOException {
        Map<String, Path> stores = new HashMap<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                try {
                    stores.put(Files.readSymbolicLink(descriptor).toString(), descriptor);
                } catch (NoSuchFileException ignored) {
                    // Another thread has closed it.
                }
            }
        }
        stores.keySet().removeIf(name -> !name.endsWith("/blobs (deleted)"));
        return stores;
    }

    @Test
    void aFetchThatFailsOrFindsNothingNewLeavesNoFileOpen() throws Exception {
        commit("a", "Good.");
        open(cached()).close();
        Registry registry = open(cached());
        registry.reload();
        Set<String> before = stores().keySet();

        registry.reload();
        server.goDown();
        registry.reload();

        // The poll that follows a start from the cache may still be at work.
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(5))
                .until(() -> before.containsAll(stores().keySet()));
    }

    private static boolean anyStoreHolds(String text) throws IOException {
        for (Path store : stores().values()) {
            try {
                if (Files.readString(store, ISO_8859_1).contains(text)) {
                    return true;
                }
            } catch (NoSuchFileException ignored) {
                // It has been closed meanwhile.
            }
        }
        return false;
    }

    @Test
    void whatAForcePushRemovedIsGoneAtTheNextFetchOnceNoSkillIsServedFromIt() throws Exception {
        String secret = "hunter2 " + UUID.randomUUID();
        commit("same", "Stays.");
        String clean = commit("a", "Good.");
        write(repo.resolve("a/password.txt"), secret);
        commit();
        Registry registry = open(remote());
        Skill held = registry.require("same");

        git("reset", "-q", "--hard", clean);
        write(repo.resolve("a/SKILL.md"), "");
        commit();
        registry.reload();
        registry.reload();
        assertThat(registry.require("a").instructions()).contains("Body of a.");
        assertThat(anyStoreHolds(secret)).isTrue();

        commit("a", "Mended.");
        registry.reload();
        registry.reload();

        assertThat(anyStoreHolds(secret)).isFalse();
        assertThat(held.instructions()).contains("Body of same.");
    }

    @Test
    void aRefusedCommitIsGoneOnceAForcePushHasTakenItBack() throws Exception {
        String secret = "hunter2 " + UUID.randomUUID();
        String clean = commit("a", "Good.");
        Registry registry = open(remote().maxSize(10_000));
        write(repo.resolve("a/password.txt"), secret);
        for (int i = 0; i < 4; i++) {
            write(repo.resolve("a/data" + i), "x".repeat(3000));
        }
        commit();
        registry.reload();
        assertThat(source.status()).containsEntry("commit", clean).containsKey("failure");
        assertThat(anyStoreHolds(secret)).isTrue();

        git("reset", "-q", "--hard", clean);
        registry.reload();
        registry.reload();

        assertThat(anyStoreHolds(secret)).isFalse();
        assertThat(registry.require("a").instructions()).contains("Body of a.");
    }
}
