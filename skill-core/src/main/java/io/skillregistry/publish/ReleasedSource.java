package io.skillregistry.publish;

import io.skillregistry.Problem;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.Reviewer;
import io.skillregistry.internal.registry.SourceContext;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Serves the released versions to a registry: the shared ones, or the tenants'. Each load reads a {@link ReleasedSnapshot}. */
record ReleasedSource(Replica replica, SkillScope scope, String tenant) implements SkillSource, Reviewer {

    @Override
    public SkillSource snapshot() {
        if (tenant.isEmpty()) {
            SourceContext.followIfRead(this);
        }
        return new ReleasedSnapshot(replica, scope, replica.log().histories(tenant));
    }

    @Override
    public Map<String, String> list() throws IOException {
        return snapshot().list();
    }

    @Override
    public InputStream open(String path) throws IOException {
        return snapshot().open(path);
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    @Override
    public URI location() {
        return ReleasedSnapshot.LOCATION;
    }

    @Override
    public Optional<SkillSource> forTenant(String id) {
        SourceContext.followIfRead(this);
        return Optional.of(new ReleasedSource(replica, scope, id));
    }

    @Override
    public Precedence precedence() {
        return replica.settings().overrideDeployed() ? Precedence.FIRST : Precedence.LAST;
    }

    @Override
    public Subscription follow(Context context) {
        return replica.follow(scope, SourceContext.join(this));
    }

    @Override
    public Reviewer.Review review(String publisher, SkillSource source, Predicate<String> allowed) {
        return new SourceReview(replica, publisher, source, allowed);
    }

    @Override
    public void refresh() {
        replica.refresh();
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        if (scope != SkillScope.TENANT) {
            replica.log().loss().ifPresent(problems::add);
            replica.failure()
                    .ifPresent(
                            why -> problems.add(Problem.of(Problem.Severity.ERROR, ReleasedSnapshot.LOCATION, 0, why)));
        }
        if (replica.files().hasDamage()) {
            Histories histories = replica.log().histories(tenant);
            for (SkillVersion version : Stream.concat(
                            histories.withStatus(SkillVersion.Status.RELEASED).stream(), histories.allStaged().stream())
                    .toList()) {
                for (String path : replica.files().damagedPaths(version)) {
                    problems.add(Problem.of(
                            Problem.Severity.ERROR,
                            ReleasedSnapshot.LOCATION.resolve(Text.uriPath(ReleasedSnapshot.top(version) + "/"
                                    + version.content().fromTop(path))),
                            0,
                            StoredFiles.damage(version, path)));
                }
            }
        }
        return problems;
    }

    @Override
    public Map<String, String> status() {
        return scope == SkillScope.TENANT ? Map.of() : replica.status();
    }
}
