package io.skillregistry;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.NamePattern;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One skill and its state at one moment. Immutable and safe to share. Absent text is {@code ""}.
 *
 * <p>Only the frontmatter is in memory. The methods that read the folder throw {@link SkillException} if they no longer
 * can. They do not check the state: code that serves a model gets its skills from {@link SkillView#forModel()}.
 *
 * <p>As JSON it has its names, description, hints, scope, state and version. Nothing is read for that, and it shows no path.
 */
public final class Skill {

    private final Definition definition;
    private final SkillState state;

    /** For the library's own use; a test calls {@link #of}. */
    public Skill(Definition definition, SkillState state) {
        this.definition = definition;
        this.state = state;
    }

    /** Makes a project skill with a description as its instructions, for a test. The name may start with a namespace. */
    public static Skill of(String fullName, String description, SkillState state) {
        int colon = fullName.lastIndexOf(':');
        String keys = Json.write(
                colon < 0
                        ? Map.of("name", fullName, "description", description)
                        : Map.of(
                                "namespace",
                                fullName.substring(0, colon),
                                "name",
                                fullName.substring(colon + 1),
                                "description",
                                description));
        return of(SkillScope.PROJECT, Map.of("SKILL.md", "---\n" + keys + "\n---\n" + description), state);
    }

    /**
     * Makes a skill from text files by path, for a test.
     *
     * @throws IllegalArgumentException unless the files are one skill that loads in the scope
     */
    public static Skill of(SkillScope scope, Map<String, String> files, SkillState state) {
        Catalog loaded = Loader.once(
                SkillSource.of(scope, Map.copyOf(files)),
                new RegistryBuilder().inMemory().loadSettings());
        if (loaded.all().size() != 1) {
            throw new IllegalArgumentException(
                    "The files must be one skill, but are " + loaded.all().size() + ". " + loaded.problems(null));
        }
        return new Skill(loaded.all().get(0), state);
    }

    /** For the library's own use. */
    public Definition definition() {
        return definition;
    }

    /** Returns the name as typed, or else the folder's. If it starts with its plugin's name and a colon, that is left off. */
    @JsonProperty
    public String name() {
        return definition.name();
    }

    /** Returns the {@code namespace} key, or else the plugin's name. */
    @JsonProperty
    public String namespace() {
        return definition.namespace();
    }

    /** Returns {@code namespace:name}, or the name alone. States are stored under it. */
    @JsonProperty
    public String fullName() {
        return definition.fullName();
    }

    /** Returns the full name in lower case, with a hyphen for each run of characters other than letters, digits, {@code :}, {@code .} and {@code _}. */
    @JsonProperty
    public String commandName() {
        return definition.commandName();
    }

    /** Returns the description, on one line. */
    @JsonProperty
    public String description() {
        return definition.header().description();
    }

    /** Returns {@code argument-hint} as typed. */
    @JsonProperty
    public String argumentHint() {
        return definition.header().argumentHint();
    }

    /** Returns {@code allowed-tools}. It is information only: the registry grants no tool for it. */
    @JsonProperty
    public List<String> allowedTools() {
        return definition.header().allowedTools();
    }

    /** Returns false if the skill says that it is not a slash command. */
    @JsonProperty
    public boolean userInvocable() {
        return definition.header().userInvocable();
    }

    /** Returns every key in file order. Values are strings as typed, and unmodifiable lists and maps of them. */
    public Map<String, Object> frontmatter() {
        return definition.header().frontmatter();
    }

    /** Returns the scope that it was found in. */
    @JsonProperty
    public SkillScope scope() {
        return definition.scope();
    }

    /** Returns the effective state when this object was made. */
    @JsonProperty
    public SkillState state() {
        return state;
    }

    /**
     * Returns whether a pattern of full names, where {@code *} is any text, grants it a tool or a state. A skill from a home
     * folder, a plugin or a source that is not {@link SkillSource#trust() trusted} earns nothing by a name or a namespace of
     * the application's own skills, nor by a plugin's {@code namespace} key. The pattern {@code *} holds for every skill.
     */
    public boolean isGrantedBy(String pattern) {
        return definition.isGrantedBy(new NamePattern(pattern));
    }

    /** Returns where its SKILL.md is. */
    public URI location() {
        return definition.folder().location();
    }

    /**
     * Returns what identifies its content: {@code sha256:} and the hex SHA-256 of one line for its SKILL.md and for each
     * of {@link #files()}. A line is the file's hex SHA-256, two spaces, its path and {@code \n}, and the lines are in
     * the byte order of the UTF-8 paths. The same bytes give the same digest from any source.
     *
     * <p>Each call reads SKILL.md. The other files are read at the first call, and again after one has changed.
     */
    public String digest() {
        return definition.reader().digest();
    }

    /** Returns what its source calls this content, such as a commit id or a published number; else {@code ""}. */
    @JsonProperty
    public String version() {
        return definition.version();
    }

    /** Reads the body from its source at each call, trimmed and with {@code \n} line ends. */
    public String instructions() {
        return definition.instructions();
    }

    /** Returns its files but SKILL.md, as sorted {@code /}-separated paths from its folder. Listed on first use. */
    public List<String> files() {
        return definition.files();
    }

    /** Returns those of {@link #files()} under {@code scripts/}. */
    public List<String> scripts() {
        return definition.filesIn("scripts/");
    }

    /** Returns those of {@link #files()} under {@code references/}. */
    public List<String> references() {
        return definition.filesIn("references/");
    }

    /** Returns those of {@link #files()} under {@code assets/}. */
    public List<String> assets() {
        return definition.filesIn("assets/");
    }

    /**
     * Opens one of its files; the caller closes the stream. {@code SKILL.md} opens the skill's own file.
     *
     * @throws SkillException for a missing file, an absolute path, {@code ..}, a hidden file, or a link that ends at a
     *     hidden file, in another skill, or outside both the skill's folder and its root
     */
    public InputStream open(String relativePath) {
        return definition.reader().open(relativePath);
    }

    /**
     * Returns a real folder that holds its files. A skill from a jar or another source is first unpacked to a private
     * temporary folder, which is read-only and shared by all that have the same content. That folder stays while the
     * registry serves this content. The result is empty if nothing can be written.
     */
    public Optional<Path> directory() {
        return definition.directory();
    }

    /** Two skills are equal if they come from one folder with no change of content between, and are in the same state. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Skill that && definition.equals(that.definition) && state == that.state;
    }

    @Override
    public int hashCode() {
        return fullName().hashCode();
    }

    @Override
    public String toString() {
        return fullName() + " (" + scope() + ", " + state + ")";
    }
}
