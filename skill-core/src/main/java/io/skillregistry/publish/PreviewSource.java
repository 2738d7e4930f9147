package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.registry.SourceContext;
import io.skillregistry.internal.registry.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Map;
import java.util.Optional;

/** One version with the scope and the trust that it would have if it were released. */
record PreviewSource(SkillSource files, SkillScope scope, Precedence precedence, WholeSkill whole)
        implements SkillSource {

    /** Returns the skill that a release would serve. */
    static Skill load(SkillVersion version, Replica replica) {
        String tenant = version.tenant().orElse("");
        LiveRegistry registry = replica.rules(tenant).registry();
        SkillSource source = new PreviewSource(
                version.source(),
                tenant.isEmpty() ? SkillScope.PROJECT : SkillScope.TENANT,
                replica.settings().overrideDeployed() ? Precedence.FIRST : Precedence.LAST,
                version.content()
                        .asWholeSkill(SourceContext.trustedPublishers(registry)
                                .contains(version.summary().source())));
        return Trial.preview(tenant.isEmpty() ? registry : registry.forTenant(tenant), source)
                .require(version.name());
    }

    @Override
    public Optional<WholeSkill> wholeSkill(String top) {
        return Optional.of(whole);
    }

    @Override
    public Optional<Manifest> manifest() throws IOException {
        return files.manifest();
    }

    @Override
    public Map<String, String> list() throws IOException {
        return files.list();
    }

    @Override
    public InputStream open(String path) throws IOException {
        return files.open(path);
    }

    @Override
    public String versionOf(String skillFile) {
        return files.versionOf(skillFile);
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    @Override
    public URI location() {
        return files.location();
    }
}
