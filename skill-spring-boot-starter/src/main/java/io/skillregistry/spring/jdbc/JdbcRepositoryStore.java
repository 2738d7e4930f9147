package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import io.skillregistry.publish.RepositoryStore;
import io.skillregistry.spring.internal.Sha256;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Published versions in the database. The log's primary key decides between replicas, so no row is ever locked for long. */
final class JdbcRepositoryStore implements RepositoryStore, AutoCloseable {

    /** A file is stored in parts, so that no statement comes near MySQL's {@code max_allowed_packet}. */
    private static final int PART_BYTES = 1 << 20;

    private static final int SMALL_BYTES = 4 << 10;
    private static final int PAGE_BYTES = 4 << 20;
    private static final int PAGE_ENTRIES = 1000;

    /** The row with a copy of the last entry, and that entry's number in place of a hash. Version 0.2.0 never reads it. */
    private static final long HEAD = -1;

    private static final String REPLACE =
            "UPDATE skill_repository_log SET entry_hash = ?, content = ? WHERE registry_id = ? AND entry_number = ?";

    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    private record Row(long number, String hash, byte[] content) {}

    private final Database database;
    private final String id;

    JdbcRepositoryStore(Database database, String id) {
        this.database = database;
        this.id = id;
    }

    /** The first query checks the caller's last entry and sizes up the later ones, so an idle poll reads one small row. */
    @Override
    public Optional<List<byte[]>> entriesAfter(long number, String hash) {
        record Sized(long number, String hash, long bytes) {}
        List<Sized> rows = database.read(sql -> sql.query(
                "SELECT entry_number, entry_hash, OCTET_LENGTH(content) AS bytes FROM skill_repository_log WHERE registry_id = ? AND entry_number >= ? ORDER BY entry_number LIMIT "
                        + PAGE_ENTRIES,
                (row, n) -> new Sized(row.getLong("entry_number"), sql.text(row, "entry_hash"), row.getLong("bytes")),
                id,
                number));
        if (number > 0
                && (rows.isEmpty()
                        || rows.get(0).number() != number
                        || !rows.get(0).hash().equals(hash))) {
            return Optional.empty();
        }
        long last = number;
        long bytes = 0;
        for (int i = 0; i < rows.size() && bytes < PAGE_BYTES; i++) {
            last = rows.get(i).number();
            bytes += last > number ? rows.get(i).bytes() : 0;
        }
        long end = last;
        return Optional.of(
                end == number
                        ? List.of()
                        : database.longRead(sql -> rows(sql, number + 1, end)).stream()
                                .map(this::checked)
                                .toList());
    }

    private List<Row> rows(Sql sql, long first, long last) {
        return sql.query(
                "SELECT entry_number, entry_hash, content FROM skill_repository_log WHERE registry_id = ? AND entry_number BETWEEN ? AND ? ORDER BY entry_number",
                (row, n) -> new Row(row.getLong("entry_number"), sql.text(row, "entry_hash"), row.getBytes("content")),
                id,
                first,
                last);
    }

    @Override
    public Optional<Head> head() {
        return database.longRead(sql -> rows(sql, HEAD, HEAD)).stream()
                .findFirst()
                .map(row -> new Head(Long.parseLong(row.hash), row.content));
    }

    /** Only the hash in its row can show damage to a last entry that 0.2.0 wrote. */
    private byte[] checked(Row row) {
        if (Sha256.hex(row.content).equals(row.hash)) {
            return row.content;
        }
        throw new StateStoreException(
                "Entry " + row.number + " of the skill repository's log in " + description()
                        + " does not match its hash. Restore the log from a backup.",
                null);
    }

    @Override
    public boolean append(long number, String hash, byte[] entry) {
        return unlessRaceIsLost(() -> database.write(sql -> insert(sql, number, hash, entry)));
    }

    private boolean insert(Sql sql, long number, String hash, byte[] entry) {
        String insert =
                "INSERT INTO skill_repository_log (entry_hash, content, registry_id, entry_number) VALUES (?, ?, ?, ?)";
        if (number > 1 && !hasEntry(sql, number - 1)) {
            return false;
        }
        sql.update(insert, hash, entry, id, number);
        sql.update(hasEntry(sql, HEAD) ? REPLACE : insert, String.valueOf(number), entry, id, HEAD);
        return true;
    }

    @Override
    public boolean canErase() {
        return true;
    }

    /** One transaction, whose first insert keeps every other writer of the log waiting until it ends. */
    @Override
    public boolean appendAndErase(
            long number, String hash, byte[] entry, Map<Long, byte[]> replacements, Predicate<String> keep) {
        return unlessRaceIsLost(() -> database.longWrite(sql -> {
            if (!insert(sql, number, hash, entry)) {
                return false;
            }
            sql.batch(
                    REPLACE,
                    replacements.entrySet().stream()
                            .map(each -> new Object[] {Sha256.hex(each.getValue()), each.getValue(), id, each.getKey()})
                            .toList());
            sql.batch(
                    "DELETE FROM skill_repository_file WHERE registry_id = ? AND file_hash = ?",
                    sql
                            .query(
                                    "SELECT DISTINCT file_hash FROM skill_repository_file WHERE registry_id = ? ORDER BY file_hash",
                                    (row, n) -> sql.text(row, "file_hash"),
                                    id)
                            .stream()
                            .filter(keep.negate())
                            .map(file -> new Object[] {id, file})
                            .toList());
            return true;
        }));
    }

    private static boolean unlessRaceIsLost(BooleanSupplier write) {
        try {
            return write.getAsBoolean();
        } catch (StateStoreException e) {
            if (Database.lostARace(e)) {
                return false;
            }
            throw e;
        }
    }

    private boolean hasEntry(Sql sql, long number) {
        return sql.exists("SELECT 1 FROM skill_repository_log WHERE registry_id = ? AND entry_number = ?", id, number);
    }

    /**
     * Small files come with the first query, which fails soon if the database is down. The others get as long as writing
     * them did, and come a part at a time, since a driver holds a whole result on the heap.
     */
    @Override
    public Map<String, byte[]> readFiles(Collection<String> hashes) {
        Map<String, byte[]> files = new HashMap<>();
        Map<String, Integer> larger = new HashMap<>();
        database.read(sql -> sql.query(
                "SELECT file_hash, part_number, OCTET_LENGTH(content) AS bytes, CASE WHEN OCTET_LENGTH(content) <= "
                        + SMALL_BYTES + " THEN content END AS content FROM skill_repository_file" + whereAnyOf(hashes),
                (row, n) -> {
                    byte[] content = row.getBytes("content");
                    if (content != null && row.getInt("part_number") == 0) {
                        files.put(sql.text(row, "file_hash"), content);
                    } else {
                        larger.merge(sql.text(row, "file_hash"), row.getInt("bytes"), Integer::sum);
                    }
                    return n;
                },
                id,
                hashes));
        if (!larger.isEmpty()) {
            files.putAll(database.longRead(sql -> readParts(sql, larger)));
        }
        return files;
    }

    private Map<String, byte[]> readParts(Sql sql, Map<String, Integer> sizes) {
        Map<String, ByteBuffer> found = new HashMap<>();
        for (int part = 0; (long) part * PART_BYTES < Collections.max(sizes.values()); part++) {
            sql.query(
                    "SELECT file_hash, content FROM skill_repository_file" + whereAnyOf(sizes.keySet())
                            + " AND part_number = " + part,
                    (row, n) -> {
                        ByteBuffer whole = found.computeIfAbsent(
                                sql.text(row, "file_hash"), hash -> ByteBuffer.allocate(sizes.getOrDefault(hash, 0)));
                        byte[] content = row.getBytes("content");
                        // A file that was replaced meanwhile fails the check of its hash.
                        return whole.put(content, 0, Math.min(content.length, whole.remaining()));
                    },
                    id,
                    sizes.keySet());
        }
        return found.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, file -> file.getValue().array()));
    }

    @Override
    public void writeFiles(Map<String, byte[]> files) {
        // Another replica may be storing the same bytes.
        database.longWriteWithRetries(sql -> replace(sql, new TreeMap<>(files)));
    }

    /** The files are in the order of their hashes, so that two writers wait for each other rather than deadlock. */
    private boolean replace(Sql sql, SortedMap<String, byte[]> files) {
        String insert =
                "INSERT INTO skill_repository_file (registry_id, file_hash, part_number, content) VALUES (?, ?, ?, ?)";
        sql.update("DELETE FROM skill_repository_file" + whereAnyOf(files.keySet()), id, files.keySet());
        List<Object[]> firstParts = new ArrayList<>();
        files.forEach((hash, bytes) -> firstParts.add(new Object[] {id, hash, 0, part(bytes, 0)}));
        sql.batch(insert, firstParts);
        files.forEach((hash, bytes) -> {
            for (int part = 1; (long) part * PART_BYTES < bytes.length; part++) {
                sql.update(insert, id, hash, part, part(bytes, part));
            }
        });
        return true;
    }

    private static byte[] part(byte[] bytes, int number) {
        int start = number * PART_BYTES;
        return Arrays.copyOfRange(bytes, start, start + Math.min(PART_BYTES, bytes.length - start));
    }

    private static String whereAnyOf(Collection<String> hashes) {
        return " WHERE registry_id = ? AND file_hash IN (" + String.join(", ", Collections.nCopies(hashes.size(), "?"))
                + ")";
    }

    @Override
    public String description() {
        return database.name() + " under the registry id \"" + id + "\"";
    }

    @Override
    public void close() {
        database.close();
    }
}
