package io.skillregistry.internal.source;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A folder in one listing of a {@link SkillSource}.
 *
 * @param id tells this source from the registry's others
 * @param prefix empty, or the folder's path and a slash
 * @param plugin the prefix of the plugin that it is in
 */
public record SourceTree(
        SkillSource source,
        String id,
        NavigableMap<String, Listed> files,
        String prefix,
        @Nullable String plugin,
        Unpacker unpacker)
        implements Tree {

    /** A file under the path that the source knows it by. */
    public record Listed(String path, String version) {}

    /** Lists a source. A path that is not relative is reported and left out. */
    public static SourceTree of(SkillSource source, String id, Unpacker unpacker, Consumer<Problem> problems)
            throws IOException {
        NavigableMap<String, Listed> files = new TreeMap<>();
        source.list().forEach((path, version) -> {
            List<String> steps = Names.split(path).orElse(List.of());
            if (steps.isEmpty()) {
                problems.accept(Problem.of(
                        Problem.Severity.WARNING,
                        source.location(),
                        0,
                        "The source lists " + Text.quote(path)
                                + ", which was left out. List relative paths with no '..'."));
            } else if (!path.endsWith("/")) {
                files.put(String.join("/", steps), new Listed(path, version));
            }
        });
        return new SourceTree(source, id, files, "", null, unpacker);
    }

    @Override
    public URI location() {
        return locate(prefix);
    }

    URI locate(String path) {
        String base = source.location().toString();
        return URI.create(base + (base.endsWith("/") ? "" : "/") + Text.uriPath(path));
    }

    @Override
    public String name() {
        return nameOf(prefix);
    }

    String nameOf(String folder) {
        String path = (folder.isEmpty() ? source.location().getSchemeSpecificPart() : folder).replaceFirst("/$", "");
        return path.isEmpty() ? "skill" : path.substring(path.lastIndexOf('/') + 1);
    }

    SortedMap<String, Listed> under(String folder) {
        return files.subMap(folder, folder + Character.MAX_VALUE);
    }

    @Override
    public boolean exists() {
        return prefix.isEmpty() || !under(prefix).isEmpty();
    }

    @Override
    public List<Tree> children() {
        return folders(prefix).stream()
                .filter(name -> !Names.isHidden(name))
                .map(name -> at(prefix + name + "/"))
                .toList();
    }

    /** Returns the names of the folders right under one, stepping over their contents. */
    private List<String> folders(String folder) {
        List<String> names = new ArrayList<>();
        String path = files.ceilingKey(folder);
        while (path != null && path.startsWith(folder)) {
            int slash = path.indexOf('/', folder.length());
            if (slash >= 0) {
                names.add(path.substring(folder.length(), slash));
            }
            path = files.higherKey(slash < 0 ? path : path.substring(0, slash + 1) + Character.MAX_VALUE);
        }
        return names;
    }

    private Tree at(String folder) {
        return new SourceTree(source, id, files, folder, plugin, unpacker);
    }

    @Override
    public Optional<Tree> child(String relativePath) {
        return Names.split(relativePath)
                .map(steps -> at(steps.isEmpty() ? prefix : prefix + String.join("/", steps) + "/"));
    }

    @Override
    public Optional<InputStream> file(String relativePath) throws IOException {
        return files.containsKey(prefix + relativePath) ? Optional.of(open(prefix + relativePath)) : Optional.empty();
    }

    InputStream open(String path) throws IOException {
        try {
            return requireNonNull(source.open(requireNonNull(files.get(path)).path()), "the source returned null");
        } catch (RuntimeException e) {
            throw new IOException(Text.reason(e), e);
        }
    }

    @Override
    public Tree asPlugin() {
        return new SourceTree(source, id, files, prefix, prefix, unpacker);
    }

    @Override
    public Object version() {
        return id;
    }

    @Override
    public Scan scan(ScanLimits limits, Set<Path> seen) throws IOException {
        List<Problem> problems = new ArrayList<>();
        Map<String, String> skillFiles = new HashMap<>();
        for (String path : under(prefix).keySet()) {
            int cut = path.lastIndexOf('/') + 1;
            String name = path.substring(cut);
            if (Names.isSkillFile(name) && Names.beats(name, skillFiles.get(path.substring(0, cut)))) {
                skillFiles.put(path.substring(0, cut), name);
            }
        }
        NavigableSet<String> skills = new TreeSet<>();
        List<String> level = List.of(prefix);
        int count = 0;
        for (int depth = 0; !level.isEmpty(); depth++) {
            List<String> next = new ArrayList<>();
            for (String folder : level) {
                if (depth > limits.depth()) {
                    problems.add(limits.tooDeep(locate(folder)));
                    continue;
                }
                if (++count > limits.folders()) {
                    throw limits.tooManyFolders();
                }
                boolean isSkill = skillFiles.containsKey(folder) && skills.add(folder);
                folders(folder).stream()
                        .filter(name -> Names.isScanned(name, isSkill))
                        .forEach(name -> next.add(folder + name + "/"));
            }
            level = next;
        }
        List<Found> found = new ArrayList<>();
        for (String folder : skills) {
            List<String> inner = List.copyOf(skills.subSet(folder, false, folder + Character.MAX_VALUE, false));
            found.add(new Found(
                    new SourceFolder(this, folder, requireNonNull(skillFiles.get(folder)), inner),
                    stamp(folder),
                    0,
                    true));
        }
        return new Scan(found, problems, Set.of());
    }

    /** Changes when any file under the folder does. */
    long stamp(String folder) {
        long stamp = 0;
        for (Listed file : under(folder).values()) {
            String text = file.path() + '\0' + file.version() + '\0';
            for (int i = 0; i < text.length(); i++) {
                stamp = stamp * 1_000_003 + text.charAt(i);
            }
        }
        return stamp;
    }

    @Override
    public boolean isParallel() {
        return false;
    }
}
