package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Hands a zip's entries to an upload. The JDK unpacks them. It does not show which entries are links or how their names
 * are encoded, so that much is read here from the zip's central directory, as PKWARE's APPNOTE.TXT lays it out.
 */
final class ZipReader {

    private static final int END = 0x06054b50;
    private static final int END_SIZE = 22;
    private static final int ZIP64_END = 0x06064b50;
    private static final int ZIP64_END_AND_LOCATOR_SIZE = 56 + 20;
    private static final int ENTRY = 0x02014b50;
    private static final int ENTRY_SIZE = 46;
    private static final int UNICODE_PATH = 0x7075;
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int REGULAR_FILE = 0x8000;
    private static final int LINK = 0xA000;
    private static final int DIRECTORY = 0x4000;
    private static final int DOS_DIRECTORY = 0x10;
    private static final int ENCRYPTED_FLAG = 1;
    private static final int UTF8_FLAG = 0x800;
    private static final int MADE_ON_UNIX = 3;
    private static final int MADE_ON_MACOS = 19;

    /** The encoding of names that the zip format prescribes when they are not UTF-8. */
    private static final Charset CP437 = Charset.forName("IBM437");

    /** One entry of the central directory, with the file type of its Unix mode. */
    private record Entry(ByteBuffer name, int type, boolean isUtf8) {}

    private ZipReader() {}

    static void read(Path file, Upload upload) throws IOException {
        try {
            List<Entry> entries = centralDirectory(file, upload.limits);
            // The JDK takes this encoding for names that are not marked as UTF-8. Any bytes are valid in it.
            try (ZipFile zip = new ZipFile(file.toFile(), CP437)) {
                if (zip.size() != entries.size()) {
                    throw new ZipException("it has two lists of entries");
                }
                // Entries that share their bytes could keep the inflater busy far longer than the zip's size allows.
                if (zip.stream().mapToDouble(ZipEntry::getCompressedSize).sum() > Files.size(file)) {
                    throw new ZipException("its entries overlap");
                }
                // Two entries may have one name, and differ only in their Unicode field. ZipFile tells them apart only
                // if each is opened before the next is listed. Should it mix them up, the checksum refuses the upload.
                Enumeration<? extends ZipEntry> listing = zip.entries();
                for (Entry entry : entries) {
                    ZipEntry listed = listing.nextElement();
                    add(listed, entry, upload, () -> checked(zip.getInputStream(listed), listed));
                }
            }
        } catch (EOFException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new ZipException(Text.reason(e));
        }
    }

    private static void add(ZipEntry listed, Entry entry, Upload upload, Upload.Opener content) throws IOException {
        String name = name(listed, entry, upload.limits.zipCharset());
        boolean isFolder = name.endsWith("/") || name.endsWith("\\") || entry.type() == DIRECTORY;
        boolean plain = entry.type() == REGULAR_FILE || entry.type() == DIRECTORY;
        if (!(isFolder && plain && (name.equals("/") || FileNames.split(name).isPresent()))) {
            upload.add(name, plain ? Node.Kind.FILE : entry.type() == LINK ? Node.Kind.LINK : Node.Kind.OTHER, content);
        }
    }

    /** A name is UTF-8 if the zip says so. Tools on Unix write UTF-8 without saying so, and those on Windows the local code page. */
    private static String name(ZipEntry listed, Entry entry, @Nullable Charset codePage) throws Upload.Unusable {
        byte[] bytes = entry.name().array();
        Optional<String> name = unicodePath(listed, bytes)
                .flatMap(field -> decode(field, UTF_8))
                .or(() -> decode(bytes, entry.isUtf8() ? UTF_8 : US_ASCII))
                .or(() -> Optional.ofNullable(codePage).flatMap(charset -> decode(bytes, charset)));
        if (name.isEmpty()) {
            String shown = Text.quote(listed.getName().replaceAll("[^ -~]", "?"));
            throw new Upload.Unusable("The zip does not state how the name " + shown + " is encoded"
                    + (codePage == null ? "" : ", and it is not " + codePage.name())
                    + ". Zip it again with UTF-8 names, or set skills.repository.zip-charset to the code page of the"
                    + " system that made it, such as GBK, windows-31j or IBM437.");
        }
        return name.get();
    }

    private static Optional<String> decode(byte[] bytes, Charset charset) {
        try {
            return Optional.of(
                    charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /**
     * Some Windows tools write the name in a local code page, and again in UTF-8 in an extra field. The field holds its
     * version, 1, and a checksum of the first name, which no longer matches if another tool has renamed the entry.
     */
    private static Optional<byte[]> unicodePath(ZipEntry listed, byte[] name) {
        byte[] extra = listed.getExtra() == null ? new byte[0] : listed.getExtra();
        ByteBuffer fields = ByteBuffer.wrap(extra).order(ByteOrder.LITTLE_ENDIAN);
        CRC32 checksum = new CRC32();
        checksum.update(name);
        for (int at = 0; at + 4 <= extra.length; at += 4 + fields.getChar(at + 2)) {
            if (fields.getChar(at) == UNICODE_PATH
                    && fields.getChar(at + 2) > 5
                    && fields.get(at + 4) == 1
                    && fields.getInt(at + 5) == (int) checksum.getValue()) {
                return Optional.of(Arrays.copyOfRange(extra, at + 9, at + 4 + fields.getChar(at + 2)));
            }
        }
        return Optional.empty();
    }

    /** ZipFile does not compare an entry's checksum with its bytes. */
    private static InputStream checked(InputStream in, ZipEntry listed) {
        return new CheckedInputStream(in, new CRC32()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = super.read(bytes, offset, length);
                if (count < 0 && getChecksum().getValue() != listed.getCrc()) {
                    throw new ZipException(Text.quote(listed.getName()) + " does not match its checksum");
                }
                return count;
            }
        };
    }

    private static List<Entry> centralDirectory(Path path, UploadLimits limits) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            // The end record is followed by a comment of up to 64 KiB.
            long tailStart = Math.max(0, file.length() - 0xFFFF - END_SIZE - ZIP64_END_AND_LOCATOR_SIZE);
            ByteBuffer tail = read(file, tailStart, file.length() - tailStart);
            int end = tail.limit() - END_SIZE;
            while (end >= 0 && !(tail.getInt(end) == END && isRealEnd(file, tailStart + end))) {
                end--;
            }
            if (end < 0) {
                throw new ZipException("its list of entries is missing");
            }
            int zip64 = end - ZIP64_END_AND_LOCATOR_SIZE;
            boolean isZip64 = zip64 >= 0 && tail.getInt(zip64) == ZIP64_END;
            long size = isZip64 ? tail.getLong(zip64 + 40) : Integer.toUnsignedLong(tail.getInt(end + 12));
            long start = tailStart + (isZip64 ? zip64 : end) - size;
            if (size < 0 || start < 0) {
                throw new ZipException("its list of entries is cut off");
            }
            // ZipFile holds this list in memory. The allowance leaves room for folders and for files that are left out.
            if (size > (1 << 20) + 4096L * limits.files()) {
                throw Upload.Unusable.pastLimit("far more than " + limits.files() + " entries", "files");
            }
            return entries(read(file, start, size));
        }
    }

    /**
     * A comment may hold the signature of the end record. As for the JDK, a record is the real one if its comment ends
     * with the file or, since some tools pad a zip, if the list of entries is where it says.
     */
    private static boolean isRealEnd(RandomAccessFile file, long at) throws IOException {
        ByteBuffer end = read(file, at, END_SIZE);
        long start = at - Integer.toUnsignedLong(end.getInt(12));
        return at + END_SIZE + end.getChar(20) == file.length()
                || (start >= 0 && read(file, start, 4).getInt() == ENTRY);
    }

    private static List<Entry> entries(ByteBuffer directory) throws Upload.Unusable {
        List<Entry> entries = new ArrayList<>();
        for (int at = 0; at < directory.limit(); ) {
            boolean isUnix = directory.get(at + 5) == MADE_ON_UNIX || directory.get(at + 5) == MADE_ON_MACOS;
            int flags = directory.getChar(at + 8);
            int method = directory.getChar(at + 10);
            int attributes = directory.getInt(at + 38);
            byte[] name = new byte[directory.getChar(at + 28)];
            directory.get(at + ENTRY_SIZE, name);
            if ((flags & ENCRYPTED_FLAG) != 0) {
                throw new Upload.Unusable("The zip is encrypted. Zip it again without a password.");
            }
            if (method != ZipEntry.STORED && method != ZipEntry.DEFLATED) {
                throw new Upload.Unusable("The zip is compressed by a method such as Deflate64, bzip2 or LZMA, which"
                        + " cannot be read. Zip it again with the method Deflate.");
            }
            // The attributes hold a mode in their upper half only if the entry was made on a Unix, and not always then.
            int mode = isUnix ? (attributes >>> 16) & FILE_TYPE_BITS : 0;
            int type = mode != 0 ? mode : (attributes & DOS_DIRECTORY) != 0 ? DIRECTORY : REGULAR_FILE;
            entries.add(new Entry(ByteBuffer.wrap(name), type, isUnix || (flags & UTF8_FLAG) != 0));
            at += ENTRY_SIZE + name.length + directory.getChar(at + 30) + directory.getChar(at + 32);
        }
        return entries;
    }

    private static ByteBuffer read(RandomAccessFile file, long start, long size) throws IOException {
        byte[] bytes = new byte[(int) size];
        file.seek(start);
        file.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
