package io.skillregistry.publish;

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
import org.jspecify.annotations.Nullable;

/** The versions of one tenant's skills, or of the shared ones, as the log describes them. Safe for any number of threads. */
final class Histories {

    /**
     * The released versions at one moment.
     *
     * @param changeToken the hash of the last log entry that released or withdrew one of them
     */
    record Released(String changeToken, Manifest manifest) {}

    private final Map<String, List<SkillVersion>> byName = new TreeMap<>();
    private String changeToken = "";
    private Manifest released = Manifest.EMPTY;

    /** The top folders that were released or retired since {@link #released} was made. */
    private final Map<String, Manifest.@Nullable Entry> unapplied = new HashMap<>();

    /** Every version that was ever released, by its top folder, so that a request can read on after it is retired. */
    private final Map<String, SkillVersion> byFolder = new HashMap<>();

    /** The released versions whose SKILL.md may not have been fetched yet. */
    private final Set<String> unfetched = new HashSet<>();

    /** Applies a whole entry or none of it, and returns each version as it stood after each step. */
    synchronized List<SkillVersion> apply(LogEntry entry, String hash) {
        Map<String, List<SkillVersion>> changed = new HashMap<>();
        List<SkillVersion> results = new ArrayList<>();
        for (LogEntry.Change change : entry.changes()) {
            List<SkillVersion> history = changed.computeIfAbsent(change.name(), name -> new ArrayList<>(of(name)));
            Step step = new Step(change.action(), entry.actor(), entry.time(), change.reason());
            int index = change.number() - 1;
            SkillContent content = change.content();
            if (content != null) {
                if (index != history.size()) {
                    throw new IllegalArgumentException("its version number is not the next one");
                }
                history.add(new SkillVersion(entry.tenant(), change.number(), content, Status.PENDING, List.of(step)));
            } else {
                if (change.action() == Action.RELEASED) {
                    history.replaceAll(old -> old.status() == Status.RELEASED ? old.with(Status.RETIRED, null) : old);
                }
                history.set(index, history.get(index).with(statusAfter(change.action()), step));
            }
            results.add(history.get(index));
        }
        changed.forEach((name, history) -> {
            released(name).ifPresent(old -> unapplied.put(ReleasedSnapshot.top(old), null));
            byName.put(name, List.copyOf(history));
            released(name).ifPresent(now -> {
                String top = ReleasedSnapshot.top(now);
                unapplied.put(
                        top,
                        new Manifest.Folder(Manifest.EMPTY.with(Map.of(
                                now.content().folder(),
                                new Manifest.Folder(now.content().manifest())))));
                byFolder.put(top, now);
                unfetched.add(name);
            });
        });
        if (results.stream().anyMatch(Histories::changesWhatIsServed)) {
            changeToken = hash;
        }
        return results;
    }

    private static Status statusAfter(Action action) {
        return switch (action) {
            case PUBLISHED -> Status.PENDING;
            case RELEASED -> Status.RELEASED;
            case REJECTED -> Status.REJECTED;
            case WITHDRAWN -> Status.RETIRED;
        };
    }

    static boolean changesWhatIsServed(SkillVersion afterStep) {
        Action action = afterStep.lastStep().action();
        return action == Action.RELEASED || action == Action.WITHDRAWN;
    }

    /** Returns one name's versions, oldest first. */
    synchronized List<SkillVersion> of(String name) {
        return byName.getOrDefault(name, List.of());
    }

    /** Like {@link #of}, but throws for a name that was never published. */
    List<SkillVersion> require(String name) {
        List<SkillVersion> history = of(name);
        if (history.isEmpty()) {
            throw new SkillNotFoundException(name, List.of());
        }
        return history;
    }

    SkillVersion version(String name, int number) {
        List<SkillVersion> history = require(name);
        if (number < 1 || number > history.size()) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " has the versions 1 to " + history.size() + ", and no version " + number + ".");
        }
        return history.get(number - 1);
    }

    Optional<SkillVersion> released(String name) {
        return of(name).stream()
                .filter(version -> version.status() == Status.RELEASED)
                .findFirst();
    }

    synchronized Released allReleased() {
        released = unapplied.isEmpty() ? released : released.with(unapplied);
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
        return byName.values().stream().flatMap(List::stream).toList();
    }
}
