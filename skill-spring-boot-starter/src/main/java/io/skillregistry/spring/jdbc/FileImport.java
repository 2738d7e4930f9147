package io.skillregistry.spring.jdbc;

import io.skillregistry.Problem;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.StateStoreException;
import io.skillregistry.spring.SkillsProperties;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads what the file store would have read, tenants' files included. */
final class FileImport implements StateStore.Copy {

    private final Map<StateScope, Map<String, SkillState>> found = new HashMap<>();
    private @Nullable Problem damage;
    private long revision = -1;

    private FileImport() {}

    /** Throws if a file is damaged: to import the rest would turn its disabled skills back on. */
    static Map<StateScope, Map<String, SkillState>> read(SkillsProperties properties) {
        FileImport copy = new FileImport();
        properties.fileStore().read(copy);
        if (copy.damage != null) {
            throw new StateStoreException(
                    "Cannot import states into the database. " + copy.damage
                            + " To start without the files, set skills.store.jdbc.import-files=false.",
                    null);
        }
        return copy.found;
    }

    @Override
    public void replaceAll(Map<StateScope, Map<String, SkillState>> states) {
        found.clear();
        states.forEach(this::replace);
    }

    @Override
    public void replace(StateScope scope, Map<String, SkillState> states) {
        found.put(scope, new HashMap<>(states));
    }

    @Override
    public void change(StateScope scope, String name, @Nullable SkillState state, String actor, Instant time) {
        found.computeIfAbsent(scope, key -> new HashMap<>()).compute(name, (key, old) -> state);
    }

    @Override
    public long revision() {
        return revision;
    }

    @Override
    public void advanceTo(long revision) {
        this.revision = revision;
    }

    @Override
    public void reportUnknownTenant(Predicate<StateScope> isOwner, Problem problem) {
        report(StateScope.PROJECT, problem);
    }

    @Override
    public void report(StateScope scope, Problem problem) {
        if (damage == null && problem.severity() == Problem.Severity.ERROR) {
            damage = problem;
        }
    }
}
