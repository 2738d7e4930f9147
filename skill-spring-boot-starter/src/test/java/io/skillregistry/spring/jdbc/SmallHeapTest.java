package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.internal.Sha256;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uploads within the limits, in a JVM whose heap is smaller than they are. */
@Tag("process")
class SmallHeapTest {

    private static final int VERSIONS = 49;

    static final class Uploader {
        public static void main(String[] arguments) throws Exception {
            try (Place place = new Place(arguments[1])) {
                SkillRepository repository = place.start("ada").repository();
                if (arguments[0].equals("large")) {
                    Cluster.together(
                            8,
                            i -> repository.release(
                                    "s" + i, repository.publish(large(i)).get(0).number()));
                    List<InputStream> downloads = IntStream.range(0, 8)
                            .mapToObj(i -> repository.open("s" + i, 1, "data.bin"))
                            .toList();
                    long firstBytes = 0;
                    for (InputStream download : downloads) {
                        try (download) {
                            firstBytes += download.read();
                        }
                    }
                    System.out.println("done>" + repository.names().size() + " " + firstBytes);
                } else if (arguments[0].equals("review")) {
                    repository.publish(Path.of(arguments[1]).resolveSibling("bulky"));
                    int patch = repository.patch("bulky", 1).length();
                    try (InputStream zip = repository.export("bulky", 1)) {
                        long exported = zip.transferTo(OutputStream.nullOutputStream());
                        System.out.println("done>" + (patch >> 20) + " " + (exported >> 20));
                    }
                } else {
                    System.out.println("done>"
                            + repository.forTenant("acme").pending().stream()
                                    .mapToInt(version -> version.files().size())
                                    .sum());
                }
                // It must be alive while the test waits for its line.
                System.in.read();
            }
        }

        private static InputStream large(int number) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
                zip.putNextEntry(new ZipEntry("SKILL.md"));
                zip.write(Place.text("s" + number, "").getBytes(UTF_8));
                zip.putNextEntry(new ZipEntry("data.bin"));
                zip.write(number);
                for (int megabytes = 0; megabytes < 29; megabytes++) {
                    zip.write(new byte[1 << 20]);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new ByteArrayInputStream(bytes.toByteArray());
        }

        private Uploader() {}
    }

    private static String run(String job, int heapMegabytes, Place place) throws Exception {
        Jvm jvm = new Jvm(System.getProperty("java.class.path"), heapMegabytes, Uploader.class, job, place.address);
        try {
            jvm.says("done", 1);
            return jvm.said("done").get(0);
        } finally {
            jvm.kill();
        }
    }

    @Test
    void eightLargeUploadsAndDownloadsAtOnceFit(@TempDir Path dir) throws Exception {
        try (Place place = new Place(Place.Kind.POSTGRESQL.newAddress(dir))) {
            assertThat(run("large", 128, place)).isEqualTo("8 28");
        }
    }

    @Test
    void millionsOfLinesAreComparedAndALargeVersionIsExported(@TempDir Path dir) throws Exception {
        Path skill = Files.createDirectories(dir.resolve("bulky"));
        Files.writeString(skill.resolve("SKILL.md"), Place.text("bulky", ""));
        Files.writeString(skill.resolve("lines.txt"), "\n".repeat(2 << 20));
        byte[] noise = new byte[4 << 20];
        for (int i = 0; i < 6; i++) {
            new Random(i).nextBytes(noise);
            Files.write(skill.resolve("noise" + i), noise);
        }
        try (Place place = new Place(dir.resolve("repository").toString())) {
            assertThat(run("review", 56, place)).isEqualTo("4 24");
        }
    }

    /** The entries are written as 0.2.0 wrote them, since uploading them would take a minute. */
    @Test
    void aHistoryWithMoreInItsListsThanTheHeapHoldsOpens(@TempDir Path dir) throws Exception {
        Path log = Files.createDirectories(dir.resolve("repository/log"));
        String file = "\":{\"sha256\":\"" + Sha256.hex(new byte[0]) + "\",\"size\":0,\"executable\":false}";
        String deep = ("d".repeat(250) + "/").repeat(3) + "f".repeat(240);
        String files =
                IntStream.range(0, 900).mapToObj(i -> ",\"" + i + deep + file).collect(Collectors.joining());
        String previous = "";
        for (int number = 1; number <= VERSIONS; number++) {
            byte[] entry = ("{\"format\":1,\"previous\":\"" + previous
                            + "\",\"tenant\":\"acme\",\"actor\":\"\",\"time\":\"2026-01-01T00:00:00Z\",\"steps\":[{\"action\":\"published\",\"name\":\"a\",\"number\":"
                            + number + ",\"folder\":\"a" + number + "\",\"problems\":[],\"files\":{\"SKILL.md" + file
                            + files + "}}]}")
                    .getBytes(UTF_8);
            Files.write(log.resolve(String.format(Locale.ROOT, "%010d.json", number)), entry);
            previous = Sha256.hex(entry);
        }
        try (Place place = new Place(dir.resolve("repository").toString())) {
            assertThat(run("list", 48, place)).isEqualTo(String.valueOf(VERSIONS * 901));
        }
    }
}
