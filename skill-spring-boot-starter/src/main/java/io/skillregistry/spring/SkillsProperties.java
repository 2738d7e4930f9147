package io.skillregistry.spring;

import io.skillregistry.SkillState;
import io.skillregistry.StateStore;
import io.skillregistry.spring.internal.Locations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.util.unit.DataSize;

/**
 * The {@code skills.*} properties of the registry itself; each integration has its own. They are read once, and a bad value fails start-up.
 *
 * @param enabled Whether to make a registry and its integrations.
 * @param projectDir Folder that holds .san and .claude, and that relative paths start from.
 * @param userHome Folder that ~ stands for. By default the user.home system property.
 * @param roots Roots by scope, in place of its default ones; an empty list turns the scope off. Each is a path, or starts with ~/, file: or classpath:.
 * @param defaultRoots Whether scopes have their default roots outside the classpath. If false, nothing in the home folder is read, and the user store's default file is .san/skills.user.json.
 * @param trustedRoots Folders whose skills get tools, Bash and patterns' states by any name, as the application's own do.
 * @param defaultState State of a skill that no store and no pattern names.
 * @param defaults Patterns of full names by state, where * is any text. Disable beats enable beats active.
 * @param failOn Least severe problem that fails start-up.
 */
@ConfigurationProperties("skills")
public record SkillsProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue(".") String projectDir,
        @Nullable String userHome,
        @DefaultValue Map<String, List<String>> roots,
        @DefaultValue("true") boolean defaultRoots,
        @DefaultValue List<String> trustedRoots,
        @DefaultValue("enable") SkillState defaultState,
        @DefaultValue Map<String, List<String>> defaults,
        @DefaultValue("never") FailOn failOn,
        @DefaultValue Store store,
        @DefaultValue Watch watch,
        @DefaultValue Prompt prompt,
        @DefaultValue Tenants tenants,
        @DefaultValue Limits limits) {

    /** Returns what the paths in properties start from. */
    public Locations locations() {
        return Locations.of(projectDir, userHome);
    }

    /** Returns the file store, which a database also imports from. */
    public StateStore fileStore() {
        String user = Objects.requireNonNullElse(
                store.file().user(), defaultRoots ? "~/.san/skills.json" : ".san/skills.user.json");
        return StateStore.files(
                locations().resolve("skills.store.file.user", user),
                locations().resolve("skills.store.file.project", store.file().project()));
    }

    /** Which problems fail start-up. */
    public enum FailOn {
        NEVER,
        ERROR,
        WARNING
    }

    /** The built-in state stores. */
    public enum StoreType {
        FILE,
        MEMORY,
        JDBC
    }

    /**
     * Where states are kept.
     *
     * @param type Where states are kept, unless the application has a StateStore bean.
     */
    public record Store(
            @DefaultValue("file") StoreType type,
            @DefaultValue StateFiles file) {}

    /**
     * The files of the file store.
     *
     * @param user File of the user store.
     * @param project File of the project store. Tenants' states go in a folder beside it.
     */
    public record StateFiles(
            @Nullable String user,
            @DefaultValue(".san/skills.json") String project) {}

    /**
     * Live reload.
     *
     * @param enabled Whether to take up changes to skills and state files while running.
     * @param interval Time between two scans.
     */
    public record Watch(boolean enabled, @DefaultValue("2s") Duration interval) {}

    /**
     * The prompt section.
     *
     * @param budget Most characters in the list of skills that a model gets: 0 for no limit, or at least 300.
     */
    public record Prompt(@DefaultValue("16000") int budget) {}

    /**
     * Tenants' own skills.
     *
     * @param cacheSize Number of tenants whose own skills stay loaded and watched.
     * @param protectedNames Patterns of full names that no tenant's own skill may take, where * is any text.
     */
    public record Tenants(
            @DefaultValue("256") int cacheSize,
            @Name("protected") @DefaultValue List<String> protectedNames) {}

    /**
     * The limits on a skill or a root.
     *
     * @param fileSize Largest SKILL.md.
     * @param frontmatterSize Largest frontmatter, with its aliases written out.
     * @param frontmatterDepth Deepest nesting in a frontmatter.
     * @param aliases Most YAML aliases in a frontmatter.
     * @param folderDepth Deepest folder that is scanned below a root.
     * @param folders Most folders in one root.
     * @param tenantSkills Most skills in one root or source of one tenant.
     * @param nameLength Most characters in a skill's full name. A database keeps 255.
     * @param arguments Most characters in the arguments of a slash command or a Skill call.
     * @param query Most characters of a query that count in a search. A longer query is cut.
     */
    public record Limits(
            @DefaultValue("2MB") DataSize fileSize,
            @DefaultValue("64KB") DataSize frontmatterSize,
            @DefaultValue("32") int frontmatterDepth,
            @DefaultValue("50") int aliases,
            @DefaultValue("12") int folderDepth,
            @DefaultValue("200000") int folders,
            @DefaultValue("1000") int tenantSkills,
            @DefaultValue("255") int nameLength,
            @DefaultValue("250000") int arguments,
            @DefaultValue("16000") int query) {}
}
