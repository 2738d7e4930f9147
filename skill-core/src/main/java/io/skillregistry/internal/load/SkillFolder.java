package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.parse.Unreadable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One skill's folder. It holds no real path and no open file, so it follows a link that is swapped later.
 *
 * @param skillFileName SKILL.md, in the letter case that it has here
 * @param hidesEvals whether the {@code evals} folder of the skill, and of its plugin, is treated as absent
 */
public record SkillFolder(Tree tree, Node node, String skillFileName, int maxDepth, boolean hidesEvals) {

    public SkillFolder(Tree tree, Node node, String skillFileName, int maxDepth) {
        this(tree, node, skillFileName, maxDepth, false);
    }

    /** Returns whether a file is kept from an evaluation's model, by the path that it has or by where its links lead. */
    boolean hides(Node file) throws IOException {
        if (hidesEvals) {
            for (Node top : List.of(node, pluginOrOwnFolder())) {
                for (Node entry : top.entries()) {
                    if (entry.name().equalsIgnoreCase(EvalCases.FOLDER)
                            && entry.kind() == Node.Kind.FOLDER
                            // A plugin may keep a skill there.
                            && !node.real().isWithin(entry.real())
                            && (file.isWithin(entry) || file.real().isWithin(entry.real()))) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Returns where its SKILL.md is. */
    public URI location() {
        return skillFile().location();
    }

    public String name() {
        return node.name();
    }

    /** Returns the steps to it from the top of its tree. */
    public List<String> steps() {
        return steps(tree.folder(), node);
    }

    /** Returns whether it lies in a folder such as {@code .claude/skills}, which counts only while its root has no other skill. */
    public boolean isInAgentsFolder() {
        return steps().stream().limit(1).anyMatch(step -> step.startsWith("."));
    }

    /** Returns the names on the way down from a folder to something in it. */
    public static List<String> steps(Node folder, Node below) {
        return FolderBounds.between(folder, below).stream().map(Node::name).toList();
    }

    public Node skillFile() {
        return node.child(skillFileName);
    }

    /** Returns the folder of the plugin that it lies in, in any scope, or the one that holds a {@code _shared} that it names. */
    public @Nullable Node plugin() {
        EnclosingPlugin plugin = tree.plugin() == null ? EnclosingPlugin.of(this) : null;
        return plugin == null ? tree.plugin() : plugin.folder();
    }

    /** Returns the folder that the paths of {@link #commonFiles} start from. */
    public @Nullable Node common() {
        return tree.plugin() == null ? plugin() : tree.common();
    }

    /** Returns its plugin's folder, or its own if it is in no plugin. */
    public Node pluginOrOwnFolder() {
        return Objects.requireNonNullElse(plugin(), node);
    }

    /** Returns what its source says about it, if that hands over whole skills. */
    SkillSource.@Nullable WholeSkill whole() {
        return node instanceof SourceNode source
                        && source.listing().source().holdsWholeSkills()
                        && !node.equals(tree.folder())
                ? source.listing().source().wholeSkill(top().name()).orElse(null)
                : null;
    }

    /** Returns the folder at the top of its source that it lies in. */
    SourceNode top() {
        return (SourceNode) FolderBounds.between(tree.folder(), node).getFirst();
    }

    public InputStream openSkillFile() throws IOException {
        Node file = skillFile();
        if (tree.tenant() != null && !file.real().isWithin(tree.real())) {
            throw FileNames.outOfBounds();
        }
        return file.open();
    }

    /** Refuses a SKILL.md that has become a pipe since the scan, because opening it would never return. */
    public void checkSkillFile() throws IOException {
        if (skillFile().real().kind() != Node.Kind.FILE) {
            throw new FileNames.Refused("it is not a plain file");
        }
    }

    /** Refuses a SKILL.md that is a link to what is no skill's, before an error could quote it. */
    void checkLinkTarget(List<Path> tenantRoots) throws IOException, Unreadable {
        Node real = skillFile().real();
        if (real.isWithin(node.real()) && !leavesRoot()) {
            return;
        }
        Node start = node.real();
        while (!real.isWithin(start) && start.parent() != null) {
            start = requireNonNull(start.parent());
        }
        List<String> steps = real.isWithin(start) ? steps(start, real) : List.of(real.name());
        // Agents keep their skills in folders such as .agents/skills, and a ConfigMap its files in ..2026_01_01.
        boolean hidden = IntStream.range(0, steps.size())
                .anyMatch(i -> FileNames.isHidden(steps.get(i))
                        && (i == steps.size() - 1
                                || !(steps.get(i).startsWith("..")
                                        || steps.get(i + 1).matches("skills|plugins"))));
        if (hidden
                || !real.name().matches("(?i).*\\.(md|mdx|markdown)")
                || new TenantRoots(tenantRoots, tree).contain(real)) {
            throw new Unreadable(
                    1,
                    "The file is a link to a hidden file, to a tenant's, or to one that is not Markdown. Copy the skill into the root.");
        }
    }

    /** Returns whether SKILL.md is a link out of the root or to what {@link #open} would refuse, and so could be any file. */
    boolean leavesRoot() throws IOException {
        if (!hasLinkedSkillFile()) {
            return false;
        }
        Node real = skillFile().real();
        return !(real.isWithin(tree.real()) || real.isWithin(node.real())) || !new FolderBounds(this).allows(real);
    }

    boolean hasLinkedSkillFile() throws IOException {
        return skillFile().attributes().kind() == Node.Kind.LINK;
    }

    /** Lists the files that {@link #open} serves, without SKILL.md. */
    public FileListing list() throws IOException {
        return FileListing.of(this, entry -> true);
    }

    /** Opens a file by steps that {@link FileNames#steps} accepted. */
    public InputStream open(List<String> steps) throws IOException {
        Node file = node.resolve(steps).orElse(null);
        Node real = file == null ? null : ownFile(file);
        if (real == null) {
            throw FileNames.outOfBounds();
        }
        return real.open();
    }

    /** Returns the real path of a file in its folder, or null if that is not one of this skill's files. */
    public @Nullable Node ownFile(Node file) throws IOException {
        Node real = file.isWithin(node) && file.kind() == Node.Kind.FILE ? file.real() : null;
        return real != null && new FolderBounds(this).allows(real) && !hides(file) ? real : null;
    }

    /** Returns the real path of a file that its plugin shares, or null if it is outside, hidden or part of a skill. */
    public @Nullable Node commonFile(Node file) throws IOException {
        EnclosingPlugin plugin = EnclosingPlugin.of(this);
        Node real = plugin == null ? null : inNoSkill(file, plugin.common());
        return real != null && shared(requireNonNull(plugin)).test(file) && !hides(file) ? real : null;
    }

    /** Returns a test for the paths around it that a plugin shares with it. */
    Predicate<Node> shared(EnclosingPlugin plugin) throws IOException {
        if (plugin.sharesAll()) {
            return path -> true;
        }
        NamedFiles named = NamedFiles.of(this, plugin.common());
        boolean isPlugin = tree.plugin() != null || !plugin.name().isEmpty();
        return path -> named.contains(path)
                && (isPlugin || path.isWithin(plugin.folder().child(EnclosingPlugin.SHARED)));
    }

    static @Nullable Node inNoSkill(Node file, Node common) throws IOException {
        if (!file.isWithin(common) || file.kind() != Node.Kind.FILE) {
            return null;
        }
        Node real = file.real();
        return FolderBounds.isCommon(file, common)
                        && FolderBounds.isCommon(real, FolderBounds.start(common.real(), real))
                ? real
                : null;
    }

    /** Lists the files that {@link #commonFile} serves, by their paths from {@link #common}. */
    public SortedMap<String, Node> commonFiles() throws IOException {
        SortedMap<String, Node> files = new TreeMap<>();
        EnclosingPlugin plugin = EnclosingPlugin.of(this);
        if (plugin == null || plugin.common().equals(node)) {
            return files;
        }
        Node common = plugin.common();
        Predicate<Node> shared = shared(plugin);
        for (String path : FileListing.of(
                        new SkillFolder(tree, common, FileNames.SKILL_FILE, maxDepth),
                        entry -> node.isWithin(entry) || shared.test(entry))
                .files()
                .keySet()) {
            Node file = common.resolve(List.of(path.split("/", -1))).orElse(null);
            Node real = file == null || !shared.test(file) || hides(file) ? null : inNoSkill(file, common);
            if (real != null) {
                files.put(path, real);
            }
        }
        return files;
    }
}
