package io.skillregistry.spring.jdbc;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.spring.jdbc.StateTables.Change;
import io.skillregistry.spring.jdbc.StateTables.Position;
import io.skillregistry.spring.jdbc.StateTables.Update;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** States in a database, with a log of changes that replicas follow. Each copy carries its own place in the log. */
final class JdbcStateStore implements StateStore {

    private final Database database;
    private final String id;
    private final Duration pollInterval;
    private final int logSize;

    /** Registers the id and, if nothing was ever written under it, imports the given states. */
    JdbcStateStore(
            Database database,
            SkillsJdbcProperties properties,
            Supplier<Map<StateScope, Map<String, SkillState>>> imported) {
        this.database = database;
        this.id = properties.registryId();
        this.pollInterval = properties.pollInterval();
        this.logSize = properties.logSize();
        Position head = database.longWriteWithRetries(sql -> new StateTables(sql, id).register());
        if (head.revision() == 0) {
            importOnce(imported.get());
        }
    }

    /** The import is a revision with no entry in the log, so replicas that run already read everything again. */
    private void importOnce(Map<StateScope, Map<String, SkillState>> states) {
        if (states.values().stream().allMatch(Map::isEmpty)) {
            return;
        }
        int count = database.longWrite(sql -> {
            StateTables tables = new StateTables(sql, id);
            Position head = tables.lockHead();
            if (head.revision() > 0 || tables.hasStates()) {
                return 0;
            }
            tables.advance(head);
            return tables.insertAll(states);
        });
        if (count > 0) {
            LogFactory.getLog(JdbcStateStore.class)
                    .info("Imported " + count + " skill states from files into " + description()
                            + ". The files are not read again.");
        }
    }

    @Override
    public void read(Copy copy) {
        Position known = Position.unpack(copy.revision());
        database.read(sql -> new StateTables(sql, id).updateSince(known)).tell(copy);
    }

    @Override
    public void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
        StateTables.storable(name);
        Position known = Position.unpack(copy.revision());
        database.write(sql -> {
                    StateTables tables = new StateTables(sql, id);
                    Position head = tables.lockHead();
                    Update before = tables.update(known, head);
                    Position own = tables.append(head, new Change(scope, name, state, actor, Instant.now()), logSize);
                    // The copy moves past its own write, which the registry adds, so that it is never replayed.
                    return new Update(own, before.all(), before.changes());
                })
                .tell(copy);
    }

    /** A replica that is behind then finds a gap in the log, and reads everything again. */
    @Override
    public void eraseHistory(StateScope tenant) {
        database.longWrite(sql -> sql.update(
                "DELETE FROM skill_state_change WHERE registry_id = ? AND state_scope = ?", id, tenant.toString()));
    }

    @Override
    public Optional<Duration> pollInterval() {
        return Optional.of(pollInterval);
    }

    @Override
    public String description() {
        return database.name() + " under the registry id \"" + id + "\"";
    }
}
