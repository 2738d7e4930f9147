package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.Registry;
import io.skillregistry.TenantEraser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FolderStoreTest extends RepositoryFixture {

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    @Test
    void noOtherUserCanReadItAlsoIfAnEarlierReleaseMadeIt() throws IOException {
        assumeTrue(dir.getFileSystem().supportedFileAttributeViews().contains("posix"));
        start();
        repository.publish(skill("pdf", "One"));
        try (Stream<Path> all = Files.walk(dir.resolve("repository"))) {
            for (Path path :
                    all.filter(path -> !path.toString().endsWith(".lock")).toList()) {
                assertThat(mode(path)).as("%s", path).endsWith("---");
            }
        }
        Path files = Files.setPosixFilePermissions(
                dir.resolve("repository/files"), PosixFilePermissions.fromString("rwxr-xr-x"));
        settings.build();
        assertThat(mode(files)).isEqualTo("rwx------");
    }

    @Test
    void whileItIsUnmountedWhatWasReadIsServedAndNothingIsWrittenInItsPlace() throws IOException {
        settings.review(false);
        start();
        repository.publish(zip(
                "a/SKILL.md",
                text("a", "One"),
                "a/notes.md",
                "Notes",
                "b/SKILL.md",
                text("b", ""),
                "b/unread.md",
                "?"));
        assertThat(registry.require("a").open("notes.md")).hasContent("Notes");
        Files.move(dir.resolve("repository"), dir.resolve("away"));
        registry.reload();
        assertThat(registry.require("a").instructions()).isEqualTo("One");
        assertThat(registry.require("a").open("notes.md")).hasContent("Notes");
        assertThatThrownBy(() -> registry.require("b").open("unread.md")).hasStackTraceContaining("not mounted");
        assertThatThrownBy(() -> repository.publish(skill("c", ""))).hasMessageContaining("not mounted");
        assertThat(dir.resolve("repository")).doesNotExist();
    }

    @Test
    void aSweepThatACrashCutShortIsFinishedByTheNextReplica() throws IOException {
        start();
        repository.forTenant("acme").publish(skill("secret", "One"));
        repository.forTenant("acme").release("secret", 1);
        repository.publish(skill("pdf", "Kept"));
        // The newer of the tenant's entries is redacted first, and then this is in the way of the older one's.
        Path obstacle = write("repository/log/0000000001.json.tmp/file", "");
        assertThatThrownBy(() -> TenantEraser.of(registry).erase("acme")).hasMessageContaining("not deleted yet");
        assertThat(dir.resolve("repository/log/0000000002.json")).content().doesNotContain("secret");
        repository.release("pdf", 1);
        registry.close();
        Files.delete(obstacle);

        registrySettings = Registry.builder().inMemory();
        start();
        assertThat(repository.tenants()).isEmpty();
        registry.reload();
        try (Stream<Path> all = Files.walk(dir.resolve("repository"))) {
            assertThat(all.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("secret"));
        }
        assertThat(registry.require("pdf").instructions()).isEqualTo("Kept");
    }
}
