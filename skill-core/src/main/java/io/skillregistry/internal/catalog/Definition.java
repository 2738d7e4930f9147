package io.skillregistry.internal.catalog;

import io.skillregistry.SkillException;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.source.Listing;
import io.skillregistry.internal.source.Names;
import io.skillregistry.internal.source.SkillFolder;
import io.skillregistry.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One loaded version of a SKILL.md. A reload keeps the same object for as long as the skill does not change. */
public final class Definition {

    private static final int MAX_NAME = 64;

    private final SkillFolder folder;
    private final SkillScope scope;
    private final Header header;
    private final ParseLimits limits;
    private final String name;
    private final String namespace;
    private final String fullName;
    private volatile @Nullable Listing files;

    Definition(SkillFolder folder, SkillScope scope, String pluginName, Header header, ParseLimits limits) {
        this.folder = folder;
        this.scope = scope;
        this.header = header;
        this.limits = limits;
        this.name = header.name().isEmpty() ? Text.oneLine(folder.name()) : header.name();
        this.namespace = header.namespace().isEmpty() ? pluginName : header.namespace();
        this.fullName = namespace.isEmpty() ? name : namespace + ":" + name;
    }

    public SkillFolder folder() {
        return folder;
    }

    public SkillScope scope() {
        return scope;
    }

    public Header header() {
        return header;
    }

    public String name() {
        return name;
    }

    public String namespace() {
        return namespace;
    }

    public String fullName() {
        return fullName;
    }

    public String commandName() {
        String lower = fullName.toLowerCase(Locale.ROOT);
        StringBuilder command = new StringBuilder(lower.length());
        boolean gap = false;
        for (int i = 0; i < lower.length(); ) {
            int c = lower.codePointAt(i);
            i += Character.charCount(c);
            // In Hindi or Thai, a vowel is a mark.
            int type = Character.getType(c);
            boolean kept = Character.isLetterOrDigit(c)
                    || c == ':'
                    || c == '.'
                    || c == '_'
                    || type == Character.NON_SPACING_MARK
                    || type == Character.COMBINING_SPACING_MARK;
            if (kept || !gap) {
                command.appendCodePoint(kept ? c : '-');
            }
            gap = !kept;
        }
        return fullName.contentEquals(command) ? fullName : command.toString();
    }

    /** Returns what is wrong with the file itself. */
    List<Note> notes() {
        boolean follows = header.name().equals(folder.name())
                && name.length() <= MAX_NAME
                && !name.startsWith("-")
                && !name.endsWith("-")
                && name.equals(name.toLowerCase(Locale.ROOT))
                && !name.contains("--");
        for (int i = 0; follows && i < name.length(); i++) {
            follows = name.charAt(i) == '-' || Character.isLetterOrDigit(name.charAt(i));
        }
        if (follows) {
            return header.notes();
        }
        List<Note> notes = new ArrayList<>(header.notes());
        notes.add(
                Note.info(
                        header.nameLine(),
                        "The name departs from the specification. Set 'name' to the folder's name, in at most 64 lower-case letters, digits and single hyphens."));
        return notes;
    }

    public String instructions() {
        return read(bytes()).body();
    }

    private byte[] bytes() {
        try {
            folder.checkSkillFile();
            try (InputStream in = folder.openSkillFile()) {
                return in.readNBytes(limits.fileBytes() + 1);
            }
        } catch (IOException e) {
            throw unusable(0, "The file cannot be read (" + Text.reason(e) + "). Restore it, or reload.", e);
        }
    }

    private SkillFile read(byte[] bytes) {
        try {
            SkillFile file = SkillFile.read(bytes, limits);
            checkLink(file.header(), folder);
            // Under another name it is another skill, which may be turned off.
            if (!file.header().name().equals(header.name())
                    || !file.header().namespace().equals(header.namespace())) {
                throw unusable(file.header().nameLine(), "The file now has another name. Reload to take it up.", null);
            }
            return file;
        } catch (Unreadable e) {
            throw unusable(e.note().line(), e.note().message(), null);
        } catch (IOException e) {
            throw unusable(0, Text.reason(e), e);
        }
    }

    /** Without this, a link could show a model any text file of the machine. */
    static void checkLink(Header header, SkillFolder folder) throws IOException, Unreadable {
        if (header.frontmatter().isEmpty() && folder.leavesRoot()) {
            throw new Unreadable(
                    1,
                    "The file is a link out of its root, or to a hidden file, and has no frontmatter. Add one with a name and a description, or copy the file into the root.");
        }
    }

    private SkillException unusable(int line, String why, @Nullable Throwable cause) {
        return new SkillException(
                "Skill " + Text.quote(fullName) + " cannot be used. " + Text.place(folder.location(), line) + ": "
                        + why,
                cause);
    }

    public List<String> files() {
        Listing listed = files;
        if (listed == null) {
            try {
                listed = folder.list();
            } catch (IOException e) {
                throw unusable(
                        0, "Its files cannot be listed (" + Text.reason(e) + "). Restore the folder, or reload.", e);
            }
            files = listed;
        }
        return listed.files();
    }

    public List<String> filesIn(String prefix) {
        return files().stream().filter(file -> file.startsWith(prefix)).toList();
    }

    /** Returns whether a file list that someone has seen is out of date. */
    boolean filesChanged() {
        Listing listed = files;
        if (listed == null || listed.isCurrent()) {
            return false;
        }
        try {
            Listing now = folder.list();
            boolean changed = !now.files().equals(listed.files());
            files = changed ? listed : now;
            return changed;
        } catch (IOException e) {
            return true;
        }
    }

    public InputStream open(String path) {
        try {
            List<String> steps = Names.steps(path);
            if (steps.equals(List.of(Names.SKILL_FILE))) {
                byte[] bytes = bytes();
                read(bytes);
                return new ByteArrayInputStream(bytes);
            }
            return folder.open(steps);
        } catch (IOException e) {
            String why = e instanceof Names.Refused ? e.getMessage() : "it cannot be read";
            throw new SkillException(
                    "Cannot open " + Text.quote(path) + " in skill " + Text.quote(fullName) + ": " + why + ".", e);
        }
    }
}
