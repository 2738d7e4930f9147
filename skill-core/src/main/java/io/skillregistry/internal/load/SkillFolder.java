package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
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

    /** Returns the names on the way down from a folder to something in it. */
    public static List<String> steps(Node folder, Node below) {
        return FolderBounds.between(folder, below).stream().map(Node::name).toList();
    }

    public Node skillFile() {
        return node.child(skillFileName);
    }

    /** Returns its plugin's folder, or its own if it is in no plugin. */
    public Node pluginOrOwnFolder() {
        return Objects.requireNonNullElse(tree.plugin(), node);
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

    /** Returns whether SKILL.md is a link out of the root or to what {@link #open} would refuse, and so could be any file. */
    public boolean leavesRoot() throws IOException {
        if (skillFile().attributes().kind() != Node.Kind.LINK) {
            return false;
        }
        Node real = skillFile().real();
        return !(real.isWithin(tree.real()) || real.isWithin(node.real())) || !new FolderBounds(this).allows(real);
    }

    /** Lists the files that {@link #open} serves, without SKILL.md. */
    public FileListing list() throws IOException {
        return FileListing.of(this);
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
        Node common = tree.common();
        if (common == null || !file.isWithin(common) || file.kind() != Node.Kind.FILE || hides(file)) {
            return null;
        }
        Node real = file.real();
        return FolderBounds.isCommon(file, common)
                        && FolderBounds.isCommon(real, FolderBounds.start(common.real(), real))
                ? real
                : null;
    }

    /** Lists the files that {@link #commonFile} serves, by their paths from the folder that its plugin shares. */
    public SortedMap<String, Node> commonFiles() throws IOException {
        SortedMap<String, Node> files = new TreeMap<>();
        Node common = tree.common();
        for (String path : common == null
                ? Set.<String>of()
                : new SkillFolder(tree, common, FileNames.SKILL_FILE, maxDepth)
                        .list()
                        .files()
                        .keySet()) {
            Node file =
                    requireNonNull(common).resolve(List.of(path.split("/", -1))).orElse(null);
            Node real = file == null ? null : commonFile(file);
            if (real != null) {
                files.put(path, real);
            }
        }
        return files;
    }
}
