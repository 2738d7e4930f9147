package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.LogEntry.Change;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions of one tenant's skills, or of the shared ones, as the log describes them. Safe for any number of threads. */
final class Histories {

    /**
     * What is served at one moment.
     *
     * @param changeToken the hash of the last log entry that changed it
     * @param released the released versions' files, each version in its {@link VersionSource#top} folder
     */
    record Served(String changeToken, Manifest released, List<SkillVersion> staged) {}

    private final Map<String, List<SkillVersion>> byName = new TreeMap<>();

    // The rest are indexes, so that a release costs the same however many other skills there are.
    private final Map<String, SkillVersion> released = new HashMap<>();
    private final Map<String, SkillVersion> staged = new TreeMap<>();
    private String changeToken = "";
    private Manifest manifest = Manifest.EMPTY;

    /** Every version that was ever released, by its top folder, so that a request can read on after it is retired. */
    private final Map<String, SkillVersion> byFolder = new HashMap<>();

    /** The top folders for which {@link #manifest} is out of date. */
    private final Set<String> changedFolders = new HashSet<>();

    /** The released versions whose SKILL.md may not have been fetched yet, by name. */
    private final Map<String, SkillVersion> unfetched = new ConcurrentHashMap<>();

    /** Applies a whole entry or none of it, and returns each version as it stood after each step. */
    synchronized List<SkillVersion> apply(LogEntry entry, String hash, Replica replica) {
        checkNumbers(entry);
        List<SkillVersion> results = new ArrayList<>();
        for (Change change : entry.changes()) {
            List<SkillVersion> history = byName.computeIfAbsent(change.name(), name -> new ArrayList<>());
            Step step = new Step(change.action(), entry.actor(), entry.time(), change.reason());
            if (change.action() == Action.PUBLISHED) {
                SkillContent content = replica.fileLists.keep(requireNonNull(change.content()));
                history.add(new SkillVersion(
                        replica, entry.tenant(), change.number(), content, Status.PENDING, List.of(step)));
            } else {
                if (change.action() == Action.RELEASED) {
                    released(change.name()).ifPresent(old -> replace(history, old.retired()));
                }
                replace(history, history.get(change.number() - 1).after(change, step));
            }
            String digest = history.get(change.number() - 1).digest();
            if (change.action() == Action.PURGED && isPurged(change.name(), digest)) {
                for (SkillVersion other : List.copyOf(history)) {
                    if (other.evaluation()
                            .filter(outcome -> outcome.baseline().equals(digest))
                            .isPresent()) {
                        replace(history, other.withoutReport());
                    }
                }
            }
            results.add(history.get(change.number() - 1));
        }
        if (results.stream().anyMatch(Histories::changesWhatIsServed)) {
            changeToken = hash;
        }
        return results;
    }

    private void checkNumbers(LogEntry entry) {
        Map<String, Integer> counts = new HashMap<>();
        for (Change change : entry.changes()) {
            int count = counts.computeIfAbsent(change.name(), this::count);
            int number = change.number();
            if (change.action() == Action.PUBLISHED ? number != count + 1 : number < 1 || number > count) {
                throw new IllegalArgumentException("its version number does not follow from the entries before it");
            }
            counts.put(change.name(), Math.max(count, number));
        }
    }

    /** Puts a version in the place of its former self, and updates the indexes. */
    private void replace(List<SkillVersion> history, SkillVersion now) {
        SkillVersion old = history.set(now.number() - 1, now);
        String top = VersionSource.top(now);
        Stream.of(released, staged, unfetched).forEach(index -> index.remove(now.name(), old));
        if (old.status() == Status.RELEASED || now.status() == Status.RELEASED) {
            byFolder.put(top, now);
            changedFolders.add(top);
        }
        switch (now.status()) {
            case RELEASED -> Stream.of(released, unfetched).forEach(index -> index.put(now.name(), now));
            case STAGED -> staged.put(now.name(), now);
            case PURGED -> byFolder.remove(top);
            default -> {}
        }
    }

    /** Returns whether some content is purged in every version that had it. A report quotes its baseline, and must not outlast it. */
    synchronized boolean isPurged(String name, String digest) {
        return of(name).stream()
                .filter(version -> version.digest().equals(digest))
                .map(SkillVersion::status)
                .collect(Collectors.toSet())
                .equals(Set.of(Status.PURGED));
    }

    static boolean changesWhatIsServed(SkillVersion afterStep) {
        return switch (afterStep.lastStep().action()) {
            case RELEASED, WITHDRAWN, STAGED, UNSTAGED -> true;
            case PUBLISHED, REJECTED, EVALUATED, PURGED -> false;
        };
    }

    /** Returns one name's versions, oldest first. */
    synchronized List<SkillVersion> of(String name) {
        return List.copyOf(byName.getOrDefault(name, List.of()));
    }

    /** Returns how many versions a name has. */
    synchronized int count(String name) {
        return byName.getOrDefault(name, List.of()).size();
    }

    /** Throws for a name that was never published. */
    Histories require(String name) {
        if (count(name) == 0) {
            throw new SkillNotFoundException(name, List.of());
        }
        return this;
    }

    synchronized SkillVersion version(String name, int number) {
        int count = require(name).count(name);
        if (number < 1 || number > count) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " has the versions 1 to " + count + ", and no version " + number + ".");
        }
        return requireNonNull(byName.get(name)).get(number - 1);
    }

    synchronized Optional<SkillVersion> released(String name) {
        return Optional.ofNullable(released.get(name));
    }

    synchronized Optional<SkillVersion> staged(String name) {
        return Optional.ofNullable(staged.get(name));
    }

    /** Returns the staged versions, of which a name has at most one. */
    synchronized List<SkillVersion> allStaged() {
        return List.copyOf(staged.values());
    }

    /** Returns the released and the staged versions. */
    synchronized List<SkillVersion> allServed() {
        return Stream.concat(released.values().stream(), staged.values().stream())
                .toList();
    }

    /** Returns every version, by name and then by number. */
    synchronized List<SkillVersion> all() {
        return byName.values().stream().flatMap(List::stream).toList();
    }

    synchronized Served served() {
        Map<String, Manifest.@Nullable Entry> folders = new HashMap<>();
        for (String top : changedFolders) {
            SkillVersion version = byFolder.get(top);
            boolean isReleased = version != null && version.status() == Status.RELEASED;
            folders.put(
                    top,
                    isReleased
                            ? new Manifest.Folder(
                                    requireNonNull(version).content().files().tree())
                            : null);
        }
        manifest = folders.isEmpty() ? manifest : manifest.with(folders);
        changedFolders.clear();
        return new Served(changeToken, manifest, allStaged());
    }

    synchronized @Nullable SkillVersion inFolder(String top) {
        return byFolder.get(top);
    }

    /** Hands over the SKILL.md of each version that was released since the last call that did not throw. */
    void fetchNewSkillFiles(Consumer<List<Manifest.File>> fetch) {
        List<SkillVersion> versions = List.copyOf(unfetched.values());
        fetch.accept(versions.stream()
                .flatMap(version -> version.content().files().get(FileNames.SKILL_FILE).stream())
                .toList());
        versions.forEach(version -> unfetched.remove(version.name(), version));
    }
}
