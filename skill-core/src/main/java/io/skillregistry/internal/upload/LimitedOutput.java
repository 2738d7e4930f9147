package io.skillregistry.internal.upload;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;

/** Counts the bytes that are really written, since the sizes that a zip declares can be false. */
final class LimitedOutput extends OutputStream {

    private final OutputStream out;
    private final Supplier<IOException> pastLimit;
    private long room;

    LimitedOutput(OutputStream out, long limit, Supplier<IOException> pastLimit) {
        this.out = out;
        this.room = limit;
        this.pastLimit = pastLimit;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        room -= length;
        if (room < 0) {
            throw pastLimit.get();
        }
        out.write(bytes, offset, length);
    }
}
