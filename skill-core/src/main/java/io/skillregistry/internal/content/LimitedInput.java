package io.skillregistry.internal.content;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.function.Supplier;

/** Ends a read that passes a size, or whose thread was interrupted, which a socket does not notice by itself. */
public final class LimitedInput extends BulkInput {

    private final InputStream in;
    private final Supplier<IOException> pastLimit;
    private long room;

    public LimitedInput(InputStream in, long limit, Supplier<IOException> pastLimit) {
        this.in = in;
        this.room = limit;
        this.pastLimit = pastLimit;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int read = in.read(bytes, offset, length);
        room -= Math.max(read, 0);
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the read was stopped");
        }
        if (room < 0) {
            throw pastLimit.get();
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
