package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.spring.internal.Sha256;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataIntegrityViolationException;

/**
 * Conversations' loaded skills in the database, so that any replica can take the next turn.
 *
 * <p>Nothing that a chat calls throws. While the database is down a chat goes on as if it had loaded no skill before, and only one
 * request in each pause waits to see whether it is back.
 */
final class JdbcLoadedSkills implements LoadedSkills {

    private static final Log LOG = LogFactory.getLog(JdbcLoadedSkills.class);
    private static final String WHERE = " WHERE registry_id = ? AND tenant = ? AND conversation_key = ?";
    private static final long PAUSE_MILLIS = 5_000;
    private static final long UPKEEP_MILLIS = 60_000;
    private static final int ATTEMPTS = 3;
    private static final long UP = Long.MIN_VALUE;

    private record Row(Entry entry, long order, long usedAt) {}

    private final Database database;
    private final String id;
    private final Duration retention;
    private final int maxEntries;
    private final InstantSource clock;
    private final AtomicLong pausedUntil = new AtomicLong(UP);
    private final AtomicLong nextPruning = new AtomicLong();

    JdbcLoadedSkills(Database database, SkillsJdbcProperties properties, InstantSource clock) {
        this.database = database;
        this.id = properties.registryId();
        this.retention = properties.conversations().retention();
        this.maxEntries = properties.conversations().maxEntries();
        this.clock = clock;
    }

    @Override
    public List<Entry> list(Conversation conversation) {
        return attempt(sql -> {
                    List<Row> rows = rows(sql, conversation);
                    // Most turns need not write.
                    if (rows.stream().anyMatch(row -> row.usedAt() <= clock.millis() - UPKEEP_MILLIS)) {
                        touch(sql, conversation);
                    }
                    return rows.stream()
                            .limit(MAX_PER_CONVERSATION)
                            .map(Row::entry)
                            .toList();
                })
                .orElse(List.of());
    }

    @Override
    public void add(Conversation conversation, Entry entry) {
        if (!Columns.fits(entry.skill(), Columns.SKILL_NAME) || !Columns.fits(conversation.tenant(), Columns.TENANT)) {
            LOG.warn("The skill \"" + Columns.fitted(entry.skill(), 60) + "\" will not stay loaded after this turn: the"
                    + " database keeps names of up to " + Columns.SKILL_NAME + " characters, and tenant ids of up to "
                    + Columns.TENANT + ".");
            return;
        }
        attempt(sql -> insert(sql, conversation, entry));
        long due = nextPruning.get();
        if (clock.millis() >= due && nextPruning.compareAndSet(due, clock.millis() + UPKEEP_MILLIS)) {
            attempt(this::prune);
        }
    }

    @Override
    public void remove(Conversation conversation, String skill) {
        attempt(sql -> delete(sql, conversation, skill));
    }

    @Override
    public void clear(Conversation conversation) {
        attempt(sql -> sql.update("DELETE FROM skill_conversation" + WHERE, key(conversation)));
    }

    @Override
    public boolean eraseTenant(String tenant) {
        database.longWrite(
                sql -> sql.update("DELETE FROM skill_conversation WHERE registry_id = ? AND tenant = ?", id, tenant));
        return true;
    }

    private List<Row> rows(Sql sql, Conversation conversation) {
        return sql.query(
                "SELECT skill_name, arguments, by_user, load_order, used_at FROM skill_conversation" + WHERE
                        + " ORDER BY load_order DESC, skill_name",
                (row, n) -> new Row(
                        new Entry(sql.text(row, "skill_name"), sql.text(row, "arguments"), row.getBoolean("by_user")),
                        row.getLong("load_order"),
                        row.getLong("used_at")),
                key(conversation));
    }

    private int insert(Sql sql, Conversation conversation, Entry entry) {
        List<Row> rows = rows(sql, conversation);
        Stream<String> oldest = rows.stream()
                .map(row -> row.entry().skill())
                .filter(skill -> !skill.equals(entry.skill()))
                .skip(MAX_PER_CONVERSATION - 1);
        Stream.concat(oldest, Stream.of(entry.skill())).forEach(skill -> delete(sql, conversation, skill));
        sql.update(
                "INSERT INTO skill_conversation (registry_id, tenant, conversation_key, skill_name, arguments, by_user,"
                        + " load_order, used_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                key(conversation),
                entry.skill(),
                Columns.fitted(entry.arguments(), Columns.ARGUMENTS),
                entry.byUser(),
                rows.isEmpty() ? 1 : rows.get(0).order() + 1,
                clock.millis());
        return touch(sql, conversation);
    }

    /** A conversation's rows share one time, so that pruning takes all of them or none. */
    private int touch(Sql sql, Conversation conversation) {
        return sql.update("UPDATE skill_conversation SET used_at = ?" + WHERE, clock.millis(), key(conversation));
    }

    private int delete(Sql sql, Conversation conversation, String skill) {
        return sql.update("DELETE FROM skill_conversation" + WHERE + " AND skill_name = ?", key(conversation), skill);
    }

    private int prune(Sql sql) {
        long expired = clock.millis() - retention.toMillis();
        long cutoff = sql
                .query(
                        "SELECT used_at FROM skill_conversation WHERE registry_id = ? ORDER BY used_at DESC LIMIT 1 OFFSET ?",
                        (row, n) -> row.getLong("used_at"),
                        id,
                        maxEntries)
                .stream()
                .reduce(expired, Math::max);
        return sql.update("DELETE FROM skill_conversation WHERE registry_id = ? AND used_at <= ?", id, cutoff);
    }

    /** Returns the values for {@link #WHERE}. The conversation's id is hashed, as it may be of any length and may be a secret. */
    private List<String> key(Conversation conversation) {
        String text = conversation.tenant() + "\n" + conversation.id();
        // The characters are hashed as they are, because an encoder would replace half a surrogate pair.
        ByteBuffer bytes = ByteBuffer.allocate(text.length() * Character.BYTES);
        bytes.asCharBuffer().put(text);
        return List.of(id, conversation.tenant(), Sha256.hex(bytes.array()));
    }

    private <T> Optional<T> attempt(Function<Sql, T> work) {
        long until = pausedUntil.get();
        if (until != UP && (clock.millis() < until || !pausedUntil.compareAndSet(until, Long.MAX_VALUE))) {
            return Optional.empty();
        }
        for (int attempt = 1; ; attempt++) {
            try {
                T result = database.write(work);
                resume();
                return Optional.of(result);
            } catch (StateStoreException e) {
                // A clash of two requests, one request's text or its cancellation must not pause everyone else.
                boolean refused = e.getCause() instanceof DataIntegrityViolationException
                        || e.getCause() instanceof ConcurrencyFailureException;
                if (refused && attempt < ATTEMPTS) {
                    continue;
                }
                if (refused || e.getCause() instanceof InterruptedException) {
                    pausedUntil.compareAndSet(Long.MAX_VALUE, until);
                    LOG.warn("One conversation's loaded skills were not read or kept. " + e.getMessage());
                } else if (pausedUntil.getAndSet(clock.millis() + PAUSE_MILLIS) == UP) {
                    LOG.warn("Chats go on without the skills that they loaded in earlier turns. " + e.getMessage());
                }
                return Optional.empty();
            }
        }
    }

    private void resume() {
        if (pausedUntil.getAndSet(UP) != UP) {
            LOG.info("Conversations' loaded skills are kept again.");
        }
    }
}
