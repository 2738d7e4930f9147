package io.skillregistry.internal.git;

import java.nio.ByteBuffer;

/** One git pack and its index. Both are read-only, and are read through duplicates so that threads can share them. */
record Pack(String name, ByteBuffer objects, ByteBuffer index) {

    long size() {
        return (long) objects.capacity() + index.capacity();
    }
}
