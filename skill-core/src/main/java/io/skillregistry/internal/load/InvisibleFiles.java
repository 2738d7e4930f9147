package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Invisible;
import io.skillregistry.internal.text.Text;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Looks for {@link Invisible} text in all that a model can be shown of a skill. A load looks only at SKILL.md. */
final class InvisibleFiles {
    private static final int PIECE = 1 << 16;

    private InvisibleFiles() {}

    static List<Problem> of(Definition skill, Problem.Severity severity) throws IOException {
        SkillFolder folder = skill.folder();
        List<Problem> problems = new ArrayList<>();
        skill.header().notes().stream()
                .filter(Note::isInvisibleText)
                .forEach(note -> problems.add(Problem.of(severity, folder.location(), note.line(), note.message())));
        List<Map.Entry<String, Node>> files =
                new ArrayList<>(folder.commonFiles().entrySet());
        folder.list().files().forEach((path, file) -> files.add(Map.entry(path, file.node())));
        if (Invisible.indexIn(String.join("/", folder.steps())) >= 0) {
            problems.add(Problem.of(severity, folder.location(), 0, "The folder's name" + Invisible.FOUND));
        }
        for (Map.Entry<String, Node> file : files) {
            boolean inName = Invisible.indexIn(file.getKey()) >= 0;
            int line = inName ? 0 : firstLine(file.getValue());
            if (inName || line > 0) {
                problems.add(Problem.of(
                        severity,
                        file.getValue().location(),
                        line,
                        (inName ? "The file's name" : "The file") + Invisible.FOUND));
            }
        }
        return problems;
    }

    /** A file's stamp when it was looked at, and its first line with invisible text, or 0. */
    record Seen(long stamp, int line) {}

    /** Looks at a file that a model is about to read, unless it is as it was, so that the registry's problems can name it. */
    static void note(ParsedSkill skill, Node file) throws IOException {
        long stamp = file.real().attributes().stamp();
        Seen known = skill.filesRead.get(file.location());
        if (known == null || known.stamp() != stamp) {
            Seen now = new Seen(stamp, firstLine(file));
            synchronized (skill) {
                Map<URI, Seen> all = new HashMap<>(skill.filesRead);
                all.put(file.location(), now);
                skill.filesRead = all;
            }
        }
    }

    static Stream<Problem> noted(ParsedSkill skill) {
        return skill.filesRead.entrySet().stream()
                .filter(file -> file.getValue().line() > 0)
                .map(file -> Note.warning(file.getValue().line(), "The file" + Invisible.FOUND)
                        .at(file.getKey()));
    }

    /** Returns the first line with any, or 0. */
    private static int firstLine(Node file) throws IOException {
        try (InputStream in = new BufferedInputStream(file.open())) {
            in.mark(4);
            Charset charset = DecodedText.charsetOf(in.readNBytes(4));
            in.reset();
            Reader reader = new InputStreamReader(in, charset);
            char[] buffer = new char[PIECE];
            StringBuilder rest = new StringBuilder();
            for (int line = 1, count = 0; count >= 0; ) {
                count = reader.read(buffer);
                rest.append(buffer, 0, Math.max(0, count));
                int end = count < 0 || rest.length() > 16 * PIECE ? rest.length() : rest.lastIndexOf("\n") + 1;
                String piece = rest.substring(0, end);
                rest.delete(0, end);
                if (line == 1 && !DecodedText.isText(piece)) {
                    return 0;
                }
                int at = Invisible.indexIn(piece);
                line += Text.lineAt(piece, at < 0 ? end : at) - 1;
                if (at >= 0) {
                    return line;
                }
            }
            return 0;
        }
    }
}
