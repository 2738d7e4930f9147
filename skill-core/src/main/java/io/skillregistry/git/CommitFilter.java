package io.skillregistry.git;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.load.LoadSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a source's commit into what it offers: without the {@link TenantFolders}, and without what the {@link NameFilter} leaves out. */
final class CommitFilter {

    /** A git source's settings and its commit, which is null if none has been fetched. */
    record Fetched(GitSettings settings, @Nullable Commit commit) {}

    private record Result(
            @Nullable Commit commit, List<Fetched> ofTenants, CommitSource source, List<Problem> problems) {}

    private final GitSettings settings;

    /** One for each git source for tenants that shares a registry with this one. */
    private final Map<GitSettings, TenantFolders> apart = new ConcurrentHashMap<>();

    private volatile @Nullable Result last;

    CommitFilter(GitSettings settings) {
        this.settings = settings;
    }

    /**
     * Returns what to offer. Each input is read under the lock, so that no result replaces a later one.
     *
     * @param settingsOfRegistry gives null if no open registry has the source
     */
    synchronized CommitSource apply(
            Supplier<@Nullable Commit> own,
            Supplier<List<Fetched>> tenants,
            Supplier<@Nullable LoadSettings> settingsOfRegistry) {
        LoadSettings load = settingsOfRegistry.get();
        Commit commit = own.get();
        List<Fetched> ofTenants = tenants.get();
        Result known = last;
        // Once the registries have closed, the tenants' sources are out of sight, and what was taken out must stay out.
        if (known != null
                && Objects.equals(commit, known.commit)
                && (load == null || ofTenants.equals(known.ofTenants))) {
            return known.source;
        }
        Commit rest = commit;
        List<Problem> problems = new ArrayList<>();
        try {
            for (Fetched theirs : ofTenants) {
                rest = rest == null ? null : apartFrom(theirs.settings).remove(rest, theirs.commit, problems::add);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        CommitSource all = new CommitSource(settings, rest, null, load);
        // A tenant's part is filtered when it is asked for.
        CommitSource source = settings.scope == SkillScope.TENANT || rest == null
                ? all
                : settings.names.apply(all, load, why -> problems.add(settings.warning("", why)));
        last = new Result(commit, ofTenants, source, problems);
        return source;
    }

    /** Drops the last result, which may have been made without a new registry's limits and other sources. */
    synchronized void reset() {
        last = null;
    }

    TenantFolders apartFrom(GitSettings tenants) {
        return apart.computeIfAbsent(tenants, other -> new TenantFolders(settings, other));
    }

    /** Returns a warning for each tenants' folder that the shared scan would have reached, and for each pattern that matches nothing. */
    List<Problem> problems() {
        Result known = last;
        return known == null ? List.of() : known.problems;
    }
}
