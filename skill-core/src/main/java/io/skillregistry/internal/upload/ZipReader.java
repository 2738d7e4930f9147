package io.skillregistry.internal.upload;

import io.skillregistry.Problem;
import io.skillregistry.internal.source.FileNames;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Hands a zip's entries to an upload. The JDK unpacks them. It does not show which entries are links or how their names
 * are encoded, so that much is read here from the zip's central directory, as PKWARE's APPNOTE.TXT lays it out.
 */
final class ZipReader {

    private static final int END = 0x06054b50;
    private static final int END_SIZE = 22;
    private static final int ZIP64_END = 0x06064b50;
    private static final int ZIP64_END_AND_LOCATOR_SIZE = 56 + 20;
    private static final int ENTRY_SIZE = 46;
    private static final int UNICODE_PATH = 0x7075;
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int REGULAR_FILE = 0x8000;
    private static final int DIRECTORY = 0x4000;

    /** The encoding of names that the zip format prescribes when they are not UTF-8. */
    private static final Charset CP437 = Charset.forName("IBM437");

    /** One entry of the central directory. Its type is that of a Unix mode, or 0 if the zip was made elsewhere. */
    private record Entry(ByteBuffer name, int type, boolean encrypted) {}

    private ZipReader() {}

    static void read(Path file, UploadLimits limits, Upload upload) throws IOException {
        try {
            List<Entry> entries = centralDirectory(file, limits);
            if (entries.stream().anyMatch(Entry::encrypted)) {
                throw new Upload.Unusable("The zip is encrypted. Zip it again without a password.");
            }
            // Any bytes are valid in this encoding, so no name keeps the zip from opening.
            try (ZipFile zip = new ZipFile(file.toFile(), CP437)) {
                List<? extends ZipEntry> listed = Collections.list(zip.entries());
                if (listed.size() != entries.size()) {
                    throw new ZipException("it has two lists of entries");
                }
                Map<String, Long> uses =
                        listed.stream().collect(Collectors.groupingBy(ZipEntry::getName, Collectors.counting()));
                for (int i = 0; i < listed.size(); i++) {
                    ZipEntry each = listed.get(i);
                    // ZipFile cannot tell two entries of one name apart. They are refused, so their bytes do not
                    // matter.
                    boolean twin = uses.getOrDefault(each.getName(), 0L) > 1;
                    add(
                            each,
                            entries.get(i),
                            upload,
                            () -> twin ? InputStream.nullInputStream() : checked(zip.getInputStream(each), each));
                }
            }
        } catch (EOFException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new ZipException(Text.reason(e));
        }
    }

    private static void add(ZipEntry listed, Entry entry, Upload upload, Upload.Opener content) throws IOException {
        DecodedText utf8 = DecodedText.of(unicodePath(listed, entry.name().array()));
        boolean isUtf8 = utf8.malformedLine() == 0;
        String name = isUtf8 ? utf8.text() : listed.getName();
        boolean isFolder = name.endsWith("/") || name.endsWith("\\") || entry.type() == DIRECTORY;
        boolean plain = entry.type() == 0 || entry.type() == REGULAR_FILE || entry.type() == DIRECTORY;
        if (isFolder && plain && (name.equals("/") || FileNames.split(name).isPresent())) {
            return;
        }
        upload.add(name, plain, () -> {
            if (!isUtf8) {
                upload.problems()
                        .add(
                                Problem.of(
                                        Problem.Severity.WARNING,
                                        Upload.location(name),
                                        0,
                                        "The name is not UTF-8, and was read as code page 437. If it looks wrong, zip it again with UTF-8 names."));
            }
            return content.open();
        });
    }

    /** Some Windows tools write the name in a local code page, and again in UTF-8 in an extra field. */
    private static byte[] unicodePath(ZipEntry listed, byte[] otherwise) {
        byte[] extra = listed.getExtra() == null ? new byte[0] : listed.getExtra();
        ByteBuffer fields = ByteBuffer.wrap(extra).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at + 4 <= extra.length; at += 4 + fields.getChar(at + 2)) {
            if (fields.getChar(at) == UNICODE_PATH && fields.getChar(at + 2) > 5) {
                // A version and a checksum stand before the name.
                return Arrays.copyOfRange(extra, at + 9, at + 4 + fields.getChar(at + 2));
            }
        }
        return otherwise;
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
            while (end >= 0 && tail.getInt(end) != END) {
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
            if (size > (1 << 20) + 1024L * limits.files()) {
                throw Upload.Unusable.pastLimit("far more than " + limits.files() + " entries", "files");
            }
            return entries(read(file, start, size));
        }
    }

    private static List<Entry> entries(ByteBuffer directory) {
        List<Entry> entries = new ArrayList<>();
        for (int at = 0; at < directory.limit(); ) {
            byte[] name = new byte[directory.getChar(at + 28)];
            directory.get(at + ENTRY_SIZE, name);
            boolean encrypted = (directory.getChar(at + 8) & 1) != 0;
            entries.add(new Entry(ByteBuffer.wrap(name), directory.getChar(at + 40) & FILE_TYPE_BITS, encrypted));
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
