package io.skillregistry.check;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillView;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.EvalCases;
import io.skillregistry.internal.load.Plugin;
import io.skillregistry.internal.load.PluginFinder;
import io.skillregistry.internal.registry.FolderRegistries;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an author should fix before shipping: all that a load reports, and dead links, missing scripts, misspelt keys,
 * empty instructions, variables with no value, and test cases that cannot be read. It reads every SKILL.md in full, and runs nothing. Immutable.
 */
public final class SkillCheck {

    private final List<Problem> problems;
    private final int skills;

    private SkillCheck(List<Problem> problems, int skills) {
        this.problems = problems.stream()
                .distinct()
                .sorted(Comparator.comparing(Problem::severity)
                        .reversed()
                        .thenComparing(Problem::location)
                        .thenComparingInt(Problem::line))
                .toList();
        this.skills = skills;
    }

    /** Checks the skills of a registry or a view, whatever their states. Finding none is an error. */
    public static SkillCheck of(SkillView view) {
        return check(view).orErrorIfEmpty(URI.create("property:skills.roots"));
    }

    /**
     * Checks a folder: a skill, a folder of skills or of plugins, a plugin, a marketplace, or a repository that keeps
     * skills in a folder such as {@code .claude/skills}. No home folder or state file is read. Finding no skill is an error.
     */
    public static SkillCheck of(Path folder) {
        Path top = folder.toAbsolutePath().normalize();
        List<Problem> problems = new ArrayList<>();
        int skills = 0;
        for (RegistryBuilder builder : FolderRegistries.of(top)) {
            try (Registry registry = builder.build()) {
                SkillCheck check = check(registry);
                problems.addAll(check.problems);
                skills += check.skills;
            }
        }
        if (skills > 0) {
            // One way of reading the folder found nothing, but another did.
            problems.removeIf(problem -> problem.location().equals(top.toUri()));
        }
        try {
            // A plugin may have commands and no skill.
            for (Plugin plugin : PluginFinder.declaresPlugins(new DiskNode(top))
                    ? PluginFinder.find(new DiskNode(top), SkillScope.PROJECT_PLUGIN, top)
                            .plugins()
                    : List.<Plugin>of()) {
                problems.addAll(Rules.notRunIn(plugin.folder()));
            }
        } catch (IOException ignored) {
            // The load reports a folder that cannot be read.
        }
        return new SkillCheck(problems, skills).orErrorIfEmpty(top.toUri());
    }

    /** Checks one skill, such as a version's preview, whose links may lead into a view's skills. It leaves out what a load reports. */
    public static SkillCheck of(SkillView view, Skill skill) {
        List<Problem> problems = new ArrayList<>();
        check(
                skill,
                () -> Stream.concat(
                                Stream.of(skill),
                                view.list().stream()
                                        .filter(other -> !other.fullName().equals(skill.fullName())))
                        .map(Skill::definition),
                problems);
        return new SkillCheck(problems, 1);
    }

    private static SkillCheck check(SkillView view) {
        List<Problem> problems = new ArrayList<>(view.problems());
        List<Skill> skills = view.list();
        skills.forEach(skill -> check(skill, () -> skills.stream().map(Skill::definition), problems));
        return new SkillCheck(problems, skills.size());
    }

    private static void check(Skill skill, Supplier<Stream<Definition>> others, List<Problem> problems) {
        problems.addAll(Rules.check(skill.definition(), others));
        EvalCases cases = EvalCases.of(skill.definition());
        problems.addAll(cases.problems());
        problems.addAll(cases.missingInputs());
    }

    private SkillCheck orErrorIfEmpty(URI place) {
        Problem none = Problem.of(
                Problem.Severity.ERROR, place, 0, "No skill was found. Name a folder that holds a SKILL.md.");
        return skills > 0
                ? this
                : new SkillCheck(
                        Stream.concat(problems.stream(), Stream.of(none)).toList(), 0);
    }

    /** Returns everything that was found, errors first. */
    public List<Problem> problems() {
        return problems;
    }

    /** Returns whether there is no error and no warning. */
    public boolean passed() {
        return faults().findAny().isEmpty();
    }

    /**
     * Fails a test unless the check {@link #passed()}.
     *
     * @throws AssertionError with the file, line and fix of each error and warning
     */
    public void verify() {
        if (!passed()) {
            throw new AssertionError(
                    summary() + faults().map(problem -> "\n" + problem).collect(Collectors.joining()));
        }
    }

    private Stream<Problem> faults() {
        return problems.stream().filter(problem -> problem.severity() != Problem.Severity.INFO);
    }

    private String summary() {
        return "Skills checked: " + skills + ". Errors and warnings: " + faults().count() + ".";
    }

    /** Returns a line for each problem, and then the totals. */
    @Override
    public String toString() {
        return problems.stream().map(problem -> problem + "\n").collect(Collectors.joining()) + summary();
    }

    /** Checks each named folder, or the working directory. The exit status is 1 if one has an error or a warning. */
    public static void main(String[] folders) {
        boolean passed = true;
        for (String folder : folders.length == 0 ? new String[] {"."} : folders) {
            SkillCheck check = of(Path.of(folder));
            System.out.println(check);
            passed &= check.passed();
        }
        if (!passed) {
            System.exit(1);
        }
    }
}
