package io.skillregistry.publish;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.Reviewer;
import io.skillregistry.internal.registry.SourceContext;
import io.skillregistry.internal.runtime.Cause;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The repository as a registry follows it: the shared versions, or the tenants'. Each load reads a {@link VersionSource}.
 *
 * @param tenant {@code ""} until {@link #forTenant} has chosen one
 */
record ReleasedSource(Replica replica, SkillScope scope, String tenant) implements SkillSource, Reviewer {

    @Override
    public SkillSource snapshot() {
        Histories histories = histories();
        Histories.Served served = histories.served();
        try {
            // The registry is about to open each of these, which would otherwise be one query for each.
            histories.fetchNewSkillFiles(replica.files::prefetch);
            return source(histories, served, null);
        } catch (StateStoreException e) {
            // The snapshot must still succeed, or the registry would go on serving what has been withdrawn.
            replica.reloadAtNextPoll();
            return source(histories, served, e);
        }
    }

    private Histories histories() {
        if (tenant.isEmpty()) {
            SourceContext.followIfRead(this);
        }
        return replica.log.histories(tenant);
    }

    private SkillSource source(Histories histories, Histories.Served served, @Nullable StateStoreException failure) {
        Optional<SkillSource> staged = served.staged().isEmpty()
                ? Optional.empty()
                : Optional.of(VersionSource.of(replica, scope, served.staged(), failure));
        return new VersionSource(
                replica,
                scope,
                served.changeToken(),
                served.released(),
                histories::inFolder,
                Map.of(),
                staged,
                failure);
    }

    /** Is called only by a decorator that does not pass on {@link #snapshot}. */
    @Override
    public InputStream open(String path) throws IOException {
        Histories histories = histories();
        return source(histories, histories.served(), null).open(path);
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    @Override
    public URI location() {
        return VersionSource.LOCATION;
    }

    @Override
    public Optional<SkillSource> forTenant(String id) {
        SourceContext.followIfRead(this);
        return Optional.of(new ReleasedSource(replica, scope, id));
    }

    @Override
    public Precedence precedence() {
        return replica.settings.precedence();
    }

    @Override
    public Subscription follow(Context context) {
        return replica.follow(scope, SourceContext.join(this));
    }

    @Override
    public Reviewer.Review review(String publisher, SkillSource source, Predicate<String> allowed) {
        replica.allowedNames.put(publisher, allowed);
        return new SourceReview(replica, replica.registry(scope), publisher, source, allowed);
    }

    @Override
    public void refresh() {
        replica.catchUp(Cause.CALLER);
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        if (scope != SkillScope.TENANT) {
            replica.log.loss().ifPresent(problems::add);
            replica.poll.failure().ifPresent(why -> problems.add(error("", why)));
        }
        for (SkillVersion version :
                replica.files.hasDamage() ? replica.log.histories(tenant).allServed() : List.<SkillVersion>of()) {
            for (String path : replica.files.damagedPaths(version)) {
                String inTree = version.content().files().inTree(path);
                problems.add(error(VersionSource.top(version) + "/" + inTree, StoredFiles.damage(version, path)));
            }
        }
        return problems;
    }

    private Problem error(String path, String message) {
        return Problem.of(Problem.Severity.ERROR, location().resolve(Text.uriPath(path)), 0, message);
    }

    @Override
    public Map<String, String> status() {
        Map<String, String> status = new LinkedHashMap<>();
        if (scope != SkillScope.TENANT) {
            status.put("store", replica.settings.store().description());
            replica.poll.status().lastSuccess().ifPresent(time -> status.put("lastPoll", time.toString()));
            replica.poll.failure().ifPresent(why -> status.put("failure", why));
        }
        return status;
    }
}
