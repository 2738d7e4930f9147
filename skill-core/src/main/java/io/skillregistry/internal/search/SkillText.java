package io.skillregistry.internal.search;

import io.skillregistry.SkillException;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a skill that are searched, and how much a word counts in each, where a word in the body counts 1. */
public final class SkillText {

    static final int NAME_WEIGHT = 20;
    static final int DESCRIPTION_WEIGHT = 10;

    private static final int LONGEST_EMBEDDED = 1000;
    private static final Pattern CODE_OR_MARKUP = Pattern.compile("(?s)```.*?```|[#*`|>]");

    private SkillText() {}

    /** Returns what stands for a skill's meaning: its name, its description, and the start of its body without code. */
    public static String toEmbed(Definition skill) {
        String body = Text.cut(Objects.requireNonNullElse(body(skill), ""), 20 * LONGEST_EMBEDDED);
        String text = skill.fullName().replaceAll("[-_:]", " ") + ". " + about(skill) + " "
                + CODE_OR_MARKUP.matcher(body).replaceAll(" ");
        return Text.cut(Text.oneLine(text), LONGEST_EMBEDDED);
    }

    static @Nullable String body(Definition skill) {
        try {
            return skill.instructions();
        } catch (SkillException e) {
            // It can still be found by its name and description.
            return null;
        }
    }

    /** Returns the description, when to use the skill, and its tags and keywords. */
    static String about(Definition skill) {
        Header header = skill.header();
        Map<String, Object> keys = header.frontmatter();
        Stream<String> nested = keys.get("metadata") instanceof Map<?, ?> metadata ? tags(metadata) : Stream.empty();
        return Stream.of(Stream.of(header.description(), header.whenToUse()), tags(keys), nested)
                .flatMap(parts -> parts)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" "));
    }

    private static Stream<String> tags(Map<?, ?> keys) {
        return Stream.concat(values(keys.get("tags")), values(keys.get("keywords")));
    }

    private static Stream<String> values(@Nullable Object value) {
        return value instanceof List<?> list
                ? list.stream().flatMap(SkillText::values)
                : Stream.ofNullable(value).map(String::valueOf);
    }
}
