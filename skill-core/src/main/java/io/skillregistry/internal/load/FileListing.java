package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A skill's files other than SKILL.md, as one walk of its folder found them. */
public final class FileListing {

    /** One file, with any link to it resolved. */
    public record Listed(Node node, Node.Attributes attributes) {}

    private final SkillFolder skill;
    private final Predicate<Node> wanted;
    private final SortedMap<String, Listed> files = new TreeMap<>();
    private final Set<Node> linkedFolders = new HashSet<>();
    private final List<Problem> leftOut = new ArrayList<>(0);
    private @Nullable FolderBounds bounds;
    private long lastModified;

    private FileListing(SkillFolder skill, Predicate<Node> wanted) {
        this.wanted = wanted;
        this.skill = skill;
    }

    /** Lists the files below those entries of the folder that pass a test. */
    static FileListing of(SkillFolder skill, Predicate<Node> wanted) throws IOException {
        FileListing listing = new FileListing(skill, wanted);
        if (skill.tree().tenant() != null) {
            // This throws if the folder has become a link out of the tenant's root since the scan.
            listing.bounds();
        }
        listing.walk(skill.node(), "", skill.tree().nested(), 0);
        return listing;
    }

    /** Returns the files by their {@code /}-separated paths from the skill's folder. */
    public SortedMap<String, Listed> files() {
        return files;
    }

    /** Returns a number that changes when a file is added, removed or written. */
    public long stamp() {
        long stamp = 0;
        for (Map.Entry<String, Listed> file : files.entrySet()) {
            stamp = (stamp * 1_000_003 + file.getKey().hashCode()) * 1_000_003
                    + file.getValue().attributes().stamp();
        }
        return stamp;
    }

    /** Returns whether an equal {@link #stamp()} will prove that no file was written meanwhile. */
    public boolean isSettled() {
        return files.values().stream().allMatch(file -> file.attributes().isSettled());
    }

    /** Returns the latest time, in milliseconds, at which one of the files or subfolders was written. */
    public long lastModified() {
        return lastModified;
    }

    /** Most skills have no links, and are listed without resolving any path. */
    private FolderBounds bounds() throws IOException {
        if (bounds == null) {
            bounds = new FolderBounds(skill);
        }
        return bounds;
    }

    private void walk(Node directory, String prefix, boolean scanned, int depth) throws IOException {
        List<Node> entries = new ArrayList<>(directory.entries());
        Node innerSkill = depth > 0 && scanned ? FolderBounds.skillFileAmong(entries) : null;
        if (innerSkill != null && !bounds().isOwn(directory.real().withNameOf(innerSkill))) {
            if (!directory.isWithin(skill.node().real()) && !directory.isWithin(skill.node())) {
                leaveOut(prefix, FolderBounds.ANOTHER_SKILL);
            }
            return;
        }
        if (depth > 0 && entries.stream().anyMatch(entry -> FileNames.marksEnvironment(entry.name()))) {
            return;
        }
        entries.sort(Comparator.comparing(Node::name));
        for (Node entry : entries) {
            String name = entry.name();
            if (FileNames.isHidden(name)
                    || FileNames.isInstalled(name)
                    || name.indexOf('\\') >= 0
                    || (depth == 0 && (name.equals(skill.skillFileName()) || !wanted.test(entry)))) {
                continue;
            }
            try {
                Listed target = follow(entry, directory, prefix + name);
                Node.Kind kind =
                        target == null ? Node.Kind.OTHER : target.attributes().kind();
                if (target != null && kind == Node.Kind.FILE) {
                    // A linked folder may hold another skill, whose files are that skill's own.
                    if ((linkedFolders.isEmpty()
                                    || bounds().allows(target.node().real()))
                            && !skill.hides(entry)) {
                        files.put(prefix + name, target);
                    }
                } else if (target != null
                        && kind == Node.Kind.FOLDER
                        && depth < skill.maxDepth()
                        && !skill.hides(entry)) {
                    walk(
                            target.node(),
                            prefix + name + "/",
                            scanned
                                    && FileNames.mayHoldSkills(directory, name, depth == 0)
                                    && !FileNames.holdsOthersWork(name),
                            depth + 1);
                }
            } catch (FileSystemException e) {
                // It is dangling, unreadable or just deleted, so open would not serve it either.
                leaveOut(prefix + name, Objects.requireNonNullElse(e.getReason(), "leads nowhere"));
            }
        }
    }

    /** Returns the entry, or its target if it is a link; null for a link that may not be followed. */
    private @Nullable Listed follow(Node entry, Node directory, String path) throws IOException {
        Listed target = new Listed(entry, entry.attributes());
        if (target.attributes().kind() == Node.Kind.LINK) {
            Node real = entry.real();
            target = new Listed(real, real.attributes());
            boolean isFolder = target.attributes().kind() == Node.Kind.FOLDER;
            String refusal = isFolder && directory.real().isWithin(real)
                    ? "leads to a folder that holds it"
                    : bounds().refusal(real);
            // Each linked folder is listed once, or a few links could stand for millions of paths.
            refusal = refusal == null && isFolder && !linkedFolders.add(real)
                    ? "leads to a folder that the skill has under another link"
                    : refusal;
            if (refusal != null) {
                leaveOut(path, refusal);
                return null;
            }
        }
        lastModified = Math.max(lastModified, target.attributes().modified());
        return target;
    }

    private void leaveOut(String path, String why) {
        URI location = skill.node()
                .resolve(FileNames.split(path).orElse(List.of()))
                .orElse(skill.node())
                .location();
        leftOut.add(Problem.of(
                Problem.Severity.WARNING,
                location,
                0,
                "The link " + why + ", and was left out. Mend it or remove it."));
    }

    /** Returns a warning for each link that is not followed. */
    public List<Problem> leftOut() {
        return leftOut;
    }
}
