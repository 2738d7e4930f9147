package io.skillregistry.internal.source;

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

/** What a {@link SkillSource} listed at one moment, as a tree. It never changes once it is made. */
public final class SourceListing {

    private final SkillSource source;
    private final boolean fixed;
    private final Object origin;
    private final Optional<String> changeToken;
    private final Map<String, String> versions;
    private final List<Problem> problems = new ArrayList<>();
    private final SourceNode top = new SourceNode(this, null, "");

    private SourceListing(
            SkillSource source, boolean fixed, Object origin, Optional<String> changeToken, Map<String, String> files) {
        this.source = source;
        this.fixed = fixed;
        this.origin = origin;
        this.changeToken = changeToken;
        this.versions = changeToken.isPresent() ? Map.of() : new HashMap<>(files);
        files.forEach((path, version) -> {
            List<String> steps = FileNames.split(path).orElse(List.of());
            if (steps.isEmpty()) {
                problems.add(Problem.of(
                        Problem.Severity.WARNING,
                        source.location(),
                        0,
                        "The source lists " + Text.quote(path)
                                + ", which was left out. List relative paths with no '..'."));
            } else if (!path.endsWith("/")) {
                top.add(steps, path, stamp(String.valueOf(version), stamp(path, source.isExecutable(path) ? 1 : 2)));
            }
        });
    }

    /** Lists a source, or returns its previous listing if nothing in it has changed. */
    public static SourceListing of(SkillSource live, @Nullable SourceListing previous) throws IOException {
        SkillSource source = live.snapshot();
        Optional<String> token = source.changeToken();
        if (previous != null && token.isPresent() && token.equals(previous.changeToken)) {
            return previous;
        }
        Map<String, String> files = source.list();
        if (previous != null && token.isEmpty() && previous.changeToken.isEmpty() && previous.versions.equals(files)) {
            return previous;
        }
        return new SourceListing(
                source, !source.equals(live), previous == null ? new Object() : previous.origin, token, files);
    }

    /** The 64-bit FNV-1a hash. A folder's stamp is the sum of its files', which a weaker hash would let cancel out. */
    private static long stamp(String text, long seed) {
        long hash = 0xcbf29ce484222325L * seed;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return hash ^ (hash >>> 29);
    }

    /** Returns whether the source gave a snapshot, which cannot depend on the calling thread's transaction. */
    public boolean isFixed() {
        return fixed;
    }

    public SourceNode top() {
        return top;
    }

    /** Returns an object that all the listings of one source for one tenant share, and no others. */
    public Object origin() {
        return origin;
    }

    /** Returns a warning for each path that was left out. */
    public List<Problem> problems() {
        return problems;
    }

    SkillSource source() {
        return source;
    }
}
