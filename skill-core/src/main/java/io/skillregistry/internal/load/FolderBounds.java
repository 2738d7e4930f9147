package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which real files belong to one skill. This is the one rule for links. On disk they must stay in the root. In a
 * source, such as a commit or an upload, they may lead anywhere in its manifest, which holds no other tenant's folder.
 * Nowhere do they open a hidden file, an installed package or another skill.
 *
 * <p>It serves one call only, because real paths change when a link is swapped.
 */
final class FolderBounds {

    static final String ANOTHER_SKILL = "leads into another skill";

    private final Node folder;
    private final Node root;
    private final Node ownSkillFile;
    private final boolean nested;

    FolderBounds(SkillFolder skill) throws IOException {
        this.folder = skill.node().real();
        this.root = skill.tree().real();
        this.nested = skill.tree().nested();
        this.ownSkillFile = folder.withNameOf(skill.skillFile());
        if (skill.tree().tenant() != null && !folder.isWithin(root)) {
            throw FileNames.outOfBounds();
        }
    }

    boolean allows(Node real) throws IOException {
        return refusal(real) == null;
    }

    /** Returns why a real path is not the skill's, in words that follow "The link"; null if it is. */
    @Nullable
    String refusal(Node real) throws IOException {
        Node start = real.isWithin(folder) ? folder : start(root, real);
        if (!real.isWithin(start)) {
            return "leaves the root";
        }
        Node owner = start.equals(folder) || start.equals(root) ? skillFileIn(start) : null;
        boolean isSkill = owner != null;
        boolean scanned = true;
        for (Node step : between(start, real)) {
            String name = step.name();
            boolean isFolder = step.kind() == Node.Kind.FOLDER;
            if (isHidden(step)) {
                return "leads to a hidden file or folder";
            }
            // Installed packages are in no file list and no digest, so nobody has reviewed them.
            if (FileNames.isInstalled(name)
                    || (isFolder && step.entries().stream().map(Node::name).anyMatch(FileNames::marksEnvironment))) {
                return "leads to installed packages";
            }
            // A SKILL.md where the scan never goes, such as a template in assets, is only a file.
            scanned &= FileNames.mayHoldSkills(requireNonNull(step.parent()), name, isSkill)
                    && (nested || !isSkill)
                    && (owner == null || !FileNames.holdsOthersWork(name));
            Node skillFile = scanned && isFolder ? skillFileIn(step) : null;
            isSkill = skillFile != null;
            owner = isSkill ? skillFile : owner;
        }
        return owner == null || isOwn(owner) ? null : ANOTHER_SKILL;
    }

    /** Returns the folder that the way to a path starts at: on disk the given one, and in a source the nearest that holds both. */
    static Node start(Node folder, Node real) {
        Node start = folder;
        while (start instanceof SourceNode && !real.isWithin(start)) {
            start = requireNonNull(start.parent());
        }
        return start;
    }

    /** Returns whether a path lies in a plugin's folder, is not hidden, and is in no skill, not even one that did not load. */
    static boolean isCommon(Node path, Node plugin) throws IOException {
        if (!path.isWithin(plugin)) {
            return false;
        }
        for (Node step : between(plugin, path)) {
            if (isHidden(step) || skillFileAmong(requireNonNull(step.parent()).entries()) != null) {
                return false;
            }
        }
        return true;
    }

    /** Returns each path on the way down from a folder to something in it, without the folder itself. */
    static Deque<Node> between(Node folder, Node below) {
        Deque<Node> steps = new ArrayDeque<>();
        for (Node step = below; !step.equals(folder); step = requireNonNull(step.parent())) {
            steps.addFirst(step);
        }
        return steps;
    }

    private static boolean isHidden(Node step) throws IOException {
        // A ConfigMap keeps its real files in folders such as ..2026_01_01.
        boolean mount = step.name().startsWith("..") && step.kind() == Node.Kind.FOLDER;
        return (FileNames.isHidden(step.name()) && !mount) || isShortName(step);
    }

    /** On a Windows drive mounted in Linux, ENV~1 opens .env, and the real path does not say so. */
    private static boolean isShortName(Node entry) throws IOException {
        return entry.name().indexOf('~') >= 0
                && !requireNonNull(entry.parent()).entries().contains(entry);
    }

    /** Returns whether a real path is this skill's SKILL.md, or the file that its SKILL.md links to. */
    boolean isOwn(Node skillFile) throws IOException {
        return skillFile.equals(ownSkillFile) || (skillFile.kind() != null && skillFile.equals(ownSkillFile.real()));
    }

    private @Nullable Node skillFileIn(Node directory) throws IOException {
        return directory.equals(folder) ? ownSkillFile : skillFileAmong(directory.entries());
    }

    static @Nullable Node skillFileAmong(List<Node> entries) throws IOException {
        for (Node entry : entries) {
            if (FileNames.isSkillFile(entry.name()) && entry.kind() != Node.Kind.FOLDER) {
                return entry;
            }
        }
        return null;
    }
}
