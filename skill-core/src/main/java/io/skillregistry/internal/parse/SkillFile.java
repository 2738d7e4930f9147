package io.skillregistry.internal.parse;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Invisible;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A SKILL.md that has been read.
 *
 * @param body the instructions, trimmed
 */
public record SkillFile(Header header, String body) {

    /** This many bytes hold the frontmatter of nearly every real skill. */
    private static final int START = 1280;

    private static final List<String> MERGE_MARKERS = List.of("<<<<<<<", "=======\n", ">>>>>>>");

    /** Reads a whole file. */
    public static SkillFile read(byte[] bytes, ParseLimits limits) throws Unreadable {
        checkSize(bytes.length, limits);
        DecodedText decoded = DecodedText.of(bytes);
        int invisible = Invisible.indexIn(decoded.text());
        Split split = Split.of(invisible < 0 ? decoded.text() : Invisible.strip(decoded.text()), limits);
        if (split.yaml() == null && decoded.text().indexOf('\0') >= 0) {
            throw new Unreadable(1, "The file is not text, or is UTF-16 with no byte order mark. Save it as UTF-8.");
        }
        List<Note> notes = new ArrayList<>();
        if (invisible >= 0) {
            notes.add(Note.invisible(Text.lineAt(decoded.text(), invisible)));
        }
        if (decoded.malformedLine() > 0) {
            notes.add(Note.warning(
                    decoded.malformedLine(),
                    "The file is not UTF-8, so some of its characters were lost. Save it as UTF-8."));
        }
        return new SkillFile(checkName(parse(split, notes, limits), decoded), split.body());
    }

    /** Returns the header that {@link #read} would. A load needs no body, so it is enough to parse the file's start. */
    public static Header header(byte[] bytes, ParseLimits limits) throws Unreadable {
        checkSize(bytes.length, limits);
        Optional<String> start = bytes.length > START ? DecodedText.firstLines(bytes, START) : Optional.empty();
        if (start.isPresent()) {
            try {
                Split split = Split.of(start.get(), limits);
                Header header = parse(split, new ArrayList<>(), limits);
                // A warning may be that something is missing which the rest of the file has.
                if (!Note.anyWarning(header.notes()) && StrandedKeys.areRuledOut(start.get(), split.bodyStart())) {
                    return header;
                }
            } catch (Unreadable ignored) {
                // The frontmatter is longer, or reading the whole file will report the same fault.
            }
        }
        return read(bytes, limits).header();
    }

    private static Header checkName(Header header, DecodedText decoded) throws Unreadable {
        // States are stored by name, and two names that differ only in their lost characters would be one.
        if (decoded.malformedLine() > 0 && (header.namespace() + header.name()).indexOf(DecodedText.REPLACEMENT) >= 0) {
            throw new Unreadable(
                    header.nameLine(), "The file is not UTF-8, so the skill's name cannot be read. Save it as UTF-8.");
        }
        return header;
    }

    public static void checkSize(long size, ParseLimits limits) throws Unreadable {
        if (size > limits.fileBytes()) {
            throw Unreadable.limit(0, "The file is larger than %d bytes", limits.fileBytes(), "file-size");
        }
    }

    private static Header parse(Split split, List<Note> notes, ParseLimits limits) throws Unreadable {
        String yaml = split.yaml();
        checkCheckout(split);
        if (!split.above().isEmpty()) {
            notes.add(Note.warning(
                    split.line(), "Text or a code fence stands above the frontmatter. Make --- the first line."));
        }
        if (split.strandedLine() > 0) {
            notes.add(
                    Note.warning(
                            split.strandedLine(),
                            "Keys stand outside the frontmatter, and were read as part of it. Put one --- above all the keys and one below them."));
        }
        Map<String, Field> fields = yaml == null ? Map.of() : fields(yaml, split.line() + 1, limits, notes);
        KeyRules rules = new KeyRules(fields, notes);
        String description = rules.description();
        if (description.isEmpty()) {
            description = FirstParagraph.of(split.body());
            if (fields.isEmpty() && split.body().isEmpty()) {
                throw new Unreadable(
                        1,
                        "The file is empty. Write a frontmatter with a name and a description, then the instructions.");
            }
            notes.add(
                    Note.warning(
                            split.line(),
                            yaml == null
                                    ? "There is no frontmatter, so the first paragraph is the description. Add 'name:' and 'description:' between two --- lines at the top."
                                    : "There is no description, so the first paragraph is used. Add 'description:' with what the skill does and when to use it."));
        }
        int line = split.line() + 1;
        return rules.header(
                description,
                () -> entries(requireNonNull(yaml), line, limits),
                () -> Clues.in(fields.isEmpty() ? split.text() : split.above() + yaml, split.strandedLine() > 0));
    }

    /** Refuses what git leaves in place of a file's real text. */
    private static void checkCheckout(Split split) throws Unreadable {
        String text = split.text();
        String yaml = split.yaml();
        if (yaml == null
                && (text.startsWith("version https://git-lfs.") || text.matches("[./][^\\s]*+(?<=\\.md)\\s*+"))) {
            throw new Unreadable(
                    1,
                    "The file is a link or an LFS pointer that git checked out as text. Clone again with core.symlinks=true and Git LFS, or copy the real file here.");
        }
        for (String marker : MERGE_MARKERS) {
            int at = marker.startsWith("<") && text.startsWith(marker) ? 0 : -1;
            if (at < 0
                    && yaml != null
                    && (yaml.contains(marker) || !split.above().isEmpty())) {
                // Above the frontmatter, a row of equals signs underlines a title.
                at = text.indexOf(
                        "\n" + marker, marker.startsWith("=") ? split.above().length() : 0);
            }
            if (at >= 0 && at <= split.bodyStart()) {
                throw new Unreadable(
                        Text.lineAt(text, at + 1),
                        "The frontmatter holds the markers of a merge conflict. Resolve the conflict, and remove the markers.");
            }
        }
    }

    private static Map<String, Field> fields(String yaml, int line, ParseLimits limits, List<Note> notes)
            throws Unreadable {
        int before = notes.size();
        try {
            return YamlReader.read(yaml, line, limits, notes);
        } catch (Unreadable invalid) {
            if (!invalid.repairable()) {
                throw invalid;
            }
            notes.subList(before, notes.size()).clear();
            String repaired = Repair.of(yaml, line, limits, notes);
            if (notes.size() == before) {
                notes.add(
                        Note.warning(
                                invalid.note().line(),
                                "The frontmatter is not valid YAML, and was repaired. Check the line for a tab, a stray indent, a special character, or a colon with no space after it."));
            }
            return YamlReader.read(repaired, line, limits, notes);
        }
    }

    /** Parses a frontmatter again that has been parsed before. */
    private static List<Map.Entry<String, Object>> entries(String yaml, int line, ParseLimits limits) {
        try {
            return fields(yaml, line, limits, new ArrayList<>()).values().stream()
                    .map(field -> Map.entry(field.key(), field.value()))
                    .toList();
        } catch (Unreadable e) {
            throw new IllegalStateException(e);
        }
    }
}
