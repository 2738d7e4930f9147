package io.skillregistry.internal.source;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the names of files and folders mean, the same on disk and in a source. */
public final class FileNames {

    public static final String SKILL_FILE = "SKILL.md";

    private FileNames() {}

    public static boolean isSkillFile(String name) {
        return name.equalsIgnoreCase(SKILL_FILE);
    }

    /** Picks one of a folder's spellings of SKILL.md, the same whatever the listing order. */
    public static boolean beats(String skillFile, @Nullable String other) {
        return other == null || skillFile.compareTo(other) < 0;
    }

    public static boolean isHidden(String name) {
        return name.startsWith(".");
    }

    public static boolean isInstalled(String name) {
        return name.equals("node_modules") || name.equals("__pycache__");
    }

    /** Returns whether the scan goes into a folder. */
    public static boolean isScanned(String name, boolean parentIsSkill) {
        return !isHidden(name)
                && !isInstalled(name)
                && !(parentIsSkill && (name.equals("scripts") || name.equals("references") || name.equals("assets")));
    }

    /** Splits a relative path at either kind of slash. Empty if it is absolute or has a {@code ..} or a NUL. */
    public static Optional<List<String>> split(String path) {
        String slashed = path.replace('\\', '/');
        boolean drive = slashed.length() > 2 && slashed.charAt(1) == ':' && slashed.charAt(2) == '/';
        List<String> steps = new ArrayList<>(Arrays.asList(slashed.split("/", -1)));
        steps.removeAll(List.of("", "."));
        return slashed.startsWith("/") || drive || steps.contains("..") || path.indexOf('\0') >= 0
                ? Optional.empty()
                : Optional.of(steps);
    }

    /** Splits the path of a skill's file, and refuses one that could leave the skill or name a hidden file. */
    public static List<String> steps(String path) throws IOException {
        List<String> steps = split(path).orElse(List.of());
        if (steps.isEmpty() || steps.stream().anyMatch(FileNames::isHidden)) {
            throw new Refused("give a path from the skill's folder, with no '..' and no hidden name");
        }
        return steps;
    }

    public static IOException outOfBounds() {
        return new Refused("it is not one of this skill's files");
    }

    /** A refusal whose message names no path of the machine. */
    public static final class Refused extends IOException {

        public Refused(String reason) {
            super(reason);
        }
    }
}
