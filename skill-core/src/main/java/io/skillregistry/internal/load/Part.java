package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One folder of skills within a root: the root itself, or a folder of one of its plugins.
 *
 * @param skills by path
 * @param problems what its scan found wrong
 * @param folders about how many folders it has
 * @param lostPlugins if it stands for plugins that could not be read, the names that they may have
 * @param renamed what {@link FormerNames} needs of it
 * @param commands the full names by command name, filled on first use
 */
record Part(
        @Nullable Plugin plugin,
        Tree tree,
        Origin origin,
        List<LoadResult> skills,
        Set<Problem> problems,
        int folders,
        List<String> lostPlugins,
        Map<String, String> renamed,
        Map<String, String> commands) {

    private static final int ATTEMPTS = 3;

    static Part lost(Tree tree, Origin origin, List<String> plugins) {
        return new Part(null, tree, origin, List.of(), Set.of(), 0, plugins, Map.of(), new HashMap<>());
    }

    /**
     * Scans and reads a folder. It starts again if a mount was swapped meanwhile, so versions never mix.
     *
     * @param before the same part as the last load found it
     * @param scanned the real folders to skip. Those that it goes through are added to these and to {@code taken}.
     */
    static Part read(
            @Nullable Plugin plugin,
            Tree tree,
            Origin origin,
            @Nullable Part before,
            Set<Node> scanned,
            Set<Node> taken)
            throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Object version = tree.mountedVersion();
            Scanner.Result scan = Scanner.scan(tree, origin.settings, scanned);
            if (scan.skills().isEmpty() && plugin == null && tree.folder() instanceof SourceNode) {
                Scanner.Result ofAgents = Scanner.scanAgentsFolders(tree, origin.settings);
                scan = ofAgents.skills().isEmpty() ? scan : ofAgents;
            }
            checkCount(origin, scan.skills().size());
            List<LoadResult> skills = new ArrayList<>(tree.stream(scan.skills())
                    .map(found -> LoadResult.of(found, origin, before))
                    .toList());
            if (version.equals(tree.mountedVersion())) {
                scanned.addAll(scan.folders());
                taken.addAll(scan.folders());
                skills.sort(LoadResult.BY_PATH);
                return new Part(
                        plugin,
                        tree,
                        origin,
                        skills,
                        Set.copyOf(scan.problems()),
                        scan.folders().size(),
                        List.of(),
                        plugin == null ? Map.of() : FormerNames.of(plugin, tree, skills),
                        new HashMap<>());
            }
        }
        throw new IOException("its link is swapped faster than it can be read");
    }

    private static void checkCount(Origin origin, int skills) throws IOException {
        if (origin.scope == SkillScope.TENANT && skills > origin.settings.tenantSkills()) {
            throw new IOException("it has more than " + origin.settings.tenantSkills()
                    + " skills; remove some, or raise the limit skills.limits.tenant-skills");
        }
    }

    /**
     * Returns this part of a source after a change, by scanning only what differs. Empty where one folder can change what
     * another means, as with links, or where the limit on folders may be met.
     */
    Optional<Part> update(Tree next) throws IOException {
        if (!(tree.folder() instanceof SourceNode old)
                || !(next.folder() instanceof SourceNode now)
                || skills.isEmpty()
                || isOfAgents()
                || !old.path().equals(now.path())
                || old.listing().manifest().hasLinks()
                || now.listing().manifest().hasLinks()) {
            return Optional.empty();
        }
        Map<String, Manifest.Entry> removed = new HashMap<>();
        Map<String, Manifest.Entry> added = new HashMap<>();
        compare(
                "",
                old.listing().manifest(),
                now.listing().manifest(),
                now.listing().source().holdsWholeSkills() ? now.path() : null,
                removed,
                added);
        Scanner.Result was = Scanner.scan(
                new Tree(old.listing().root(Manifest.EMPTY.with(removed)), null), origin.settings, Set.of());
        Scanner.Result is =
                Scanner.scan(new Tree(now.listing().root(Manifest.EMPTY.with(added)), null), origin.settings, Set.of());
        List<LoadResult> gone = was.skills().stream()
                .map(found -> skills.get(indexOf(found.folder().node().path())))
                .toList();
        checkCount(origin, skills.size() - gone.size() + is.skills().size());
        List<LoadResult> fresh = next.stream(is.skills())
                .map(found -> LoadResult.of(found.in(next), origin, this))
                .toList();
        Set<Problem> found = new HashSet<>(problems);
        for (String path : found.isEmpty() ? Set.<String>of() : removed.keySet()) {
            URI place = old.top().at(path).location();
            found.removeIf(problem -> !place.relativize(problem.location()).isAbsolute());
        }
        found.addAll(is.problems());
        int count = folders - was.folders().size() + is.folders().size();
        return count > origin.settings.folders() || (skills.size() == gone.size() && fresh.isEmpty())
                ? Optional.empty()
                : Optional.of(new Part(
                        null,
                        next,
                        origin,
                        SortedLists.edit(skills, gone, fresh, LoadResult.BY_PATH),
                        found,
                        count,
                        List.of(),
                        Map.of(),
                        new HashMap<>()));
    }

    /** Gathers the entries that differ. A skill or an environment counts as one, because it decides about all that it holds.
     *
     * @param wholeSkills the path of the folder in which each entry is one whole skill, if there is one
     */
    @SuppressWarnings("ReferenceEquality") // Most entries of two manifests are the same object.
    private static void compare(
            String prefix,
            Manifest before,
            Manifest after,
            @Nullable String wholeSkills,
            Map<String, Manifest.Entry> removed,
            Map<String, Manifest.Entry> added) {
        Map<String, Manifest.Entry> lost = new HashMap<>();
        Map<String, Manifest.Entry> gained = new HashMap<>();
        for (int old = 0, next = 0;
                old < before.names().size() || next < after.names().size(); ) {
            int order = old == before.names().size()
                    ? 1
                    : next == after.names().size()
                            ? -1
                            : before.names().get(old) == after.names().get(next)
                                    ? 0
                                    : before.names()
                                            .get(old)
                                            .compareTo(after.names().get(next));
            Manifest.Entry was = order <= 0 ? before.entries().get(old++) : null;
            Manifest.Entry is = order >= 0 ? after.entries().get(next++) : null;
            if (was != is && was != null && !was.equals(is)) {
                lost.put(before.names().get(old - 1), was);
            }
            if (was != is && is != null && !is.equals(was)) {
                gained.put(after.names().get(next - 1), is);
            }
        }
        if (isUnit(before) || isUnit(after)) {
            before.names().forEach(name -> removed.put(prefix + name, requireNonNull(before.get(name))));
            after.names().forEach(name -> added.put(prefix + name, requireNonNull(after.get(name))));
            return;
        }
        lost.forEach((name, entry) -> {
            if (entry instanceof Manifest.Folder was
                    && gained.get(name) instanceof Manifest.Folder is
                    && !(wholeSkills != null && prefix.length() >= wholeSkills.length())) {
                gained.remove(name);
                compare(prefix + name + "/", was.content(), is.content(), wholeSkills, removed, added);
            } else {
                removed.put(prefix + name, entry);
            }
        });
        gained.forEach((name, entry) -> added.put(prefix + name, entry));
    }

    private static boolean isUnit(Manifest folder) {
        for (String name : folder.names()) {
            if (FileNames.isSkillFile(name) || FileNames.marksEnvironment(name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns where the skill in a folder stands, or a negative number. */
    int indexOf(String path) {
        return Collections.binarySearch(
                skills, new LoadResult(origin, path, null, "", 0, 0, false, null, null, null), LoadResult.BY_PATH);
    }

    /** Returns whether it has anything for a catalog. */
    boolean counts() {
        return !skills.isEmpty() || !lostPlugins.isEmpty();
    }

    /** Returns whether a catalog made from either would be the same. */
    boolean givesSameAs(Part other) {
        return origin.equals(other.origin)
                && tree.equals(other.tree)
                && lostPlugins.equals(other.lostPlugins)
                && renamed.equals(other.renamed)
                && skills.size() == other.skills.size()
                && IntStream.range(0, skills.size())
                        .allMatch(i ->
                                skills.get(i).path().equals(other.skills.get(i).path())
                                        && Objects.equals(
                                                skills.get(i).skill(),
                                                other.skills.get(i).skill())
                                        && Objects.equals(
                                                skills.get(i).failure(),
                                                other.skills.get(i).failure()));
    }

    /** Returns the full name of its skill with this command name, if it has one. */
    @Nullable
    String byCommand(String commandName) {
        synchronized (commands) {
            if (commands.isEmpty()) {
                skills.stream()
                        .filter(file -> file.skill() != null)
                        .forEach(file -> commands.put(Definition.commandName(file.fullName()), file.fullName()));
            }
            return commands.get(commandName);
        }
    }

    /** Returns whether its plugin was found through the file or folder with this route. */
    boolean isBehind(String route) {
        return plugin != null && (route.isEmpty() || (plugin.route() + "/").startsWith(route + "/"));
    }

    /** Returns whether its skills are those of agents' folders, which count only while there is no other. */
    private boolean isOfAgents() {
        SkillFolder first = skills.get(0).folder(tree);
        return first.steps().stream().limit(1).anyMatch(step -> step.startsWith("."));
    }
}
