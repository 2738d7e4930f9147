package io.skillregistry.publish;

import static io.skillregistry.publish.UploadRefusedException.errors;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateScope;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceListing;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.registry.Reviewer;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pending version of each skill that a source changes, such as a git source with a new commit.
 *
 * <p>Every replica does this with what it has fetched. Whether a skill is new is decided on the log, inside the write, so one of
 * them wins. Unlike in an upload, a skill that is refused does not hold up the others.
 */
final class SourceReview implements Reviewer.Review {
    private static final int MAX_PROBLEMS = 100;

    private final Replica replica;
    private final LiveRegistry registry;
    private final String publisher;
    private final SkillSource source;
    private final Predicate<String> allowed;
    private final Poll attempts;

    private record Name(String tenant, String fullName) {}

    /** The names that the source has; null until it has been read. */
    private volatile @Nullable Set<Name> offered;

    private volatile List<Problem> refusals = List.of();
    private volatile @Nullable SkillSource latest;

    // This object's lock guards the rest.

    /** The change token of the content that needs no further round. */
    private Optional<String> done = Optional.empty();

    private boolean first = true;
    private Map<String, Manifest.File> hashes = Map.of();

    /** What the gates have refused, by tenant and content, so that they are not asked again at each commit. */
    private Map<String, List<String>> refusedByGates = Map.of();

    SourceReview(
            Replica replica, LiveRegistry registry, String publisher, SkillSource source, Predicate<String> allowed) {
        this.replica = replica;
        this.registry = registry;
        this.publisher = publisher;
        this.source = source;
        this.allowed = allowed;
        this.attempts =
                Poll.onDemand("review of " + publisher, registry.settings().clock());
    }

    @Override
    public void accept(SkillSource content) {
        boolean starting = latest == null;
        latest = content;
        if (starting && !replica.settings.gates().isEmpty()) {
            // A gate may need the registry, which is still being built, or be slow. Only the names are read now.
            attempt(() -> read(content));
            attempts.runSoon(registry.settings().workers(), "skills-review", () -> attempt(this::publishLatest));
        } else {
            attempt(this::publishLatest);
        }
    }

    private void attempt(Callable<?> work) {
        try {
            work.call();
            attempts.succeeded();
        } catch (Exception e) {
            attempts.failed(Text.reason(e), e);
        }
    }

    /** Loads what the source holds, by tenant. The shared skills are under {@code ""}. */
    private Map<String, Catalog> read(SkillSource content) throws IOException {
        LoadSettings settings = registry.settings().load();
        Map<String, Catalog> catalogs = new TreeMap<>();
        if (source.scope() != SkillScope.TENANT) {
            catalogs.put("", Loader.once(content, settings));
        } else {
            Manifest top = SourceListing.of(content, null).root().content();
            for (String tenant : top.names()) {
                Optional<SkillSource> own = isTenantId(tenant) ? content.forTenant(tenant) : Optional.empty();
                own.ifPresent(folder -> catalogs.put(tenant, Loader.once(folder, settings)));
            }
        }
        Set<Name> names = new HashSet<>();
        catalogs.forEach((tenant, all) -> all.all().forEach(skill -> names.add(new Name(tenant, skill.fullName()))));
        offered = names;
        return catalogs;
    }

    private static boolean isTenantId(String name) {
        try {
            return StateScope.tenant(name).tenantId().equals(Optional.of(name));
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private synchronized boolean publishLatest() throws IOException, Gates.NoVerdict {
        SkillSource content = requireNonNull(latest);
        // This comes first, so that a gate that is down cannot keep an excluded skill in use. It is done after
        // every fetch, because in a rolling deploy a replica with the old settings may release one.
        withdrawExcluded();
        // A restore may have lost versions.
        Optional<String> token = content.changeToken().map(own -> replica.rewinds.get() + " " + own);
        if (token.isEmpty() || !token.equals(done)) {
            Round round = new Round();
            for (Map.Entry<String, Catalog> each : read(content).entrySet()) {
                round.publish(caller(each.getKey()), each.getValue());
            }
            refusals = round.problems.stream().limit(MAX_PROBLEMS).toList();
            hashes = round.hashed;
            refusedByGates = round.refused;
            done = round.postponed ? Optional.empty() : token;
            first = false;
        }
        return true;
    }

    /** It writes while it holds this object's lock, so it must not wait for a listener, which may need that lock. */
    private Caller caller(String tenant) {
        return new Caller(replica, registry, tenant, publisher, Cause.BACKGROUND);
    }

    /** One look at all that the source holds. */
    private final class Round {
        final List<Problem> problems = new ArrayList<>();
        final Map<String, Manifest.File> hashed = new HashMap<>();
        final Map<String, List<String>> refused = new HashMap<>();
        private final Map<String, Node> byHash = new HashMap<>();

        /** Whether something was left for the next round, even if the source does not change. */
        boolean postponed;

        void publish(Caller caller, Catalog catalog) throws IOException, Gates.NoVerdict {
            Histories before = caller.latest();
            List<Problem> found = List.copyOf(catalog.problems(null));
            errors(found).forEach(error -> refuse(error.location(), error.line(), error.message()));
            Map<URI, List<Problem>> notes = found.stream().collect(Collectors.groupingBy(Problem::location));
            List<SkillContent> changed = new ArrayList<>();
            for (Definition skill : catalog.all()) {
                SkillFiles files = SkillFiles.of(skill, catalog, this::hash)
                        .plus(notes.getOrDefault(skill.folder().location(), List.of()));
                SkillContent content =
                        SkillContent.of(skill.fullName(), files, publisher, skill.version(), skill.scope());
                if (isNew(before, content)) {
                    check(skill, content, caller).ifPresent(changed::add);
                }
            }
            write(caller, changed);
        }

        /** A source's id for a file stands for its bytes, so each is read once while it stays. */
        private Manifest.File hash(SourceNode file) throws IOException {
            Manifest.File listed =
                    (Manifest.File) requireNonNull(file.listing().manifest().get(file.path()));
            String key = file.location() + " " + listed;
            Manifest.File known = hashed.getOrDefault(key, hashes.get(key));
            if (known == null) {
                MessageDigest digest = ContentDigest.newSha256();
                try (InputStream in = new DigestInputStream(file.open(), digest)) {
                    long size = in.transferTo(OutputStream.nullOutputStream());
                    known = new Manifest.File(HexFormat.of().formatHex(digest.digest()), size, listed.executable());
                }
            }
            hashed.put(key, known);
            byHash.put(known.id(), file);
            return known;
        }

        private InputStream open(String hash) throws IOException {
            return requireNonNull(byHash.get(hash)).open();
        }

        /** Returns the content with what the gates said of it, or nothing if it is refused. */
        private Optional<SkillContent> check(Definition skill, SkillContent content, Caller caller)
                throws IOException, Gates.NoVerdict {
            URI location = skill.folder().location();
            String key = caller.tenant() + " " + content.name() + " " + content.hash();
            List<String> reasons = new ArrayList<>(refusedByGates.getOrDefault(key, List.of()));
            if (reasons.isEmpty()) {
                SkillFiles files = content.files();
                caller.checkProtected(content.name()).ifPresent(reasons::add);
                replica.settings.limits().check(files.all().values()).ifPresent(reasons::add);
                files.check(registry.settings().load(), (path, why) -> reasons.add(path + ": " + why));
            }
            if (reasons.isEmpty()) {
                List<Problem> said = new ArrayList<>(skill.invisibleText(Problem.Severity.ERROR));
                SkillContent checked = said.isEmpty() ? Gates.check(content, caller, this::open, said) : content;
                for (Problem error : errors(said)) {
                    URI file = error.location();
                    reasons.add(file.equals(location) ? error.message() : file.getPath() + ": " + error.message());
                }
                if (reasons.isEmpty()) {
                    return Optional.of(checked);
                }
            }
            refused.put(key, reasons);
            reasons.forEach(why -> refuse(location, 0, why));
            return Optional.empty();
        }

        private void refuse(URI location, int line, String why) {
            String message = why + " No version was made of it, and any that was released keeps serving.";
            problems.add(Problem.of(Problem.Severity.WARNING, location, line, message));
        }

        /** Content is new unless it is the newest or the released version from this source, or was rejected or purged. */
        private boolean isNew(Histories histories, SkillContent content) {
            boolean isNewest = false;
            boolean seen = false;
            for (SkillVersion version : histories.of(content.name())) {
                SkillContent old = version.content();
                boolean same = old.hash().equals(content.hash());
                if (same && (version.status() == Status.REJECTED || version.status() == Status.PURGED)) {
                    return false;
                }
                if (old.source().equals(publisher) && old.scope() == content.scope()) {
                    // The hash leaves out which files are executable, and a commit may change only that.
                    isNewest = same && old.files().all().equals(content.files().all());
                    boolean sameCommit = old.revision().equals(content.revision());
                    if (isNewest && (sameCommit || version.status() == Status.RELEASED)) {
                        return false;
                    }
                    seen |= isNewest;
                }
            }
            // Older content is a revert, unless it comes from a cache that is behind the other replicas. The next round
            // knows.
            boolean mayBeStale = seen && !isNewest && first;
            postponed |= mayBeStale;
            return !isNewest && !mayBeStale;
        }

        private void write(Caller caller, List<SkillContent> skills) {
            Histories known = replica.log.histories(caller.tenant());
            List<String> names = skills.stream().map(SkillContent::name).toList();
            Optional<String> full = caller.checkCount(known, names).or(() -> caller.checkQuota(known, skills));
            if (full.isPresent()) {
                refuse(source.location(), 0, "Tenant " + Text.quote(caller.tenant()) + ": " + full.get());
                postponed = true;
            } else if (!skills.isEmpty()) {
                Function<Histories, List<Change>> decide = histories -> skills.stream()
                        .filter(skill -> isNew(histories, skill))
                        .map(skill -> Change.published(skill, histories.count(skill.name()) + 1))
                        .toList();
                caller.publish(skills, this::open, decide, histories -> true);
            }
        }
    }

    /** Returns the versions that came from this source. */
    private List<SkillVersion> versions() {
        Stream<SkillVersion> all = replica.log.allVersions();
        return all.filter(version -> version.tenant().isPresent() == (source.scope() == SkillScope.TENANT))
                .filter(version -> version.content().source().equals(publisher))
                .toList();
    }

    /** What upstream deletes keeps serving, but not what the operator leaves out. */
    private void withdrawExcluded() {
        for (SkillVersion version : versions()) {
            if (version.isServed() && !allowed.test(version.name())) {
                caller(version.tenant().orElse("")).write(histories -> {
                    SkillVersion now = Review.current(histories, version);
                    Action action = now.status() == Status.STAGED ? Action.UNSTAGED : Action.WITHDRAWN;
                    return now.isServed() ? List.of(Change.of(action, now)) : List.of();
                });
            }
        }
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(refusals);
        Consumer<String> warn = text -> problems.add(Problem.of(Problem.Severity.WARNING, source.location(), 0, text));
        attempts.failure()
                .ifPresent(why -> warn.accept("The latest content cannot be submitted for review (" + why
                        + "). It is tried again after the next fetch."));
        Set<Name> names = offered;
        if (names == null) {
            return problems;
        }
        List<SkillVersion> versions = versions();
        Set<String> gone = new TreeSet<>();
        for (SkillVersion version : versions) {
            if (version.isServed() && !names.contains(new Name(version.tenant().orElse(""), version.name()))) {
                gone.add(version.name());
            }
        }
        if (!gone.isEmpty()) {
            warn.accept("These skills of " + publisher + " were deleted or broken upstream, and their released versions"
                    + " keep serving until they are withdrawn: " + Text.cutWithNote(String.join(", ", gone), 500));
        }
        if (!names.isEmpty() && versions.stream().allMatch(version -> version.status() == Status.PENDING)) {
            warn.accept("Review is on for " + publisher + ", and nothing has been released yet. Its skills keep their"
                    + " names and states, and are served once their pending versions are released.");
        }
        return problems;
    }
}
