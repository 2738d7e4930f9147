package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.agent.SkillUsage.Trigger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Records what a turn uses, and tells its listener. */
final class TurnReport {

    final SkillUsage.Recorder usage = new SkillUsage.Recorder();
    volatile TurnListener listener = new TurnListener() {};

    void loaded(Skill skill, SkillUsage.Use use) {
        usage.used(use);
        logFailure("A listener for loaded skills", () -> listener.onLoad(skill, use));
    }

    void omittedTools(ProviderRules.NoTools reason) {
        Map<String, String> facts = Map.of("reason", reason.name().toLowerCase(Locale.ROOT));
        logFailure("A turn's listener", () -> listener.onStart("tools.omitted").accept(facts));
    }

    /** Runs one step of the turn, and tells the listener when it starts and how it ends. */
    <T> T step(String name, Trigger trigger, Function<Facts, T> work) {
        List<Consumer<Map<String, String>>> started = new ArrayList<>();
        logFailure("A turn's listener", () -> started.add(listener.onStart(name)));
        Facts facts = new Facts();
        facts.add("trigger", trigger.name().toLowerCase(Locale.ROOT));
        facts.add("outcome", "failure");
        try {
            T result = work.apply(facts);
            facts.add("outcome", "success");
            return result;
        } finally {
            logFailure("A turn's listener", () -> started.forEach(end -> end.accept(facts.values)));
        }
    }

    /** Runs something that the application supplied, whose failure must not fail the request. */
    static void logFailure(String what, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            SkillAgent.LOG.log(System.Logger.Level.WARNING, what + " failed; the request goes on without it.", e);
        }
    }

    /** What a step has found out. It must never hold text that a user or a model wrote. */
    static final class Facts {

        private final Map<String, String> values = new LinkedHashMap<>();

        void add(String key, String value) {
            values.put(key, value);
        }

        void addSkill(Skill skill, String digest) {
            add("name", skill.fullName());
            add("digest", digest);
            add("version", skill.version());
        }
    }
}
