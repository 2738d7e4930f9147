package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.agent.BuiltInTool.Answer;
import io.skillregistry.agent.BuiltInTool.Mistake;
import io.skillregistry.internal.load.SkillPath;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Sandbox;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The tools {@code Read}, {@code Write} and {@code Edit}, which come and go with {@code Bash}. */
final class FileTools {

    private static final String PATH = """
            {"type":"object","properties":{\
            "file_path":{"type":"string","description":"The file's path in the sandbox."},""";

    private static final Tool WRITE =
            new Tool("Write", "Writes a text file in /workdir or /tmp, in place of any with its name.", PATH + """
            "content":{"type":"string","description":"All of the file's text."}},\
            "required":["file_path","content"]}""");

    private static final Tool EDIT = new Tool("Edit", "Replaces text in a file in /workdir or /tmp.", PATH + """
            "old_string":{"type":"string","description":"The exact text, without line numbers."},\
            "new_string":{"type":"string","description":"What takes its place."},\
            "replace_all":{"type":"boolean","description":"Whether it may occur more than once. Default false."}},\
            "required":["file_path","old_string","new_string"]}""");

    private static final String READ_SCHEMA = PATH + """
            "offset":{"type":"integer","description":"The first line to read. Default 1."},\
            "limit":{"type":"integer","description":"The most lines to read. Default 2000."}},\
            "required":["file_path"]}""";

    private static final int LINES = 2000;
    private static final int LONGEST_LINE = 2000;
    private static final int LONGEST_PAGE = 64 << 10;
    private static final int LARGEST_EDIT = 4 << 20;

    private final BashTool bash;
    private final TurnSkills skills;
    private final ReadFileTool skillFiles;
    private final Images images;

    FileTools(BashTool bash, TurnSkills skills, long imageSize) {
        this.bash = bash;
        this.skills = skills;
        this.skillFiles = new ReadFileTool(skills);
        this.images = new Images(imageSize);
    }

    Stream<BuiltInTool> tools() {
        String reads = "Reads a text file in /workdir, /tmp or /skills, with line numbers."
                + (images.areShown() ? " It also shows you a PNG or JPEG image." : "");
        return Stream.of(
                new FileTool(bash, new Tool("Read", reads, READ_SCHEMA), this::read),
                new FileTool(bash, WRITE, this::write),
                new FileTool(bash, EDIT, this::edit));
    }

    static boolean isOne(BuiltInTool tool) {
        return tool instanceof FileTool;
    }

    private interface Action {
        Answer on(String path, ToolArguments arguments) throws IOException;
    }

    private record FileTool(BashTool bash, Tool definition, Action action) implements BuiltInTool {

        @Override
        public String step() {
            return "file";
        }

        @Override
        public boolean isOffered() {
            return bash.isOffered();
        }

        @Override
        public Answer run(ToolArguments arguments, TurnReport.Facts facts) {
            bash.requireGrant();
            try {
                return action.on(arguments.required("file_path"), arguments);
            } catch (NoSuchFileException e) {
                throw new Mistake("There is no such file. A relative path starts in " + Sandbox.WORK
                        + ". To see what is there, run ls with Bash.");
            } catch (IllegalArgumentException e) {
                throw new Mistake(String.valueOf(e.getMessage()));
            } catch (IOException e) {
                throw new Mistake(bash.session().adviceFor(e));
            }
        }

        @Override
        public boolean resend(ToolArguments arguments, String result) {
            return bash.resend(arguments, result);
        }
    }

    private synchronized Answer read(String path, ToolArguments arguments) throws IOException {
        List<Skill> latestFirst = new ArrayList<>(bash.allowed());
        Collections.reverse(latestFirst);
        for (Skill skill : latestFirst) {
            if (bash.isInOwnFolder(skill, path)) {
                return readSkillFile(skill, path, arguments);
            }
        }
        boolean inSkills = path.startsWith(Sandbox.SKILLS + "/");
        // Instructions give paths from their skill's folder, but the working folder comes first.
        Optional<Skill> owner = latestFirst.stream()
                .filter(skill ->
                        (inSkills || !path.startsWith("/")) && find(skill, path).isPresent())
                .findFirst();
        if (!inSkills) {
            try (InputStream in = bash.session().read(path)) {
                return show(in, arguments, bash.allowed());
            } catch (NoSuchFileException | IllegalArgumentException e) {
                if (owner.isEmpty()) {
                    throw e;
                }
            }
        }
        return readSkillFile(owner.orElseThrow(() -> new NoSuchFileException(path)), path, arguments);
    }

    private Optional<SkillPath> find(Skill skill, String path) {
        try {
            return Optional.of(skillFiles.locate(skill, path));
        } catch (SkillException e) {
            return Optional.empty();
        }
    }

    private Answer readSkillFile(Skill named, String path, ToolArguments arguments) throws IOException {
        SkillPath file = find(named, path).orElse(null);
        if (file == null || file.isSkillFile()) {
            // That tool lists the files that there are, and knows what it means to read a skill's instructions.
            try {
                Answer answer = skillFiles.run(
                        new ToolArguments(ReadFileTool.DEFINITION, Map.of("skill", named.fullName(), "path", path)),
                        new TurnReport.Facts());
                return new Answer(answer.text() + BashTool.sourcesLine(answer.sources()), answer.sources());
            } catch (Mistake e) {
                throw new Mistake(e.getMessage() + BashTool.sourcesLine(e.sources), e.sources);
            }
        }

        Skill owner = skills.readable().require(file.skill().fullName());
        try (InputStream in = file.open()) {
            Answer answer = show(in, arguments, List.of(owner));
            skillFiles.recordRead(owner, file);
            return answer;
        }
    }

    private Answer show(InputStream file, ToolArguments arguments, List<Skill> sources) throws IOException {
        InputStream in = new BufferedInputStream(file);

        // This is more than a page, so that the check for text does not end inside a character.
        in.mark(2 * LONGEST_PAGE);
        byte[] start = in.readNBytes(2 * LONGEST_PAGE);
        in.reset();
        Optional<String> type = Images.typeOf(start);
        if (type.isPresent()) {
            return new Answer(
                    "The image is shown for this turn." + BashTool.sourcesLine(sources),
                    sources,
                    List.of(images.read(type.get(), in)));
        } else if (TextPage.read(new ByteArrayInputStream(start), 0).isEmpty()) {
            throw new Mistake("That is a binary file. Turn it into text" + (images.areShown() ? " or a PNG" : "")
                    + " with Bash.");
        }
        String text = lines(
                new BufferedReader(new InputStreamReader(in, DecodedText.charsetOf(start))),
                Math.max(1, arguments.number("offset", 1, "a number of lines")),
                Math.max(1, arguments.number("limit", LINES, "a number of lines")));
        return new Answer(PromptTags.escape(text) + BashTool.sourcesLine(sources), sources);
    }

    private static String lines(Reader in, long first, long most) throws IOException {
        StringBuilder page = new StringBuilder();
        String line;
        for (long number = 1; (line = nextLine(in)) != null; number++) {
            if (number - first >= most || page.length() > LONGEST_PAGE) {
                return page + "\n[The file goes on. Call Read again with offset " + number + ".]";
            } else if (number >= first) {
                page.append(number + "\t" + Text.cut(line, LONGEST_LINE))
                        .append(line.length() > LONGEST_LINE ? " [The line is cut. Read the rest with Bash.]\n" : "\n");
            }
        }
        return page.isEmpty()
                ? "[No text: the file ends here.]"
                : page.toString().stripTrailing();
    }

    /** Keeps just enough of a line to tell that it is too long, because it may be as long as the disk allows. */
    private static @Nullable String nextLine(Reader in) throws IOException {
        StringBuilder line = new StringBuilder();
        int next;
        while ((next = in.read()) >= 0 && next != '\n' && !(next == '\r' && isTextNext(in))) {
            if (next != '\r' && line.length() <= LONGEST_LINE) {
                line.append(next == 0 ? DecodedText.REPLACEMENT : (char) next);
            }
        }
        return next < 0 && line.isEmpty() ? null : line.toString();
    }

    /** A carriage return alone ends a line too, as in what Excel saves on a Mac. */
    private static boolean isTextNext(Reader in) throws IOException {
        in.mark(1);
        int next = in.read();
        in.reset();
        return next != '\r' && next != '\n';
    }

    private synchronized Answer write(String path, ToolArguments arguments) throws IOException {
        return save(path, given(arguments, "content"), "The file is written.");
    }

    /** An edit reads and then writes, and a model may send several for one file at once. */
    private synchronized Answer edit(String path, ToolArguments arguments) throws IOException {
        String old = given(arguments, "old_string");
        String replacement = given(arguments, "new_string");
        byte[] bytes;
        try (InputStream in = bash.session().read(path)) {
            bytes = in.readNBytes(LARGEST_EDIT + 1);
        }
        String text = SkillAgent.exactText(bytes)
                .filter(unused -> bytes.length <= LARGEST_EDIT)
                .orElseThrow(
                        () -> new Mistake("Edit takes only UTF-8 text of up to 4 MB. Change this file with Bash."));
        // Read does not show the line ends of a file from Windows.
        if (text.contains("\r\n")
                && !old.contains("\r")
                && !text.replace("\r\n", "").contains("\n")) {
            old = old.replace("\n", "\r\n");
            replacement = replacement.replace("\r\n", "\n").replace("\n", "\r\n");
        }
        long count = old.isEmpty() ? 0 : (text.length() - text.replace(old, "").length()) / old.length();
        if (count == 0) {
            throw new Mistake("old_string is not in the file. Read the file, and copy the text exactly.");
        } else if (count > 1 && !Boolean.parseBoolean(arguments.optional("replace_all"))) {
            throw new Mistake(
                    "old_string occurs " + count + " times. Give more of the text around it, or set replace_all.");
        } else if (count * replacement.length() > LARGEST_EDIT) {
            throw new Mistake("That would add more than 4 MB. Change this file with Bash.");
        }
        return save(
                path,
                text.replace(old, replacement),
                "The file is edited in " + count + (count == 1 ? " place." : " places."));
    }

    /** A text may be empty or blank, but a call that forgot it must not empty a file. A model may send JSON unquoted. */
    private static String given(ToolArguments arguments, String name) {
        Object value = arguments.values().get(name);
        if (value == null) {
            return arguments.required(name);
        }
        return value instanceof String text ? text : JsonMapper.shared().writeValueAsString(value);
    }

    private Answer save(String path, String text, String done) throws IOException {
        bash.session().write(path, new ByteArrayInputStream(text.getBytes(UTF_8)));
        skills.report.usage.changedFiles(bash.session()::filesMade);
        bash.attachments.usedFolder();
        return new Answer(done, List.of());
    }
}
