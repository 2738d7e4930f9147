package io.skillregistry.internal.load;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One folder of skills within a root: the root itself, or a folder of one of its plugins.
 *
 * @param skills by path
 * @param problems what its scan found wrong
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
        List<String> lostPlugins,
        Map<String, String> renamed,
        Map<String, String> commands) {

    private static final int ATTEMPTS = 3;

    static Part lost(Tree tree, Origin origin, List<String> plugins) {
        return new Part(null, tree, origin, List.of(), Set.of(), plugins, Map.of(), new HashMap<>());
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
            if (scan.skills().isEmpty() && plugin == null && origin.root.isConfigured()) {
                Scanner.Result ofAgents = Scanner.scanAgentsFolders(tree, origin.settings, scanned);
                // The root may have other skills after all, which an earlier root has taken.
                if (!ofAgents.skills().isEmpty()
                        && Scanner.scan(tree, origin.settings, Set.of())
                                .skills()
                                .isEmpty()) {
                    scan = ofAgents;
                }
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
                || skills.get(0).folder(tree).isInAgentsFolder()
                || !old.path().equals(now.path())) {
            return Optional.empty();
        }
        Manifest before = old.listing().manifest();
        Manifest after = now.listing().manifest();
        if (before.hasLinks()
                || after.hasLinks()
                || isUnit(before)
                || isUnit(after)
                || after.count() > origin.settings.folders()) {
            return Optional.empty();
        }
        Map<String, Manifest.@Nullable Entry> changes = new HashMap<>();
        compare("", before, after, now.listing().source().holdsWholeSkills() ? now.path() : null, changes);
        Scanner.Result scan = Scanner.scan(
                new Tree(now.listing().root(Manifest.EMPTY.with(changes)), null), origin.settings, Set.of());
        List<LoadResult> gone = changes.keySet().stream().flatMap(this::within).toList();
        int count = skills.size() - gone.size() + scan.skills().size();
        if (count == 0) {
            return Optional.empty();
        }
        checkCount(origin, count);
        List<LoadResult> fresh = next.stream(scan.skills())
                .map(found -> LoadResult.of(found.in(next), origin, this))
                .toList();
        Set<Problem> found = new HashSet<>(problems);
        for (String path : found.isEmpty() ? Set.<String>of() : changes.keySet()) {
            URI place = old.top().at(path).location();
            found.removeIf(problem -> !place.relativize(problem.location()).isAbsolute());
        }
        found.addAll(scan.problems());
        return Optional.of(new Part(
                null,
                next,
                origin,
                SortedLists.edit(skills, gone, fresh, LoadResult.BY_PATH),
                found,
                List.of(),
                Map.of(),
                new HashMap<>()));
    }

    /**
     * Gathers the entries that differ by their paths, with null for one that is gone.
     *
     * @param wholeSkills the path of the folder in which each entry is one whole skill, if there is one
     */
    @SuppressWarnings("ReferenceEquality") // Most entries of two manifests are the same object.
    private static void compare(
            String prefix,
            Manifest before,
            Manifest after,
            @Nullable String wholeSkills,
            Map<String, Manifest.@Nullable Entry> changes) {
        List<String> oldNames = before.names();
        List<String> newNames = after.names();
        boolean holdsWholeSkills = wholeSkills != null && prefix.length() >= wholeSkills.length();
        for (int old = 0, next = 0; old < oldNames.size() || next < newNames.size(); ) {
            String was = old < oldNames.size() ? oldNames.get(old) : null;
            String is = next < newNames.size() ? newNames.get(next) : null;
            int order = was == is ? 0 : was == null ? 1 : is == null ? -1 : was.compareTo(is);
            Manifest.Entry removed = order <= 0 ? before.entries().get(old++) : null;
            Manifest.Entry added = order >= 0 ? after.entries().get(next++) : null;
            if (Objects.equals(removed, added)) {
                continue;
            }
            String path = prefix + (order <= 0 ? was : is);
            if (!holdsWholeSkills
                    && removed instanceof Manifest.Folder a
                    && added instanceof Manifest.Folder b
                    && !isUnit(a.content())
                    && !isUnit(b.content())) {
                compare(path + "/", a.content(), b.content(), wholeSkills, changes);
            } else {
                changes.put(path, added);
            }
        }
    }

    /** Returns its skills at a path and below it. */
    private Stream<LoadResult> within(String path) {
        int below = -indexOf(path + "/") - 1;
        return Stream.concat(
                IntStream.of(indexOf(path)).filter(at -> at >= 0).mapToObj(skills::get),
                skills.subList(below, skills.size()).stream()
                        .takeWhile(skill -> skill.path().startsWith(path + "/")));
    }

    /** Returns whether a folder is a skill or an environment, which decides about all that it holds. */
    private static boolean isUnit(Manifest folder) {
        for (String name : folder.names()) {
            if (FileNames.isSkillFile(name) || FileNames.marksEnvironment(name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the index of the skill in a folder, or minus one minus the index that it would have. */
    int indexOf(String path) {
        return SortedLists.indexOf(skills, LoadResult::path, path);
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
}
