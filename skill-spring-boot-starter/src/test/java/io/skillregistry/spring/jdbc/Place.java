package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillState;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillRepositoryBuilder;
import io.skillregistry.spring.internal.Sha256;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Where a test's repository lies, a folder or a database, with ways to start replicas on it and to damage it. */
final class Place implements AutoCloseable {

    enum Kind {
        FOLDER,
        H2,
        POSTGRESQL,
        MARIADB;

        String newAddress(Path dir) {
            return this == FOLDER
                    ? dir.resolve("repository").toString()
                    : Server.valueOf(name()).newDatabase();
        }
    }

    /** One replica. Its connections are null on a folder. */
    record Service(SkillRepository repository, Registry registry, Faulty connections) {}

    final String address;

    /** Null for a folder. */
    final Cluster cluster;

    private final List<AutoCloseable> opened = new ArrayList<>();

    Place(String address) {
        this.address = address;
        this.cluster = address.startsWith("jdbc:") ? new Cluster(address) : null;
    }

    static String text(String name, String body) {
        return "---\nname: \"" + name + "\"\ndescription: A skill.\n---\n" + body;
    }

    /** Returns a zip of one skill with a body, and a reference that holds the same text. */
    static InputStream skill(String name, String body) {
        return zip("SKILL.md", text(name, body), "references/a.md", body);
    }

    /** Takes each entry's name and then its text. */
    static InputStream zip(String... entries) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (int i = 0; i < entries.length; i += 2) {
                zip.putNextEntry(new ZipEntry(entries[i]));
                zip.write(entries[i + 1].getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    /** Starts a replica that polls only when a test reloads it. */
    Service start(String actor) {
        return start(actor, settings -> settings);
    }

    Service start(String actor, UnaryOperator<SkillRepositoryBuilder> settings) {
        return start(actor, settings, registry -> registry);
    }

    Service start(String actor, UnaryOperator<SkillRepositoryBuilder> settings, UnaryOperator<RegistryBuilder> more) {
        SkillRepositoryBuilder builder = SkillRepository.builder().pollInterval(Duration.ofDays(1));
        Faulty connections = cluster == null ? null : new Faulty(cluster.pool());
        if (cluster == null) {
            builder.directory(Path.of(address));
        } else {
            Database database = new Database(connections, Duration.ofSeconds(30), Schema.REPOSITORY);
            opened.add(database);
            Schema.require(database, () -> true);
            builder.store(new JdbcRepositoryStore(database, cluster.properties.registryId()));
        }
        SkillRepository repository = settings.apply(builder).build();
        Registry registry = more.apply(Registry.builder().inMemory())
                .defaultState(SkillState.ACTIVE)
                .actor(() -> actor)
                .addSource(repository.source())
                .addSource(repository.tenantSource())
                .build();
        opened.add(0, registry);
        return new Service(repository, registry, connections);
    }

    long storedFiles() throws IOException {
        if (cluster != null) {
            return cluster.count("skill_repository_file WHERE part_number = 0");
        }
        try (Stream<Path> all = Files.walk(Path.of(address, "files"))) {
            return all.filter(Files::isRegularFile).count();
        }
    }

    void overwriteFile(String hash, String text) throws IOException {
        if (cluster == null) {
            Files.writeString(Path.of(address, "files", hash.substring(0, 2), hash), text);
        } else {
            cluster.jdbc.update(
                    "UPDATE skill_repository_file SET content = ? WHERE file_hash = ?", text.getBytes(UTF_8), hash);
        }
    }

    void deleteEntry(int number) throws IOException {
        if (cluster == null) {
            Files.delete(Path.of(address, "log", String.format(Locale.ROOT, "%010d.json", number)));
        } else {
            cluster.jdbc.update("DELETE FROM skill_repository_log WHERE entry_number = ?", number);
        }
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
        if (cluster != null) {
            cluster.close();
        }
    }

    /** Returns all that is stored, with each byte as one character. */
    String everything() throws IOException {
        if (cluster != null) {
            return Stream.of("skill_repository_log", "skill_repository_file")
                    .flatMap(table -> cluster
                            .jdbc
                            .query("SELECT content FROM " + table, (row, n) -> new String(row.getBytes(1), ISO_8859_1))
                            .stream())
                    .collect(Collectors.joining());
        }
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of(address))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append(Files.readString(file, ISO_8859_1));
            }
        }
        return all.toString();
    }

    /** Edits an entry as a person would, who in a database also mends its hash. */
    void editEntry(int number, UnaryOperator<String> edit) throws IOException {
        if (cluster == null) {
            Path file = Path.of(address, "log", String.format(Locale.ROOT, "%010d.json", number));
            Files.writeString(file, edit.apply(Files.readString(file)));
        } else {
            byte[] old = cluster.jdbc.queryForObject(
                    "SELECT content FROM skill_repository_log WHERE entry_number = ?", byte[].class, number);
            byte[] edited = edit.apply(new String(old, UTF_8)).getBytes(UTF_8);
            cluster.jdbc.update(
                    "UPDATE skill_repository_log SET content = ?, entry_hash = ? WHERE entry_number = ?",
                    edited,
                    Sha256.hex(edited),
                    number);
        }
    }

    /** Deletes the copy of the last entry, which a restore takes back in time along with the log. */
    void deleteHead() throws IOException {
        if (cluster == null) {
            Files.delete(Path.of(address, "log", ".head"));
        } else {
            deleteEntry(-1);
        }
    }
}
