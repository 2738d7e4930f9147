package io.skillregistry.sample;

import static io.skillregistry.sample.Words.word;

import io.skillregistry.Explanation;
import io.skillregistry.Skill;
import java.util.LinkedHashMap;
import java.util.Map;

/** One skill in the selector. Its layers are the states that the stores and the configuration give it, highest first. */
record Row(
        String name,
        String command,
        String description,
        String hint,
        boolean userInvocable,
        String scope,
        String version,
        String state,
        String decidedBy,
        Map<String, String> layers) {

    static Row of(Explanation why) {
        Skill skill = why.skill();
        Map<String, String> layers = new LinkedHashMap<>();
        why.layers().forEach((layer, state) -> layers.put(layer, word(state)));
        return new Row(
                skill.fullName(),
                skill.commandName(),
                skill.description(),
                skill.argumentHint(),
                skill.userInvocable(),
                word(skill.scope()),
                skill.version(),
                word(skill.state()),
                why.decidedBy(),
                layers);
    }
}
