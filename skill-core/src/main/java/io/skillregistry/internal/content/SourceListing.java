package io.skillregistry.internal.content;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link SkillSource} held at one moment. It never changes once it is made. */
public final class SourceListing {

    private final SkillSource source;
    private final boolean fixed;
    private final Object origin;
    private final Optional<String> changeToken;
    private final Manifest manifest;
    private final String rootPath;
    private final List<Problem> problems = new ArrayList<>();

    /** The paths that the source spelled in another way than the manifest does. */
    private final Map<String, String> spellings = new HashMap<>();

    private SourceListing(SkillSource source, boolean fixed, Object origin, Optional<String> changeToken)
            throws IOException {
        this.source = source;
        this.fixed = fixed;
        this.origin = origin;
        this.changeToken = changeToken;
        Optional<Manifest> given = source.manifest();
        this.rootPath = given.isPresent() ? source.rootPath() : "";
        this.manifest = given.isPresent() ? given.get() : fromList();
    }

    private Manifest fromList() throws IOException {
        Map<String, Manifest.File> files = new HashMap<>();
        source.list().forEach((listed, version) -> {
            String path = String.join("/", FileNames.split(listed).orElse(List.of()));
            if (path.isEmpty()) {
                problems.add(Problem.of(
                        Problem.Severity.WARNING,
                        source.location(),
                        0,
                        "The source lists " + Text.quote(listed)
                                + ", which was left out. List relative paths with no '..'."));
            } else if (!listed.endsWith("/")) {
                files.put(path, new Manifest.File(String.valueOf(version), 0, source.isExecutable(listed)));
                spellings.compute(path, (same, old) -> path.equals(listed) ? null : listed);
            }
        });
        return Manifest.EMPTY.with(files);
    }

    /** Lists a source, or returns its previous listing if nothing in it has changed. */
    public static SourceListing of(SkillSource live, @Nullable SourceListing previous) throws IOException {
        SkillSource source = live.snapshot();
        Optional<String> token = source.changeToken();
        if (previous != null && token.isPresent() && token.equals(previous.changeToken)) {
            return previous;
        }
        SourceListing fresh = new SourceListing(
                source, !source.equals(live), previous == null ? new Object() : previous.origin, token);
        return previous != null
                        && token.equals(previous.changeToken)
                        && fresh.manifest.equals(previous.manifest)
                        && fresh.problems.equals(previous.problems)
                ? previous
                : fresh;
    }

    /** Returns the folder that is searched for skills. */
    public SourceNode root() {
        return root(manifest);
    }

    /** Returns the same folder in a part of the manifest. */
    public SourceNode root(Manifest part) {
        return new SourceNode(this, null, "", new Manifest.Folder(part)).at(rootPath);
    }

    public Manifest manifest() {
        return manifest;
    }

    public SkillSource source() {
        return source;
    }

    /** Returns whether the source gave a snapshot, which cannot depend on the calling thread's transaction. */
    public boolean isFixed() {
        return fixed;
    }

    /** Returns an object that all the listings of one source for one tenant share, and no others. */
    Object origin() {
        return origin;
    }

    /** Returns a warning for each path that was left out. */
    public List<Problem> problems() {
        return problems;
    }

    /** Turns a path from the manifest's top into the one that the source knows. */
    String sourcePath(String path) {
        if (rootPath.isEmpty()) {
            return spellings.getOrDefault(path, path);
        }
        return (path + "/").startsWith(rootPath + "/")
                ? path.substring(Math.min(path.length(), rootPath.length() + 1))
                : "../".repeat(rootPath.split("/", -1).length) + path;
    }
}
