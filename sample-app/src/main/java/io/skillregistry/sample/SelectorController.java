package io.skillregistry.sample;

import io.skillregistry.Explanation;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** What a selector needs: the skills, where their states come from, and ways to change them. */
@RestController
@RequestMapping("/api")
class SelectorController {

    record Row(
            String name,
            String command,
            String description,
            String hint,
            boolean userInvocable,
            String scope,
            String state,
            String decidedBy,
            Map<String, String> layers) {}

    record Detail(String location, String instructions, List<String> files, List<String> overrides) {}

    record Trouble(String severity, String location, int line, String message) {}

    /** A null state clears the stored one. */
    record Write(
            @Nullable String name,
            @Nullable String scope,
            @Nullable String state) {}

    /** A write is masked if a higher layer keeps it from being the skill's state. */
    record Written(Row skill, boolean masked) {}

    private final Registry registry;

    SelectorController(Registry registry) {
        this.registry = registry;
    }

    @GetMapping("/skills")
    List<Row> skills() {
        return registry.list().stream().map(this::row).toList();
    }

    // Names travel as parameters, since real ones hold slashes.
    @GetMapping("/skill")
    Detail skill(@RequestParam String name) {
        Explanation why = registry.explain(name);
        Skill skill = why.skill();
        return new Detail(
                skill.location().toString(),
                skill.instructions(),
                skill.files(),
                why.overridden().stream()
                        .map(lost -> word(lost.scope()) + ": " + lost.location())
                        .toList());
    }

    @GetMapping("/file")
    ResponseEntity<InputStreamResource> file(@RequestParam String name, @RequestParam String path) {
        // Never the file's own type: a skill's HTML must not run as this site.
        return ResponseEntity.ok()
                .contentType(MediaType.APPLICATION_OCTET_STREAM)
                .body(new InputStreamResource(registry.require(name).open(path)));
    }

    @GetMapping("/problems")
    List<Trouble> problems() {
        return registry.problems().stream()
                .map(problem -> new Trouble(
                        word(problem.severity()), problem.location().toString(), problem.line(), problem.message()))
                .toList();
    }

    @PostMapping("/state")
    Written setState(@RequestBody Write write) {
        SkillState state = write.state() == null
                ? null
                : Stream.of(SkillState.values())
                        .filter(each -> word(each).equalsIgnoreCase(write.state()))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("The state must be disable, enable or active"));
        return write(registry.require(Errors.required(write.name(), "name")), state, scope(write));
    }

    /** Cycles the stored value where there is one, so that a masked state can still go round. */
    @PostMapping("/cycle")
    Written cycle(@RequestBody Write write) {
        Skill skill = registry.require(Errors.required(write.name(), "name"));
        return write(
                skill,
                registry.statesAt(scope(write))
                        .getOrDefault(skill.fullName(), skill.state())
                        .next(),
                scope(write));
    }

    private static StateScope scope(Write write) {
        return write.scope() == null ? StateScope.PROJECT : StateScope.parse(write.scope());
    }

    private Written write(Skill skill, @Nullable SkillState state, StateScope scope) {
        Skill now = state == null
                ? registry.clearState(skill.fullName(), scope)
                : registry.setState(skill.fullName(), state, scope);
        return new Written(row(now), state != null && now.state() != state);
    }

    private Row row(Skill skill) {
        Explanation why = registry.explain(skill.fullName());
        Map<String, String> layers = new LinkedHashMap<>();
        why.layers().forEach((layer, state) -> layers.put(layer, word(state)));
        return new Row(
                skill.fullName(),
                skill.commandName(),
                skill.description(),
                skill.argumentHint(),
                skill.userInvocable(),
                word(skill.scope()),
                word(why.skill().state()),
                why.decidedBy(),
                layers);
    }

    static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
