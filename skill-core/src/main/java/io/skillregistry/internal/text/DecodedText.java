package io.skillregistry.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Optional;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A file's text, with {@code \n} line ends and no byte order mark. This is the one place where bytes become text.
 *
 * @param text holds U+FFFD for each byte that is not valid in the file's encoding
 * @param malformedLine the first line with such a byte, or 0 if there is none
 */
public record DecodedText(String text, int malformedLine) {

    /** Stands in the text for a byte that could not be decoded. */
    public static final char REPLACEMENT = '\uFFFD';

    /** The highest bit of each of eight bytes. */
    private static final long NOT_ASCII = 0x8080808080808080L;

    /** Decodes UTF-8, or UTF-16 if a byte order mark says so. */
    public static DecodedText of(byte[] bytes) {
        Charset charset = charsetOf(bytes);
        String text = new String(bytes, charset);
        // A valid file may hold U+FFFD itself, and then it encodes back to the same bytes.
        int malformed = text.indexOf(REPLACEMENT) < 0 ? -1 : Arrays.mismatch(bytes, text.getBytes(charset));
        return new DecodedText(
                normalize(text),
                malformed < 0 ? 0 : Text.lineAt(normalize(new String(bytes, 0, malformed, charset)), malformed));
    }

    /**
     * Returns the text of the first lines of a file that is all valid UTF-8 and plainly visible; for any other file, nothing. To check the
     * rest it decodes only what is not ASCII, because decoding every body slows a first load by about an eighth.
     */
    public static Optional<String> firstLines(byte[] bytes, int length) {
        ByteBuffer words = ByteBuffer.wrap(bytes);
        for (int from = 0, to = 0; from < bytes.length; from = to) {
            to = Math.min(from + Long.BYTES, bytes.length);
            if (to - from == Long.BYTES && (words.getLong(from) & NOT_ASCII) == 0) {
                continue;
            }
            // A piece must not end inside a character.
            while (to < bytes.length && bytes[to] < 0) {
                to++;
            }
            String piece = new String(bytes, from, to - from, UTF_8);
            if (piece.indexOf(REPLACEMENT) >= 0 || Invisible.mayBeIn(piece)) {
                return Optional.empty();
            }
        }
        String start = normalize(new String(bytes, 0, length, UTF_8));
        return Optional.of(start.substring(0, start.lastIndexOf('\n') + 1));
    }

    /** Returns the encoding that SnakeYAML reads from the byte order mark at the start of a file; UTF-8 if it has none. */
    public static Charset charsetOf(byte[] start) {
        try (UnicodeReader reader = new UnicodeReader(new ByteArrayInputStream(start))) {
            // The reader looks for the mark at its first read.
            reader.read(new char[0]);
            return Charset.forName(reader.getEncoding());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String normalize(String text) {
        int start = 0;
        while (start < text.length() && text.charAt(start) == '\uFEFF') {
            start++;
        }
        String bare = text.substring(start);
        // CR CR LF is what a file gets from being converted to Windows line ends twice.
        return bare.indexOf('\r') < 0
                ? bare
                : bare.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', '\n');
    }

    /** Returns whether decoded bytes are text. In any other file, invisible characters can turn up by chance. */
    public static boolean isText(String decoded) {
        return decoded.indexOf(0) < 0 && !(decoded.startsWith("%PDF-") && decoded.indexOf(REPLACEMENT) >= 0);
    }
}
