package io.skillregistry.agent;

import static java.util.stream.Collectors.joining;

import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.Invocation;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Sandbox;
import io.skillregistry.shell.ShellCommand.Result;
import io.skillregistry.shell.ShellSession;
import io.skillregistry.shell.SkillShell;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The {@code Bash} tool, and all else that one turn has to do with the {@link SkillShell}. */
final class BashTool implements BuiltInTool {

    static final String NAME = "Bash";

    static final String NOT_FOR_THESE =
            "The skills that are loaded may not use this tool here. ReadSkillFile reads their"
                    + " files. Do what you can without it, and tell the user what is left to do.";

    private static final String SCHEMA = """
            {"type":"object","properties":{\
            "command":{"type":"string","description":"The command, which may have several lines."}},\
            "required":["command"]}""";

    /** Starts a result's last line, which tells a later turn whose files the output may show. */
    private static final String SKILLS_LINE = "\nSkills in the sandbox: ";

    /** Whether the model can call tools. */
    volatile boolean withTools = true;

    final Attachments attachments;

    private final SkillShell shell;
    private final TurnSkills skills;
    private final Tool definition;

    private @Nullable ShellSession session;
    private boolean closed;

    BashTool(SkillShell shell, TurnSkills skills) {
        this.shell = shell;
        this.skills = skills;
        this.attachments = new Attachments(this, skills);
        this.definition = new Tool(
                NAME,
                "Runs a command in a sandbox, for the skills that are loaded. " + this.shell.description(),
                SCHEMA);
    }

    /** Logs a warning for each of the shell's patterns that names none of these skills. */
    static void warnOfUnusedPatterns(SkillShell shell, SkillView skills) {
        shell.warnings(skills.list()).forEach(warning -> SkillAgent.LOG.log(System.Logger.Level.WARNING, warning));
    }

    @Override
    public Tool definition() {
        return definition;
    }

    @Override
    public String step() {
        return "command";
    }

    @Override
    public boolean isOffered() {
        return !allowed().isEmpty();
    }

    boolean isAvailable() {
        return withTools && !skills.isApplicationTool(NAME);
    }

    List<Skill> allowed() {
        return skills.inForceByAge().stream().filter(shell::allows).toList();
    }

    /** Returns a skill's instructions with the paths that its scripts have, or nothing if it does not get this tool. */
    Optional<Invocation> invocation(Skill skill, String arguments, String sessionId) {
        if (!isAvailable() || !shell.allows(skill)) {
            return Optional.empty();
        }
        String folder = shell.directory(skill);
        String note = "Run this skill's commands with the Bash tool. Its files are in " + Text.oneLine(folder)
                + ", read-only, but commands start in " + Sandbox.WORK + ". So put that folder in front of the skill's"
                + " relative paths: for \"python scripts/x.py\", run \"python " + Text.oneLine(folder)
                + "/scripts/x.py\"."
                + " If a command must start in the skill's folder, cd there, and give other files by their full paths."
                + " Save the results for the user in " + Sandbox.OUTPUTS + ".";
        Map<String, String> folders =
                Map.of("SKILL_DIR", folder, "PLUGIN_ROOT", shell.pluginDirectory(skill), "PROJECT_DIR", Sandbox.WORK);
        return Optional.of(Invocation.of(skill.definition(), arguments, sessionId, folders, note));
    }

    /** Turns a path in the sandbox into one that {@code ReadSkillFile} takes. Any other path is returned as it is. */
    String outsidePath(Skill skill, String path) {
        Matcher own = ownFolder(skill).matcher(path);
        String plugin = shell.pluginDirectory(skill) + "/";
        if (own.lookingAt()) {
            return path.substring(own.end());
        }
        return path.startsWith(plugin) ? "${CLAUDE_PLUGIN_ROOT}/" + path.substring(plugin.length()) : path;
    }

    boolean isInOwnFolder(Skill skill, String path) {
        return ownFolder(skill).matcher(path).lookingAt();
    }

    /** Matches the skill's folder in the sandbox, or where its instructions take another agent to have installed it. */
    private Pattern ownFolder(Skill skill) {
        return Pattern.compile("(?:" + Pattern.quote(shell.directory(skill))
                + "|(?:~/|\\$HOME/|(?:/tmp/)?\\.)\\.?\\w[\\w./-]{0,100}?/skills?/" + Pattern.quote(skill.name())
                + ")/");
    }

    /** Returns this tool, and those that come with it. */
    Stream<BuiltInTool> tools() {
        return Stream.concat(Stream.of(this), new FileTools(this, skills, shell.imageSize()).tools());
    }

    /** Returns the skills that the sandbox is granted for, or tells the model why there are none. */
    List<Skill> requireGrant() {
        List<Skill> allowed = allowed();
        if (allowed.isEmpty()) {
            throw new Mistake(skills.inForce().isEmpty() ? TiedTool.NOT_GRANTED : NOT_FOR_THESE);
        }
        return allowed;
    }

    static String sourcesLine(List<Skill> shown) {
        return "\n"
                + PromptTags.escape(SKILLS_LINE
                        + JsonMapper.shared()
                                .writeValueAsString(
                                        shown.stream().map(Skill::fullName).toList()));
    }

    /** The session is opened late, because the turn may learn its conversation only just before its first request. */
    synchronized ShellSession session() {
        if (session == null) {
            session = shell.session(skills.tenant(), skills.conversation.id);
        }
        if (closed) {
            session.close();
        }
        return session;
    }

    synchronized void close() {
        closed = true;
        if (session != null) {
            session.close();
        }
    }

    @Override
    public Answer run(ToolArguments arguments, TurnReport.Facts facts) {
        facts.add("limit", "none");
        facts.add("tenant", Objects.toString(skills.tenant(), ""));
        List<Skill> allowed = requireGrant();
        // Only the check uses the trimmed text, since white space can matter at the end of a command.
        arguments.required("command");
        Result result = session().run(allowed, skills.readable().list(), arguments.optional("command"));
        skills.report.usage.ran(result, session()::filesMade);

        Skill latest = allowed.get(allowed.size() - 1);
        facts.addSkill(latest, result.command().skills().getOrDefault(latest.fullName(), ""));
        facts.add("exit_code", Integer.toString(result.exitCode()));
        facts.add("limit", Objects.toString(result.limit(), "none").toLowerCase(Locale.ROOT));
        if (result.exitCode() == Result.NOT_RUN) {
            throw new Mistake(result.note());
        }
        String text = Stream.of(
                        "Exit code " + result.exitCode(),
                        result.note(),
                        result.output().stripTrailing())
                .filter(part -> !part.isEmpty())
                .collect(joining("\n"));
        attachments.usedFolder();
        List<Skill> shown = result.command().skills().keySet().stream()
                .flatMap(name -> skills.view.get(name).stream())
                .toList();
        return new Answer(PromptTags.escape(text) + sourcesLine(shown), shown);
    }

    /** A command is never run again. Its result stays for as long as the model may see each skill that it could read. */
    @Override
    public boolean resend(ToolArguments arguments, String result) {
        int line = result.lastIndexOf(SKILLS_LINE);
        try {
            return line < 0
                    || Stream.of(JsonMapper.shared()
                                    .readValue(result.substring(line + SKILLS_LINE.length()), String[].class))
                            .allMatch(name -> skills.readable(name).isPresent());
        } catch (JacksonException e) {
            return false;
        }
    }
}
