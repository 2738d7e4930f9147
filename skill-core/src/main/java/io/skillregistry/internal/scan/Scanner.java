package io.skillregistry.internal.source;

import io.skillregistry.Problem;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One walk of a root on disk, a level at a time on all cores. Links wait until the real folders are done and are then
 * followed in path order, so that which path a folder loads under depends on neither threads nor listing order.
 */
final class DiskScan {

    /** An entry that may be a folder: the path we know it by, and the path with no links in it. */
    private record Candidate(Path path, Path real, int depth, boolean resolved) {}

    private final DiskTree root;
    private final Path realRoot;
    private final ScanLimits limits;
    private final Set<Path> seenBefore;
    private final Set<Path> visited = ConcurrentHashMap.newKeySet();
    private final Queue<Candidate> links = new ConcurrentLinkedQueue<>();
    private final Queue<Found> found = new ConcurrentLinkedQueue<>();
    private final Queue<Problem> problems = new ConcurrentLinkedQueue<>();
    private volatile @Nullable IOException rootFailure;

    DiskScan(DiskTree root, Path realRoot, ScanLimits limits, Set<Path> seenBefore) {
        this.root = root;
        this.realRoot = realRoot;
        this.limits = limits;
        this.seenBefore = seenBefore;
    }

    Scan run() throws IOException {
        List<Candidate> level = List.of(new Candidate(root.path(), realRoot, 0, true));
        while (!level.isEmpty()) {
            List<Candidate> next = new ArrayList<>();
            for (List<Candidate> children : Parallel.map(level, this::visit)) {
                next.addAll(children);
            }
            IOException failure = visited.size() > limits.folders() ? limits.tooManyFolders() : rootFailure;
            if (failure != null) {
                throw failure;
            }
            level = next.isEmpty() && !links.isEmpty() ? followLinks() : next;
        }
        return new Scan(new ArrayList<>(found), problems, visited);
    }

    private List<Candidate> visit(Candidate folder) {
        try {
            if (visited.size() > limits.folders()
                    || !(folder.resolved() || isPlainFolder(folder))
                    || seenBefore.contains(folder.real())) {
                return List.of();
            }
            if (folder.depth() > limits.depth()) {
                problems.add(limits.tooDeep(folder.path().toUri()));
                return List.of();
            }
            return visited.add(folder.real()) ? read(folder) : List.of();
        } catch (IOException e) {
            if (folder.depth() == 0) {
                rootFailure = e;
            } else if (!(e instanceof NoSuchFileException)) {
                warn(folder.path(), "The folder cannot be read (" + Text.reason(e) + "). Check its permissions.");
            }
            return List.of();
        }
    }

    private boolean isPlainFolder(Candidate candidate) throws IOException {
        BasicFileAttributes attributes = attributes(candidate.real());
        // A Windows junction is "other", and before JDK 26 a directory too.
        if (attributes.isSymbolicLink() || (attributes.isOther() && Files.isDirectory(candidate.real()))) {
            links.add(candidate);
            return false;
        }
        return attributes.isDirectory();
    }

    private List<Candidate> read(Candidate folder) throws IOException {
        List<Path> names = DiskTree.names(folder.real());
        String skillFile = null;
        long listing = 0;
        for (Path each : names) {
            String name = each.toString();
            listing += Names.isHidden(name) || Names.isInstalled(name) ? 0 : name.hashCode();
            skillFile = Names.isSkillFile(name) && Names.beats(name, skillFile) ? name : skillFile;
        }
        boolean isSkill = skillFile != null && addSkill(folder, skillFile, listing);
        List<Candidate> children = new ArrayList<>(0);
        for (Path each : names) {
            String name = each.toString();
            if (isSkill && Names.isSkillFile(name)) {
                if (!name.equals(skillFile)) {
                    warn(
                            folder.path().resolve(each),
                            "The folder also has " + skillFile + ", which is used. Remove one.");
                }
            } else if (Names.isScanned(name, isSkill)) {
                Path path = folder.path().resolve(each);
                Path real = folder.real().equals(folder.path())
                        ? path
                        : folder.real().resolve(each);
                children.add(new Candidate(path, real, folder.depth() + 1, false));
            }
        }
        return children;
    }

    /** Returns false if the entry is a folder that happens to have that name. */
    private boolean addSkill(Candidate folder, String name, long listing) throws IOException {
        BasicFileAttributes file = attributes(folder.real().resolve(name));
        if (file.isSymbolicLink()) {
            Path target = follow(folder.path().resolve(name), folder.real().resolve(name));
            if (target == null) {
                return true;
            }
            file = attributes(target);
        }
        if (file.isRegularFile()) {
            found.add(new Found(
                    new DiskFolder(
                            root, folder.path(), name.equals(Names.SKILL_FILE) ? Names.SKILL_FILE : name, limits),
                    Stamp.of(file) * 1_000_003 + listing,
                    file.size(),
                    Stamp.isSettled(file)));
        } else if (!file.isDirectory()) {
            problems.add(Problem.of(
                    Problem.Severity.ERROR,
                    folder.path().resolve(name).toUri(),
                    0,
                    "This is a pipe, a socket or a device. Replace it with a plain file."));
        }
        return !file.isDirectory();
    }

    private List<Candidate> followLinks() {
        List<Candidate> pending = new ArrayList<>(links);
        links.clear();
        pending.sort(Comparator.comparing(link -> link.path().toString()));
        Map<Path, Candidate> targets = new LinkedHashMap<>();
        for (Candidate link : pending) {
            Path target = follow(link.path(), link.real());
            // A skill's own repository may link itself into a root that it holds.
            if (target != null
                    && link.real().startsWith(target)
                    && (visited.contains(target) || !Files.isRegularFile(target.resolve(Names.SKILL_FILE)))) {
                warn(link.path(), "The link leads back to a folder that holds it, and was not followed. Remove it.");
            } else if (target != null && Files.isDirectory(target)) {
                targets.putIfAbsent(target, new Candidate(link.path(), target, link.depth(), true));
            }
        }
        // One link's target may lie inside another's: it is scanned in this level, before the other can reach it.
        return new ArrayList<>(targets.values());
    }

    private @Nullable Path follow(Path link, Path real) {
        try {
            Path target = real.toRealPath();
            if (!root.confined() || target.startsWith(realRoot)) {
                return target;
            }
            warn(link, "The link leaves the tenant's root, and was not followed. Copy its target into the root.");
        } catch (IOException e) {
            warn(link, "The link leads nowhere, or round in a loop. Mend it or remove it.");
        }
        return null;
    }

    private static BasicFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }

    private void warn(Path path, String message) {
        problems.add(Problem.of(Problem.Severity.WARNING, path.toUri(), 0, message));
    }
}
