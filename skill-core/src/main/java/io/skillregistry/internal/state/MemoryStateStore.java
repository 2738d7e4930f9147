package io.skillregistry.internal.state;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** States that last as long as this object. */
public final class MemoryStateStore implements StateStore {

    private final Map<StateScope, Map<String, SkillState>> states = new HashMap<>();

    @Override
    public synchronized void read(Copy copy) {
        copy.replaceAll(states);
    }

    @Override
    public synchronized void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
        for (StateScope each : List.of(StateScope.USER, StateScope.PROJECT, scope)) {
            copy.replace(each, states.getOrDefault(each, Map.of()));
        }
        states.put(scope, Frozen.of(states.getOrDefault(scope, Map.of())).with(name, state));
    }

    @Override
    public String description() {
        return "memory";
    }
}
