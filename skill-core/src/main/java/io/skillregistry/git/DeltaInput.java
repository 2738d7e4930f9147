package io.skillregistry.git;

import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.BulkInput;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The bytes of an object that a pack gives as a difference from another. Neither of the two is ever held in the heap. */
final class DeltaInput extends BulkInput {
    private final DataInputStream instructions;
    private final Blobs blobs;
    private final String base;

    /** The size of the result. */
    final long size;

    private long done;
    private InputStream piece = InputStream.nullInputStream();
    private int pieceLeft;

    /** Takes a delta as gitformat-pack(5) lays it out, and the id of its base in the blobs. */
    DeltaInput(InputStream delta, Blobs blobs, String base) throws IOException {
        this.instructions = new DataInputStream(new BufferedInputStream(delta));
        this.blobs = blobs;
        this.base = base;
        if (readSize() != blobs.size(base)) {
            throw damaged();
        }
        this.size = readSize();
    }

    private long readSize() throws IOException {
        long value = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = instructions.readUnsignedByte();
            value |= (long) (next & 0x7F) << shift;
        }
        return value;
    }

    /** Reads a little-endian number, of which only the bytes that have a bit in the mask were sent. */
    private long readSparse(int mask) throws IOException {
        long value = 0;
        for (int i = 0; i < 4; i++) {
            value |= (mask >> i & 1) == 0 ? 0 : (long) instructions.readUnsignedByte() << (8 * i);
        }
        return value;
    }

    /** An instruction either copies a range of the base, or is followed by new bytes. */
    private void nextPiece() throws IOException {
        int instruction = instructions.readUnsignedByte();
        piece = instructions;
        pieceLeft = instruction;
        if (instruction >= 0x80) {
            piece = blobs.open(base);
            piece.skipNBytes(readSparse(instruction & 0x0F));
            int length = (int) readSparse(instruction >> 4 & 0x07);
            pieceLeft = length == 0 ? 0x10000 : length;
        }
        if (pieceLeft == 0 || pieceLeft > size - done) {
            throw damaged();
        }
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (done == size) {
            return -1;
        }
        if (pieceLeft == 0) {
            nextPiece();
        }
        int count = piece.read(bytes, offset, Math.min(length, pieceLeft));
        if (count < 0) {
            throw damaged();
        }
        pieceLeft -= count;
        done += count;
        return count;
    }

    static IOException damaged() {
        return new IOException("the download holds a difference that fits no file");
    }
}
