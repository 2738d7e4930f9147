package io.skillregistry.publish;

import static java.util.Objects.requireNonNullElse;

import io.skillregistry.Manifest;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One version's files as a source of their own, whatever its status. */
record VersionSource(SkillVersion version, Manifest layout, StoredContent.Reader reader) implements SkillSource {

    /** Puts the files in a top folder, as a released version has one. */
    VersionSource {
        layout = Manifest.EMPTY.with(Map.of("v" + version.number(), new Manifest.Folder(layout)));
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    @Override
    public Optional<WholeSkill> wholeSkill(String top) {
        return Optional.of(version.content().asWholeSkill(false));
    }

    @Override
    public Optional<Manifest> manifest() {
        return Optional.of(layout);
    }

    @Override
    public Map<String, String> list() {
        Map<String, String> ids = new HashMap<>();
        layout.all(Manifest.File.class).forEach((path, file) -> ids.put(path, file.id()));
        return ids;
    }

    @Override
    public InputStream open(String path) throws IOException {
        if (layout.get(path) instanceof Manifest.File file) {
            return new ByteArrayInputStream(reader.read(version, path, file));
        }
        throw new NoSuchFileException(path);
    }

    @Override
    public String versionOf(String skillFile) {
        return String.valueOf(version.number());
    }

    /** A tenant's version must get no tool or sandbox that is meant for a shared skill of its name. */
    @Override
    public SkillScope scope() {
        return version.tenant().isPresent()
                ? SkillScope.TENANT
                : requireNonNullElse(version.summary().scope(), SkillScope.PROJECT);
    }

    @Override
    public URI location() {
        return ReleasedSnapshot.LOCATION;
    }
}
