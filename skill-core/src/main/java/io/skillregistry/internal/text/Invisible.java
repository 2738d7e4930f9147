package io.skillregistry.internal.text;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the characters that a model reads and a person does not see: tag characters, bidirectional overrides, and runs
 * of zero-width characters or variation selectors. What real writing needs stays: the three subdivision flags, one or
 * two joiners or marks, as in emoji and Persian, and one selector after the character that it varies.
 */
public final class Invisible {
    /** Says what was found and what to do, after a subject such as "The file". */
    public static final String FOUND =
            " holds invisible characters, which a model could read and a reviewer cannot see. No model is sent them. Remove them.";

    private static final int BLACK_FLAG = 0x1F3F4;
    private static final List<String> FLAGS = List.of("gbeng\u007F", "gbsct\u007F", "gbwls\u007F");

    /** Single zero-width characters inside more ASCII words than this are a run that has been spread out. */
    private static final int MOST_IN_WORDS = 16;

    private Invisible() {}

    /** Returns the text without them; the same object if it has none. */
    public static String strip(String text) {
        BitSet hidden = find(text);
        if (hidden.isEmpty()) {
            return text;
        }
        StringBuilder visible = new StringBuilder(text.length());
        for (int i = hidden.nextClearBit(0); i < text.length(); i = hidden.nextClearBit(i + 1)) {
            visible.append(text.charAt(i));
        }
        return visible.toString();
    }

    /** Returns the index of the first, or -1. */
    public static int indexIn(String text) {
        return find(text).nextSetBit(0);
    }

    /** Returns false if no text that holds this piece can have one in it. The piece must not split a run. */
    static boolean mayBeIn(String piece) {
        for (int i = 0; i < piece.length(); i++) {
            if (isInvisible(piece.codePointAt(i))
                    && !(piece.charAt(i) == 0xFE0F
                            && i > 0
                            && piece.charAt(i - 1) >= 0x2000
                            && !isInvisible(piece.charAt(i - 1)))) {
                return true;
            }
        }
        return false;
    }

    private static BitSet find(String text) {
        BitSet hidden = new BitSet(0);
        BitSet inWords = new BitSet(0);
        for (int start = 0; start < text.length(); start++) {
            int end = start;
            while (end < text.length() && text.charAt(end) >= 0xAD && isInvisible(text.codePointAt(end))) {
                end = text.offsetByCodePoints(end, 1);
            }
            if (end > start) {
                int base = start == 0 ? ' ' : text.codePointBefore(start);
                if (!isWriting(base, text.substring(start, end))) {
                    hidden.set(start, end);
                } else if (base < 0x80 && Character.isLetter(base) && (text.charAt(start) != 0xAD || end > start + 1)) {
                    inWords.set(start, end);
                }
                start = end;
            }
        }
        if (inWords.cardinality() > MOST_IN_WORDS) {
            hidden.or(inWords);
        }
        return hidden;
    }

    /** Returns whether real writing puts this run after that character. */
    private static boolean isWriting(int base, String run) {
        if (run.length() > 12) {
            return false;
        }
        int[] points = run.codePoints().toArray();
        if (base == BLACK_FLAG && Arrays.stream(points).allMatch(c -> c >= 0xE0000 && c <= 0xE007F)) {
            return FLAGS.contains(
                    new String(Arrays.stream(points).map(c -> c - 0xE0000).toArray(), 0, points.length));
        }
        if (points.length == 1 && points[0] >= 0xE0100 && points[0] <= 0xE01EF) {
            return Character.isIdeographic(base);
        }
        if (points.length == 1 && points[0] >= 0xFE00 && points[0] <= 0xFE0D) {
            return base >= 0x1000;
        }
        return points.length <= 2 && Arrays.stream(points).allMatch(Invisible::isOrdinary);
    }

    private static boolean isOrdinary(int c) {
        return c <= 0x200F || (c >= 0x2060 && c <= 0x2064) || c == 0xFE0E || c == 0xFE0F || c == 0xFEFF || c == 0x3164;
    }

    /** Unicode's default ignorable code points, which Java has no property for, and the annotation marks. */
    static boolean isInvisible(int c) {
        return c < 0x200B
                ? c == 0xAD
                        || c == 0x34F
                        || c == 0x61C
                        || c == 0x115F
                        || c == 0x1160
                        || c == 0x17B4
                        || c == 0x17B5
                        || (c >= 0x180B && c <= 0x180F)
                : c <= 0x200F
                        || (c >= 0x202A && c <= 0x202E)
                        || (c >= 0x2060 && c <= 0x206F)
                        || c == 0x3164
                        || (c >= 0xFE00 && c <= 0xFE0F)
                        || c == 0xFEFF
                        || c == 0xFFA0
                        || (c >= 0xFFF0 && c <= 0xFFFB)
                        || (c >= 0x1BCA0 && c <= 0x1BCA3)
                        || (c >= 0x1D173 && c <= 0x1D17A)
                        || (c >= 0xE0000 && c <= 0xE0FFF);
    }
}
