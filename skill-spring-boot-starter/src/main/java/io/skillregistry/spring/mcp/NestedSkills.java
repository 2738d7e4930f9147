package io.skillregistry.spring.mcp;

import static io.skillregistry.spring.mcp.SkillUri.SKILL_FILE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.spring.internal.UriPaths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds the skills in the subfolders of a skill, for one call. The skills extension counts their files among the outer
 * skill's, which the registry does not. Only the caller's active skills are found, so no other is shown this way.
 */
final class NestedSkills {

    /** Making a location asks the file system, which is too slow to do for every skill at every call. */
    private static final Map<Skill, String> FOLDERS = Collections.synchronizedMap(new WeakHashMap<>());

    private final SkillView skills;
    private final Supplier<NavigableMap<String, Skill>> byFolder;

    NestedSkills(SkillView skills) {
        this.skills = skills;
        this.byFolder = SingletonSupplier.of(() -> {
            NavigableMap<String, Skill> all = new TreeMap<>();
            skills.list().forEach(skill -> all.put(folder(skill), skill));
            return all;
        });
    }

    /** Returns the skill under {@code ""}, and then each skill inside it under its folder's path, as in {@code "a/b/"}. */
    Map<String, Skill> parts(Skill outer) {
        String top = folder(outer);
        Map<String, Skill> parts = new LinkedHashMap<>(Map.of("", outer));
        byFolder.get().subMap(top, false, top + Character.MAX_VALUE, false).forEach((folder, inner) -> {
            String path = folder.substring(top.length());
            boolean hidden =
                    ("/" + path).contains("/.") || !SkillAgent.visible(path).equals(path);
            // Two sources may give the same location, and a tenant must not add files to a shared skill.
            if (!hidden
                    && inner.scope() == outer.scope()
                    && isReadableAt(SkillUri.child(SkillUri.root(skills, outer), path), inner)) {
                parts.put(path, inner);
            }
        });
        return parts;
    }

    /** A skill named {@code outer:inner} keeps the URIs below {@code skill://outer/inner}, wherever its folder is. */
    private boolean isReadableAt(String folderUri, Skill inner) {
        String folder = folder(inner);
        try {
            return paths(inner).stream()
                    .allMatch(path -> SkillUri.parse(skills, folderUri + UriPaths.encode(path))
                            .filter(found -> (folder(found.skill()) + found.path()).equals(folder + path))
                            .isPresent());
        } catch (SkillException gone) {
            return false;
        }
    }

    /** Returns a file as a path in the innermost skill that holds it. */
    SkillUri owner(SkillUri file) {
        SkillUri owner = file;
        if (file.path().contains("/") && !file.skill().files().contains(file.path())) {
            for (var part : parts(file.skill()).entrySet()) {
                if (file.path().startsWith(part.getKey())) {
                    owner = new SkillUri(
                            part.getValue(), file.path().substring(part.getKey().length()));
                }
            }
        }
        return owner;
    }

    /** Returns a skill's own files as they are now. A skill caches its list of files, and asking for its digest refreshes that. */
    static List<String> paths(Skill skill) {
        skill.digest();
        return Stream.concat(Stream.of(SKILL_FILE), skill.files().stream())
                .filter(path -> SkillAgent.visible(path).equals(path))
                .toList();
    }

    private static String folder(Skill skill) {
        return FOLDERS.computeIfAbsent(skill, unknown -> {
            String location = unknown.location().toString();
            return StringUtils.uriDecode(location.substring(0, location.lastIndexOf('/') + 1), UTF_8);
        });
    }
}
