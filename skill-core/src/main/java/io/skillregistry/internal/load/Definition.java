package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One skill as a load found it: its names, its frontmatter and where its files are. It knows nothing of states. */
public final class Definition {

    private static final int MAX_NAME = 64;
    private static final Pattern HYPHENATED_WORDS = Pattern.compile("[\\p{L}\\p{Nd}]++(?:-[\\p{L}\\p{Nd}]++)*+");

    /** Marks stay, because in Hindi or Thai a vowel is one. */
    private static final Pattern NOT_IN_COMMAND = Pattern.compile("[^\\p{L}\\p{Nd}\\p{Mn}\\p{Mc}:._]++");

    private final SkillFolder folder;

    private final ParsedSkill parsed;
    private volatile @Nullable String plugin;

    Definition(SkillFolder folder, ParsedSkill parsed) {
        this.folder = folder;
        this.parsed = parsed;
    }

    ParsedSkill parsed() {
        return parsed;
    }

    public SkillFolder folder() {
        return folder;
    }

    public SkillScope scope() {
        return parsed.scope();
    }

    public Header header() {
        return parsed.header;
    }

    public String name() {
        return parsed.name;
    }

    public String namespace() {
        return parsed.namespace;
    }

    public String fullName() {
        return parsed.fullName;
    }

    /** Returns the other full names that its file may have had before it was damaged. */
    public List<String> doubtfulNames() {
        return parsed.doubtfulNames;
    }

    public String commandName() {
        return commandName(parsed.fullName);
    }

    public static String commandName(String fullName) {
        return NOT_IN_COMMAND.matcher(fullName.toLowerCase(Locale.ROOT)).replaceAll("-");
    }

    /** Returns what is wrong with the file itself. */
    List<Note> notes() {
        Header header = parsed.header;
        String name = parsed.name;
        boolean follows = !header.name().isEmpty()
                && name.equals(folder.name())
                && name.length() <= MAX_NAME
                && name.equals(name.toLowerCase(Locale.ROOT))
                && HYPHENATED_WORDS.matcher(name).matches();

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

    /** Returns what its source calls this content, or {@code ""}. */
    public String version() {
        return folder.skillFile() instanceof SourceNode file ? file.version() : "";
    }

    /** Returns whether its source hands over whole skills, as the repository does. */
    boolean standsAlone() {
        return folder.node() instanceof SourceNode node
                && node.listing().source().holdsWholeSkills();
    }

    /** Returns the checksum that SKILL.md had when it was loaded. While it is equal, so is the text. */
    public long checksum() {
        return parsed.checksum;
    }

    /** Returns an object that stays the same from one load to the next while the content does, for use as a key. */
    public Object content() {
        return parsed;
    }

    /** Two are equal if they were loaded from one folder, and no reload between them found its content changed. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Definition that && parsed.equals(that.parsed);
    }

    @Override
    public int hashCode() {
        return parsed.hashCode();
    }

    public SkillReader reader() {
        return new SkillReader(folder, parsed);
    }

    public String instructions() {
        return reader().instructions().body();
    }

    public List<String> files() {
        return reader().files();
    }

    public List<String> filesIn(String prefix) {
        return files().stream().filter(file -> file.startsWith(prefix)).toList();
    }

    /** Returns a real folder with its files. A skill from a source is unpacked, with its whole plugin if it has one. */
    public Optional<Path> directory() {
        String below = String.join("/", SkillFolder.steps(folder.pluginOrOwnFolder(), folder.node()));
        return folder.node() instanceof DiskNode disk
                ? Optional.of(disk.file())
                : pluginDirectory().map(top -> top.resolve(below));
    }

    /** Returns the folder of the application's project. */
    public Path projectDirectory() {
        return parsed.origin.settings.projectDir();
    }

    /** Returns a real folder with its plugin's files, or with its own if it is in no plugin. */
    public Optional<Path> pluginDirectory() {
        EnclosingPlugin plugin = EnclosingPlugin.of(folder);
        Node top = plugin == null ? folder.node() : plugin.folder();
        boolean all = plugin == null || plugin.sharesAll();
        LoadSettings settings = parsed.origin.settings;
        return settings.checkouts().of(top, all ? "" : folder.node().path(), () -> {
            Map<String, Node> files = ResolvedFiles.below(top, folder.tree(), folder.maxDepth(), settings.parse());
            if (!all) {
                Predicate<Node> shared = folder.shared(requireNonNull(plugin));
                files.keySet().removeIf(path -> {
                    Node file = ((SourceNode) top).at(path);
                    return !file.isWithin(folder.node()) && !shared.test(file);
                });
            }
            return files;
        });
    }

    /** Returns the name of the plugin that it lies in, in any scope, or {@code ""}. */
    public String plugin() {
        String known = plugin;
        if (known == null) {
            EnclosingPlugin found = parsed.origin.plugin.isEmpty() ? EnclosingPlugin.of(folder) : null;
            known = found == null ? parsed.origin.plugin : found.name();
            plugin = known;
        }
        return known;
    }

    /** Returns the path from its folder to that of a skill that lies in it, or that did before the two were uploaded. */
    public Optional<String> pathTo(Definition inner) {
        if (standsAlone() && inner.standsAlone() && scope() == inner.scope()) {
            String end = "/" + inner.folder.name() + "/" + FileNames.SKILL_FILE;
            return ((SourceNode) folder.node())
                    .content().all(Manifest.File.class).keySet().stream()
                            .filter(path -> ("/" + path).endsWith(end))
                            .map(path -> path.substring(0, path.lastIndexOf('/')))
                            .findFirst();
        }
        return inner.folder.node().isWithin(folder.node()) && !equals(inner)
                ? Optional.of(String.join("/", SkillFolder.steps(folder.node(), inner.folder.node())))
                : Optional.empty();
    }

    /** Reads all its files and those that its plugin shares, and returns a problem for each that has invisible text. */
    public List<Problem> invisibleText(Problem.Severity severity) throws IOException {
        return InvisibleFiles.of(this, severity);
    }

    /** Returns a warning for each file with invisible text that a model has been given since the skill last changed. */
    public Stream<Problem> invisibleTextRead() {
        return InvisibleFiles.noted(parsed);
    }

    /** Returns whether a pattern that grants a state or a tool holds for it. With {@code *}, its name plays no part. */
    public boolean isGrantedBy(NamePattern pattern) {
        return pattern.matches(fullName())
                && (pattern.pattern().equals("*") || whyNoGrants().isEmpty());
    }

    /** Says why its name earns it nothing, if so. */
    public Optional<String> whyNoGrants() {
        if (parsed.trusted || scope() == SkillScope.TENANT) {
            return Optional.empty();
        }
        // The prefix may be a namespace key, or be written into the name.
        boolean strays =
                fullName().contains(":") && !plugin().isEmpty() && !fullName().startsWith(plugin() + ":");
        String why = parsed.origin
                .settings
                .ownNames()
                .claim(fullName())
                .orElse(strays ? "its plugin " + Text.quote(plugin()) + " gives it another namespace" : null);

        return Optional.ofNullable(why)
                .map(reason -> "Skill " + Text.quote(fullName())
                        + " gets no tool, no Bash and no pattern's 'active' by its name, because " + reason
                        + ". Rename it, or trust where it comes from: "
                        + (folder.node() instanceof DiskNode
                                ? "add its root to skills.trusted-roots."
                                : standsAlone()
                                        ? "set skills.repository.override-deployed."
                                        : "set 'trusted: true' on a git source, or override SkillSource.trust()."));
    }

    /** Refuses arguments that are too long, before anything copies them. */
    public void checkArguments(String arguments) {
        int most = parsed.origin.settings.maxArgumentsLength();
        if (arguments.length() > most) {
            String why = "The arguments are longer than " + most
                    + " characters. Shorten them, or raise the limit skills.limits.arguments.";
            // The cause tells a server that this failure, unlike the others, is its client's to mend.
            throw new SkillException(why, new IllegalArgumentException(why));
        }
    }

    /** Returns the tenant whose own skill it is, or {@code ""}. */
    public String tenant() {
        return parsed.origin.tenant;
    }
}
