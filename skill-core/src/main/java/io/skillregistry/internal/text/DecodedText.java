package io.skillregistry.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;

/**
 * A file's text with {@code \n} line ends and no byte order mark.
 *
 * @param legacyLine the first line with a byte that was not UTF-8 and was read as Windows-1252, or 0
 */
public record Decoded(String text, int legacyLine) {

    /** Decodes UTF-8, or UTF-16 with a byte order mark. */
    public static Decoded of(byte[] bytes, int length) {
        boolean utf16 = length >= 2
                && ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE)
                        || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF));
        String text = new String(bytes, 0, length, utf16 ? UTF_16 : UTF_8);
        return utf16 || text.indexOf('\uFFFD') < 0 ? new Decoded(clean(text), 0) : mixed(bytes, length);
    }

    /** Returns true only if a range that cuts no character in two is UTF-8. It decodes nothing but what is not ASCII. */
    public static boolean isUtf8(byte[] bytes, int from, int to) {
        int at = endOfAscii(bytes, from, to);
        while (at < to) {
            int start = at;
            while (at < to && bytes[at] < 0) {
                at++;
            }
            if (new String(bytes, start, at - start, UTF_8).indexOf('\uFFFD') >= 0) {
                return false;
            }
            at = endOfAscii(bytes, at, to);
        }
        return true;
    }

    private static int endOfAscii(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= 0) {
            at++;
        }
        return at;
    }

    /** Falls back byte by byte, so that one pasted quote mark cannot garble a file of Chinese. */
    private static Decoded mixed(byte[] bytes, int length) {
        Charset windows = Charset.forName("windows-1252");
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, length);
        CharBuffer out = CharBuffer.allocate(length);
        int first = -1;
        while (decoder.decode(in, out, true).isError()) {
            first = first < 0 ? out.position() : first;
            out.put(new String(new byte[] {in.get()}, windows));
        }
        String text = out.flip().toString();
        return new Decoded(clean(text), first < 0 ? 0 : Text.lineAt(clean(text.substring(0, first)), first));
    }

    private static String clean(String text) {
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
}
