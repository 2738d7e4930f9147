package io.skillregistry.publish;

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
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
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

    /** What the source holds for one tenant, or for all if that is {@code ""}. */
    private record Offer(String tenant, SkillSource source, Catalog catalog) {}

    private final Replica replica;
    private final LiveRegistry registry;
    private final String publisher;
    private final SkillSource source;
    private final Predicate<String> allowed;
    private final Poll attempts;

    /** The names that the source has, by tenant; null until it has been read. */
    private volatile @Nullable Map<String, Set<String>> offered;

    private volatile List<Problem> refusals = List.of();
    private volatile @Nullable SkillSource latest;

    // This object's lock guards the rest.
    private Optional<String> done = Optional.empty();
    private boolean first = true;
    private Map<String, Manifest.File> hashes = Map.of();

    /** What the gates have refused, by content, so that they are not asked again at each commit. */
    private Map<String, List<Problem>> refusedByGates = Map.of();

    SourceReview(Replica replica, String publisher, SkillSource source, Predicate<String> allowed) {
        this.replica = replica;
        this.registry = replica.rules(source.scope() == SkillScope.TENANT ? "tenant" : "")
                .registry();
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
        if (starting && !replica.settings().gates().isEmpty()) {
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

    private List<Offer> read(SkillSource content) throws IOException {
        LoadSettings settings = registry.settings().load();
        List<Offer> offers = new ArrayList<>();
        if (source.scope() != SkillScope.TENANT) {
            offers.add(new Offer("", content, Loader.once(content, settings)));
        } else {
            for (String tenant :
                    SourceListing.of(content, null).root().content().names()) {
                content.forTenant(tenant)
                        .filter(own -> isTenantId(tenant))
                        .ifPresent(own -> offers.add(new Offer(tenant, own, Loader.once(own, settings))));
            }
        }
        offered = offers.stream()
                .collect(Collectors.toMap(
                        Offer::tenant,
                        offer -> offer.catalog().all().stream()
                                .map(Definition::fullName)
                                .collect(Collectors.toSet())));
        return offers;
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
        Optional<String> token = content.changeToken();
        if (token.isEmpty() || !token.equals(done)) {
            Round round = new Round();
            for (Offer offer : read(content)) {
                round.publish(offer);
            }
            withdrawExcluded();
            refusals = round.problems.stream().limit(MAX_PROBLEMS).toList();
            hashes = round.hashed;
            refusedByGates = round.refused;
            done = round.postponed ? Optional.empty() : token;
            first = false;
        }
        return true;
    }

    private Rules rules(String tenant) {
        return new Rules(replica.settings(), registry, tenant, publisher);
    }

    /** One look at all that the source holds. */
    private final class Round {
        final List<Problem> problems = new ArrayList<>();
        final Map<String, Manifest.File> hashed = new HashMap<>();
        final Map<String, List<Problem>> refused = new HashMap<>();
        private final Map<String, Node> byHash = new HashMap<>();
        boolean postponed;

        void publish(Offer offer) throws IOException, Gates.NoVerdict {
            Rules rules = rules(offer.tenant());
            Histories before = replica.log().latest(offer.tenant());
            Map<URI, List<Problem>> notes =
                    offer.catalog().problems(null).stream().collect(Collectors.groupingBy(Problem::location));
            notes.values().stream()
                    .flatMap(List::stream)
                    .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                    .forEach(this::refuse);
            try (Upload bytes = new Upload(replica.settings().limits())) {
                List<SkillContent> changed = new ArrayList<>();
                for (Definition skill : offer.catalog().all()) {
                    SkillContent content = SkillFiles.of(skill, offer.catalog(), this::hash)
                            .from(publisher, skill.version(), skill.scope());
                    if (isNew(before, content)) {
                        content = content.withProblems(
                                notes.getOrDefault(skill.folder().location(), List.of()));
                        List<Problem> said =
                                new ArrayList<>(refusedByGates.getOrDefault(content.contentHash(), List.of()));
                        content = said.isEmpty() ? check(skill, content, rules, bytes, said) : content;
                        said.removeIf(problem -> problem.severity() != Problem.Severity.ERROR);
                        if (said.isEmpty()) {
                            changed.add(content);
                        } else {
                            refused.put(content.contentHash(), said);
                            said.forEach(problem -> refuse(Problem.of(
                                    problem.severity(),
                                    skill.folder().location(),
                                    0,
                                    problem.location().equals(skill.folder().location())
                                            ? problem.message()
                                            : problem.location().getPath() + ": " + problem.message())));
                        }
                    }
                }
                write(rules, changed, bytes);
            }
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

        private SkillContent check(
                Definition skill, SkillContent content, Rules rules, Upload bytes, List<Problem> said)
                throws IOException, Gates.NoVerdict {
            Consumer<String> error = why ->
                    said.add(Problem.of(Problem.Severity.ERROR, skill.folder().location(), 0, why));
            rules.checkProtected(content.name())
                    .or(() -> bytes.limits().check(content.files().values()))
                    .ifPresent(error);
            SkillFiles.check(content, registry.settings().load(), (path, why) -> error.accept(path + ": " + why));
            said.addAll(said.isEmpty() ? skill.invisibleText(Problem.Severity.ERROR) : List.of());
            if (!said.isEmpty()) {
                return content;
            }
            for (Manifest.File file : content.files().values()) {
                if (!bytes.blobs.has(file.id())) {
                    try (InputStream in = requireNonNull(byHash.get(file.id())).open()) {
                        bytes.blobs.put(in, file::id);
                    }
                }
            }
            return Gates.check(content, rules, bytes, said);
        }

        private void refuse(Problem why) {
            problems.add(Problem.of(
                    Problem.Severity.WARNING,
                    why.location(),
                    why.line(),
                    why.message() + " No version was made of it, and any that was released keeps serving."));
        }

        private boolean isNew(Histories histories, SkillContent content) {
            String hash = content.contentHash();
            SkillVersion newest = null;
            boolean seen = false;
            for (SkillVersion version : histories.of(content.name())) {
                StoredContent.Summary summary = version.summary();
                boolean same = summary.contentHash().equals(hash);
                boolean ours = summary.source().equals(publisher) && summary.scope() == content.scope();
                if (same
                        && (version.status() == Status.REJECTED
                                || version.status() == Status.PURGED
                                || (ours
                                        && (version.status() == Status.RELEASED
                                                || summary.revision().equals(content.revision()))))) {
                    return false;
                }
                seen |= same && ours;
                newest = ours ? version : newest;
            }
            if (newest != null && newest.summary().contentHash().equals(hash)) {
                return false;
            }
            // Older content is a revert, unless it comes from a cache that is behind the other replicas. The next round
            // knows.
            postponed |= seen && first;
            return !(seen && first);
        }

        private void write(Rules rules, List<SkillContent> skills, Upload bytes) {
            Histories known = replica.log().histories(rules.tenant());
            Optional<String> full = rules.checkCount(
                            known, skills.stream().map(SkillContent::name).toList())
                    .or(() -> rules.checkQuota(known, skills));
            if (full.isPresent()) {
                refuse(Problem.of(
                        Problem.Severity.ERROR,
                        source.location(),
                        0,
                        "Tenant " + Text.quote(rules.tenant()) + ": " + full.get()));
                postponed = true;
            } else if (!skills.isEmpty()) {
                replica.write(
                        rules,
                        () -> replica.files()
                                .write(
                                        skills.stream()
                                                .flatMap(skill -> skill.files().values().stream())
                                                .toList(),
                                        bytes),
                        histories -> skills.stream()
                                .filter(skill -> isNew(histories, skill))
                                .map(skill -> new Change(
                                        Action.PUBLISHED,
                                        skill.name(),
                                        histories.of(skill.name()).size() + 1,
                                        "",
                                        skill))
                                .toList(),
                        histories -> true);
            }
        }
    }

    private Stream<SkillVersion> versions() {
        return replica.log().tenants().stream()
                .filter(tenant -> tenant.isEmpty() == (source.scope() != SkillScope.TENANT))
                .flatMap(tenant -> replica.log().histories(tenant).all().stream())
                .filter(version -> version.summary().source().equals(publisher));
    }

    /** What upstream deletes keeps serving, but not what the operator leaves out. */
    private void withdrawExcluded() {
        for (SkillVersion version : versions()
                .filter(each -> isServed(each) && !allowed.test(each.name()))
                .toList()) {
            replica.write(
                    rules(version.tenant().orElse("")),
                    histories -> histories.of(version.name()).stream()
                            .filter(now -> now.number() == version.number() && isServed(now))
                            .map(now -> Change.of(
                                    now.status() == Status.STAGED ? Action.UNSTAGED : Action.WITHDRAWN, now, ""))
                            .toList(),
                    histories -> true);
        }
    }

    private static boolean isServed(SkillVersion version) {
        return version.status() == Status.RELEASED || version.status() == Status.STAGED;
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(refusals);
        Consumer<String> warn = text -> problems.add(Problem.of(Problem.Severity.WARNING, source.location(), 0, text));
        attempts.failure()
                .ifPresent(why -> warn.accept("The latest content cannot be submitted for review (" + why
                        + "). It is tried again after the next fetch."));
        Map<String, Set<String>> names = offered;
        if (names != null) {
            List<String> gone = versions()
                    .filter(version -> isServed(version)
                            && !names.getOrDefault(version.tenant().orElse(""), Set.of())
                                    .contains(version.name()))
                    .map(SkillVersion::name)
                    .distinct()
                    .toList();
            if (!gone.isEmpty()) {
                warn.accept("These skills of " + publisher
                        + " were deleted or broken upstream, and their released versions keep serving until they are withdrawn: "
                        + Text.cutWithNote(String.join(", ", gone), 500));
            }
            if (names.values().stream().anyMatch(each -> !each.isEmpty())
                    && versions().allMatch(version -> version.status() == Status.PENDING)) {
                warn.accept(
                        "Review is on for " + publisher
                                + ", and nothing has been released yet. Its skills keep their names and states, and are served once their pending versions are released.");
            }
        }
        return problems;
    }
}
