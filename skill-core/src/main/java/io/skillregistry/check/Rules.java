package io.skillregistry.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.PluginFormat;
import io.skillregistry.internal.load.SkillPath;
import io.skillregistry.internal.parse.Markdown;
import io.skillregistry.internal.parse.Spelling;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies the check's own rules to one SKILL.md. */
final class Rules {

    private static final int MOST_PROBLEMS = 100;

    private static final Pattern LINK = Pattern.compile(
            "(?m)(?:]\\(|^ {0,3}\\[[^\\]^\\n]{1,200}+]: ++)(?:<([^>\\n]{1,500}+)>|([^\\s()]{1,500}+))(?=\\)| ++\"|$)");

    /** A link's target that is a file beside the skill, and neither a URL nor a blank to fill in. */
    private static final Pattern RELATIVE =
            Pattern.compile("(?!www\\.|.*\\.\\.\\.)[\\p{L}\\p{N}._][^:{}<>\\[\\]$*|]*[./][^:{}<>\\[\\]$*|]*");

    /** A file that the instructions name by a folder variable, or by one of a skill's usual folders. */
    private static final Pattern MENTION = Pattern.compile(
            "(?<![\\w/.\\\\}>~$@-])(?:(?:\\$\\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)}|\\$?\\{baseDir})/|(?:\\./)?(?:scripts|references|assets)/)"
                    + "[\\w./-]{1,300}\\.[a-z]\\w{0,5}+(?![\\w/*{<-])");

    /** In a block of another language, or after "for example", a path is usually one of the reader's own project. */
    private static final Pattern SHELL = Pattern.compile("(?i)|bash|sh|shell|zsh|console|powershell|pwsh|cmd|bat");

    private static final Pattern EXAMPLE =
            Pattern.compile("(?i)for example|\\bexamples?\\**:|e\\.g\\.|such as|\u793a\u4f8b");
    private static final int LOOK_BACK = 80;

    private static final Pattern VARIABLE =
            Pattern.compile("\\$\\{CLAUDE_(?!(?:SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)})(\\w++)}");

    private static final Pattern INLINE_COMMAND = Pattern.compile("(?m)(?<!\\S)!`[^`\\n]++`|^ *+```!");
    private static final Map<String, String> KEYS_NOT_RUN = Map.of(
            "context",
                    "'context: fork' has no effect: the skill runs in the conversation itself. Make sure that it works there.",
            "agent", "'agent' has no effect: no subagent is started. Make sure that the skill works without one.",
            "hooks", "The skill's hooks are not run. Put what they must do into the instructions.");
    private static final Map<String, String> PARTS_NOT_RUN = Map.of(
            "commands",
                    "The plugin's commands/ are not loaded. To have one as a slash command, move it to skills/<name>/SKILL.md.",
            "agents", "The plugin's subagents in agents/ are not run. Make sure that its skills work without them.",
            "hooks", "The plugin's hooks are not run. Put what they must do into its skills' instructions.");

    private final Definition skill;
    private final Supplier<Stream<Definition>> others;
    private final String text;
    private final List<Problem> problems = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();

    private Rules(Definition skill, Supplier<Stream<Definition>> others, String text) {
        this.skill = skill;
        this.others = others;
        this.text = text;
    }

    static List<Problem> check(Definition skill, Supplier<Stream<Definition>> others) {
        try (InputStream in = skill.reader().open(FileNames.SKILL_FILE)) {
            Rules rules =
                    new Rules(skill, others, DecodedText.of(in.readAllBytes()).text());
            rules.problems.addAll(skill.folder().list().leftOut());
            rules.problems.addAll(skill.invisibleText(Problem.Severity.WARNING));
            rules.keys();
            rules.notRun();
            rules.body(skill.instructions());
            return rules.problems;
        } catch (IOException | SkillException e) {
            return List.of(Problem.of(
                    Problem.Severity.ERROR,
                    skill.folder().location(),
                    0,
                    "The skill cannot be checked. " + e.getMessage()));
        }
    }

    private void keys() {
        for (String key : skill.header().frontmatter().keySet()) {
            int at = Math.max(0, text.indexOf("\n" + key + ":") + 1);
            // The load has already reported the worst of these.
            if (skill.header().notes().stream().noneMatch(note -> note.message().startsWith(Text.quote(key)))) {
                Spelling.meant(key)
                        .ifPresent(meant -> warn(
                                at, "The key " + Text.quote(key) + " has no effect. Write " + Text.quote(meant) + "."));
            }
        }
    }

    private void body(String body) throws IOException {
        if (body.isEmpty()) {
            warn(text.stripTrailing().length(), "The skill has no instructions. Write them below the frontmatter.");
            return;
        }
        int start = Math.max(0, text.lastIndexOf(body));
        BitSet code = Markdown.code(text);
        for (Matcher link = LINK.matcher(text).region(start, text.length()); link.find(); ) {
            String path =
                    Objects.requireNonNullElse(link.group(1), link.group(2)).replaceFirst("[#?].*", "");
            if (!code.get(link.start()) && RELATIVE.matcher(path).matches()) {
                file(link.start(), decoded(path));
            }
        }
        BitSet samples = Markdown.fenced(text, SHELL.asMatchPredicate().negate());
        for (Matcher mention = MENTION.matcher(text).region(start, text.length()); mention.find(); ) {
            int at = mention.start();
            String lineSoFar = text.substring(Math.max(0, at - LOOK_BACK), at).replaceFirst("(?s)^.*\\n", "");
            if (!samples.get(at) && !EXAMPLE.matcher(lineSoFar).find()) {
                file(at, mention.group());
            }
        }
        for (Matcher variable = VARIABLE.matcher(text).region(start, text.length()); variable.find(); ) {
            if (!seen.add(variable.group())) {
                continue;
            }
            if (variable.group(1).equals("SESSION_ID")) {
                add(
                        Problem.Severity.INFO,
                        variable.start(),
                        variable.group() + " has a value only in a conversation with an id. Give requests one.");
            } else {
                warn(
                        variable.start(),
                        variable.group()
                                + " has no value here, and reaches the model as typed. Name a folder or a value in its place.");
            }
        }
    }

    private void file(int at, String path) throws IOException {
        if (!seen.add(path.replaceFirst("^\\./", ""))) {
            return;
        }
        Node file = SkillPath.locate(skill, path);
        Node.Kind kind = file == null ? null : file.kind();
        if (kind == null) {
            warn(at, Text.quote(path) + " leads to no file. Add the file, or correct the path.");
        } else if (kind == Node.Kind.FILE) {
            try {
                SkillPath.resolve(skill, path, others);
            } catch (SkillException closed) {
                add(
                        Problem.Severity.INFO,
                        at,
                        "A model cannot read " + Text.quote(path)
                                + ", which is hidden or is in no skill and no plugin. Move it into the skill.");
            }
        }
    }

    private static String decoded(String path) {
        try {
            return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return path;
        }
    }

    private void warn(int at, String message) {
        add(Problem.Severity.WARNING, at, message);
    }

    private void add(Problem.Severity severity, int at, String message) {
        if (problems.size() < MOST_PROBLEMS) {
            problems.add(Problem.of(severity, skill.folder().location(), Text.lineAt(text, at), message));
        }
    }

    /** Notes what other agents run for a skill and this library does not. */
    private void notRun() throws IOException {
        Map<String, Object> keys = skill.header().frontmatter();
        KEYS_NOT_RUN.forEach((key, note) -> {
            if (keys.containsKey(key) && (!key.equals("context") || "fork".equals(keys.get(key)))) {
                add(Problem.Severity.INFO, text.indexOf("\n" + key + ":") + 1, note);
            }
        });
        for (Matcher command = INLINE_COMMAND.matcher(text); command.find(); ) {
            add(
                    Problem.Severity.INFO,
                    command.start(),
                    "An inline shell command is not run, and reaches the model as typed. Tell the model to run it, or put its output here.");
        }
        Node plugin = skill.plugin().isEmpty() ? null : skill.folder().plugin();
        if (plugin != null) {
            problems.addAll(notRunIn(plugin));
        }
    }

    /** Returns a note for each part of a plugin that only other agents use. */
    static List<Problem> notRunIn(Node plugin) throws IOException {
        List<Problem> notes = new ArrayList<>();
        Set<String> declared = PluginFormat.manifestKeys(plugin);
        for (Map.Entry<String, String> part : PARTS_NOT_RUN.entrySet()) {
            Node folder = plugin.child(part.getKey());
            // A plugin that is one skill may keep only its openai.yaml in agents.
            boolean isThere = folder.kind() == Node.Kind.FOLDER
                    && folder.entries().stream().anyMatch(entry -> !entry.name().equals("openai.yaml"));
            if (isThere || declared.contains(part.getKey())) {
                notes.add(
                        Problem.of(Problem.Severity.INFO, (isThere ? folder : plugin).location(), 0, part.getValue()));
            }
        }
        return notes;
    }
}
