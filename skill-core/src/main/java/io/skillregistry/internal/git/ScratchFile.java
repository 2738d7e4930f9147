package io.skillregistry.internal.git;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.eclipse.jgit.internal.storage.dfs.DfsOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file that is written once and then mapped into memory. It loses its name as soon as it is opened, so no
 * other process can change it and a kill leaves nothing behind. The system frees it when the mapping is collected, which
 * keeps an old commit readable for exactly as long as something refers to it.
 */
final class ScratchFile extends DfsOutputStream {

    private final FileChannel file;
    private @Nullable ByteBuffer content;

    ScratchFile() throws IOException {
        file = FileChannel.open(Files.createTempFile("skills-git", null), READ, WRITE, DELETE_ON_CLOSE);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, length);
        while (buffer.hasRemaining()) {
            file.write(buffer);
        }
    }

    @Override
    public int read(long position, ByteBuffer buffer) throws IOException {
        return file.read(buffer, position);
    }

    /** Ends the writing, and returns what was written. */
    ByteBuffer content() throws IOException {
        if (content == null) {
            try (file) {
                content = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            }
        }
        return content;
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            content();
        }
    }
}
