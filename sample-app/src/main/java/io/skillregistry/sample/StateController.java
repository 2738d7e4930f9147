package io.skillregistry.sample;

import static io.skillregistry.sample.Words.word;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what each store holds, and changes it. */
@RestController
@RequestMapping("/api")
class StateController {

    /** A null state clears the stored one. */
    record Write(
            @Nullable String name,
            @Nullable String scope,
            @Nullable String state) {

        StateScope store() {
            return scope == null ? StateScope.PROJECT : StateScope.parse(scope);
        }

        @Nullable
        String tenant() {
            return store().tenantId().orElse(null);
        }
    }

    /** A write is masked if a higher layer keeps it from being the skill's state. */
    record Written(Row skill, boolean masked) {}

    /** One stored state. The skill is null if none has that name. */
    record Entry(String name, String stored, @Nullable Row skill) {}

    private final Registry registry;
    private final Tenants tenants;

    StateController(Registry registry, Tenants tenants) {
        this.registry = registry;
        this.tenants = tenants;
    }

    @GetMapping("/store")
    Page<Entry> store(
            @RequestParam String scope,
            @RequestParam(defaultValue = "50") int limit,
            @RequestParam @Nullable String tenant) {
        SkillView view = tenants.view(tenant);
        Map<String, SkillState> states = new TreeMap<>(registry.statesAt(StateScope.parse(scope)));
        return Page.of(
                List.copyOf(states.entrySet()),
                limit,
                entry -> new Entry(
                        entry.getKey(),
                        word(entry.getValue()),
                        view.get(entry.getKey())
                                .map(skill -> Row.of(tenants.explain(skill.fullName(), tenant)))
                                .orElse(null)));
    }

    /** Removes an entry by its exact name, which also works for a skill that is gone. */
    @PostMapping("/store/remove")
    void remove(@RequestBody Write write) {
        registry.removeState(Errors.required(write.name(), "name"), write.store());
    }

    @PostMapping("/state")
    Written setState(@RequestBody Write write) {
        SkillState state = write.state() == null
                ? null
                : Stream.of(SkillState.values())
                        .filter(each -> word(each).equalsIgnoreCase(write.state()))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("The state must be disable, enable or active"));
        return write(write, skill(write), state);
    }

    /** Cycles the stored value where there is one, so that a masked state can still go round. */
    @PostMapping("/cycle")
    Written cycle(@RequestBody Write write) {
        Skill skill = skill(write);
        SkillState stored = registry.statesAt(write.store()).getOrDefault(skill.fullName(), skill.state());
        return write(write, skill, stored.next());
    }

    private Skill skill(Write write) {
        return tenants.view(write.tenant()).require(Errors.required(write.name(), "name"));
    }

    private Written write(Write write, Skill skill, @Nullable SkillState state) {
        Skill now = state == null
                ? registry.clearState(skill.fullName(), write.store())
                : registry.setState(skill.fullName(), state, write.store());
        return new Written(
                Row.of(tenants.explain(now.fullName(), write.tenant())), state != null && now.state() != state);
    }
}
