package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.registry.SourceContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The versions that were released at one moment. They stay readable, so a request keeps those that it began with. */
final class ReleasedSnapshot implements SkillSource {

    static final URI LOCATION = URI.create("repository:/");

    private final Replica replica;
    private final SkillScope scope;
    private final Histories histories;
    private final Histories.Released released;
    private final StagedVersions staged;

    /** The sources under review whose versions earn grants as those sources' own skills would. */
    private final Set<String> trusted;

    /** Whether it lists the staged versions, and not the released ones. */
    private final boolean isStaged;

    /** Why {@link #manifest} could not fetch the SKILL.md files; null if it could. */
    private volatile @Nullable StateStoreException listingFailure;

    ReleasedSnapshot(Replica replica, SkillScope scope, Histories histories) {
        this.replica = replica;
        this.scope = scope;
        this.histories = histories;
        this.isStaged = false;
        this.trusted = SourceContext.trustedPublishers();
        // A release of a staged version moves it from one to the other.
        synchronized (histories) {
            this.released = histories.allReleased();
            this.staged = StagedVersions.of(histories.allStaged());
        }
    }

    private ReleasedSnapshot(ReleasedSnapshot all) {
        this.replica = all.replica;
        this.scope = all.scope;
        this.histories = all.histories;
        this.staged = all.staged;
        this.released = staged.listing();
        this.isStaged = true;
        this.trusted = all.trusted;
        this.listingFailure = all.listingFailure;
    }

    @Override
    public Optional<SkillSource> staged() {
        return isStaged || staged.byName().isEmpty() ? Optional.empty() : Optional.of(new ReleasedSnapshot(this));
    }

    @Override
    public boolean isStagedFor(String fullName, @Nullable String tenant, @Nullable String conversation) {
        return staged.serves(fullName, tenant, conversation);
    }

    @Override
    public Precedence precedence() {
        return replica.settings().overrideDeployed() ? Precedence.FIRST : Precedence.LAST;
    }

    /**
     * Returns the folder above a version's own, such as {@code v3-pdf}. It differs for each version, because the registry keeps
     * the last good skill of a folder that it cannot read, and must not keep one that was replaced. A name that cannot be one
     * step of a path, such as {@code a/b}, is given by its hash.
     */
    static String top(SkillVersion version) {
        String name = version.name();
        boolean isOneStep = FileNames.split(name).equals(Optional.of(List.of(name)));
        return "v" + version.number() + (isOneStep ? "-" + name : "_" + ContentDigest.sha256(name.getBytes(UTF_8)));
    }

    static Map<String, String> flat(Manifest manifest) {
        Map<String, String> ids = new HashMap<>();
        manifest.all(Manifest.File.class).forEach((path, file) -> ids.put(path, file.id()));
        return ids;
    }

    @Override
    public Optional<String> changeToken() {
        return Optional.of(released.changeToken() + "/" + replica.failedListings());
    }

    @Override
    public Optional<Manifest> manifest() {
        try {
            // The registry is about to open each of these, which would otherwise be one query for each.
            histories.fetchNew(versions -> replica.files()
                    .prefetch(versions.stream()
                            .flatMap(version -> version.content().file(FileNames.SKILL_FILE).stream())
                            .toList()));
        } catch (StateStoreException e) {
            // The listing must still succeed, or the registry would go on serving what has been withdrawn.
            listingFailure = e;
            replica.noteFailedListing();
        }
        return Optional.of(released.manifest());
    }

    @Override
    public Map<String, String> list() {
        return flat(manifest().orElseThrow());
    }

    private Optional<SkillVersion> versionAt(String path) {
        return histories.inFolder(path.substring(0, Math.max(0, path.indexOf('/'))));
    }

    @Override
    public InputStream open(String path) throws IOException {
        SkillVersion version = versionAt(path).orElseThrow(() -> new NoSuchFileException(path));
        String file = version.content().fromFolder(path.substring(path.indexOf('/') + 1));
        StateStoreException failure = listingFailure;
        if (failure != null
                && file.equals(FileNames.SKILL_FILE)
                && !replica.files().hasCopy(version, file)) {
            // Asking the store again would make the load wait for one timeout for each skill.
            throw new IOException(failure.getMessage(), failure);
        }
        try {
            return new ByteArrayInputStream(replica.files().read(version, file));
        } catch (StateStoreException | IllegalArgumentException e) {
            // Only a failure of the store has a cause. Unlike damage it may pass, so a load must try again.
            if (e.getCause() != null) {
                replica.reloadAtNextPoll();
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public String versionOf(String skillFile) {
        return versionAt(skillFile)
                .map(version -> String.valueOf(version.number()))
                .orElse("");
    }

    @Override
    public boolean isExecutable(String path) {
        return released.manifest().get(path) instanceof Manifest.File file && file.executable();
    }

    @Override
    public Optional<WholeSkill> wholeSkill(String top) {
        return histories
                .inFolder(top)
                .map(version -> version.content()
                        .asWholeSkill(trusted.contains(version.summary().source())));
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    @Override
    public SkillScope scope() {
        return scope;
    }

    @Override
    public URI location() {
        return LOCATION;
    }
}
