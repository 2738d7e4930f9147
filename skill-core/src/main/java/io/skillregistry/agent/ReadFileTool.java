package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.agent.SkillUsage.FileRead;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.SkillFolder;
import io.skillregistry.internal.load.SkillPath;
import io.skillregistry.internal.prompt.Invocation;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.Invisible;
import io.skillregistry.internal.text.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The {@code ReadSkillFile} tool. Reading a skill's SKILL.md loads that skill, just as the {@code Skill} tool does. */
record ReadFileTool(TurnSkills skills) implements BuiltInTool {

    static final Tool DEFINITION =
            new Tool(Tool.READ_FILE, "Reads a text file that belongs to a skill, 64 KiB at a time.", """
            {"type":"object","properties":{\
            "skill":{"type":"string","description":"The skill's name."},\
            "path":{"type":"string","description":"The file's path, as the skill gives it. It may start with ../other-skill/ or be in the skill's plugin."},\
            "offset":{"type":"integer","description":"Where to go on, as the previous read said. Default 0."}},\
            "required":["skill","path"]}""");

    private record Page(Skill skill, SkillPath file, String text) {}

    @Override
    public Tool definition() {
        return DEFINITION;
    }

    @Override
    public String step() {
        return "read";
    }

    @Override
    public boolean isOffered() {
        return !skills.loadable().listActive().isEmpty() || !skills.inForce().isEmpty();
    }

    @Override
    public Answer run(ToolArguments arguments, TurnReport.Facts facts) {
        Page page = read(arguments);
        Skill skill = page.skill();
        String digest = TurnSkills.digest(skill::digest);
        if (page.file().isSkillFile()) {
            Instructions instructions = skills.render(skill, "");
            // The digest comes from a second read, so it covers the page only if the file has not changed meanwhile.
            if (!read(arguments).text().equals(page.text())) {
                throw new Mistake("The file changed while it was read. Call the tool again.");
            }
            digest = instructions.digest();
            if (!skills.isLoaded(skill)) {
                skills.load(instructions, Trigger.MODEL);
            } else {
                skills.carry(instructions);
            }
        }
        facts.addSkill(skill, digest);
        facts.add("file", page.file().path());
        skills.report.usage.read(
                new FileRead(skill.fullName(), digest, page.file().path()));
        return new Answer(page.text(), List.of(skill));
    }

    /** A SKILL.md is not sent again, because the conversation's loaded skills are carried over anyway. */
    @Override
    public boolean resend(ToolArguments arguments, String result) {
        if (!skills.namesOnlyReadableSkill(arguments.optional("skill"))) {
            return false;
        }
        Page page = read(arguments);
        if (page.file().isSkillFile() || !page.text().equals(result)) {
            return false;
        }
        recordRead(page.skill(), page.file());
        return true;
    }

    /** Adds a file that the model is shown to the turn's usage. */
    void recordRead(Skill owner, SkillPath file) {
        skills.report.usage.read(new FileRead(owner.fullName(), TurnSkills.digest(owner::digest), file.path()));
    }

    private Page read(ToolArguments arguments) {
        Skill named = arguments.skill(skills.readable());
        String path = arguments.required("path");
        long offset = arguments.number("offset", 0, "0, or the number that the previous read gave");
        try {
            SkillPath file = locate(named, path);
            Skill owner = skills.readable().require(file.skill().fullName());
            try (InputStream in = file.open()) {
                TextPage page = TextPage.read(in, offset)
                        .orElseThrow(() -> new Mistake("That is a binary file, and this tool reads only text."));
                return new Page(owner, file, text(file, page));
            }
        } catch (EOFException e) {
            throw new Mistake("The offset is past the end of the file. Start again from 0.");
        } catch (IOException e) {
            throw new SkillException("A file of " + named.fullName() + " cannot be read: " + e, e);
        } catch (SkillException e) {
            throw new Mistake(
                    "Skill " + named.fullName() + " has no readable file at that path. Its files:\n- SKILL.md"
                            + Invocation.fileLines(named.files()),
                    List.of(named));
        }
    }

    /** Finds a file. Skills that were written on macOS may say FORMS.md for forms.md, so letter case decides only a tie. */
    SkillPath locate(Skill named, String typed) {
        String path = skills.bash == null ? typed : skills.bash.outsidePath(named, typed);
        Supplier<Stream<Definition>> readable =
                () -> skills.readable().list().stream().map(Skill::definition);
        try {
            return SkillPath.resolve(named.definition(), path, readable);
        } catch (SkillException e) {
            Node own = named.definition().folder().node();
            Node meant = SkillPath.locate(named.definition(), path);
            String steps = meant == null || !meant.isWithin(own) ? "" : String.join("/", SkillFolder.steps(own, meant));
            List<String> alike =
                    named.files().stream().filter(steps::equalsIgnoreCase).toList();
            if (alike.size() != 1) {
                throw e;
            }
            return SkillPath.resolve(named.definition(), alike.get(0), readable);
        }
    }

    private static String text(SkillPath file, TextPage page) {
        if (Invisible.indexIn(page.text()) >= 0) {
            SkillAgent.LOG.log(
                    System.Logger.Level.WARNING, Text.place(file.file().location(), 0) + Invisible.FOUND);
        }
        return (page.text().isEmpty() ? "[No text: the file ends here.]" : PromptTags.escape(page.text()))
                + (page.malformed()
                        ? "\n\n[The file is not saved as UTF-8, so some characters could not be read.]"
                        : "")
                + (page.next() < 0
                        ? ""
                        : "\n\n[The file goes on. Call ReadSkillFile again with offset " + page.next() + ".]");
    }
}
