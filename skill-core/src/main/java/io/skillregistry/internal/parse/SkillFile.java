package io.skillregistry.internal.parse;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.text.Decoded;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a SKILL.md: as little as gives its header, or all of it for the body. */
public record SkillFile(Header header, String body) {

    /** Holds the frontmatter of nearly every real skill. */
    private static final int FIRST_READ = 2048;

    /**
     * Reads no further than the frontmatter, or the first paragraph if that has to be the description.
     *
     * @param size the file's size, or 0 if the source does not tell
     */
    public static Header header(InputStream in, long size, ParseLimits limits) throws IOException, Unreadable {
        checkSize(size, limits);
        byte[] bytes = new byte[0];
        int length = 0;
        for (long want = FIRST_READ; ; want *= 8) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(want, limits.fileBytes() + 1L));
            length += in.readNBytes(bytes, length, bytes.length - length);
            checkSize(length, limits);
            boolean whole = length < bytes.length;
            int end = whole ? length : endOfLastLine(bytes);
            // Decoding the start of the body would cost as much as parsing. It matters only if it earns a warning.
            int likely = likelyEnd(bytes, end);
            Header header =
                    likely < end && Decoded.isUtf8(bytes, likely, end) ? header(bytes, likely, false, limits) : null;
            header = header == null ? header(bytes, end, whole, limits) : header;
            if (header != null) {
                return header;
            }
        }
    }

    /** Returns null if these bytes are not enough to tell. */
    private static @Nullable Header header(byte[] bytes, int length, boolean whole, ParseLimits limits)
            throws Unreadable {
        Decoded decoded = Decoded.of(bytes, length);
        String text = whole
                ? decoded.text()
                : decoded.text().substring(0, decoded.text().lastIndexOf('\n') + 1);
        Split split = split(text, whole, limits);
        return split == null ? null : parse(split, whole, decoded.legacyLine(), limits);
    }

    /** Guesses where the frontmatter ends: after the first later line that ends in a rule. A wrong guess costs only time. */
    private static int likelyEnd(byte[] bytes, int end) {
        for (int at = "---\n---".length(); at < end; at++) {
            if (bytes[at] == '\n' && bytes[at - 2] == '-' && bytes[at - 3] == '-') {
                return at + 1;
            }
        }
        return end;
    }

    /** Reads a whole file. */
    public static SkillFile read(byte[] bytes, ParseLimits limits) throws Unreadable {
        checkSize(bytes.length, limits);
        Decoded decoded = Decoded.of(bytes, bytes.length);
        Split split = requireNonNull(split(decoded.text(), true, limits));
        return new SkillFile(requireNonNull(parse(split, true, decoded.legacyLine(), limits)), split.body());
    }

    private static void checkSize(long size, ParseLimits limits) throws Unreadable {
        if (size > limits.fileBytes()) {
            throw Unreadable.limit(0, "The file is larger than %d bytes", limits.fileBytes(), "file-size");
        }
    }

    /** Stops before a character that the read may have cut in two. */
    private static int endOfLastLine(byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != '\n' && bytes[end - 1] != '\r') {
            end--;
        }
        return end;
    }

    private static @Nullable Split split(String text, boolean whole, ParseLimits limits) throws Unreadable {
        Split split = Split.of(text, whole, limits);
        if (split != null && split.yaml() == null && text.indexOf('\0') >= 0) {
            throw new Unreadable(1, "The file is not text, or is UTF-16 with no byte order mark. Save it as UTF-8.");
        }
        return split;
    }

    private static @Nullable Header parse(Split split, boolean whole, int legacyLine, ParseLimits limits)
            throws Unreadable {
        String yaml = split.yaml();

        List<Note> notes = new ArrayList<>();
        if (legacyLine > 0) {
            notes.add(
                    Note.warning(legacyLine, "The file is not UTF-8, and was read as Windows-1252. Save it as UTF-8."));
        }
        if (!split.above().isEmpty()) {
            notes.add(Note.warning(
                    split.line(), "Text or a code fence stands above the frontmatter. Make --- the first line."));
        }
        Map<String, Field> fields = yaml == null ? Map.of() : fields(yaml, split.line() + 1, limits, notes);
        KeyRules rules = new KeyRules(fields, notes);
        String description = rules.description();
        if (description.isEmpty()) {
            description = FirstParagraph.of(split.body(), whole);
            if (description == null) {
                return null;
            }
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
        return rules.header(description);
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
}
