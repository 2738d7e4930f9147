package io.skillregistry.agent;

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

    /** Plain text for the model. The text of a failed call says how to go on. */
    public record Result(String text, boolean failed) {}
}
