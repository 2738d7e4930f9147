package io.skillregistry.spring;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.spring.internal.Choices;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.NativeDetector;

/** Says what was loaded, and applies {@code skills.fail-on}. It also makes the registry eager in a lazy context. */
record StartupReport(ObjectProvider<Registry> registries, SkillsProperties properties)
        implements SmartInitializingSingleton {

    private static final Log LOG = LogFactory.getLog(Registry.class);
    private static final int MAX_LOGGED = 10;
    private static final Set<SkillScope> HOME_SCOPES =
            Set.of(SkillScope.CLAUDE_USER, SkillScope.USER_PLUGIN, SkillScope.USER);

    @Override
    public void afterSingletonsInstantiated() {
        registries.orderedStream().forEach(this::report);
        if (NativeDetector.inNativeImage()) {
            LOG.warn("Skill Registry has not been tested in a native image. Check that the count of skills includes"
                    + " the bundled ones, each of which needs a path of its own among all jars."
                    + " Search, git, MCP and LangChain4j may need reachability metadata of your own.");
        }
    }

    private void report(Registry registry) {
        List<Problem> errors = problems(registry, Problem.Severity.ERROR);
        List<Problem> warnings = problems(registry, Problem.Severity.WARNING);
        List<Problem> serious =
                Stream.concat(errors.stream(), warnings.stream()).toList();
        List<Problem> fatal = switch (properties.failOn()) {
            case NEVER -> List.of();
            case ERROR -> errors;
            case WARNING -> serious;
        };
        if (!fatal.isEmpty()) {
            throw new InvalidSkillsException(fatal, Choices.word(properties.failOn()));
        }
        int active = registry.listActive().size();
        int enabled = registry.listEnabled().size();
        String advice = registry.count() > 0 && active == 0
                ? " None is active, so no model sees one: set skills.default-state=active, or list names under skills.defaults.active."
                : "";
        LOG.info("Skills: " + registry.count() + " (" + active + " active, " + (enabled - active) + " enabled, "
                + (registry.count() - enabled) + " disabled); problems: " + errors.size() + " errors, "
                + warnings.size() + " warnings, " + (registry.problems().size() - serious.size()) + " notes; states in "
                + registry.status().store() + "." + advice);
        reportHomeSkills(registry);
        serious.stream().limit(MAX_LOGGED).forEach(LOG::warn);
        if (serious.size() > MAX_LOGGED) {
            LOG.warn(
                    (serious.size() - MAX_LOGGED)
                            + " more errors and warnings: see Registry.problems(), or list them all with skills.fail-on=warning.");
        }
    }

    /** A developer's own skills should not reach a service's model unnoticed. */
    private void reportHomeSkills(Registry registry) {
        Path home = properties.locations().userHome();
        String prefix = home.toUri().toString();
        List<String> names = registry.listActive().stream()
                .filter(skill -> HOME_SCOPES.contains(skill.scope())
                        && skill.location().toString().startsWith(prefix))
                .map(Skill::fullName)
                .toList();
        if (!names.isEmpty()) {
            LOG.warn(names.size() + " active skills come from the home folder " + home + ", such as "
                    + String.join(", ", names.subList(0, Math.min(names.size(), MAX_LOGGED)))
                    + ". To leave them out, set skills.default-roots=false.");
        }
    }

    private static List<Problem> problems(Registry registry, Problem.Severity severity) {
        return registry.problems().stream()
                .filter(problem -> problem.severity() == severity)
                .toList();
    }
}
