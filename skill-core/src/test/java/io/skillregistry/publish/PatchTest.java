package io.skillregistry.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PatchTest extends RepositoryFixture {

    @Test
    void aPatchShowsEachChangedLineAndNamesWhatItCannotShow() {
        start();
        repository.publish(
                zip("SKILL.md", text("a", "1\n2\n3\n4\n5\n6\n7\n8\n"), "gone", "x\n", "same", "y", "ends", "z\n"));
        repository.release("a", 1);
        repository.publish(zip(
                "SKILL.md",
                text("a", "1\n2\n3\n4\nfive\n6\n7\n8\n"),
                "same",
                "y",
                "ends",
                "z",
                "image",
                "\0",
                "scripts/run",
                "@@\n",
                "big",
                "x".repeat(5 << 20)));
        assertThat(repository.patch("a", 2)).isEqualTo("""
                diff --git a/SKILL.md b/SKILL.md
                --- a/SKILL.md
                +++ b/SKILL.md
                @@ -6,7 +6,7 @@
                 2
                 3
                 4
                -5
                +five
                 6
                 7
                 8
                diff --git a/big b/big
                new file mode 100644
                Files /dev/null and b/big differ, and are too large to show. Export the version.
                diff --git a/ends b/ends
                --- a/ends
                +++ b/ends
                @@ -1,1 +1,1 @@
                -z
                +z
                \\ No newline at end of file
                diff --git a/image b/image
                new file mode 100644
                Binary files /dev/null and b/image differ
                diff --git a/scripts/run b/scripts/run
                new file mode 100755
                --- /dev/null
                +++ b/scripts/run
                @@ -0,0 +1,1 @@
                +@@
                diff --git a/gone b/gone
                deleted file mode 100644
                --- a/gone
                +++ /dev/null
                @@ -1,1 +0,0 @@
                -x
                """);
        assertThat(repository.patch("a", 1)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {50_000, 200_000})
    void aFileThatIsTooLongToSearchShowsAsReplaced(int lines) {
        start();
        repository.publish(zip("SKILL.md", text("a", ""), "long", "a\n".repeat(lines)));
        repository.release("a", 1);
        repository.publish(zip("SKILL.md", text("a", ""), "long", "b\n".repeat(lines)));
        assertThat(repository.patch("a", 2))
                .contains("@@ -1," + lines + " +1," + lines + " @@\n-a\n")
                .endsWith("+b\n");
    }

    @Test
    void aChangeInBytesThatAreNotTextIsNamed() throws IOException {
        start();
        Path data = write("pdf/SKILL.md", text("pdf", "")).resolveSibling("data.txt");
        for (int invalid : List.of(0xF8, 0xF9)) {
            Files.write(data, new byte[] {'a', 'b', (byte) invalid});
            repository.publish(dir.resolve("pdf"));
        }
        repository.release("pdf", 1);

        assertThat(repository.patch("pdf", 2)).contains("Binary files a/data.txt and b/data.txt differ");
    }

    @Test
    void aLongFileShowsOnlyItsChangedLines() {
        start();
        String data = IntStream.range(0, 30_000).mapToObj(i -> i + "\n").collect(Collectors.joining());
        repository.publish(zip("SKILL.md", text("a", ""), "long", data));
        repository.release("a", 1);
        repository.publish(zip("SKILL.md", text("a", ""), "long", "first\n" + data + "last\n"));
        assertThat(repository.patch("a", 2).lines().filter(line -> line.matches("[+-]\\w+")))
                .containsExactly("+first", "+last");
    }
}
