package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.skillregistry.agent.BuiltInTool.Mistake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The images that {@code Read} shows in one turn. A provider refuses the whole request if one of these limits is passed. */
final class Images {

    private static final int MOST = 20;
    private static final int LONGEST_SIDE = 8000;
    private static final long MOST_BYTES = 16 << 20;

    private static final String PNG = "image/png";

    private final long largest;
    private int count;
    private long bytes;

    Images(long largest) {
        this.largest = largest;
    }

    boolean areShown() {
        return largest > 0;
    }

    /** Returns the type of a file that starts so, if it is one of the two that every provider takes. */
    static Optional<String> typeOf(byte[] start) {
        String text = new String(start, ISO_8859_1);
        if (text.startsWith("\u0089PNG")) {
            return Optional.of(PNG);
        }
        return text.startsWith("\u00ff\u00d8\u00ff") ? Optional.of("image/jpeg") : Optional.empty();
    }

    Tool.Image read(String type, InputStream in) throws IOException {
        byte[] data = in.readNBytes((int) largest + 1);
        int side = longestSide(type, data);
        if (!areShown()) {
            throw new Mistake(
                    "That is an image, and you cannot be shown images. Examine it with Bash, or go on without it.");
        } else if (data.length > largest || side > LONGEST_SIDE) {
            throw new Mistake("The image is over the limit of " + largest + " bytes or " + LONGEST_SIDE
                    + " pixels a side. Make a smaller copy with Bash, and read that.");
        } else if (side <= 0) {
            throw new Mistake("The image is damaged or incomplete. Make it again with Bash.");
        } else if (count == MOST || bytes + data.length > MOST_BYTES) {
            throw new Mistake("No more images can be shown in this turn. Go on with those that you have seen.");
        }
        count++;
        bytes += data.length;
        return new Tool.Image(type, data);
    }

    /** Returns 0 for a file that lacks its end. ImageIO would need the module java.desktop, which small runtimes leave out. */
    private static int longestSide(String type, byte[] bytes) {
        ByteBuffer data = ByteBuffer.wrap(bytes);
        String text = new String(bytes, ISO_8859_1);
        if (type.equals(PNG)) {
            return text.lastIndexOf("IEND") < 24 ? 0 : Math.max(data.getInt(16), data.getInt(20));
        }
        int end = text.lastIndexOf("\u00ff\u00d9");
        // Each segment of a JPEG starts with its marker and its length. Those from FFC0 to FFC2 hold the size.
        for (int at = 2; at + 9 <= end; at += 2 + data.getChar(at + 2)) {
            if (data.getChar(at) >= 0xFFC0 && data.getChar(at) <= 0xFFC2) {
                return Math.max(data.getChar(at + 5), data.getChar(at + 7));
            }
        }
        return 0;
    }
}
