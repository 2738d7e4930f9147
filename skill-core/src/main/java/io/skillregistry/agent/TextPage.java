package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.text.DecodedText;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * At most 64 KiB of a text file, in whole characters.
 *
 * @param next the byte offset of the following page, or -1 at the end of the file
 * @param malformed whether some of the page's bytes are not valid in the file's encoding
 */
record TextPage(String text, long next, boolean malformed) {

    private static final int BYTES = 64 * 1024;

    /** A page ends this many bytes early at most, so as not to split a character or a line end. */
    private static final int SLACK = 8;

    /**
     * Returns the page at a byte offset, or nothing if the file is not text.
     *
     * @throws java.io.EOFException if the offset is past the end
     */
    static Optional<TextPage> read(InputStream file, long offset) throws IOException {
        InputStream in = new BufferedInputStream(file);
        in.mark(SLACK);
        byte[] head = in.readNBytes(4);
        in.reset();
        // Each page of a UTF-16 file needs the file's byte order mark in front, to be decoded as the file is.
        byte[] mark = Arrays.copyOf(head, DecodedText.charsetOf(head).equals(UTF_8) ? 0 : 2);
        long start = mark.length == 0 ? offset : offset & ~1L;
        in.skipNBytes(start);
        byte[] bytes = in.readNBytes(BYTES + 2);

        // A model may make up an offset that falls inside a character.
        int from = 0;
        while (start > 0 && from < Math.min(bytes.length, SLACK) && continuesCharacter(bytes, from, mark)) {
            from += mark.length == 0 ? 1 : 2;
        }
        int to = Math.min(bytes.length, BYTES);
        while (to < bytes.length
                && to > BYTES - SLACK
                && (continuesCharacter(bytes, to, mark) || unit(bytes, to, mark) == '\n')) {
            to -= mark.length == 0 ? 1 : 2;
        }
        DecodedText page = DecodedText.of(ByteBuffer.allocate(mark.length + to - from)
                .put(mark)
                .put(bytes, from, to - from)
                .array());
        boolean malformed = page.malformedLine() > 0;
        boolean binary =
                page.text().chars().anyMatch(c -> c == 0 || (malformed && c < ' ' && !Character.isWhitespace(c)));
        return binary
                ? Optional.empty()
                : Optional.of(new TextPage(page.text(), to < bytes.length ? start + to : -1, malformed));
    }

    private static boolean continuesCharacter(byte[] bytes, int at, byte[] mark) {
        int unit = unit(bytes, at, mark);
        return mark.length == 0 ? (unit & 0xC0) == 0x80 : Character.isLowSurrogate((char) unit);
    }

    /** Returns the byte at an index, or in UTF-16 the two bytes that start there. */
    private static int unit(byte[] bytes, int at, byte[] mark) {
        if (mark.length == 0 || at + 1 == bytes.length) {
            return bytes[at] & 0xFF;
        }
        char bigEndian = ByteBuffer.wrap(bytes).getChar(at);
        return mark[0] == (byte) 0xFE ? bigEndian : Character.reverseBytes(bigEndian);
    }
}
