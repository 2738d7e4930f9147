package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.state.DurableFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One configured place to look: a path or a source. Equal only to itself, so that it can key what was loaded from it.
 */
public final class Root {

    private static final ThreadLocal<SkillSource.Context> CALLING = new ThreadLocal<>();

    private final SkillScope scope;
    private final @Nullable Path path;
    private final @Nullable SkillSource source;
    private final String namespace;
    private final boolean expected;
    private volatile SkillSource.@Nullable Context context;
    private Root released = this;

    private Root(
            SkillScope scope, @Nullable Path path, @Nullable SkillSource source, String namespace, boolean expected) {
        this.scope = scope;
        this.path = path;
        this.source = source;
        this.namespace = namespace;
        this.expected = expected;
    }

    /** A folder; if it is {@code expected}, as a configured one is, its absence is a problem. */
    public static Root folder(SkillScope scope, Path path, boolean expected) {
        return new Root(scope, path, null, "", expected);
    }

    /** A folder of one plugin's skills. */
    public static Root plugin(SkillScope scope, Path path, String namespace) {
        return new Root(scope, path, null, namespace, true);
    }

    public static Root source(SkillSource source) {
        return new Root(source.scope(), null, source, "", false);
    }

    public SkillScope scope() {
        return scope;
    }

    public String namespace() {
        return namespace;
    }

    public @Nullable Path path() {
        return path;
    }

    boolean isExpected() {
        return expected;
    }

    /** Returns whether the application named it, which it does not for a default folder. */
    boolean isConfigured() {
        return expected || source != null;
    }

    /** Returns a copy for one registry, with its path made absolute. */
    public Root in(Path projectDir) {
        if (path == null) {
            return source(requireNonNull(source));
        }
        Path absolute = path.getFileSystem().equals(projectDir.getFileSystem())
                ? projectDir.resolve(path)
                : path.toAbsolutePath();
        return new Root(scope, absolute.normalize(), null, namespace, expected);
    }

    /** Refuses a tenant root that the scan of a shared root would reach, and so show to every tenant. */
    public static void checkApart(List<Root> roots) {
        for (Root tenant : roots) {
            for (Root shared : roots) {
                if (tenant.scope == SkillScope.TENANT && shared.scope != SkillScope.TENANT && shared.reaches(tenant)) {
                    throw inside(tenant.place(), shared.place());
                }
            }
        }
    }

    public static IllegalArgumentException inside(Object tenants, Object shared) {
        return new IllegalArgumentException("The tenant root " + tenants + " is inside the root " + shared
                + ", which all tenants share. Move it out, or give the shared root a folder of its own.");
    }

    /** Returns whether a scan of this root enters the other, by whatever links either is named. It enters no hidden folder. */
    private boolean reaches(Root other) {
        return path != null
                && other.path != null
                && (reaches(path, other.path) || reaches(real(path), real(other.path)));
    }

    private static boolean reaches(Path folder, Path other) {
        return other.startsWith(folder) && !folder.relativize(other).toString().startsWith(".");
    }

    /** Resolves the links in as much of a path as exists. */
    private static Path real(Path path) {
        try {
            return DurableFile.real(path).normalize();
        } catch (IOException loop) {
            return path;
        }
    }

    private String place() {
        return path != null ? path.toString() : location().toString();
    }

    public URI location() {
        return source != null ? source.location() : requireNonNull(path).toUri();
    }

    /** Returns the source, or null if this is a folder. */
    public @Nullable SkillSource source() {
        return source;
    }

    /** Returns a folder root's tree, for one tenant or for none; empty if the tenant has no folder. */
    Optional<Tree> folderTree(@Nullable String tenant) throws IOException {
        Path folder = requireNonNull(path);
        if (tenant != null) {
            return TenantFolder.find(folder, tenant).map(found -> new Tree(found.root(), found.own()));
        }
        Node node = new DiskNode(folder);
        if (namespace.isEmpty()) {
            return Optional.of(new Tree(node, null));
        }
        // The folder above may be the whole application, so only a manifest opens it to a model.
        Node plugin = folder.endsWith("skills") ? requireNonNull(node.parent()) : node;
        return Optional.of(new Tree(node, plugin, PluginFormat.hasManifest(plugin) ? plugin : node, true, null, false));
    }

    public void attach(SkillSource.Context attached) {
        context = attached;
    }

    /** Calls its source in such a way that one behind any decorator can find its {@link #callingContext()}. */
    public <T, E extends Exception> T call(Call<T, E> call) throws E {
        SkillSource.Context outer = CALLING.get();
        CALLING.set(context);
        try {
            return call.run();
        } finally {
            CALLING.set(outer);
        }
    }

    /** One call to a source. */
    public interface Call<T, E extends Exception> {
        T run() throws E;
    }

    /** Returns the context of the source that a registry is calling on this thread. */
    public static Optional<SkillSource.Context> callingContext() {
        return Optional.ofNullable(CALLING.get());
    }

    /** Returns whose its skills are. The home folder's and plugins are not the application's. */
    SkillSource.Trust trust() {
        SkillSource.Trust stated = released.source != null ? released.source.trust() : SkillSource.Trust.APPLICATION;
        boolean inProject =
                scope == SkillScope.BUNDLED || scope == SkillScope.CLAUDE_PROJECT || scope == SkillScope.PROJECT;
        return stated == SkillSource.Trust.APPLICATION && !inProject ? SkillSource.Trust.NONE : stated;
    }

    /** Returns whether it comes after every other root, whatever that root's scope. */
    boolean isLast() {
        return released.source != null && released.source.precedence() == SkillSource.Precedence.LAST;
    }

    /** Returns the root of the versions that its source has staged, which have the trust and precedence of the released ones. */
    Root staged(SkillSource versions) {
        Root root = new Root(scope, null, versions, "", false);
        root.released = this;
        return root;
    }

    /** Returns the root whose staged versions this is, or else this root. */
    Root released() {
        return released;
    }
}
