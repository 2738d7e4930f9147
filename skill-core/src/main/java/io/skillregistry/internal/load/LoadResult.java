package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.parse.Clues;
import io.skillregistry.internal.parse.CodexPolicy;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one skill's folder gave at the last load. It refers to no listing of a source, so a skill that did not change
 * keeps this very object through any number of commits, at no cost for each.
 *
 * @param path its folder's {@link Node#path()}
 * @param onDisk its folder, if that is on disk
 * @param stamp of its SKILL.md
 * @param otherNames as in {@link FoundSkill}
 * @param settled whether an equal stamp at the next load proves that SKILL.md is as it was
 * @param files null until the folder could be read
 * @param skill its last good version, if it ever had one
 * @param failure why the present version did not load
 */
record LoadResult(
        Origin origin,
        String path,
        @Nullable Node onDisk,
        String skillFileName,
        long stamp,
        int otherNames,
        boolean settled,
        @Nullable FileChanges files,
        @Nullable ParsedSkill skill,
        @Nullable Failure failure) {

    static final Comparator<LoadResult> BY_PATH = (a, b) -> a.path.compareTo(b.path);

    /**
     * An error.
     *
     * @param names the full names that the file may have
     * @param lastGood where the last good version is read from, such as an older commit
     */
    record Failure(Note note, List<String> names, @Nullable SkillFolder lastGood) {}

    /** Returns its folder in the latest tree of its part. */
    SkillFolder folder(Tree tree) {
        return new SkillFolder(
                tree,
                onDisk != null ? onDisk : ((SourceNode) tree.folder()).top().at(path),
                skillFileName,
                origin.settings.folderDepth());
    }

    /** Returns the folder that its skill is served from. */
    SkillFolder served(Tree tree) {
        return failure != null && failure.lastGood() != null ? failure.lastGood() : folder(tree);
    }

    String fullName() {
        return requireNonNull(skill).fullName;
    }

    /** Returns the full names that the file may have, if damage hides its real one. */
    List<String> lostNames() {
        if (skill == null) {
            return failure == null ? List.of() : failure.names();
        }
        return skill.header.name().isEmpty() ? skill.doubtfulNames : List.of();
    }

    /** Reads and parses a skill, unless it is as the part's last load found it. */
    static LoadResult of(FoundSkill found, Origin origin, @Nullable Part before) {
        SkillFolder folder = found.folder();
        long stamp = found.skillFile().stamp();
        LoadResult blank = new LoadResult(
                origin,
                folder.node().path(),
                folder.node() instanceof DiskNode ? folder.node() : null,
                folder.skillFileName(),
                stamp,
                found.otherNames(),
                false,
                null,
                null,
                null);
        int at = before == null ? -1 : before.indexOf(blank.path);
        LoadResult last = before == null || at < 0 ? blank : before.skills().get(at);
        SkillFolder lastGood = before == null || last.skill == null ? null : last.served(before.tree());
        try {
            FileChanges files =
                    last.files == null ? FileChanges.start(found) : last.files.next(last.stamp, last.otherNames, found);
            if (last.settled
                    && last.stamp == stamp
                    && last.files != null
                    && last.files.count() == files.count()
                    && last.skillFileName.equals(blank.skillFileName)) {
                return files.equals(last.files) && last.otherNames == blank.otherNames
                        ? last
                        : blank.with(true, files, last.skill, last.failure);
            }
            byte[] bytes =
                    found.skillFile().kind() == Node.Kind.LINK ? new byte[0] : bytes(found, origin.settings.parse());
            try {
                ParsedSkill fresh = read(found, bytes, files, origin, last.skill);
                checkName(fresh, last.skill);
                if (origin.scope == SkillScope.TENANT && origin.settings.isProtected(fresh.fullName)) {
                    Note refusal = Note.error(
                            fresh.header.nameLine(),
                            "The name " + Text.quote(fresh.fullName)
                                    + " is protected by skills.tenants.protected, so a tenant's own skill cannot take it. Rename it.");
                    return blank.with(
                            found.skillFile().isSettled(), files, null, new Failure(refusal, List.of(), null));
                }
                return blank.with(
                        found.skillFile().isSettled(),
                        files,
                        last.skill != null && last.skill.hasContentOf(fresh) ? last.skill : fresh,
                        null);
            } catch (Unreadable e) {
                int length = Math.min(bytes.length, origin.settings.parse().frontmatterBytes());
                Clues clues =
                        Clues.in(DecodedText.of(Arrays.copyOf(bytes, length)).text(), false);
                return blank.with(
                        found.skillFile().isSettled(),
                        files,
                        last.skill,
                        new Failure(e.note(), origin.possibleNames(clues, "", Text.oneLine(folder.name())), lastGood));
            }
        } catch (IOException | UncheckedIOException e) {
            // What the last load saw stays, so that the change is still noticed when the read works.
            Note note = Note.error(
                    0, "The file cannot be read (" + Text.reason(e) + "). Check that it is there and readable.");
            return last.with(
                    false,
                    last.files,
                    last.skill,
                    new Failure(note, origin.possibleNames(Clues.NONE, "", Text.oneLine(folder.name())), lastGood));
        }
    }

    private LoadResult with(
            boolean isSettled, @Nullable FileChanges seen, @Nullable ParsedSkill good, @Nullable Failure failed) {
        return new LoadResult(origin, path, onDisk, skillFileName, stamp, otherNames, isSettled, seen, good, failed);
    }

    private static ParsedSkill read(
            FoundSkill found, byte[] bytes, FileChanges files, Origin origin, @Nullable ParsedSkill before)
            throws IOException, Unreadable {
        SkillFolder folder = found.folder();
        ParseLimits limits = origin.settings.parse();
        if (found.skillFile().kind() == Node.Kind.LINK) {
            throw new Unreadable(1, Tree.DANGLING);
        }
        SkillFile.checkSize(found.skillFile().size(), limits);
        Header header = found.isLink()
                ? SkillReader.followLink(folder, bytes, limits, origin.settings.tenantRoots())
                : SkillFile.header(bytes, limits);
        if (found.hasAgentsFolder()) {
            header = withPolicy(header, folder, limits);
        }
        return new ParsedSkill(folder, origin, header, FileChanges.checksum(bytes), files.count(), before);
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

    private static void checkName(ParsedSkill fresh, @Nullable ParsedSkill good) throws Unreadable {
        int longest = fresh.origin.settings.nameLength();
        if (fresh.fullName.length() > longest) {
            throw Unreadable.limit(
                    fresh.header.nameLine(), "The full name is longer than %d characters", longest, "name-length");
        }
        if (good != null
                && fresh.header.entries().isEmpty()
                && !good.header.entries().isEmpty()
                && (!fresh.fullName.equals(good.fullName) || !good.header.modelInvocable())) {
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
}
