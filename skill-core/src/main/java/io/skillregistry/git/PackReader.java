package io.skillregistry.git;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.LimitedInput;
import io.skillregistry.internal.runtime.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.eclipse.jgit.lib.AnyObjectId;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ProgressMonitor;
import org.eclipse.jgit.transport.PackLock;
import org.eclipse.jgit.transport.PackParser;
import org.eclipse.jgit.transport.PackedObjectInfo;
import org.jspecify.annotations.Nullable;

/** Unpacks a download into an {@link ObjectStore}. JGit parses and checks it, while the pack itself waits in a temporary file. */
final class PackReader extends PackParser {

    /** Text shrinks to about a fifth in a pack. Without a limit, a small download could fill the disk. */
    private static final int MAX_GROWTH = 8;

    private final Blobs blobs;
    private final long maxSize;
    private final long sizeBefore;

    /** The files that came whole. JGit hands over the bytes of every other object. */
    private final List<PackedObjectInfo> files = new ArrayList<>();

    private @Nullable RandomAccessFile pack;
    private int type;

    PackReader(ObjectStore store, InputStream download, long maxSize) {
        super(
                store.getObjectDatabase(),
                new LimitedInput(download, maxSize, () -> TooLarge.bytes("the download is", maxSize)));
        this.blobs = store.blobs;
        this.maxSize = maxSize;
        this.sizeBefore = blobs.size();
        setMaxObjectSizeLimit(maxSize);
        setCheckObjectCollisions(false);
    }

    @Override
    public @Nullable PackLock parse(ProgressMonitor receiving, ProgressMonitor resolving) throws IOException {
        Inflater inflater = new Inflater();
        try (Scratch scratch = new Scratch();
                RandomAccessFile file =
                        new RandomAccessFile(scratch.folder().resolve("pack").toFile(), "rw")) {
            pack = file;
            super.parse(receiving, resolving);
            for (PackedObjectInfo each : files) {
                file.seek(each.getOffset());
                InputStream in = Channels.newInputStream(file.getChannel());
                // The top bit of each byte of an object's header says that another follows.
                for (int header = 0x80; header >= 0x80; ) {
                    header = in.read();
                }
                inflater.reset();
                store(each, Constants.OBJ_BLOB, new InflaterInputStream(in, inflater, 8192));
            }
            return null;
        } finally {
            inflater.end();
        }
    }

    private void store(AnyObjectId id, int kind, InputStream content) throws IOException {
        long room = MAX_GROWTH * maxSize - (blobs.size() - sizeBefore);
        blobs.put(
                new LimitedInput(
                        content,
                        room,
                        () -> new TooLarge("the download unpacks to more than " + MAX_GROWTH
                                + " times max-size; remove large files, or raise max-size")),
                () -> ObjectStore.key(id, kind));
    }

    @Override
    protected void onInflatedObjectData(PackedObjectInfo object, int kind, byte[] data) throws IOException {
        store(object, kind, new ByteArrayInputStream(data));
    }

    @Override
    protected void onBeginWholeObject(long position, int kind, long size) {
        type = kind;
    }

    @Override
    protected void onEndWholeObject(PackedObjectInfo object) {
        if (type == Constants.OBJ_BLOB) {
            files.add(object);
        }
    }

    @Override
    protected void onStoreStream(byte[] bytes, int offset, int length) throws IOException {
        requireNonNull(pack).write(bytes, offset, length);
    }

    @Override
    protected ObjectTypeAndSize seekDatabase(PackedObjectInfo object, ObjectTypeAndSize info) throws IOException {
        requireNonNull(pack).seek(object.getOffset());
        return readObjectHeader(info);
    }

    @Override
    protected ObjectTypeAndSize seekDatabase(UnresolvedDelta delta, ObjectTypeAndSize info) throws IOException {
        requireNonNull(pack).seek(delta.getOffset());
        return readObjectHeader(info);
    }

    @Override
    protected int readDatabase(byte[] bytes, int offset, int length) throws IOException {
        return requireNonNull(pack).read(bytes, offset, length);
    }

    /** The temporary file is private, and each object is named by the hash of what was read. */
    @Override
    protected boolean checkCRC(int expected) {
        return true;
    }

    /** The base of a difference is in the store already. */
    @Override
    protected boolean onAppendBase(int kind, byte[] data, PackedObjectInfo object) {
        return false;
    }

    @Override
    protected void onEndThinPack() {}

    @Override
    protected void onPackHeader(long count) {}

    @Override
    protected void onPackFooter(byte[] hash) {}

    @Override
    protected void onObjectHeader(Source source, byte[] bytes, int offset, int length) {}

    @Override
    protected void onObjectData(Source source, byte[] bytes, int offset, int length) {}

    @Override
    protected void onBeginOfsDelta(long position, long base, long size) {}

    @Override
    protected void onBeginRefDelta(long position, AnyObjectId base, long size) {}
}
