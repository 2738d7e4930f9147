package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.UriPaths;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * What a {@code skill://} URI names. The skill {@code git:commit} is at {@code skill://git/commit}, and also at {@code
 * skill://git%3Acommit}. The path is empty for the skill's folder, and is not checked here: the skill does that.
 */
record SkillUri(Skill skill, String path) {

    static final String SCHEME = "skill://";
    static final String TEMPLATE = SCHEME + "{skill}/{+path}";
    static final String SKILL_FILE = "SKILL.md";

    /** Bounds the look-ups for one URI. */
    private static final int MAX_SEGMENTS = 8;

    /** Parses by hand, because {@code java.net.URI} refuses the raw spaces that clients copy from a file list. */
    static Optional<SkillUri> parse(SkillView skills, String uri) {
        if (!uri.startsWith(SCHEME) || uri.endsWith("/")) {
            return Optional.empty();
        }
        List<String> parts;
        try {
            parts = Stream.of(uri.substring(SCHEME.length()).split("/", MAX_SEGMENTS + 1))
                    .map(part -> StringUtils.uriDecode(part, UTF_8))
                    .toList();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
        for (int length = parts.size(); length > 0; length--) {
            List<String> start = parts.subList(0, length);
            Optional<Skill> skill = named(skills, String.join(":", start))
                    .filter(found -> start.size() == 1 || start.equals(segments(skills, found)));
            if (skill.isPresent()) {
                return Optional.of(new SkillUri(skill.get(), String.join("/", parts.subList(length, parts.size()))));
            }
        }
        return Optional.empty();
    }

    /** Returns the URI of a skill's folder, as it is listed. */
    static String root(SkillView skills, Skill skill) {
        return segments(skills, skill).stream().map(UriPaths::encode).collect(joining("/", SCHEME, ""));
    }

    /** Returns the parts of the command name, or the whole of it if the parts would not lead to this skill alone. */
    static List<String> segments(SkillView skills, Skill skill) {
        List<String> parts = List.of(skill.commandName().split(":", -1));
        boolean usable = parts.size() <= MAX_SEGMENTS && parts.stream().noneMatch(List.of("", ".", "..")::contains);
        for (int length = 1; usable && length < parts.size(); length++) {
            String folder = String.join("/", parts.subList(length, parts.size())) + "/";
            usable = named(skills, String.join(":", parts.subList(0, length)))
                    .filter(outer -> hasFolder(outer, folder))
                    .isEmpty();
        }
        return usable ? parts : List.of(skill.commandName());
    }

    private static boolean hasFolder(Skill skill, String folder) {
        try {
            return skill.files().stream().anyMatch(file -> file.startsWith(folder));
        } catch (SkillException gone) {
            return false;
        }
    }

    static String child(String folderUri, String path) {
        return folderUri + "/" + UriPaths.encode(path);
    }

    /** Of skills that share a command name, only one whose full name it is has it; the rest are never guessed at. */
    static Optional<Skill> named(SkillView skills, String commandName) {
        try {
            return skills.findByPartialName(commandName)
                    .filter(skill -> skill.commandName().equals(commandName));
        } catch (AmbiguousSkillException e) {
            return Optional.empty();
        }
    }

    /** Returns whether the skill's command name leads to it. */
    static boolean isAddressable(SkillView skills, Skill skill) {
        return named(skills, skill.commandName())
                .filter(found -> found.fullName().equals(skill.fullName()))
                .isPresent();
    }
}
