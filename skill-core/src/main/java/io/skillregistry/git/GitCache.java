package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.Skill;
import io.skillregistry.internal.load.FileListing;
import io.skillregistry.internal.load.SkillFolder;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a source keeps for its next start: the newest commit, and each older one that a broken skill is still served
 * from. At that start the registry is shown them in order, which leaves each such skill with its last good version again.
 */
final class GitCache {

    private final GitSettings settings;
    private final CacheFile file;

    /** The commits that may be in use, oldest first. */
    private final List<Commit> served = new CopyOnWriteArrayList<>();

    private List<String> saved = List.of();
    private volatile @Nullable Problem problem;

    GitCache(Path folder, GitSettings settings) {
        this.settings = settings;
        this.file = new CacheFile(folder, settings);
    }

    synchronized Optional<CacheFile.Content> restore() {
        try {
            Optional<CacheFile.Content> content = file.exists() ? Optional.of(file.read()) : Optional.empty();
            content.ifPresent(found -> served.addAll(found.commits()));
            saved = served.stream().map(Commit::id).toList();
            return content;
        } catch (IOException | RuntimeException e) {
            RegistryLog.failure(
                    "The cache of " + settings.locate(""),
                    "cannot be used (" + Text.reason(e) + "), and is fetched again.",
                    null);
            return Optional.empty();
        }
    }

    void add(Commit commit) {
        served.add(commit);
    }

    /** Brings the file up to date with what a registry serves. */
    synchronized void save(Registry registry, RegistryStatus.Poll fetches) {
        List<Commit> commits = new ArrayList<>(served);
        if (commits.isEmpty() || fetches.lastSuccess().isEmpty()) {
            return;
        }
        Commit newest = commits.remove(commits.size() - 1);
        List<Commit> kept = commits.isEmpty() ? commits : inUse(commits, newest, registry);
        kept.add(newest);
        List<String> ids = kept.stream().map(Commit::id).toList();
        // While fetches fail, another process that shares the cache may know a newer commit.
        boolean current = fetches.failure().isEmpty();
        try {
            if (!ids.equals(saved) || (current && !file.endsWith(newest.id()))) {
                file.write(new CacheFile.Content(kept, fetches.lastSuccess().get()));
                saved = ids;
            } else if (current) {
                file.touch(fetches.lastSuccess().get());
            }
            problem = null;
        } catch (IOException e) {
            problem = settings.warning(
                    "",
                    "The cache in " + settings.cacheDir + " cannot be written ("
                            + e.getClass().getSimpleName()
                            + "), so a restart will need the remote. Make the folder writable, or free some space.");
        }
    }

    /** Forgets the older commits that no skill is served from, and returns the others as a restart needs them. */
    private List<Commit> inUse(List<Commit> older, Commit newest, Registry registry) {
        Set<String> versions = registry.list().stream()
                .map(Skill::version)
                .filter(id -> !id.equals(newest.id()))
                .collect(Collectors.toSet());
        older.stream().filter(commit -> !versions.contains(commit.id())).forEach(served::remove);
        older.removeIf(commit -> !versions.contains(commit.id()));
        if (!older.isEmpty()) {
            // A broken file that serves no skill must not bring back one that was deleted before it came.
            Set<URI> skills = registry.list().stream().map(Skill::location).collect(Collectors.toSet());
            List<String> broken = new CommitSource(settings, newest, null, null)
                    .brokenSkillFiles(registry.problems().stream().filter(each -> !skills.contains(each.location())));
            older.replaceAll(commit -> stillServed(commit, newest, registry).without(broken));
        }
        return older;
    }

    /** Drops the files that are gone from the newest commit, unless a skill of this one reads them. A force-push may have removed a secret. */
    private static Commit stillServed(Commit older, Commit newest, Registry registry) {
        Set<String> gone = new HashSet<>();
        older.manifest().all(Manifest.File.class).forEach((path, file) -> {
            // What names a plugin must stay, or its skills would come back under other names.
            if (!file.equals(newest.manifest().get(path)) && !path.matches("(?s)(.*/)?(plugin|marketplace)\\.json")) {
                gone.add(path);
            }
        });
        try {
            for (Skill skill : registry.list().stream()
                    .filter(each -> each.version().equals(older.id()))
                    .toList()) {
                SkillFolder folder = skill.definition().folder();
                gone.remove(folder.skillFile().real().path());
                for (FileListing.Listed file : folder.list().files().values()) {
                    gone.remove(file.node().real().path());
                }
                folder.commonFiles().values().forEach(file -> gone.remove(file.path()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return older.without(gone);
    }

    Optional<Problem> problem() {
        return Optional.ofNullable(problem);
    }
}
