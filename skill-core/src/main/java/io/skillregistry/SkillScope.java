package io.skillregistry;

/** Where a skill was found, lowest first: for one full name the higher scope wins. Immutable; nothing here fails. */
public enum SkillScope {
    /** Shipped on the classpath. Only the Spring Boot starter gives this scope default roots. */
    BUNDLED,
    /** By default {@code ~/.claude/skills} and {@code ~/.agents/skills}. */
    CLAUDE_USER,
    /** Folders of plugins, by default {@code ~/.san/plugins}. */
    USER_PLUGIN,
    /** By default {@code ~/.san/skills}. */
    USER,
    /** By default {@code .claude/skills} and {@code .agents/skills} in the project. */
    CLAUDE_PROJECT,
    /** Folders of plugins, by default {@code .san/plugins-local} and {@code .san/plugins} in the project. */
    PROJECT_PLUGIN,
    /** By default {@code .san/skills} in the project. */
    PROJECT,
    /** One tenant's own skills. It has no default root, and each root's path holds <code>{tenant}</code>. */
    TENANT;

    /** Returns whether this scope's roots hold plugins rather than skills. */
    public boolean isPlugin() {
        return this == USER_PLUGIN || this == PROJECT_PLUGIN;
    }
}
