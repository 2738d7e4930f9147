package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.ResolvedFiles;
import io.skillregistry.internal.load.Tree;
import io.skillregistry.internal.parse.ParseLimits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of one commit, or one tenant's part of them, which never change. This is what a registry loads. */
final class CommitSource implements SkillSource {

    private final GitSettings settings;
    private final @Nullable Commit commit;
    private final @Nullable String tenant;
    private final @Nullable LoadSettings load;

    /** The files with every link resolved, once a flat list has been asked for. */
    private volatile @Nullable Map<String, Node> linked;

    /**
     * Makes a source.
     *
     * @param commit null if none has been fetched, or if the source is under review and so serves nothing itself
     * @param load the registry's settings, by which {@link NameFilter} finds the names of a tenant's skills
     */
    CommitSource(GitSettings settings, @Nullable Commit commit, @Nullable String tenant, @Nullable LoadSettings load) {
        this.settings = settings;
        this.commit = commit;
        this.tenant = tenant;
        this.load = load;
    }

    /** Returns the same source with other files. */
    CommitSource with(Manifest files) {
        return new CommitSource(settings, requireNonNull(commit).with(files), tenant, load);
    }

    /** Returns the SKILL.md files of this commit that have an error among the problems, by their paths from its top. */
    List<String> brokenSkillFiles(Stream<Problem> problems) {
        return problems.filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .map(problem -> location().relativize(problem.location()))
                .filter(path -> !path.isAbsolute())
                .map(path -> (rootPath().isEmpty() ? "" : rootPath() + "/") + path.getPath())
                .filter(path -> path.matches("(?is)(.+/)?SKILL\\.md") && files().get(path) != null)
                .toList();
    }

    Manifest files() {
        return commit == null ? Manifest.EMPTY : commit.manifest();
    }

    @Override
    public Optional<Manifest> manifest() throws IOException {
        // To list nothing would give the tenant the shared skills that its own may override.
        if (commit == null && tenant != null) {
            throw new IOException("no commit has been fetched yet");
        }
        return Optional.of(files());
    }

    @Override
    public String rootPath() {
        return tenant == null ? settings.root : "";
    }

    SourceNode root() throws IOException {
        return SourceListing.of(this, null).root();
    }

    /** The registry reads the manifest. This is for a decorator that passes on only a flat list, in which links are files. */
    @Override
    public Map<String, String> list() throws IOException {
        Map<String, String> versions = new HashMap<>();
        root().content().all(Manifest.File.class).forEach((path, file) -> versions.put(path, file.id()));
        for (Map.Entry<String, Node> file : linked().entrySet()) {
            versions.putIfAbsent(
                    file.getKey(),
                    Long.toString(file.getValue().real().attributes().stamp()));
        }
        return versions;
    }

    private Map<String, Node> linked() throws IOException {
        Map<String, Node> known = linked;
        if (known == null) {
            SourceNode root = root();
            known = files().hasLinks()
                    ? ResolvedFiles.below(root, new Tree(root, null), Integer.MAX_VALUE, ParseLimits.DEFAULT)
                    : Map.of();
            linked = known;
        }
        return known;
    }

    /** Returns what a path from the root names, with no link on the way. */
    private Manifest.@Nullable Entry plain(String path) {
        return files().get(
                        path.startsWith("../")
                                ? path.replaceFirst("^(\\.\\./)+", "")
                                : rootPath().isEmpty() ? path : rootPath() + "/" + path);
    }

    @Override
    public InputStream open(String path) throws IOException {
        if (commit != null && plain(path) instanceof Manifest.File file) {
            return file.size() == 0
                    ? InputStream.nullInputStream()
                    : commit.blobs().open(file.id());
        }
        return Optional.ofNullable(linked().get(path))
                .orElseThrow(() -> new NoSuchFileException(path))
                .open();
    }

    @Override
    public boolean isExecutable(String path) {
        Map<String, Node> known = Objects.requireNonNullElse(linked, Map.of());
        return plain(path) instanceof Manifest.File file
                ? file.executable()
                : known.containsKey(path) && known.get(path).isExecutable();
    }

    @Override
    public Optional<String> changeToken() {
        return Optional.of(versionOf("") + files().hashCode());
    }

    @Override
    public String versionOf(String skillFile) {
        return commit == null ? "" : commit.id();
    }

    @Override
    public SkillScope scope() {
        return settings.scope;
    }

    @Override
    public URI location() {
        return settings.locate(tenant == null ? "" : tenant + "/");
    }

    /** A tenant's manifest is its own folder alone, so no link can leave that. */
    @Override
    public Optional<SkillSource> forTenant(String id) {
        if (commit == null) {
            return settings.review != null ? Optional.empty() : Optional.of(new CommitSource(settings, null, id, load));
        }
        try {
            return !id.startsWith(".") && !id.contains("/") && root().content().get(id) instanceof Manifest.Folder own
                    ? Optional.of(settings.names.apply(
                            new CommitSource(settings, commit.with(own.content()), id, load),
                            load,
                            mayMatchAnotherTenants -> {}))
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns what is wrong with the commit's root, apart from what a load finds. */
    List<Problem> rootProblems() {
        Map<String, String> wrong = new TreeMap<>();
        try {
            SourceNode root = root();
            String prefix = root.kind() == null ? rootPath() : root.real().path();
            if (root.kind() != Node.Kind.FOLDER && !rootPath().isEmpty()) {
                wrong.put("", "The root is missing, or is no folder. Commit the folder, or correct the source's path.");
            }
            requireNonNull(commit).leftOut().forEach((path, why) -> {
                if (Selection.holds(prefix, path)) {
                    wrong.put(path.substring(prefix.length()).replaceFirst("^/", ""), why);
                }
            });
            for (Node entry : scope() == SkillScope.TENANT ? root.entries() : List.<Node>of()) {
                if (entry.attributes().kind() == Node.Kind.LINK) {
                    wrong.put(
                            entry.name(),
                            "The link leaves the tenant's folder, and was left out. Replace it with a folder.");
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return wrong.entrySet().stream()
                .map(each -> settings.warning(each.getKey(), each.getValue()))
                .toList();
    }
}
