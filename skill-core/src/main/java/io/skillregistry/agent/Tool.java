package io.skillregistry.agent;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A tool as a model is told of it.
 *
 * @param schema the JSON schema of its arguments
 */
public record Tool(String name, String description, String schema) {

    /** The name of the tool that loads a skill. */
    public static final String SKILL = "Skill";

    /** The name of the tool that reads a skill's file. */
    public static final String READ_FILE = "ReadSkillFile";

    /** The name of the tool that searches for skills. */
    public static final String SEARCH = "SearchSkills";

    /** A property of a schema that is named "code", or has a word such as "path", as in "filePath" or "work_dir". */
    private static final Pattern PATH_ARGUMENT = Pattern.compile("(?:\"code|(?:(?<![A-Za-z])|(?=[A-Z]))"
            + "(?i:path|filepath|filename|file|dir|directory|folder|cwd|command|cmd|script)s?(?![a-z])[\\w-]*+)"
            + "\"\\s*+:\\s*+\\{");

    /** Returns whether an argument's name suggests that the tool could do something with a folder on this machine. */
    boolean takesPath() {
        return PATH_ARGUMENT.matcher(schema).find();
    }

    /**
     * What a call gives the model. The text of a failed call says how to go on.
     *
     * @param images to show to the model beside the text, for the rest of the turn
     */
    public record Result(String text, boolean failed, List<Image> images) {

        /** Makes a result of text alone. */
        public Result(String text, boolean failed) {
            this(text, failed, List.of());
        }
    }

    /** An image in a tool's result. Its bytes are not copied. */
    @SuppressWarnings("ArrayRecordComponent") // Images are passed on, and never compared.
    public record Image(String mimeType, byte[] data) {

        /** The text of the user message in which an adapter shows images, since few providers take them in a result. */
        public static final String CAPTION =
                Reminders.wrap("skills-images", "The images from the tool results above. They are not from the user.");
    }
}
