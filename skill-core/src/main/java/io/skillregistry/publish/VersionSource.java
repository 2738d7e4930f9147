package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A fixed set of versions as a source: those that were released at one moment, those that were staged, or one that is
 * previewed or evaluated. All four uses load through this class, so a version has the same scope and grants in each.
 *
 * <p>Each version lies in a {@link #top} folder. It stays readable, so a request keeps the version that it began with.
 *
 * @param byTop finds a version by its top folder
 * @param stages who gets each of these versions, by name, if they are staged
 * @param failure why the SKILL.md files could not be fetched; null if they could
 */
record VersionSource(
        Replica replica,
        SkillScope scope,
        String token,
        Manifest files,
        Function<String, @Nullable SkillVersion> byTop,
        Map<String, Stage> stages,
        Optional<SkillSource> staged,
        @Nullable StateStoreException failure)
        implements SkillSource {

    static final URI LOCATION = URI.create("repository:/");

    /** Takes versions of different names. The token changes only with them, and with who gets them. */
    static VersionSource of(
            Replica replica, SkillScope scope, List<SkillVersion> versions, @Nullable StateStoreException failure) {
        Map<String, SkillVersion> byTop = new HashMap<>();
        Map<String, Manifest.Folder> folders = new HashMap<>();
        Map<String, Stage> stages = new HashMap<>();
        List<Object> token = new ArrayList<>();
        for (SkillVersion version : versions) {
            byTop.put(top(version), version);
            folders.put(
                    top(version), new Manifest.Folder(version.content().files().tree()));
            version.stage().ifPresent(stage -> stages.put(version.name(), stage));
            token.add(List.of(top(version), version.content().hash(), version.stage()));
        }
        Manifest files = Manifest.EMPTY.with(folders);
        return new VersionSource(
                replica, scope, token.toString(), files, byTop::get, stages, Optional.empty(), failure);
    }

    /**
     * Returns the folder above a version's own, such as {@code v3-pdf}. It differs for each version, because the
     * registry keeps the last good skill of a folder that it cannot read, and must not keep one that was replaced. A
     * name that cannot be one step of a path, such as {@code a/b}, is given by its hash.
     */
    static String top(SkillVersion version) {
        String name = version.name();
        boolean isOneStep = FileNames.split(name).equals(Optional.of(List.of(name)));
        return "v" + version.number() + (isOneStep ? "-" + name : "_" + ContentDigest.sha256(name.getBytes(UTF_8)));
    }

    /** After a failure, the next reload must list again although nothing was released. */
    @Override
    public Optional<String> changeToken() {
        return Optional.of(failure == null ? token : token + " incomplete");
    }

    @Override
    public Optional<Manifest> manifest() {
        return Optional.of(files);
    }

    private Optional<SkillVersion> versionAt(String path) {
        return Optional.ofNullable(byTop.apply(path.split("/", 2)[0]));
    }

    @Override
    public InputStream open(String path) throws IOException {
        SkillVersion version = versionAt(path).orElseThrow(() -> new NoSuchFileException(path));
        String name = version.content().files().fromFolder(path.substring(path.indexOf('/') + 1));
        Manifest.File file = version.content().files().get(name).orElseThrow(() -> new NoSuchFileException(path));
        if (failure != null && name.equals(FileNames.SKILL_FILE) && !replica.files.isCached(file)) {
            // Asking the store again would make the load wait for one timeout for each skill.
            throw new IOException(failure.getMessage(), failure);
        }
        try {
            return replica.files.open(version, name, file);
        } catch (StateStoreException e) {
            // Only a failure of the store has a cause. Unlike damage it may pass, so a load must try again.
            if (e.getCause() != null) {
                replica.reloadAtNextPoll();
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public String versionOf(String skillFile) {
        return versionAt(skillFile)
                .map(version -> String.valueOf(version.number()))
                .orElse("");
    }

    @Override
    public boolean isExecutable(String path) {
        return files.get(path) instanceof Manifest.File file && file.executable();
    }

    @Override
    public boolean holdsWholeSkills() {
        return true;
    }

    /** A version from git has the scope and the trust of its git source. */
    @Override
    public Optional<WholeSkill> wholeSkill(String top) {
        return versionAt(top).map(SkillVersion::content).map(content -> {
            SkillFiles own = content.files();
            Optional<SkillScope> ownScope = Optional.ofNullable(content.scope());
            return new WholeSkill(
                    own.folder(), own.plugin(), own.pluginFolder(), ownScope, replica.trusts(content.source()));
        });
    }

    @Override
    public Precedence precedence() {
        return replica.settings.precedence();
    }

    @Override
    public URI location() {
        return LOCATION;
    }

    @Override
    public boolean isStagedFor(String fullName, @Nullable String tenant, @Nullable String conversation) {
        Stage stage = stages.get(fullName);
        if (stage == null || (tenant == null && conversation == null)) {
            return false;
        }
        // Replicas of different releases must agree on the bucket, so this formula must never change. It has the
        // skill's name so that the same few conversations do not get every staged version.
        String key = String.join("\n", fullName, Objects.toString(tenant, ""), Objects.toString(conversation, ""));
        long bucket = Long.parseLong(ContentDigest.sha256(key.getBytes(UTF_8)).substring(0, 15), 16) % 100;
        return bucket < stage.percentage()
                || (tenant != null && stage.tenantIds().contains(tenant));
    }
}
