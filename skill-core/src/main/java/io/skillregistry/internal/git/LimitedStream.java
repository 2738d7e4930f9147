package io.skillregistry.internal.git;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;

/** Ends a download that passes a size, or whose thread was interrupted, which a socket does not notice by itself. */
final class LimitedStream extends FilterInputStream {

    private final long maxSize;
    private long count;

    LimitedStream(InputStream in, long maxSize) {
        super(in);
        this.maxSize = maxSize;
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        add(1);
        return next;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int read = in.read(bytes, offset, length);
        add(Math.max(read, 0));
        return read;
    }

    private void add(int bytes) throws IOException {
        checkInterrupt();
        count += bytes;
        if (count > maxSize) {
            throw TooLarge.bytes("the download is", maxSize);
        }
    }

    static void checkInterrupt() throws InterruptedIOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the fetch was stopped");
        }
    }
}
