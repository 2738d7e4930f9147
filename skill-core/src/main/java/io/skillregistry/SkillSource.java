package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Supplies skills from somewhere other than a folder: a database, an object store, strings in a test. A source is a
 * flat list of files, read by the same rules as a root of its scope.
 *
 * <p>Any thread may call it, several at once. If a call throws, the registry reports an {@code ERROR} and keeps the
 * source's last good skills.
 *
 * <p>Only {@link #list} and {@link #open} are needed. Git and the repository use no more than the other methods offer. A
 * decorator passes on those that it wants; either of the two keeps updating behind one that passes on only these two.
 */
public interface SkillSource {

    /**
     * Returns every file's {@code /}-separated path, such as {@code pdf/SKILL.md}, with its version: any text that
     * changes when the content does. Called at each load and reload. By default it lists the files of the {@link
     * #manifest()}, so a source implements one of the two.
     *
     * @throws java.nio.file.NotDirectoryException to say that the place does not exist, which is only a warning
     */
    default Map<String, String> list() throws IOException {
        SkillSource now = snapshot();
        Manifest all =
                now.manifest().orElseThrow(() -> new IOException("A SkillSource must implement list() or manifest()"));
        Map<String, String> ids = new HashMap<>();
        if (all.get(now.rootPath()) instanceof Manifest.Folder root) {
            root.content().all(Manifest.File.class).forEach((path, file) -> ids.put(path, file.id()));
        }
        return ids;
    }

    /** Opens a file that {@link #list()} named. The caller closes it. */
    InputStream open(String path) throws IOException;

    /**
     * Returns the source as it is now. At each load and reload the registry asks for this first, then lists and opens
     * files on the result alone, also later on behalf of requests. A source that can keep old content readable should
     * return a fixed copy, so that one request reads one version from start to end. By default it is the source itself.
     */
    default SkillSource snapshot() throws IOException {
        return this;
    }

    /**
     * Returns a text that is cheap to get and changes whenever {@link #list()} would, such as a commit id or a counter.
     * While it stays the same, a reload does not list the source. By default there is none.
     */
    default Optional<String> changeToken() throws IOException {
        return Optional.empty();
    }

    /** Returns what {@link Skill#version()} gives for the skill whose SKILL.md has this path; by default {@code ""}. */
    default String versionOf(String skillFile) {
        return "";
    }

    /** Returns whether a file is unpacked as an executable; by default, if it is in a folder named {@code scripts}. */
    default boolean isExecutable(String path) {
        return ("/" + path).contains("/scripts/");
    }

    /** Returns the scope of its skills. A {@code TENANT} source is read only through {@link #forTenant}. */
    default SkillScope scope() {
        return SkillScope.PROJECT;
    }

    /** Returns the URI that its files' paths are appended to, in locations and messages. */
    default URI location() {
        return URI.create("source:/");
    }

    /** Returns one tenant's own skills, if it has any. Asked only of a source whose scope is {@code TENANT}. */
    default Optional<SkillSource> forTenant(String tenant) {
        return Optional.empty();
    }

    /**
     * Returns the files as a tree, which the registry then reads in place of {@link #list()} and {@link #isExecutable}. It
     * can hold links and whole skills, and a change then costs the same however many skills stay as they are.
     */
    default Optional<Manifest> manifest() throws IOException {
        return Optional.empty();
    }

    /**
     * Returns the folder of the {@link #manifest()} that is searched for skills, by default its top. Links may lead to the
     * rest. Every other method's paths start at this folder, and so may start with {@code ../}.
     */
    default String rootPath() {
        return "";
    }

    /** Returns whether each top folder holds one whole skill, so that {@code ../name} means the sibling of that name. */
    default boolean holdsWholeSkills() {
        return false;
    }

    /**
     * Returns other versions of some skills, which serve in their place for the requests that {@link #isStagedFor} chooses. They
     * have this source's precedence. Both sources' {@link #changeToken()} must change with them, and with who gets them.
     */
    default Optional<SkillSource> staged() {
        return Optional.empty();
    }

    /** Returns whether a request gets one of the skills of this {@link #staged()} source. It must answer at once, and alike on every replica. */
    default boolean isStagedFor(String fullName, @Nullable String tenant, @Nullable String conversation) {
        return false;
    }

    /** Describes the skill in a top folder of a source that {@link #holdsWholeSkills()}. While the folder's name stays, so must the answer. By default the folder is searched. */
    default Optional<WholeSkill> wholeSkill(String top) {
        return Optional.empty();
    }

    /**
     * One skill with its surroundings. Paths start at its top folder.
     *
     * @param folder holds the SKILL.md. No other skill below the top folder is loaded.
     * @param plugin the name of its plugin, or {@code ""}
     * @param pluginFolder whose files it may read, if it has a plugin
     * @param scope in place of the source's scope and precedence. In a plugin scope, the plugin's name is its namespace.
     * @param trusted whether it counts as {@link Trust#ALLOWED}, whatever the source does
     */
    record WholeSkill(String folder, String plugin, String pluginFolder, Optional<SkillScope> scope, boolean trusted) {}

    /** Whether a source's skills earn {@link Skill#isGrantedBy grants} by the names of the application's own. */
    enum Trust {
        /** They do not. */
        NONE,
        /** They do. */
        ALLOWED,
        /** They are the application's own, unless their scope is one for plugins or for the home folder. */
        APPLICATION
    }

    /** Returns how far it is trusted. By default a bundled source is the application's, and one that comes first is allowed. */
    default Trust trust() {
        return scope() == SkillScope.BUNDLED
                ? Trust.APPLICATION
                : precedence() == Precedence.FIRST ? Trust.ALLOWED : Trust.NONE;
    }

    /** Where a source stands among the other roots. */
    enum Precedence {
        /** Before every other root of its scope. */
        FIRST,
        /** After the roots of its scope that were added before it. */
        AS_ADDED,
        /** After every other root, whatever that root's scope. */
        LAST
    }

    /** Returns where it stands among the other roots; by default as it was added. */
    default Precedence precedence() {
        return Precedence.AS_ADDED;
    }

    /**
     * Is called by each registry that the source was added to, before that reads it.
     *
     * @return what the registry closes when it closes
     */
    default Subscription follow(Context context) {
        return () -> {};
    }

    /** A source's way to one registry. Safe for any number of threads. A decorator passes it on as it is. */
    interface Context {
        /** Has the source read again, and returns when the registry serves that. Hold no lock that a read needs. */
        void changed();

        /**
         * Runs a check in the background at an interval, until the registry closes. If it returns true, the source is read
         * again. What it throws shows in the status and the problems, and doubles the wait, up to eight intervals.
         */
        void poll(Duration interval, Callable<Boolean> hasChanged);

        /**
         * Puts the source under review by the registry's repository, and returns what takes its content whenever that may have
         * changed. Each changed skill becomes a pending version. Call it from {@link #follow}, and list no skills.
         *
         * @param publisher names the source in each version's history
         * @param allowed tests the full names of its released skills, and has those withdrawn that fail
         */
        Consumer<SkillSource> review(String publisher, Predicate<String> allowed);
    }

    /** Looks for changes now. {@link Registry#reload()} calls it before it reads the source. */
    default void refresh() {}

    /** Returns what is wrong with the source itself, for {@link Registry#problems()}. It must answer at once. */
    default List<Problem> problems() {
        return List.of();
    }

    /**
     * Returns what an operator should know, for {@link RegistryStatus#sources()}. It must answer at once and hold no
     * secret. An entry named {@code failure} says why the source cannot update at present.
     */
    default Map<String, String> status() {
        return Map.of();
    }

    /** Returns a source of text files by path. The map is read again at each reload. */
    static SkillSource of(SkillScope scope, Map<String, String> files) {
        return new SkillSource() {
            @Override
            public Map<String, String> list() {
                // The text is its own version.
                return Map.copyOf(files);
            }

            @Override
            public InputStream open(String path) throws IOException {
                String text = files.get(path);
                if (text == null) {
                    throw new NoSuchFileException(path);
                }
                return new ByteArrayInputStream(text.getBytes(UTF_8));
            }

            @Override
            public SkillScope scope() {
                return scope;
            }
        };
    }
}
