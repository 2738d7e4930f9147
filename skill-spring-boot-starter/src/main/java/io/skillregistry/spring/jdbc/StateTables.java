package io.skillregistry.spring.jdbc;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.spring.internal.Choices;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One registry's rows in the three tables of states, within one transaction. */
final class StateTables {

    private static final String CLEARED = "cleared";
    private static final String HEAD =
            "SELECT schema_version, revision, stamp FROM skill_registry WHERE registry_id = ?";
    private static final String INSERT_STATE =
            "INSERT INTO skill_state (registry_id, state_scope, skill_name, state) VALUES (?, ?, ?, ?)";

    /**
     * A place in the log. A restored database uses revisions a second time; the random stamp tells the two histories
     * apart.
     */
    record Position(long revision, int stamp) {

        private static final int STAMP_BITS = 24;

        static Position unpack(long packed) {
            return new Position(packed >> STAMP_BITS, (int) (packed & ((1 << STAMP_BITS) - 1)));
        }

        static Position stamped(long revision) {
            return new Position(revision, ThreadLocalRandom.current().nextInt(1 << STAMP_BITS));
        }

        long pack() {
            return (revision << STAMP_BITS) | stamp;
        }
    }

    record Change(StateScope scope, String name, @Nullable SkillState state, String actor, Instant time) {}

    /** What brings a copy to a position: all the states, or else the changes since its own. */
    record Update(Position position, @Nullable Map<StateScope, Map<String, SkillState>> all, List<Change> changes) {

        void tell(StateStore.Copy copy) {
            if (all != null) {
                copy.replaceAll(all);
            }
            changes.forEach(each -> copy.change(each.scope(), each.name(), each.state(), each.actor(), each.time()));
            copy.advanceTo(position.pack());
        }
    }

    private final Sql sql;
    private final String id;

    StateTables(Sql sql, String id) {
        this.sql = sql;
        this.id = id;
    }

    /** Returns the head, which is made if this registry id is new. */
    Position register() {
        return findHead(HEAD).orElseGet(this::createHead);
    }

    private Optional<Position> findHead(String query) {
        return sql.query(query, (row, n) -> position(row), id).stream().findFirst();
    }

    Position createHead() {
        Position first = Position.stamped(0);
        sql.update("INSERT INTO skill_registry (registry_id, revision, stamp) VALUES (?, 0, ?)", id, first.stamp());
        return first;
    }

    Update updateSince(Position known) {
        return update(known, findHead(HEAD).orElseThrow(this::gone));
    }

    boolean hasStates() {
        return sql.exists("SELECT 1 FROM skill_state WHERE registry_id = ? LIMIT 1", id);
    }

    /** Every writer holds this lock until it commits, so revisions commit in order and have no gaps. */
    Position lockHead() {
        return findHead(HEAD + " FOR UPDATE").orElseThrow(this::gone);
    }

    /** Moves on from the locked head. */
    Position advance(Position head) {
        Position next = Position.stamped(head.revision() + 1);
        sql.update(
                "UPDATE skill_registry SET revision = ?, stamp = ? WHERE registry_id = ?",
                next.revision(),
                next.stamp(),
                id);
        return next;
    }

    /** Returns the changes that lead from one place to another if the log has them all, and otherwise all the states. */
    Update update(Position from, Position to) {
        if (from.equals(to)) {
            return new Update(to, null, List.of());
        }
        if (from.revision() < 0 || from.revision() >= to.revision()) {
            return everything();
        }
        record Logged(int previousStamp, Change change) {}
        List<Logged> log = sql.query(
                "SELECT previous_stamp, state_scope, skill_name, state, actor, changed_at FROM skill_state_change"
                        + " WHERE registry_id = ? AND revision > ? AND revision <= ? ORDER BY revision",
                (row, n) -> new Logged(row.getInt("previous_stamp"), change(row)),
                id,
                from.revision(),
                to.revision());
        return log.size() == to.revision() - from.revision() && log.get(0).previousStamp() == from.stamp()
                ? new Update(to, null, log.stream().map(Logged::change).toList())
                : everything();
    }

    /** One statement, so that the states are those of the revision without a lock. */
    private Update everything() {
        Map<StateScope, Map<String, SkillState>> states = new HashMap<>();
        List<Position> heads = sql.query(
                "SELECT r.schema_version, r.revision, r.stamp, s.state_scope, s.skill_name, s.state FROM skill_registry r"
                        + " LEFT JOIN skill_state s ON s.registry_id = r.registry_id WHERE r.registry_id = ?",
                (row, n) -> {
                    if (row.getObject("state") != null) {
                        states.computeIfAbsent(scope(row), scope -> new HashMap<>())
                                .put(sql.text(row, "skill_name"), state(row));
                    }
                    return position(row);
                },
                id);
        return new Update(heads.stream().findFirst().orElseThrow(this::gone), states, List.of());
    }

    /** Stores and logs the change that follows the locked head, and prunes the log. */
    Position append(Position head, Change change, int logSize) {
        Position next = advance(head);
        String scope = change.scope().toString();
        SkillState state = change.state();
        sql.update(
                "DELETE FROM skill_state WHERE registry_id = ? AND state_scope = ? AND skill_name = ?",
                id,
                scope,
                change.name());
        if (state != null) {
            sql.update(INSERT_STATE, id, scope, change.name(), Choices.word(state));
        }
        // Rows past the head are left when only part of a backup is restored.
        sql.update("DELETE FROM skill_state_change WHERE registry_id = ? AND revision > ?", id, head.revision());
        sql.update(
                "INSERT INTO skill_state_change (registry_id, revision, previous_stamp, state_scope, skill_name, state,"
                        + " actor, changed_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                id,
                next.revision(),
                head.stamp(),
                scope,
                change.name(),
                state == null ? CLEARED : Choices.word(state),
                Columns.fitted(change.actor(), Columns.ACTOR),
                change.time().toEpochMilli());
        sql.update(
                "DELETE FROM skill_state_change WHERE registry_id = ? AND revision <= ?",
                id,
                next.revision() - logSize);
        return next;
    }

    /** Adds states without logging them, and returns how many. */
    int insertAll(Map<StateScope, Map<String, SkillState>> states) {
        List<Object[]> rows = new ArrayList<>();
        states.forEach((scope, names) -> names.forEach(
                (name, state) -> rows.add(new Object[] {id, scope.toString(), storable(name), Choices.word(state)})));
        sql.batch(INSERT_STATE, rows);
        return rows.size();
    }

    static String storable(String name) {
        if (!Columns.fits(name, Columns.SKILL_NAME)) {
            throw new StateStoreException(
                    "The database cannot keep a state for \"" + Columns.fitted(name, 60) + "\": a full name may have at"
                            + " most " + Columns.SKILL_NAME + " characters, and no NUL or broken character. Rename the"
                            + " skill.",
                    null);
        }
        return name;
    }

    private static Position position(ResultSet row) throws SQLException {
        int version = row.getInt("schema_version");
        if (version != Schema.VERSION) {
            throw new StateStoreException(
                    "The skill tables have schema version " + version + ", but this library reads version "
                            + Schema.VERSION + ". Upgrade the library.",
                    null);
        }
        return new Position(row.getLong("revision"), row.getInt("stamp"));
    }

    private Change change(ResultSet row) throws SQLException {
        return new Change(
                scope(row),
                sql.text(row, "skill_name"),
                sql.text(row, "state").equals(CLEARED) ? null : state(row),
                sql.text(row, "actor"),
                Instant.ofEpochMilli(row.getLong("changed_at")));
    }

    private StateScope scope(ResultSet row) throws SQLException {
        String text = sql.text(row, "state_scope");
        try {
            StateScope scope = StateScope.parse(text);
            // A write would miss a row that spells its scope in another way.
            if (scope.toString().equals(text)) {
                return scope;
            }
        } catch (IllegalArgumentException e) {
            throw damaged(row, e);
        }
        throw damaged(row, null);
    }

    private SkillState state(ResultSet row) throws SQLException {
        try {
            return Choices.parse(SkillState.class, "state", sql.text(row, "state"));
        } catch (IllegalArgumentException e) {
            throw damaged(row, e);
        }
    }

    private StateStoreException damaged(ResultSet row, @Nullable Throwable cause) throws SQLException {
        return new StateStoreException(
                "The database has the state \"" + sql.text(row, "state") + "\" for \"" + sql.text(row, "skill_name")
                        + "\" in the scope \"" + sql.text(row, "state_scope") + "\". A state must be disable, enable or"
                        + " active, and a scope user, project or tenant:<id>. Mend or delete that row.",
                cause);
    }

    private StateStoreException gone() {
        return new StateStoreException(
                "The table skill_registry has lost its row for \"" + id + "\". Restore the tables, or restart one"
                        + " replica to go on with what they hold now.",
                null);
    }
}
