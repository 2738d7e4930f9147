package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.LimitedInput;
import io.skillregistry.internal.runtime.Scratch;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.eclipse.jgit.lib.AnyObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ProgressMonitor;
import org.eclipse.jgit.transport.PackLock;
import org.eclipse.jgit.transport.PackParser;
import org.eclipse.jgit.transport.PackedObjectInfo;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks a download into an {@link ObjectStore}. JGit parses and checks it, while the pack itself waits in a temporary file.
 * The differences are applied here as streams, because JGit would hold both versions of a file in the heap.
 */
final class PackReader extends PackParser {

    /** Text shrinks to about a fifth in a pack. Without a limit, a small download could fill the disk. */
    private static final int MAX_GROWTH = 8;

    /** An object that is in the store, and where it stands in the pack. */
    private record Stored(long position, ObjectId id, int type) {}

    /** Takes the pack from JGit once its checksum has matched, before JGit turns to the differences. */
    private static final class Received extends IOException {}

    private final Blobs blobs;
    private final long maxSize;
    private final long sizeBefore;
    private final Inflater inflater = new Inflater();

    /** Unlike the JDK's SHA-1, JGit's refuses content that was made to collide with other content. */
    private final ObjectInserter ids = new ObjectInserter.Formatter();

    private final Deque<Stored> stored = new ArrayDeque<>();

    /** The positions of the differences that wait, by the position or the id of their base. */
    private final Map<Object, List<Long>> deltas = new HashMap<>();

    private @Nullable RandomAccessFile pack;
    private int type;

    PackReader(ObjectStore store, InputStream download, long maxSize) {
        super(
                store.getObjectDatabase(),
                new LimitedInput(download, maxSize, () -> TooLarge.bytes("the download is", maxSize)));
        this.blobs = store.blobs;
        this.maxSize = maxSize;
        this.sizeBefore = blobs.size();
        setCheckObjectCollisions(false);
    }

    @Override
    public @Nullable PackLock parse(ProgressMonitor receiving, ProgressMonitor resolving) throws IOException {
        try (Scratch scratch = new Scratch();
                RandomAccessFile file =
                        new RandomAccessFile(scratch.folder().resolve("pack").toFile(), "rw")) {
            pack = file;
            try {
                super.parse(receiving, resolving);
            } catch (Received expected) {
                unpack();
            }
            return null;
        } finally {
            inflater.end();
        }
    }

    private void unpack() throws IOException {
        for (Stored whole : stored) {
            store(inflate(whole.position()), ObjectStore.key(whole.id(), whole.type()));
        }
        // A thin pack leaves out the bases that the store had before.
        for (Object base : deltas.keySet()) {
            for (int kind = Constants.OBJ_COMMIT; kind <= Constants.OBJ_TAG; kind++) {
                if (base instanceof ObjectId id && blobs.has(ObjectStore.key(id, kind))) {
                    stored.add(new Stored(-1, id, kind));
                }
            }
        }
        for (Stored base; (base = stored.poll()) != null; ) {
            for (Object key : List.of(base.position(), base.id())) {
                for (long position : Objects.requireNonNullElse(deltas.remove(key), List.<Long>of())) {
                    stored.push(apply(position, base));
                }
            }
        }
        if (!deltas.isEmpty()) {
            throw DeltaInput.damaged();
        }
    }

    private Stored apply(long position, Stored base) throws IOException {
        String baseKey = ObjectStore.key(base.id(), base.type());
        DeltaInput content = new DeltaInput(inflate(position), blobs, baseKey);
        checkSize(base.type(), content.size);
        ObjectId id = ids.idFor(base.type(), content.size, content);
        store(new DeltaInput(inflate(position), blobs, baseKey), ObjectStore.key(id, base.type()));
        if (base.type() != Constants.OBJ_BLOB) {
            verifySafeObject(id, base.type(), blobs.read(ObjectStore.key(id, base.type())));
        }
        return new Stored(position, id, base.type());
    }

    /** Opens the data of the object at a position, which follows its kind, its size and any base. */
    private InputStream inflate(long position) throws IOException {
        requireNonNull(pack).seek(position);
        InputStream in = new BufferedInputStream(Channels.newInputStream(pack.getChannel()), 1024);
        int kind = skipNumber(in) >> 4 & 7;
        if (kind == Constants.OBJ_OFS_DELTA) {
            skipNumber(in);
        }
        in.skipNBytes(kind == Constants.OBJ_REF_DELTA ? Constants.OBJECT_ID_LENGTH : 0);
        inflater.reset();
        return new InflaterInputStream(in, inflater, 4096);
    }

    /** Returns the first byte of a number, in which the top bit of each byte says that another follows. */
    private static int skipNumber(InputStream in) throws IOException {
        int first = in.read();
        for (int next = first; next >= 0x80; ) {
            next = in.read();
        }
        return first;
    }

    private void store(InputStream content, String key) throws IOException {
        long room = MAX_GROWTH * maxSize - (blobs.size() - sizeBefore);
        blobs.put(
                new LimitedInput(
                        content,
                        room,
                        () -> new TooLarge("the download unpacks to more than " + MAX_GROWTH
                                + " times max-size; remove large files, or raise max-size")),
                () -> key);
    }

    /** Only a file is streamed. A folder's list of entries is read whole. */
    private void checkSize(int kind, long size) throws TooLarge {
        if (size < 0 || size > maxSize) {
            throw TooLarge.bytes("a file is", maxSize);
        }
        if (kind != Constants.OBJ_BLOB && size > TooLarge.roomFor(10)) {
            throw new TooLarge("a folder has more entries than the heap holds; split it, or raise -Xmx");
        }
    }

    @Override
    protected void onPackHeader(long count) throws TooLarge {
        if (count > TooLarge.roomFor(500)) {
            throw new TooLarge("the download has " + count
                    + " files and folders, which is more than the heap holds; remove some, or raise -Xmx");
        }
    }

    @Override
    protected void onBeginWholeObject(long position, int kind, long size) throws TooLarge {
        checkSize(kind, size);
        type = kind;
    }

    @Override
    protected void onEndWholeObject(PackedObjectInfo object) {
        stored.add(new Stored(object.getOffset(), object, type));
    }

    @Override
    protected void onBeginOfsDelta(long position, long base, long size) throws TooLarge {
        await(base, position, size);
    }

    @Override
    protected void onBeginRefDelta(long position, AnyObjectId base, long size) throws TooLarge {
        await(base.copy(), position, size);
    }

    private void await(Object base, long position, long size) throws TooLarge {
        checkSize(Constants.OBJ_BLOB, size);
        deltas.computeIfAbsent(base, key -> new ArrayList<>(1)).add(position);
    }

    @Override
    protected void onStoreStream(byte[] bytes, int offset, int length) throws IOException {
        requireNonNull(pack).write(bytes, offset, length);
    }

    @Override
    protected void onPackFooter(byte[] hash) throws Received {
        throw new Received();
    }

    @Override
    protected void onInflatedObjectData(PackedObjectInfo object, int kind, byte[] data) {}

    @Override
    protected void onObjectHeader(Source source, byte[] bytes, int offset, int length) {}

    @Override
    protected void onObjectData(Source source, byte[] bytes, int offset, int length) {}

    // JGit would call the rest only to apply the differences.

    @Override
    protected ObjectTypeAndSize seekDatabase(PackedObjectInfo object, ObjectTypeAndSize info) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected ObjectTypeAndSize seekDatabase(UnresolvedDelta delta, ObjectTypeAndSize info) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected int readDatabase(byte[] bytes, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected boolean checkCRC(int expected) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected boolean onAppendBase(int kind, byte[] data, PackedObjectInfo object) {
        throw new UnsupportedOperationException();
    }

    @Override
    protected void onEndThinPack() {}
}
