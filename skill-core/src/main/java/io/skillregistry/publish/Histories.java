package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.SkillVersion.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The versions of one tenant's skills, or of the shared ones, as the log describes them. Safe for any number of threads. */
final class Histories {

    /**
     * The released versions at one moment.
     *
     * @param changeToken the hash of the last log entry that changed what is served
     */
    record Released(String changeToken, Manifest manifest) {}

    /** One name's versions, and the number of the released one, or 0. */
    private static final class History {
        final List<SkillVersion> versions = new ArrayList<>();
        int released;
    }

    private final Map<String, History> byName = new TreeMap<>();

    /** By name, so that listing them costs nothing for the other skills. */
    private final Map<String, SkillVersion> staged = new TreeMap<>();

    private String changeToken = "";
    private Manifest released = Manifest.EMPTY;

    /** The top folders that were released or retired since {@link #released} was made. */
    private final Map<String, @Nullable SkillVersion> unapplied = new HashMap<>();

    /** Every version that was ever served, by its top folder, so that a request can read on after it is retired. */
    private final Map<String, SkillVersion> byFolder = new HashMap<>();

    /** The released versions whose SKILL.md may not have been fetched yet. */
    private final Set<String> unfetched = new HashSet<>();

    /** Applies a whole entry or none of it, and returns each version as it stood after each step. */
    synchronized List<SkillVersion> apply(LogEntry entry, String hash, Function<SkillContent, StoredContent> keep) {
        checkNumbers(entry);
        List<SkillVersion> results = new ArrayList<>();
        for (LogEntry.Change change : entry.changes()) {
            History history = byName.computeIfAbsent(change.name(), name -> new History());
            Step step = new Step(change.action(), entry.actor(), entry.time(), change.reason());
            int index = change.number() - 1;
            if (change.action() == Action.PUBLISHED) {
                StoredContent content = change.content() != null
                        ? keep.apply(change.content())
                        : StoredContent.purged(requireNonNull(change.purged()));
                history.versions.add(new SkillVersion(
                        entry.tenant(), change.number(), content, Status.PENDING, List.of(step), null, null));
            } else {
                replace(history, history.versions.get(index).after(change, step));
            }
            results.add(history.versions.get(index));
        }
        if (results.stream().anyMatch(Histories::changesWhatIsServed)) {
            changeToken = hash;
        }
        return results;
    }

    private void checkNumbers(LogEntry entry) {
        Map<String, Integer> counts = new HashMap<>();
        for (LogEntry.Change change : entry.changes()) {
            int count = counts.computeIfAbsent(change.name(), this::count);
            if (change.action() == Action.PUBLISHED
                    ? change.number() != count + 1
                    : change.number() < 1 || change.number() > count) {
                throw new IllegalArgumentException("its version number does not follow from the entries before it");
            }
            counts.put(change.name(), Math.max(count, change.number()));
        }
    }

    /** Puts a version in the place of its former self, and keeps track of what is served. */
    private void replace(History history, SkillVersion now) {
        boolean isReleased = now.status() == Status.RELEASED;
        if (history.released != 0 && isReleased != (history.released == now.number())) {
            SkillVersion old = history.versions.get(history.released - 1);
            history.versions.set(history.released - 1, old.retired());
            unapplied.put(ReleasedSnapshot.top(old), null);
            history.released = 0;
        }
        history.versions.set(now.number() - 1, now);
        String top = ReleasedSnapshot.top(now);
        if (isReleased) {
            history.released = now.number();
            unapplied.put(top, now);
            unfetched.add(now.name());
        }
        if (now.status() == Status.STAGED) {
            staged.put(now.name(), now);
        } else {
            staged.computeIfPresent(now.name(), (name, old) -> old.number() == now.number() ? null : old);
        }
        if (isReleased || now.status() == Status.STAGED) {
            byFolder.put(top, now);
        } else if (now.status() == Status.PURGED) {
            byFolder.remove(top);
        }
    }

    static boolean changesWhatIsServed(SkillVersion afterStep) {
        return switch (afterStep.lastStep().action()) {
            case RELEASED, WITHDRAWN, STAGED, UNSTAGED -> true;
            case PUBLISHED, REJECTED, EVALUATED, PURGED -> false;
        };
    }

    /** Returns one name's versions, oldest first. */
    synchronized List<SkillVersion> of(String name) {
        History history = byName.get(name);
        return history == null ? List.of() : List.copyOf(history.versions);
    }

    /** Returns how many versions a name has. */
    synchronized int count(String name) {
        History history = byName.get(name);
        return history == null ? 0 : history.versions.size();
    }

    /** Like {@link #of}, but throws for a name that was never published. */
    List<SkillVersion> require(String name) {
        List<SkillVersion> history = of(name);
        if (history.isEmpty()) {
            throw new SkillNotFoundException(name, List.of());
        }
        return history;
    }

    synchronized SkillVersion version(String name, int number) {
        List<SkillVersion> history = count(name) == 0 ? require(name) : requireNonNull(byName.get(name)).versions;
        if (number < 1 || number > history.size()) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " has the versions 1 to " + history.size() + ", and no version " + number + ".");
        }
        return history.get(number - 1);
    }

    synchronized Optional<SkillVersion> released(String name) {
        return Optional.ofNullable(byName.get(name))
                .filter(history -> history.released != 0)
                .map(history -> history.versions.get(history.released - 1));
    }

    synchronized Optional<SkillVersion> staged(String name) {
        return Optional.ofNullable(staged.get(name));
    }

    /** Returns the staged versions, of which a name has at most one. */
    synchronized List<SkillVersion> allStaged() {
        return List.copyOf(staged.values());
    }

    synchronized Released allReleased() {
        Map<String, Manifest.@Nullable Entry> folders = new HashMap<>();
        unapplied.forEach((top, version) -> folders.put(
                top,
                version == null ? null : new Manifest.Folder(version.content().tree())));
        released = folders.isEmpty() ? released : released.with(folders);
        unapplied.clear();
        return new Released(changeToken, released);
    }

    synchronized Optional<SkillVersion> inFolder(String top) {
        return Optional.ofNullable(byFolder.get(top));
    }

    /** Hands over the released versions that it has not handed over before, and does so again later if that throws. */
    void fetchNew(Consumer<List<SkillVersion>> fetch) {
        List<SkillVersion> versions;
        synchronized (this) {
            versions =
                    unfetched.stream().flatMap(name -> released(name).stream()).toList();
            unfetched.clear();
        }
        try {
            fetch.accept(versions);
        } catch (RuntimeException e) {
            synchronized (this) {
                versions.forEach(version -> unfetched.add(version.name()));
            }
            throw e;
        }
    }

    List<SkillVersion> withStatus(Status status) {
        return all().stream().filter(version -> version.status() == status).toList();
    }

    /** Returns every version, by name and then by number. */
    synchronized List<SkillVersion> all() {
        return byName.values().stream()
                .flatMap(history -> history.versions.stream())
                .toList();
    }
}
