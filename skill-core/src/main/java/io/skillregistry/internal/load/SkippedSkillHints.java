package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Explains the skills that a scan passes over, so that none goes missing in silence. */
public final class SkippedSkillHints {

    private static final int MOST_FILES = 200;
    private static final int MOST_ENTRIES = 20_000;
    private static final int START = 4096;

    private static final Pattern CANDIDATE = Pattern.compile("(?i).*\\.(md|mdx|markdown|txt|skill)|[^.]++");
    private static final Pattern NEAR_NAME = Pattern.compile("(?i)skill\\s*(\\.md)?\\.(md|mdx|markdown|txt)");
    private static final Pattern FRONTMATTER =
            Pattern.compile("(?sd)\\s*+---\\s(?=.*?(?<=\\n)name:)(?=.*?(?<=\\n)description:)");
    private static final Pattern LINK_AS_TEXT = Pattern.compile("\\.\\./\\S++");

    /** Agents keep other things with a name and a description in these folders. */
    private static final Pattern OTHER_KINDS =
            Pattern.compile("agents|commands|docs|hooks|instructions|output-styles|prompts|rules|templates|workflows");

    private SkippedSkillHints() {}

    /** Returns a warning for each of these files, which lie in no skill, that seems meant to be a skill. */
    static List<Problem> misnamed(Collection<Node> files, Node root) {
        List<Problem> problems = new ArrayList<>();
        files.stream()
                .filter(file -> CANDIDATE.matcher(file.name()).matches()
                        && SkillFolder.steps(root, file).stream().noneMatch(OTHER_KINDS.asMatchPredicate()))
                .sorted(Comparator.comparing(
                                (Node file) -> !NEAR_NAME.matcher(file.name()).matches())
                        .thenComparing(Node::location))
                .limit(MOST_FILES)
                .forEach(file -> advice(file)
                        .ifPresent(advice ->
                                problems.add(Problem.of(Problem.Severity.WARNING, file.location(), 0, advice))));
        return problems;
    }

    private static Optional<String> advice(Node file) {
        if (file.name().endsWith(".skill")) {
            return Optional.of("This is a packed skill, and was not loaded. Unzip it here.");
        }
        String start;
        try (InputStream in = file.open()) {
            start = DecodedText.of(in.readNBytes(START)).text();
        } catch (IOException e) {
            start = "";
        }
        if (LINK_AS_TEXT.matcher(start).matches()) {
            return Optional.of(
                    "This is a link that git checked out as text. Clone again with core.symlinks=true, or copy its target here.");
        }
        String frontmatter =
                start.substring(0, start.indexOf("\n---", 3) < 0 ? start.length() : start.indexOf("\n---", 3));
        return NEAR_NAME.matcher(file.name()).matches()
                        || FRONTMATTER.matcher(frontmatter).lookingAt()
                ? Optional.of(
                        "This looks like a skill, but was not loaded. Name the file SKILL.md, in a folder of its own.")
                : Optional.empty();
    }

    /**
     * Says why a root gave no skill, if it holds a SKILL.md.
     *
     * @param scanned the real folders that the load has been through, under any root
     */
    public static Optional<Problem> inEmptyRoot(Tree tree, SkillScope scope, Set<Node> scanned) {
        Node root = tree.folder();
        Node file = firstSkillFile(root, scanned);
        if (file == null) {
            return Optional.empty();
        }
        Node skill = requireNonNull(file.parent());
        Node folder = skill.equals(root) ? root : requireNonNull(skill.parent());
        String advice = (scope.isPlugin()
                        ? "No plugin that was found here lists it. "
                        : "The scan skips hidden folders, test data and installed packages. ")
                + howToLoad(root, folder, scope);
        return Optional.of(Problem.of(
                Problem.Severity.WARNING,
                root.location(),
                0,
                "The root gives no skill, although it holds "
                        + Text.quote(String.join("/", SkillFolder.steps(root, file))) + ". " + advice));
    }

    /** Names the setting that would load a folder of skills below a root. */
    private static String howToLoad(Node root, Node folder, SkillScope scope) {
        if (root instanceof SourceNode) {
            if (scope.isPlugin()) {
                return "Set the source's path to the folder of its plugin, or its scope to project to load it without one.";
            }
            return scope == SkillScope.TENANT
                    ? "Move the skill to the top of the tenant's folder."
                    : "Make the source start at " + Text.quote(String.join("/", SkillFolder.steps(root, folder)))
                            + ". For git, add that to the source's path.";
        }
        String setting = "skills.roots." + scope.name().toLowerCase(Locale.ROOT).replace('_', '-');
        String place = Text.place(folder.location(), 0);
        return scope.isPlugin()
                ? "Set " + setting + " to the folder of its plugin, or add " + place
                        + " to skills.roots.project to load it without one."
                : "Set " + setting + " to " + place + ".";
    }

    /** Returns the SKILL.md nearest to the top that no scan has seen. It follows no link. */
    private static @Nullable Node firstSkillFile(Node root, Set<Node> scanned) {
        Deque<Node> folders = new ArrayDeque<>(List.of(root));
        for (int seen = 0; seen < MOST_ENTRIES && !folders.isEmpty(); ) {
            Node folder = folders.remove();
            try {
                for (Node entry : folder.entries().stream()
                        .sorted(Comparator.comparing(Node::name))
                        .toList()) {
                    seen++;
                    String name = entry.name();
                    if (entry.attributes().kind() == Node.Kind.FOLDER
                            && !name.equals(".git")
                            && !name.startsWith("..")) {
                        folders.add(entry);
                    } else if (FileNames.isSkillFile(name)) {
                        // Its skills were loaded, under another root that holds the same folders.
                        return scanned.contains(folder.real()) ? null : entry;
                    }
                }
            } catch (IOException ignored) {
                // The scan reports the folders that matter and cannot be read.
            }
        }
        return null;
    }
}
