package io.skillregistry.internal.upload;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * One skill as it was uploaded.
 *
 * @param name its full name
 * @param folder the name of its folder, which names the skill if SKILL.md does not
 * @param files SKILL.md and the other files, by their paths from that folder
 */
public record SkillContent(String name, String folder, SortedMap<String, FileInfo> files, List<Problem> problems) {

    public String digest() {
        Map<String, String> hashes = new HashMap<>();
        files.forEach((path, file) -> hashes.put(path, file.sha256()));
        return ContentDigest.of(hashes);
    }
}
