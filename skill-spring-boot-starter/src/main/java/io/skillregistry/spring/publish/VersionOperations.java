package io.skillregistry.spring.publish;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.check.SkillCheck;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.SkillVersion.Origin;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.Stage;
import io.skillregistry.shell.SkillShell;
import io.skillregistry.spring.internal.Choices;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.StringUtils;

/**
 * What an operator does with versions, with answers that can be written as JSON. The endpoint {@code skillversions} and
 * the console both call it. Safe for any number of threads.
 *
 * <p>A null tenant stands for the shared skills. The methods throw what {@link SkillRepository}'s do.
 */
public final class VersionOperations {

    /** A bean that adds actions, and their outcome to a version's description. */
    public interface Extension {

        /** Returns the actions by their names, in lower case. */
        Map<String, Consumer<SkillVersion>> actions();

        /** Adds to the {@link VersionOperations#detail detail} of a version, and to the answer of an action. */
        void describe(SkillVersion version, Map<String, Object> description);
    }

    private enum Verb {
        RELEASE,
        REJECT,
        STAGE,
        UNSTAGE,
        WITHDRAW,
        PURGE,
        RELEASE_COMMIT,
        REJECT_COMMIT
    }

    private final SkillRepository repository;
    private final ObjectProvider<Registry> registry;
    private final ObjectProvider<SkillShell> shell;
    private final ObjectProvider<Extension> extensions;

    VersionOperations(
            SkillRepository repository,
            ObjectProvider<Registry> registry,
            ObjectProvider<SkillShell> shell,
            ObjectProvider<Extension> extensions) {
        this.registry = registry;
        this.shell = shell;
        this.repository = repository;
        this.extensions = extensions;
    }

    /** Lists the names that have a history, and the pending and the staged versions: one tenant's, or else everyone's. */
    public Map<String, Object> list(@Nullable String tenant) {
        SkillRepository own = of(tenant);
        Map<Status, List<SkillVersion>> byStatus =
                own.allVersions().stream().collect(Collectors.groupingBy(SkillVersion::status));
        return Map.of(
                "pending",
                describe(byStatus.getOrDefault(Status.PENDING, List.of())),
                "staged",
                describe(byStatus.getOrDefault(Status.STAGED, List.of())),
                "names",
                own.names(),
                "tenants",
                own.tenants());
    }

    /** Gives a name's versions, oldest first. */
    public Map<String, Object> history(@Nullable String tenant, String name) {
        List<SkillVersion> history = of(tenant).history(name);
        // Asking for the first version of an unknown name throws the usual exception.
        return Map.of(
                "versions", describe(history.isEmpty() ? List.of(of(tenant).version(name, 1)) : history));
    }

    /** Gives all that the reviewer of one version needs. */
    public Map<String, Object> detail(@Nullable String tenant, String name, int number) {
        SkillRepository own = of(tenant);
        SkillVersion version = own.version(name, number);
        Map<String, Object> described = describe(version);
        described.put("files", version.files());
        described.put("diff", own.diff(name, number));
        try {
            described.put("patch", own.patch(name, number));
            if (version.status() != Status.PURGED) {
                describeEffect(own.preview(name, number), tenant, described);
            }
        } catch (SkillException e) {
            // The history of a version whose files are damaged, or that no longer loads, must still be seen.
            described.put("check", List.of("ERROR " + e.getMessage()));
        }
        extensions.forEach(extension -> extension.describe(version, described));
        return described;
    }

    private void describeEffect(Skill skill, @Nullable String tenant, Map<String, Object> described) {
        SkillView view =
                tenant == null ? registry.getObject() : registry.getObject().forTenant(tenant);
        List<String> tools = new ArrayList<>(SkillAgent.toolsGranted(view, skill));
        boolean bash = tools.remove("Bash") || shell.stream().anyMatch(each -> each.allows(skill));
        described.put("grants", Map.of("state", Choices.word(skill.state()), "tools", tools, "bash", bash));
        described.put("check", texts(SkillCheck.of(view, skill).problems()));
    }

    /** Returns the names of the actions that {@link #act} takes. */
    public List<String> actions() {
        return Stream.concat(
                        Stream.of(Verb.values()).map(Choices::word),
                        extensions.stream().flatMap(extension -> extension.actions().keySet().stream()))
                .toList();
    }

    /**
     * Takes an action on a version, and describes the version as that leaves it.
     *
     * @param tenants those of a stage, separated by commas
     */
    public Map<String, Object> act(
            @Nullable String tenant,
            String name,
            int number,
            String action,
            @Nullable String reason,
            @Nullable String tenants,
            @Nullable Integer percent) {
        SkillRepository own = of(tenant);
        SkillVersion version = own.version(name, number);
        for (Extension extension : extensions) {
            Consumer<SkillVersion> added =
                    extension.actions().get(action.strip().toLowerCase(Locale.ROOT));
            if (added != null) {
                added.accept(version);
                SkillVersion after = own.version(name, number);
                Map<String, Object> described = describe(after);
                extension.describe(after, described);
                return described;
            }
        }
        Map<String, Object> more = new LinkedHashMap<>();
        String why = Objects.requireNonNullElse(reason, "");
        switch (verb(action)) {
            case RELEASE -> own.release(name, number);
            case REJECT -> own.reject(name, number, why);
            case STAGE -> own.stage(name, number, stage(tenants, percent));
            case UNSTAGE -> own.unstage(name, number);
            case WITHDRAW -> own.withdraw(name, number);
            case PURGE -> more.put("heldBy", identify(repository.purge(version)));
            case RELEASE_COMMIT -> more.put("versions", describe(own.release(commitOf(version))));
            case REJECT_COMMIT -> more.put("versions", describe(own.reject(commitOf(version), why)));
        }
        Map<String, Object> described = describe(own.version(name, number));
        described.putAll(more);
        return described;
    }

    private Verb verb(String action) {
        try {
            return Choices.parse(Verb.class, "action", action);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The action must be one of: " + String.join(", ", actions()) + ".", e);
        }
    }

    private static Stage stage(@Nullable String tenants, @Nullable Integer percent) {
        return Stage.tenants(StringUtils.tokenizeToStringArray(tenants, ",")).percent(percent == null ? 0 : percent);
    }

    private static Origin commitOf(SkillVersion version) {
        return version.origin()
                .orElseThrow(() -> new IllegalArgumentException("This version was uploaded, so it has no commit."));
    }

    /** Withdraws a name, whichever version is released, and answers with its history. */
    public Map<String, Object> withdraw(@Nullable String tenant, String name) {
        of(tenant).withdraw(name);
        return history(tenant, name);
    }

    private List<Map<String, Object>> describe(List<SkillVersion> versions) {
        return versions.stream().map(this::describe).toList();
    }

    /** Describes a version for a list, without reading its files. */
    public Map<String, Object> describe(SkillVersion version) {
        Map<String, Object> described = identify(version);
        described.put("digest", version.digest());
        version.origin()
                .ifPresent(origin ->
                        described.put("origin", Map.of("source", origin.source(), "commit", origin.commit())));
        version.stage()
                .ifPresent(stage -> described.put(
                        "stage", Map.of("tenants", List.copyOf(stage.tenantIds()), "percent", stage.percentage())));
        version.evaluation()
                .ifPresent(outcome ->
                        described.put("evaluation", Map.of("passed", outcome.passed(), "model", outcome.model())));
        described.put("problems", texts(version.problems()));
        described.put(
                "steps", version.steps().stream().map(VersionOperations::step).toList());
        return described;
    }

    private static Map<String, String> step(SkillVersion.Step step) {
        String action = Choices.word(step.action());
        return Map.of(
                "action", action, "actor", step.actor(), "time", step.time().toString(), "reason", step.reason());
    }

    private static List<String> texts(List<Problem> problems) {
        return problems.stream().map(Problem::toString).toList();
    }

    private static List<Map<String, Object>> identify(List<SkillVersion> versions) {
        return versions.stream().map(VersionOperations::identify).toList();
    }

    private static Map<String, Object> identify(SkillVersion version) {
        Map<String, Object> described = new LinkedHashMap<>();
        version.tenant().ifPresent(id -> described.put("tenant", id));
        described.put("name", version.name());
        described.put("number", version.number());
        described.put("status", Choices.word(version.status()));
        return described;
    }

    private SkillRepository of(@Nullable String tenant) {
        return tenant == null ? repository : repository.forTenant(tenant);
    }
}
