package io.skillregistry.internal.git;

import java.nio.ByteBuffer;
import org.eclipse.jgit.internal.storage.dfs.ReadableChannel;

/** Lets JGit read a buffer as a file. Unlike a file's channel, it is not closed when a reading thread is interrupted. */
final class BufferChannel implements ReadableChannel {

    private final ByteBuffer content;

    BufferChannel(ByteBuffer content) {
        this.content = content.duplicate();
    }

    @Override
    public int read(ByteBuffer target) {
        if (!content.hasRemaining()) {
            return -1;
        }
        int count = Math.min(target.remaining(), content.remaining());
        target.put(content.slice(content.position(), count));
        content.position(content.position() + count);
        return count;
    }

    @Override
    public long position() {
        return content.position();
    }

    @Override
    public void position(long position) {
        content.position((int) Math.min(position, size()));
    }

    @Override
    public long size() {
        return content.limit();
    }

    @Override
    public int blockSize() {
        return 0;
    }

    @Override
    public void setReadAheadBytes(int count) {}

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public void close() {}
}
