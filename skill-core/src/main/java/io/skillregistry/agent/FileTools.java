package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.agent.BuiltInTool.Answer;
import io.skillregistry.agent.BuiltInTool.Mistake;
import io.skillregistry.agent.SkillUsage.FileRead;
import io.skillregistry.internal.load.SkillPath;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.shell.Sandbox;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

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

    /** Providers refuse a whole request with more images, or with a longer side. */
    private static final int IMAGES_IN_A_TURN = 20;

    private static final int LONGEST_SIDE = 8000;
    private static final long IMAGE_BYTES_IN_A_TURN = 16 << 20;

    private final BashTool bash;
    private final TurnSkills skills;
    private final long imageSize;
    private int images;
    private long imageBytes;

    FileTools(BashTool bash, TurnSkills skills, long imageSize) {
        this.bash = bash;
        this.skills = skills;
        this.imageSize = imageSize;
    }

    Stream<BuiltInTool> tools() {
        String reads = "Reads a text file in /workdir, /tmp or /skills, with line numbers."
                + (imageSize > 0 ? " It also shows you a PNG or JPEG image." : "");
        return Stream.of(
                new FileTool(new Tool("Read", reads, READ_SCHEMA), this::read),
                new FileTool(WRITE, this::write),
                new FileTool(EDIT, this::edit));
    }

    static boolean isOne(BuiltInTool tool) {
        return tool instanceof FileTool;
    }

    private interface Action {
        Answer on(String path, ToolArguments arguments) throws IOException;
    }

    private final class FileTool implements BuiltInTool {

        private final Tool definition;
        private final Action action;

        FileTool(Tool definition, Action action) {
            this.definition = definition;
            this.action = action;
        }

        @Override
        public Tool definition() {
            return definition;
        }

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
            // An edit reads and then writes, and a model may send several for one file at once.
            synchronized (FileTools.this) {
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
        }

        @Override
        public boolean resend(ToolArguments arguments, String result) {
            return bash.resend(arguments, result);
        }
    }

    private Answer read(String path, ToolArguments arguments) throws IOException {
        List<Skill> latestFirst = new ArrayList<>(bash.allowed());
        Collections.reverse(latestFirst);
        for (Skill skill : latestFirst) {
            if (bash.isInOwnFolder(skill, path)) {
                return readSkillFile(skill, path, arguments);
            }
        }
        if (!path.startsWith(Sandbox.SKILLS + "/")) {
            try (InputStream in = bash.session().read(path)) {
                return show(in, arguments, bash.allowed());
            } catch (NoSuchFileException | IllegalArgumentException e) {
                if (path.startsWith("/") || latestFirst.stream().noneMatch(skill -> has(skill, path))) {
                    throw e;
                }
            }
        }
        // Instructions give paths from their skill's folder.
        Skill owner = latestFirst.stream()
                .filter(skill -> has(skill, path))
                .findFirst()
                .orElseThrow(() -> new NoSuchFileException(path));
        return readSkillFile(owner, path, arguments);
    }

    private boolean has(Skill skill, String path) {
        try {
            new ReadFileTool(skills).locate(skill, path);
            return true;
        } catch (SkillException e) {
            return false;
        }
    }

    private Answer readSkillFile(Skill named, String path, ToolArguments arguments) throws IOException {
        ReadFileTool reader = new ReadFileTool(skills);
        if (!has(named, path) || reader.locate(named, path).isSkillFile()) {
            // That tool lists the files that there are, and knows what it means to read a skill's instructions.
            try {
                Answer answer = reader.run(
                        new ToolArguments(ReadFileTool.DEFINITION, Map.of("skill", named.fullName(), "path", path)),
                        new TurnReport.Facts());
                return new Answer(answer.text() + BashTool.sourcesLine(answer.sources()), answer.sources());
            } catch (Mistake e) {
                throw new Mistake(e.getMessage() + BashTool.sourcesLine(e.sources), e.sources);
            }
        }
        SkillPath file = reader.locate(named, path);
        Skill owner = skills.readable().require(file.skill().fullName());
        try (InputStream in = file.open()) {
            Answer answer = show(in, arguments, List.of(owner));
            skills.report.usage.read(new FileRead(owner.fullName(), TurnSkills.digest(owner::digest), file.path()));
            return answer;
        }
    }

    private Answer show(InputStream file, ToolArguments arguments, List<Skill> sources) throws IOException {
        InputStream in = new BufferedInputStream(file);
        // These two kinds are the ones that every provider takes.
        String type = Objects.toString(URLConnection.guessContentTypeFromStream(in), "");
        if (type.equals("image/png") || type.equals("image/jpeg")) {
            return new Answer(
                    "The image is shown for this turn." + BashTool.sourcesLine(sources),
                    sources,
                    List.of(image(type, in)));
        }
        in.mark(LONGEST_PAGE);
        byte[] start = in.readNBytes(LONGEST_LINE);
        in.reset();
        if (TextPage.read(new ByteArrayInputStream(start), 0).isEmpty()) {
            throw new Mistake(
                    "That is a binary file. Turn it into text" + (imageSize > 0 ? " or a PNG" : "") + " with Bash.");
        }
        String text = lines(
                new BufferedReader(new InputStreamReader(in, DecodedText.charsetOf(start))),
                Math.max(1, number(arguments, "offset", 1)),
                Math.max(1, number(arguments, "limit", LINES)));
        return new Answer(PromptTags.escape(text) + BashTool.sourcesLine(sources), sources);
    }

    private Tool.Image image(String type, InputStream in) throws IOException {
        byte[] data = in.readNBytes((int) imageSize + 1);
        ByteBuffer header = ByteBuffer.wrap(data);
        if (imageSize == 0) {
            throw new Mistake(
                    "That is an image, and you cannot be shown images. Examine it with Bash, or go on without it.");
        } else if (data.length > imageSize
                || (type.equals("image/png")
                        && data.length >= 24
                        && Math.max(header.getInt(16), header.getInt(20)) > LONGEST_SIDE)) {
            throw new Mistake("The image is over the limit of " + imageSize + " bytes or " + LONGEST_SIDE
                    + " pixels a side. Make a smaller copy with Bash, and read that.");
        } else if (images == IMAGES_IN_A_TURN || imageBytes + data.length > IMAGE_BYTES_IN_A_TURN) {
            throw new Mistake("No more images can be shown in this turn. Go on with those that you have seen.");
        }
        images++;
        imageBytes += data.length;
        return new Tool.Image(type, data);
    }

    /** Reads by characters, because one line may be as long as the disk allows. */
    private static String lines(Reader in, long first, long most) throws IOException {
        StringBuilder page = new StringBuilder();
        long line = 1;
        int column = 0;
        for (int next; (next = in.read()) >= 0; ) {
            if (line >= first && column == 0) {
                if (line - first >= most || page.length() > LONGEST_PAGE) {
                    return page + "\n[The file goes on. Call Read again with offset " + line + ".]";
                }
                page.append(line).append('\t');
            }
            column++;
            if (line >= first && next != '\r' && (next == '\n' || column <= LONGEST_LINE)) {
                page.append(next == 0 ? DecodedText.REPLACEMENT : (char) next);
            } else if (line >= first && column == LONGEST_LINE + 1) {
                page.append(" [The line is cut. Read the rest with Bash.]");
            }
            if (next == '\n') {
                line++;
                column = 0;
            }
        }
        return page.isEmpty()
                ? "[No text: the file ends here.]"
                : page.toString().stripTrailing();
    }

    private static long number(ToolArguments arguments, String name, long otherwise) {
        String text = arguments.optional(name).strip();
        if (!text.isEmpty() && !text.matches("\\d{1,15}(\\.0)?")) {
            throw new Mistake("\"" + name + "\" must be a number of lines.");
        }
        return text.isEmpty() ? otherwise : (long) Double.parseDouble(text);
    }

    private Answer write(String path, ToolArguments arguments) throws IOException {
        return save(path, given(arguments, "content"), "The file is written.");
    }

    private Answer edit(String path, ToolArguments arguments) throws IOException {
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

    /** A text may be empty or blank, but a call that forgot it must not empty a file. */
    private static String given(ToolArguments arguments, String name) {
        return arguments.values().get(name) == null ? arguments.required(name) : arguments.optional(name);
    }

    private Answer save(String path, String text, String done) throws IOException {
        bash.session().write(path, new ByteArrayInputStream(text.getBytes(UTF_8)));
        skills.report.usage.changedFiles(bash.session()::filesMade);
        bash.attachments.usedFolder();
        return new Answer(done, List.of());
    }
}
