package io.skillregistry.internal.load;

import java.util.Comparator;
import java.util.regex.Pattern;

/** Chooses between two folders of one root whose skills have the same name, so that a copy loses to its original. */
final class DuplicateNameOrder {

    private static final Pattern COPY =
            Pattern.compile("(?i)(?<![a-z])(copy|backups?|bak|old|orig|archived?|deprecated)(?![a-z])");

    private DuplicateNameOrder() {}

    /** Puts first the path that does not say it is a copy, then the nearest folder named after the skill, then the earlier path. */
    static int compare(String fullName, SkillFolder a, SkillFolder b) {
        String name = fullName.substring(fullName.lastIndexOf(':') + 1);
        return Comparator.comparing((SkillFolder folder) ->
                        COPY.matcher(path(folder).replace(name, "")).find())
                .thenComparingInt(folder ->
                        folder.name().equalsIgnoreCase(name) ? folder.steps().size() : Integer.MAX_VALUE)
                .thenComparing(DuplicateNameOrder::path)
                .compare(a, b);
    }

    private static String path(SkillFolder folder) {
        return String.join("\0", folder.steps());
    }
}
