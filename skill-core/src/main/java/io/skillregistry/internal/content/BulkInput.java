package io.skillregistry.internal.content;

import java.io.IOException;
import java.io.InputStream;

/** A stream that needs to implement only the read of many bytes. */
public abstract class BulkInput extends InputStream {

    @Override
    public abstract int read(byte[] bytes, int offset, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
}
