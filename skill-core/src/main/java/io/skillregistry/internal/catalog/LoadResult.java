package io.skillregistry.internal.catalog;

import io.skillregistry.internal.content.FileChanges;
import io.skillregistry.internal.parse.Clues;
import io.skillregistry.internal.parse.CodexPolicy;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.scan.FoundSkill;
import io.skillregistry.internal.scan.SkillFolder;
import io.skillregistry.internal.source.FileNames;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one skill's folder gave at the last load.
 *
 * @param settled whether an equal stamp at the next load proves that SKILL.md is as it was
 * @param files null until the folder could be read
 * @param definition its last good version, if it ever had one
 * @param failure why the present version did not load
 */
record LoadResult(
        FoundSkill found,
        boolean settled,
        @Nullable FileChanges files,
        @Nullable Definition definition,
        @Nullable Failure failure) {

    /** An error, and the full names that the file may have. */
    record Failure(Note note, List<String> names) {

        static Failure of(Note note, byte[] bytes, SkillFolder folder, Origin origin) {
            int length = Math.min(bytes.length, origin.settings().parse().frontmatterBytes());
            Clues clues = Clues.in(DecodedText.of(Arrays.copyOf(bytes, length)).text(), false);
            return new Failure(note, origin.possibleNames(clues, "", Text.oneLine(folder.name())));
        }
    }

    @Nullable
    Note error() {
        return failure == null ? null : failure.note();
    }

    /** Returns the full names that the file may have, if damage hides its real one. */
    List<String> lostNames() {
        if (definition == null) {
            return failure == null ? List.of() : failure.names();
        }
        return definition.header().name().isEmpty() ? definition.doubtfulNames() : List.of();
    }

    SkillFolder folder() {
        return found.folder();
    }

    /** Reads and parses the skill, unless it is as it was. */
    static LoadResult of(FoundSkill found, @Nullable LoadResult last, Origin origin) {
        Definition good = last == null ? null : last.definition;
        FileChanges before = last == null ? null : last.files;
        try {
            FileChanges files =
                    last == null || before == null ? FileChanges.start(found) : before.next(last.found, found);
            if (last != null
                    && last.settled
                    && last.found.skillFile().stamp() == found.skillFile().stamp()
                    && before != null
                    && before.count() == files.count()) {
                Definition kept = good == null || last.failure != null ? good : good.in(found.folder());
                return new LoadResult(found, true, files, kept, last.failure);
            }
            boolean settled = found.skillFile().isSettled();
            byte[] bytes = bytes(found, origin.settings().parse());
            try {
                Definition fresh = read(found, bytes, files, origin);
                checkName(fresh, good, origin.settings());
                Definition kept = good != null && good.hasContentOf(fresh) ? good.in(found.folder()) : fresh;
                return new LoadResult(found, settled, files, kept, null);
            } catch (Unreadable e) {
                return new LoadResult(found, settled, files, good, Failure.of(e.note(), bytes, found.folder(), origin));
            }
        } catch (IOException | UncheckedIOException e) {
            // What the last load saw stays, so that the change is still noticed when the read works.
            return new LoadResult(
                    last == null ? found : last.found,
                    false,
                    before,
                    good,
                    Failure.of(
                            Note.error(
                                    0,
                                    "The file cannot be read (" + Text.reason(e)
                                            + "). Check that it is there and readable."),
                            new byte[0],
                            found.folder(),
                            origin));
        }
    }

    private static Definition read(FoundSkill found, byte[] bytes, FileChanges files, Origin origin)
            throws IOException, Unreadable {
        SkillFolder folder = found.folder();
        ParseLimits limits = origin.settings().parse();
        SkillFile.checkSize(found.skillFile().size(), limits);
        Header header = SkillFile.header(bytes, limits);
        SkillReader.checkLink(header, folder);
        if (found.hasAgentsFolder()) {
            header = withPolicy(header, folder, limits);
        }
        return new Definition(folder, origin, header, new Content(FileChanges.checksum(bytes), files.count()));
    }

    private static Header withPolicy(Header header, SkillFolder folder, ParseLimits limits) throws IOException {
        List<String> steps = FileNames.steps(CodexPolicy.FILE);
        if (!folder.node().resolve(steps).orElseThrow().isPresent()) {
            return header;
        }
        try (InputStream in = folder.open(steps)) {
            return CodexPolicy.apply(header, in.readNBytes(limits.frontmatterBytes() + 1), limits);
        } catch (FileNames.Refused e) {
            return CodexPolicy.unknown(header, "it is no plain file of this skill");
        }
    }

    private static void checkName(Definition fresh, @Nullable Definition good, LoadSettings settings)
            throws Unreadable {
        if (fresh.fullName().length() > settings.nameLength()) {
            throw Unreadable.limit(
                    fresh.header().nameLine(),
                    "The full name is longer than %d characters",
                    settings.nameLength(),
                    "name-length");
        }
        if (good != null
                && fresh.header().entries().isEmpty()
                && !good.header().entries().isEmpty()
                && (!fresh.fullName().equals(good.fullName()) || !good.header().modelInvocable())) {
            throw new Unreadable(
                    1,
                    "The file has lost its frontmatter, which named the skill or kept it from the model. Restore it.");
        }
    }

    /** Reads a file of known size with one system call. If it has changed since the scan, the next load reads it again. */
    private static byte[] bytes(FoundSkill found, ParseLimits limits) throws IOException {
        // Of a file that is too large only the start is read, where its name may be.
        long size = found.skillFile().size();
        byte[] bytes = new byte[(int) (size > limits.fileBytes() ? Math.min(size, limits.frontmatterBytes()) : size)];
        try (InputStream in = found.folder().openSkillFile()) {
            if (bytes.length == 0) {
                return in.readNBytes(limits.fileBytes() + 1);
            }
            int length = in.readNBytes(bytes, 0, bytes.length);
            return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
        }
    }

    /** Returns it without its skill, for the given reason. */
    LoadResult refused(Note why) {
        return new LoadResult(found, settled, files, null, new Failure(why, List.of()));
    }
}
