package io.skillregistry.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Optional;

/**
 * At most 64 KiB of a text file, in whole characters.
 *
 * @param next the byte offset of the following page, or -1 at the end of the file
 */
record TextPage(String text, long next) {

    static final int BYTES = 64 * 1024;
    private static final int SNIFFED = 8 * 1024;

    /**
     * Returns the page at a byte offset, or nothing if the file is not text.
     *
     * @throws java.io.EOFException if the offset is past the end
     */
    static Optional<TextPage> read(InputStream file, long offset) throws IOException {
        InputStream in = new BufferedInputStream(file);
        in.mark(SNIFFED);
        Optional<Charset> sniffed = charset(in.readNBytes(SNIFFED));
        if (sniffed.isEmpty()) {
            return Optional.empty();
        }
        Charset charset = sniffed.get();
        long start = charset.equals(UTF_16LE) || charset.equals(UTF_16BE) ? offset & ~1L : offset;
        in.reset();
        in.skipNBytes(start);
        ByteBuffer bytes = ByteBuffer.wrap(in.readNBytes(BYTES));
        boolean more = in.read() >= 0;
        // A model may make up an offset that falls inside a character.
        while (charset.equals(UTF_8) && bytes.hasRemaining() && (bytes.get(bytes.position()) & 0xC0) == 0x80) {
            bytes.get();
        }
        CharBuffer chars = CharBuffer.allocate(bytes.remaining());
        // Unless the file ends here, the decoder leaves half a character in the buffer, for the next page.
        charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .decode(bytes, chars, !more);
        String text = chars.flip().toString();
        if (text.indexOf('\0') >= 0) {
            return Optional.empty();
        }
        return Optional.of(new TextPage(
                start == 0 && text.startsWith("\uFEFF") ? text.substring(1) : text,
                more ? start + bytes.position() : -1));
    }

    /** Knows the encodings that a SKILL.md may have. */
    private static Optional<Charset> charset(byte[] head) {
        int mark = head.length < 2 ? 0 : ByteBuffer.wrap(head).getChar();
        if (mark == 0xFFFE || mark == 0xFEFF) {
            return Optional.of(mark == 0xFFFE ? UTF_16LE : UTF_16BE);
        }
        boolean utf8 = !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(head), CharBuffer.allocate(head.length), head.length < SNIFFED)
                .isError();
        for (byte each : head) {
            if (each == 0 || (!utf8 && each > 0 && each < ' ' && !Character.isWhitespace(each))) {
                return Optional.empty();
            }
        }
        return Optional.of(utf8 ? UTF_8 : Charset.forName("windows-1252"));
    }
}
