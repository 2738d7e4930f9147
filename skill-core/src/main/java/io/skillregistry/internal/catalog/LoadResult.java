package io.skillregistry.internal.catalog;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.FileChanges;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.scan.FoundSkill;
import io.skillregistry.internal.scan.SkillFolder;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one skill's folder gave at the last load.
 *
 * @param settled whether an equal stamp at the next load proves that SKILL.md is as it was
 * @param files null until the folder could be read
 * @param definition its last good version, if it ever had one
 * @param error why the present version did not load
 */
record LoadResult(
        FoundSkill found,
        boolean settled,
        @Nullable FileChanges files,
        @Nullable Definition definition,
        @Nullable Note error) {

    SkillFolder folder() {
        return found.folder();
    }

    /** Reads and parses the skill, unless it is as it was. */
    static LoadResult of(
            FoundSkill found, @Nullable LoadResult last, SkillScope scope, String namespace, LoadSettings settings) {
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
                Definition kept = good == null || last.error != null ? good : good.in(found.folder());
                return new LoadResult(found, true, files, kept, last.error);
            }
            boolean settled = found.skillFile().isSettled();
            try {
                Definition fresh = read(found, files, scope, namespace, settings);
                Definition kept = good != null && good.hasContentOf(fresh) ? good.in(found.folder()) : fresh;
                return new LoadResult(found, settled, files, kept, null);
            } catch (Unreadable e) {
                return new LoadResult(found, settled, files, good, e.note());
            }
        } catch (IOException | UncheckedIOException e) {
            // What the last load saw stays, so that the change is still noticed when the read works.
            return new LoadResult(
                    last == null ? found : last.found,
                    false,
                    before,
                    good,
                    Note.error(
                            0,
                            "The file cannot be read (" + Text.reason(e) + "). Check that it is there and readable."));
        }
    }

    private static Definition read(
            FoundSkill found, FileChanges files, SkillScope scope, String namespace, LoadSettings settings)
            throws IOException, Unreadable {
        SkillFolder folder = found.folder();
        byte[] bytes = bytes(found, settings.parse());
        Header header = SkillFile.header(bytes, settings.parse());
        SkillReader.checkLink(header, folder);
        return new Definition(
                folder, scope, namespace, header, new Content(FileChanges.checksum(bytes), files.count()), settings);
    }

    /** Reads a file of known size with one system call. If it has changed since the scan, the next load reads it again. */
    private static byte[] bytes(FoundSkill found, ParseLimits limits) throws IOException, Unreadable {
        SkillFile.checkSize(found.skillFile().size(), limits);
        byte[] bytes = new byte[(int) found.skillFile().size()];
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
        return new LoadResult(found, settled, files, null, why);
    }
}
