package io.skillregistry.internal.catalog;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.source.Found;
import io.skillregistry.internal.source.SkillFolder;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * What one SKILL.md gave at the last load.
 *
 * @param definition its last good version, if it ever had one
 * @param error why the present version did not load
 * @param settled whether an equal stamp proves that the file is as it was
 */
record Loaded(
        SkillFolder folder,
        long stamp,
        boolean settled,
        @Nullable Definition definition,
        @Nullable Note error) {

    /** Parses the file, unless it is as it was. */
    static Loaded of(Found found, @Nullable Loaded last, SkillScope scope, String namespace, ParseLimits limits) {
        SkillFolder folder = found.folder();
        Definition good = last == null ? null : last.definition();
        boolean same = last != null && last.stamp() == found.stamp() && (good == null || !good.filesChanged());
        if (last != null && same && last.settled()) {
            return last;
        }
        try (InputStream in = folder.openSkillFile()) {
            SkillFile.checkSize(found.size(), limits);
            Header header = SkillFile.read(in.readNBytes(limits.fileBytes() + 1), limits)
                    .header();
            Definition.checkLink(header, folder);
            boolean unchanged = same && good != null && good.header().equals(header);
            return new Loaded(
                    folder,
                    found.stamp(),
                    found.settled(),
                    unchanged ? good : new Definition(folder, scope, namespace, header, limits),
                    null);
        } catch (Unreadable e) {
            return new Loaded(folder, found.stamp(), found.settled(), good, e.note());
        } catch (IOException | UncheckedIOException e) {
            // The old stamp stays with the old definition, so that the change is still seen when the read works.
            return new Loaded(
                    folder,
                    last == null ? 0 : last.stamp(),
                    false,
                    good,
                    Note.error(
                            0,
                            "The file cannot be read (" + Text.reason(e) + "). Check that it is there and readable."));
        }
    }
}
