package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.ContentDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The versions that were staged at one moment, by name, and who gets each. */
record StagedVersions(Map<String, SkillVersion> byName) {

    static StagedVersions of(List<SkillVersion> versions) {
        return new StagedVersions(versions.stream().collect(Collectors.toMap(SkillVersion::name, version -> version)));
    }

    /** Returns them as released versions are listed. The token changes only with them, and with who gets them. */
    Histories.Released listing() {
        Map<String, Manifest.Entry> folders = new HashMap<>();
        Map<String, Object> token = new TreeMap<>();
        for (SkillVersion version : byName.values()) {
            folders.put(
                    ReleasedSnapshot.top(version),
                    new Manifest.Folder(version.content().tree()));
            token.put(ReleasedSnapshot.top(version), List.of(version.digest(), version.stage()));
        }
        return new Histories.Released(token.toString(), Manifest.EMPTY.with(folders));
    }

    boolean serves(String name, @Nullable String tenant, @Nullable String conversation) {
        Stage stage = Optional.ofNullable(byName.get(name))
                .flatMap(SkillVersion::stage)
                .orElse(null);
        return stage != null
                && (tenant != null || conversation != null)
                && ((tenant != null && stage.tenantIds().contains(tenant))
                        || bucket(name, tenant, conversation) < stage.percentage());
    }

    /**
     * Returns 0 to 99. Replicas of different releases must agree on it, so the formula must never change. It has the skill's name
     * so that the same few conversations do not get every staged version.
     */
    private static long bucket(String name, @Nullable String tenant, @Nullable String conversation) {
        String key = String.join("\n", name, Objects.toString(tenant, ""), Objects.toString(conversation, ""));
        return Long.parseLong(ContentDigest.sha256(key.getBytes(UTF_8)).substring(0, 15), 16) % 100;
    }
}
