package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/**
 * One skill as it was uploaded.
 *
 * @param name its full name
 * @param folder the name of its folder, which names the skill if SKILL.md does not
 * @param manifest SKILL.md and the other files, each with its hex SHA-256 as its id
 */
record SkillContent(String name, String folder, Manifest manifest, List<Problem> problems) {

    SortedMap<String, Manifest.File> files() {
        return manifest.all(Manifest.File.class);
    }

    Optional<Manifest.File> file(String path) {
        return manifest.get(path) instanceof Manifest.File file ? Optional.of(file) : Optional.empty();
    }

    String digest() {
        Map<String, String> hashes = new HashMap<>();
        files().forEach((path, file) -> hashes.put(path, file.id()));
        return ContentDigest.of(hashes);
    }
}
