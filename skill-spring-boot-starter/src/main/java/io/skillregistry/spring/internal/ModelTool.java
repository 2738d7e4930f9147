package io.skillregistry.spring.internal;

import static java.util.stream.Collectors.joining;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.Invocation;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.prompt.Wrappers;
import io.skillregistry.internal.search.Search;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The tools that a model uses skills with, the same through the advisor and through MCP. */
public enum ModelTool {
    SKILL(
            "Skill",
            "Loads a skill and returns its instructions. Call it before you start a task that a listed skill fits.",
            """
            {"type":"object","properties":{\
            "skill":{"type":"string","description":"The skill's name, as listed."},\
            "args":{"type":"string","description":"Arguments for the skill, if it takes any."}},\
            "required":["skill"]}"""),
    READ_FILE("ReadSkillFile", "Reads a text file that belongs to a skill, 64 KiB at a time.", """
            {"type":"object","properties":{\
            "skill":{"type":"string","description":"The skill's name."},\
            "path":{"type":"string","description":"The file's path, as the skill gives it."},\
            "offset":{"type":"integer","description":"Where to go on, as the previous read said. Default 0."}},\
            "required":["skill","path"]}"""),
    SEARCH("SearchSkills", "Finds the skills that fit a task, those left out of the list included.", """
            {"type":"object","properties":{\
            "query":{"type":"string","description":"Keywords, or the task in plain words."}},\
            "required":["query"]}""");

    /** What one model may reach. It is asked each time that a tool runs. */
    public interface Access {

        /** Returns the skills that the model may load and find. */
        SkillView loadable();

        /** Returns the skills whose files it may read. */
        default SkillView readable() {
            return loadable();
        }

        /** Hears that the model was given a skill's instructions. */
        void loaded(Skill skill, String arguments);
    }

    /** Plain text for the model. A failed result says how to go on. */
    public record Result(String text, boolean failed) {}

    private static final Log LOG = LogFactory.getLog(ModelTool.class);
    private static final int MATCHES = 10;

    private final String toolName;
    private final String description;
    private final String schema;

    ModelTool(String toolName, String description, String schema) {
        this.toolName = toolName;
        this.description = description;
        this.schema = schema;
    }

    public String toolName() {
        return toolName;
    }

    public String description() {
        return description;
    }

    /** Returns the JSON schema of its arguments. */
    public String schema() {
        return schema;
    }

    /** Runs the tool. Neither a model's mistake nor a skill that cannot be read throws. */
    public Result run(Access access, Map<?, ?> arguments) {
        try {
            return switch (this) {
                case SKILL -> load(access, required(arguments, "skill"), text(arguments.get("args")));
                case READ_FILE ->
                    read(
                            find(access.readable(), required(arguments, "skill")),
                            required(arguments, "path"),
                            offset(text(arguments.get("offset"))));
                case SEARCH -> search(access.loadable(), required(arguments, "query"));
            };
        } catch (Mistake | SkillNotFoundException | AmbiguousSkillException e) {
            return new Result(Wrappers.defuse(String.valueOf(e.getMessage())), true);
        } catch (SkillException e) {
            // Its message names paths of this machine.
            LOG.warn(toolName + " failed: " + e.getMessage());
            return new Result("That cannot be read just now. Go on without it, and tell the user.", true);
        }
    }

    private static Result load(Access access, String name, String arguments) {
        Skill skill = find(access.loadable(), name);
        String prompt = access.loadable().skillInvocationPrompt(skill.fullName(), arguments);
        access.loaded(skill, arguments);
        return new Result(prompt, false);
    }

    /** Models copy the slash from a command. */
    private static Skill find(SkillView view, String name) {
        return view.get(name).orElseGet(() -> view.require(name.startsWith("/") ? name.substring(1) : name));
    }

    private static Result read(Skill skill, String path, long offset) {
        try (InputStream in = skill.open(relative(skill, path))) {
            TextPage page = TextPage.read(in, offset)
                    .orElseThrow(() -> new Mistake("That is a binary file, and this tool reads only text."));
            String text = page.text().isEmpty() ? "[No text: the file ends here.]" : Wrappers.defuse(page.text());
            return new Result(
                    page.next() < 0
                            ? text
                            : text + "\n\n[The file goes on. Call ReadSkillFile again with offset " + page.next()
                                    + ".]",
                    false);
        } catch (EOFException e) {
            throw new Mistake("The offset is past the end of the file. Start again from 0.");
        } catch (IOException e) {
            throw new SkillException("A file of " + skill.fullName() + " cannot be read: " + e, e);
        } catch (SkillException | InvalidPathException e) {
            throw new Mistake("Skill " + skill.fullName() + " has no readable file at that path. Its files:\n- SKILL.md"
                    + Invocation.fileLines(skill.files()));
        }
    }

    /** Instructions may name a file by the skill's real folder. Whatever is left absolute, the skill refuses. */
    private static String relative(Skill skill, String path) {
        if (!path.startsWith("/") && !path.startsWith("\\") && !path.startsWith(":", 1)) {
            return path;
        }
        Path file = Path.of(path);
        return skill.directory()
                .filter(folder -> folder.getFileSystem().equals(file.getFileSystem()) && file.startsWith(folder))
                .map(folder -> folder.relativize(file).toString())
                .orElse(path);
    }

    private static Result search(SkillView view, String query) {
        if (!Search.isAvailable()) {
            throw new Mistake("Search is not available. Load a skill by its name with the Skill tool.");
        }
        List<Skill> found = view.search(query, MATCHES);
        if (found.isEmpty()) {
            return new Result("No skill matches. Try other words, or go on without one.", false);
        }
        String lines = found.stream()
                .map(skill -> "\n- " + skill.fullName() + ": " + Section.cut(skill.description()))
                .collect(joining());
        return new Result(Wrappers.defuse("Best matches first. Load one with the Skill tool." + lines), false);
    }

    private String required(Map<?, ?> arguments, String name) {
        String value = text(arguments.get(name)).strip();
        if (value.isEmpty()) {
            throw new Mistake("\"" + name + "\" is missing. Call " + toolName + " again with JSON that fits " + schema);
        }
        return value;
    }

    /** Models send numbers, lists and objects where the schema asks for a string. */
    private static String text(@Nullable Object value) {
        if (value instanceof Collection<?> values) {
            return values.stream().map(ModelTool::text).collect(joining(" "));
        }
        return value instanceof Map ? JsonMapper.shared().writeValueAsString(value) : Objects.toString(value, "");
    }

    private static long offset(String text) {
        if (text.isBlank()) {
            return 0;
        }
        if (!text.strip().matches("\\d{1,18}(\\.0)?")) {
            throw new Mistake("The offset must be 0, or the number that the previous read gave.");
        }
        return new BigDecimal(text.strip()).longValue();
    }

    private static final class Mistake extends RuntimeException {
        Mistake(String advice) {
            super(advice, null, false, false);
        }
    }
}
