package io.skillregistry.internal.load;

import io.skillregistry.SkillException;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one skill's files at the time of the call. Each failure is a {@link SkillException} that names the skill. */
public record SkillReader(SkillFolder folder, ParsedSkill parsed) {

    /** A skill's body, with the digest of the SKILL.md that it was cut from and of the skill's other files. */
    public record Instructions(String body, Supplier<String> digest) {}

    public Instructions instructions() {
        byte[] bytes = bytes();
        return new Instructions(read(bytes).body(), () -> digest(bytes));
    }

    private byte[] bytes() {
        try {
            folder.checkSkillFile();
            try (InputStream in = folder.openSkillFile()) {
                return in.readNBytes(parsed.origin.settings.parse().fileBytes() + 1);
            }
        } catch (IOException e) {
            throw unusable(0, "The file cannot be read (" + Text.reason(e) + "). Restore it, or reload.", e);
        }
    }

    private SkillFile read(byte[] bytes) {
        try {
            LoadSettings settings = parsed.origin.settings;
            if (folder.hasLinkedSkillFile()) {
                followLink(folder, bytes, settings.parse(), settings.tenantRoots());
            }
            SkillFile file = SkillFile.read(bytes, settings.parse());
            // Under another name it is another skill, which may be turned off.
            if (!file.header().name().equals(parsed.header.name())
                    || !file.header().namespace().equals(parsed.header.namespace())) {
                throw unusable(file.header().nameLine(), "The file now has another name. Reload to take it up.", null);
            }
            return file;
        } catch (Unreadable e) {
            throw unusable(e.note().line(), e.note().message(), null);
        } catch (IOException e) {
            throw unusable(0, Text.reason(e), e);
        }
    }

    /** Returns the header of a SKILL.md that is a link. Without these checks, a link could show a model any text file. */
    static Header followLink(SkillFolder folder, byte[] bytes, ParseLimits limits, List<Path> tenantRoots)
            throws IOException, Unreadable {
        folder.checkLinkTarget(tenantRoots);
        Header header = SkillFile.header(bytes, limits);
        boolean described = header.entries().stream()
                .anyMatch(key -> key.getKey().equalsIgnoreCase("description")
                        && key.getValue() instanceof String text
                        && !text.isBlank());
        if ((!described || header.clues().lostDelimiter()) && folder.leavesRoot()) {
            throw new Unreadable(
                    1,
                    "The file is a link out of its root, or to a hidden file, and has no frontmatter with a description. Add one, or copy the file into the root.");
        }
        return header;
    }

    private SkillException unusable(int line, String why, @Nullable Throwable cause) {
        return new SkillException(
                "Skill " + Text.quote(parsed.fullName) + " cannot be used. " + Text.place(folder.location(), line)
                        + ": " + why,
                cause);
    }

    public List<String> files() {
        List<String> known = folder.hidesEvals() ? null : parsed.files;
        return known != null ? known : List.copyOf(list().files().keySet());
    }

    private FileListing list() {
        try {
            FileListing listing = folder.list();
            if (!folder.hidesEvals()) {
                parsed.files = List.copyOf(listing.files().keySet());
            }
            return listing;
        } catch (IOException e) {
            throw unusable(0, "Its files cannot be listed (" + Text.reason(e) + "). Restore the folder, or reload.", e);
        }
    }

    public String digest() {
        return instructions().digest().get();
    }

    /** Reads the other files only if one of them, or SKILL.md, differs from the last time. */
    private String digest(byte[] skillFile) {
        String own = ContentDigest.sha256(skillFile);
        FileListing listing = list();
        ParsedSkill.Digest known = parsed.digest;
        if (known != null && known.skillFileHash().equals(own) && known.filesStamp() == listing.stamp()) {
            return known.value();
        }
        boolean settled = listing.isSettled();
        Map<String, String> hashes = new HashMap<>(Map.of(FileNames.SKILL_FILE, own));
        listing.files().forEach((path, file) -> {
            try (InputStream in = file.node().open()) {
                hashes.put(path, ContentDigest.sha256(in, OutputStream.nullOutputStream()));
            } catch (IOException e) {
                throw unusable(
                        0, Text.quote(path) + " cannot be read (" + Text.reason(e) + "). Restore it, or reload.", e);
            }
        });
        String digest = ContentDigest.of(hashes);
        parsed.digest = settled ? new ParsedSkill.Digest(own, listing.stamp(), digest) : null;
        return digest;
    }

    public InputStream open(String path) {
        try {
            List<String> steps = FileNames.steps(path);
            if (steps.equals(List.of(FileNames.SKILL_FILE))) {
                byte[] bytes = bytes();
                read(bytes);
                return new ByteArrayInputStream(bytes);
            }
            return folder.open(steps);
        } catch (IOException e) {
            String why = e instanceof FileNames.Refused ? e.getMessage() : "it cannot be read";
            throw new SkillException(
                    "Cannot open " + Text.quote(path) + " in skill " + Text.quote(parsed.fullName) + ": " + why + ".",
                    e);
        }
    }
}
