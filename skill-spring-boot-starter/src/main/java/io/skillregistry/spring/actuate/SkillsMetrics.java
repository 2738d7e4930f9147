package io.skillregistry.spring.actuate;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Descriptions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationListener;
import org.springframework.util.function.SingletonSupplier;

/** Counts skills, problems, reloads and invocations. */
final class SkillsMetrics implements MeterBinder, ApplicationListener<SkillInvokedEvent> {

    private static final int MAX_NAMES = 200;
    private static final int MAX_VERSIONS = 2000;
    private static final int LONGEST_VERSION = 20;

    private final SingletonSupplier<Registry> registry;
    private final List<MeterRegistry> meters = new CopyOnWriteArrayList<>();
    private final Set<List<String>> taggedVersions = new HashSet<>();
    private final Set<String> tagged = new HashSet<>();

    /** Takes a provider because meters are bound early, and a registry's DataSource may itself want meters. */
    SkillsMetrics(ObjectProvider<Registry> registry) {
        this.registry = SingletonSupplier.of(registry::getObject);
    }

    @Override
    public void bindTo(MeterRegistry meter) {
        for (SkillState state : SkillState.values()) {
            Gauge.builder("skills.registered", () -> Descriptions.count(registry.obtain(), state))
                    .tag("state", Choices.word(state))
                    .description("Skills by effective state")
                    .register(meter);
        }
        for (Problem.Severity severity : Problem.Severity.values()) {
            Gauge.builder("skills.problems", () -> Descriptions.count(registry.obtain(), severity))
                    .tag("severity", Choices.word(severity))
                    .description("Problems by severity")
                    .register(meter);
        }
        FunctionTimer.builder(
                        "skills.reloads",
                        this,
                        self -> self.status().reloadCount(),
                        self -> self.status().totalReloadTime().toNanos(),
                        TimeUnit.NANOSECONDS)
                .description("Scans of the roots")
                .register(meter);
        age("scan", RegistryStatus::lastGoodScan, meter);
        age("poll", RegistryStatus::lastGoodPoll, meter);
        meters.add(meter);
    }

    private void age(String work, Function<RegistryStatus, Instant> last, MeterRegistry meter) {
        TimeGauge.builder(
                        "skills.last.success.age",
                        () -> Duration.between(last.apply(status()), Instant.now())
                                .toMillis(),
                        TimeUnit.MILLISECONDS)
                .tag("work", work)
                .description("Time since the last good scan of the roots, or poll of the store")
                .register(meter);
    }

    private RegistryStatus status() {
        return registry.obtain().status();
    }

    @Override
    public void onApplicationEvent(SkillInvokedEvent event) {
        String skill = tag(event.getSkill());
        String version = versionTag(skill, event.getSkill());
        for (MeterRegistry meter : meters) {
            Counter.builder("skills.invocations")
                    .tag("skill", skill)
                    .tag("version", version)
                    .tag("trigger", Choices.word(event.getTrigger()))
                    .description("Skills handed to a model")
                    .register(meter)
                    .increment();
        }
    }

    /** A tenant's names are its own business, and neither they nor a large collection may flood the back end. */
    private synchronized String tag(Skill skill) {
        if (skill.scope() == SkillScope.TENANT) {
            return "(tenant)";
        }
        if (tagged.size() < MAX_NAMES) {
            tagged.add(skill.fullName());
        }
        return tagged.contains(skill.fullName()) ? skill.fullName() : "(other)";
    }

    /** A commit's id is left out by its length, since it would start new series for every skill at every commit. */
    private synchronized String versionTag(String name, Skill skill) {
        String version = skill.version();
        if (!name.equals(skill.fullName()) || version.isEmpty() || version.length() > LONGEST_VERSION) {
            return "none";
        }
        if (taggedVersions.size() < MAX_VERSIONS) {
            taggedVersions.add(List.of(name, version));
        }
        return taggedVersions.contains(List.of(name, version)) ? version : "(other)";
    }
}
