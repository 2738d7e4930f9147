package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A source of text files that runs a test's own step before each listing, to hang or to fail. */
final class ScriptedSource implements SkillSource {

    final Map<String, String> files = new ConcurrentHashMap<>();
    final Map<String, ScriptedSource> tenants = new ConcurrentHashMap<>();
    final AtomicInteger listings = new AtomicInteger();
    volatile Runnable beforeListing = () -> {};
    volatile Runnable beforeOpening = () -> {};
    volatile Optional<String> token = Optional.empty();
    private final SkillScope scope;

    ScriptedSource(SkillScope scope) {
        this.scope = scope;
    }

    ScriptedSource with(String name, String description) {
        files.put(name + "/SKILL.md", Fixture.text(name, description));
        return this;
    }

    ScriptedSource tenant(String id) {
        return tenants.computeIfAbsent(id, key -> new ScriptedSource(scope));
    }

    @Override
    public Map<String, String> list() {
        listings.incrementAndGet();
        beforeListing.run();
        return Map.copyOf(files);
    }

    @Override
    public InputStream open(String path) {
        beforeOpening.run();
        return new ByteArrayInputStream(files.get(path).getBytes(UTF_8));
    }

    @Override
    public Optional<String> changeToken() {
        return token;
    }

    @Override
    public SkillScope scope() {
        return scope;
    }

    @Override
    public Optional<SkillSource> forTenant(String tenant) {
        return Optional.ofNullable(tenants.get(tenant));
    }
}
