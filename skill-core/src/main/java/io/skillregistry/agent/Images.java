package io.skillregistry.agent;

import io.skillregistry.agent.BuiltInTool.Mistake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Set;

/** The images that {@code Read} shows in one turn. A provider refuses the whole request if one of these limits is passed. */
final class Images {

    private static final int MOST = 20;
    private static final int LONGEST_SIDE = 8000;
    private static final long MOST_BYTES = 16 << 20;

    /** These two kinds are the ones that every provider takes. */
    static final Set<String> TYPES = Set.of("image/png", "image/jpeg");

    private final long largest;
    private int count;
    private long bytes;

    Images(long largest) {
        this.largest = largest;
    }

    boolean areShown() {
        return largest > 0;
    }

    Tool.Image read(String type, InputStream in) throws IOException {
        byte[] data = in.readNBytes((int) largest + 1);
        if (!areShown()) {
            throw new Mistake(
                    "That is an image, and you cannot be shown images. Examine it with Bash, or go on without it.");
        } else if (data.length > largest || longestSide(type, ByteBuffer.wrap(data)) > LONGEST_SIDE) {
            throw new Mistake("The image is over the limit of " + largest + " bytes or " + LONGEST_SIDE
                    + " pixels a side. Make a smaller copy with Bash, and read that.");
        } else if (count == MOST || bytes + data.length > MOST_BYTES) {
            throw new Mistake("No more images can be shown in this turn. Go on with those that you have seen.");
        }
        count++;
        bytes += data.length;
        return new Tool.Image(type, data);
    }

    /** ImageIO would need the module java.desktop, which small runtimes leave out. */
    private static int longestSide(String type, ByteBuffer data) {
        if (type.equals("image/png")) {
            return data.limit() < 24 ? 0 : Math.max(data.getInt(16), data.getInt(20));
        }
        // Each segment of a JPEG starts with its marker and its length. Those from FFC0 to FFC2 hold the size.
        for (int at = 2; at + 9 <= data.limit(); at += 2 + data.getChar(at + 2)) {
            if (data.getChar(at) >= 0xFFC0 && data.getChar(at) <= 0xFFC2) {
                return Math.max(data.getChar(at + 5), data.getChar(at + 7));
            }
        }
        return 0;
    }
}
