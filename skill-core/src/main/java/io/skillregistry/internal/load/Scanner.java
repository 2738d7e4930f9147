package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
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
 * One walk of a tree, a level at a time. Links wait until the real folders are done and are then followed in path
 * order, so the path that a folder loads under depends on neither threads nor listing order.
 */
public final class Scanner {

    /**
     * What a scan found.
     *
     * @param folders the real folders that it went through
     */
    public record Result(List<FoundSkill> skills, Collection<Problem> problems, Set<Node> folders) {}

    /**
     * An entry that may be a folder.
     *
     * @param path the path that the scan reached it by
     * @param real the same path with the links above it resolved
     * @param isFolder whether it is already known to be a folder
     * @param inSkill whether a folder above it is a skill
     */
    private record Candidate(Node path, Node real, int depth, boolean isFolder, boolean inSkill) {}

    private static final String TENANTS =
            "A link leads to a tenant's own skills from a root that all tenants share, and was not followed. Move them apart.";

    /** Where agents keep a repository's skills. */
    private static final List<String> AGENTS = List.of(
            ".san",
            ".claude",
            ".agents",
            ".agent",
            ".codex",
            ".cursor",
            ".github",
            ".gemini",
            ".opencode",
            ".windsurf",
            ".kiro",
            ".goose",
            ".factory",
            ".roo",
            ".cline",
            ".qwen",
            ".trae",
            ".junie");

    private final Tree root;
    private final Node realRoot;
    private final LoadSettings limits;
    private final Set<Node> skipped;
    private final TenantRoots tenants;
    private final Set<Node> visited = ConcurrentHashMap.newKeySet();
    private final Queue<Candidate> links = new ConcurrentLinkedQueue<>();
    private final Queue<FoundSkill> found = new ConcurrentLinkedQueue<>();
    private final Queue<Problem> problems = new ConcurrentLinkedQueue<>();
    private final Set<Node> linkedSkillFiles = ConcurrentHashMap.newKeySet();

    /** Maps each file that lies in no skill from its real path to the path that the scan reached it by. */
    private final Map<Node, Node> looseFiles = new ConcurrentHashMap<>();

    /** Maps each folder that holds only a link to the SKILL.md of a folder of the same name, to that folder. */
    private final Map<FoundSkill, Node> aliases = new ConcurrentHashMap<>();

    private volatile @Nullable IOException rootFailure;

    private Scanner(Tree root, LoadSettings limits, Set<Node> skipped) throws IOException {
        this.root = root;
        this.realRoot = root.real();
        this.limits = limits;
        this.skipped = skipped;
        this.tenants = new TenantRoots(limits.tenantRoots(), root);
    }

    /**
     * Finds the skills in a tree.
     *
     * @param skipped the real folders that this load has scanned under another root
     * @throws IOException if the tree as a whole cannot be scanned
     */
    public static Result scan(Tree root, LoadSettings limits, Set<Node> skipped) throws IOException {
        Scanner scanner = new Scanner(root, limits, skipped);
        return scanner.run(List.of(new Candidate(root.folder(), scanner.realRoot, 0, true, false)));
    }

    /** Finds the skills in agents' folders, such as {@code .claude/skills}. Of the copies of one for several agents, the first counts that is more than a link. */
    static Result scanAgentsFolders(Tree root, LoadSettings limits, Set<Node> skipped) throws IOException {
        Map<List<String>, FoundSkill> skills = new LinkedHashMap<>();
        Scanner scanner = new Scanner(root, limits, skipped);
        for (String agent : AGENTS) {
            Node folder = root.folder().child(agent).child("skills");
            if (folder.kind() == Node.Kind.FOLDER && scanner.follow(folder, folder, true) != null) {
                scanner.found.clear();
                scanner.run(List.of(new Candidate(folder, folder.real(), 2, true, false)))
                        .skills()
                        .forEach(skill -> skills.merge(
                                SkillFolder.steps(folder, skill.folder().node()),
                                skill,
                                (first, later) -> first.isLink() && first.otherNames() == 0 ? later : first));
            }
        }
        return new Result(new ArrayList<>(skills.values()), scanner.problems, scanner.visited);
    }

    private Result run(List<Candidate> start) throws IOException {
        List<Candidate> level = start;
        while (!level.isEmpty()) {
            List<Candidate> next = new ArrayList<>();
            root.stream(level).map(this::visit).toList().forEach(next::addAll);
            IOException failure = visited.size() > limits.folders()
                    ? new IOException("it has more than " + limits.folders()
                            + " folders; use a narrower root, or raise the limit skills.limits.folders")
                    : rootFailure;
            if (failure != null) {
                throw failure;
            }
            level = next.isEmpty() && !links.isEmpty() ? followLinks() : next;
        }
        if (!looseFiles.isEmpty()) {
            looseFiles.keySet().removeAll(linkedSkillFiles);
            problems.addAll(SkippedSkillHints.misnamed(looseFiles.values(), root.folder()));
        }
        aliases.values().retainAll(visited);
        if (!aliases.isEmpty()) {
            found.removeIf(aliases::containsKey);
        }
        return new Result(new ArrayList<>(found), problems, visited);
    }

    /** Returns the entries that the next level has to look at. */
    private List<Candidate> visit(Candidate folder) {
        try {
            if (visited.size() > limits.folders()
                    || !(folder.isFolder() || isPlainFolder(folder))
                    || skipped.contains(folder.real())) {
                return List.of();
            }
            if (tenants.contain(folder.real())) {
                warn(folder.path(), TENANTS);
                return List.of();
            }
            if (folder.depth() > limits.folderDepth()) {
                problems.add(
                        Problem.of(
                                Problem.Severity.ERROR,
                                folder.path().location(),
                                0,
                                "The folder is more than " + limits.folderDepth()
                                        + " levels below its root, and was not scanned. Move it up, or raise the limit skills.limits.folder-depth."));
                return List.of();
            }
            return visited.add(folder.real()) ? read(folder) : List.of();
        } catch (IOException e) {
            if (folder.depth() == 0 || (root.tenant() != null && !(e instanceof NoSuchFileException))) {
                rootFailure = e;
            } else if (!(e instanceof NoSuchFileException)) {
                warn(folder.path(), "The folder cannot be read (" + Text.reason(e) + "). Check its permissions.");
            }
            return List.of();
        }
    }

    private boolean isPlainFolder(Candidate candidate) throws IOException {
        Node.Kind kind = candidate.real().attributes().kind();
        if (kind == Node.Kind.LINK) {
            links.add(candidate);
        } else if (kind == Node.Kind.FILE && !candidate.inSkill()) {
            looseFiles.put(candidate.real(), candidate.path());
        }
        return kind == Node.Kind.FOLDER;
    }

    private List<Candidate> read(Candidate folder) throws IOException {
        SkillSource.WholeSkill whole = folder.depth() == 1 ? new SkillFolder(root, folder.path(), "", 0).whole() : null;
        if (whole == null) {
            return read(folder, true);
        }
        Node skill = ((SourceNode) folder.path()).at(whole.folder());
        return read(new Candidate(skill, skill.real(), 1, true, false), false);
    }

    private List<Candidate> read(Candidate folder, boolean descend) throws IOException {
        List<Node> entries = folder.real().entries();
        Node skillFile = null;
        String skillFileName = null;
        int otherNames = 0;
        boolean isEnvironment = false;
        for (Node entry : entries) {
            String name = entry.name();
            if (FileNames.isSkillFile(name) && FileNames.beats(name, skillFileName)) {
                skillFile = entry;
                skillFileName = name;
            } else if (!FileNames.isHidden(name) && !FileNames.isInstalled(name)) {
                isEnvironment |= FileNames.marksEnvironment(name) && folder.depth() > 0;
                otherNames = FoundSkill.withName(otherNames, name);
            }
        }
        boolean isSkill = skillFile != null && addSkill(folder, skillFile, otherNames);
        List<Candidate> children = new ArrayList<>(0);
        for (Node entry : !descend || (isSkill ? entries.size() == 1 : isEnvironment) ? List.<Node>of() : entries) {
            String name = entry.name();
            if (isSkill && FileNames.isSkillFile(name)) {
                if (!entry.equals(skillFile)) {
                    warn(
                            pathOf(entry, folder),
                            "The folder also has " + skillFileName + ", which is used. Remove one.");
                }
            } else if (FileNames.isScanned(folder.real(), name, isSkill)
                    && (root.nested() || !isSkill)
                    && !((isSkill || folder.inSkill()) && FileNames.holdsOthersWork(name))) {
                children.add(new Candidate(
                        pathOf(entry, folder), entry, folder.depth() + 1, false, isSkill || folder.inSkill()));
            }
        }
        return children;
    }

    private static Node pathOf(Node entry, Candidate folder) {
        return folder.real().equals(folder.path()) ? entry : folder.path().withNameOf(entry);
    }

    /** Returns false if the entry is a folder that happens to be named SKILL.md. */
    private boolean addSkill(Candidate folder, Node entry, int otherNames) throws IOException {
        Node.Attributes file = entry.attributes();
        boolean isLink = file.kind() == Node.Kind.LINK;
        if (isLink) {
            Node target = follow(pathOf(entry, folder), entry, true);
            if (target == null) {
                // It counts as a broken file, so that a commit keeps the last good skill, and a tenant does not get the
                // shared one.
                if ((root.tenant() != null || entry instanceof SourceNode) && entry.kind() == null) {
                    found.add(new FoundSkill(
                            new SkillFolder(root, folder.path(), entry.name(), limits.folderDepth()),
                            file,
                            otherNames,
                            true));
                }
                return true;
            }
            linkedSkillFiles.add(target);
            file = target.attributes();
        }
        if (file.kind() == Node.Kind.FILE) {
            // Thousands of skills share one string for the usual spelling.
            String name = entry.name();
            name = name.equals(FileNames.SKILL_FILE) ? FileNames.SKILL_FILE : name;
            SkillFolder skill = new SkillFolder(root, folder.path(), name, limits.folderDepth());
            FoundSkill loaded = new FoundSkill(skill, file, otherNames, isLink);
            found.add(loaded);
            Node original = isLink && otherNames == 0 ? entry.real().parent() : null;
            if (original != null
                    && !original.equals(folder.real())
                    && original.name().equals(skill.name())
                    && FileNames.isSkillFile(entry.real().name())) {
                aliases.put(loaded, original);
            }
            // On disk only the author's check says this, because a load would have to look at every file to know.
            if (folder.real() instanceof SourceNode source && source.content().hasLinks()) {
                problems.addAll(skill.list().leftOut());
            }
        } else if (file.kind() == Node.Kind.OTHER) {
            problems.add(Problem.of(
                    Problem.Severity.ERROR,
                    pathOf(entry, folder).location(),
                    0,
                    "This is a pipe, a socket or a device. Replace it with a plain file."));
        }
        return file.kind() != Node.Kind.FOLDER;
    }

    /** Returns all the targets as one level, so that one inside another loads under its own link. */
    private List<Candidate> followLinks() throws IOException {
        List<Candidate> pending = new ArrayList<>(links);
        links.clear();
        pending.sort(Comparator.comparing(link -> link.path().toString()));
        Map<Node, Candidate> targets = new LinkedHashMap<>();
        for (Candidate link : pending) {
            boolean reported = link.inSkill() && link.real() instanceof SourceNode;
            Node target = follow(link.path(), link.real(), !reported);
            if (target != null && link.real().isWithin(target) && !isUnvisitedSkill(target)) {
                if (!reported) {
                    warn(
                            link.path(),
                            "The link leads back to a folder that holds it, and was not followed. Remove it.");
                }
            } else if (target != null && target.kind() == Node.Kind.FOLDER) {
                targets.putIfAbsent(target, new Candidate(link.path(), target, link.depth(), true, link.inSkill()));
            }
        }
        return new ArrayList<>(targets.values());
    }

    /** A repository that is one skill may link itself into a root that it holds, such as its own .claude/skills. */
    private boolean isUnvisitedSkill(Node folder) throws IOException {
        return !visited.contains(folder) && folder.child(FileNames.SKILL_FILE).kind() == Node.Kind.FILE;
    }

    private @Nullable Node follow(Node link, Node real, boolean report) {
        try {
            Node target = real.real();
            if (tenants.contain(target)) {
                warn(link, TENANTS);
                return null;
            }
            if (root.tenant() == null || target.isWithin(realRoot)) {
                return target;
            }
            warn(link, "The link leaves the tenant's root, and was not followed. Copy its target into the root.");
        } catch (IOException e) {
            String why = link instanceof SourceNode && e instanceof FileSystemException end
                    ? end.getReason()
                    : "leads nowhere, or round in a loop";
            if (report) {
                warn(link, "The link " + why + ". Mend it or remove it.");
            }
        }
        return null;
    }

    private void warn(Node path, String message) {
        problems.add(Problem.of(Problem.Severity.WARNING, path.location(), 0, message));
    }
}
