package io.skillregistry.internal.upload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.source.FileNames;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The files of one upload, and what is wrong with them. The bytes wait in a temporary folder under their hashes, so no
 * name that the sender chose is ever used as a path here.
 */
public final class Upload implements AutoCloseable {

    /** Opens one file of a zip or a folder. */
    interface Opener {
        InputStream open() throws IOException;
    }

    /** Ends the reading at once, because the rest cannot be read or would take time and room without bound. */
    static final class Unusable extends IOException {
        Unusable(String why) {
            super(why);
        }

        static Unusable pastLimit(String what, String property) {
            return new Unusable("The upload has " + what + ". Make it smaller, or raise the limit skills.limits.upload."
                    + property + ".");
        }
    }

    /** What macOS and Windows put beside a user's files. Windows shows a colon in a Linux name as U+F03A. */
    private static final Pattern LITTER = Pattern.compile(
            "(?is)__MACOSX|\\.DS_Store|\\._.*|Icon\\R|Thumbs\\.db|desktop\\.ini|.*[:\\x{F03A}]Zone\\.Identifier");

    private static final int MAX_STEP_BYTES = 255;
    private static final int MAX_PATH_LENGTH = 1024;

    private final TemporaryFolder folder;
    private final UploadLimits limits;
    private final SortedMap<String, FileInfo> files = new TreeMap<>();
    private final NavigableMap<String, String> pathsIgnoringCase = new TreeMap<>();
    private final List<Problem> problems = new ArrayList<>();
    private final Set<String> leftOut = new TreeSet<>();
    private String folderName = "";
    private int count;
    private long unpacked;
    private boolean whole = true;

    public Upload(UploadLimits limits) throws IOException {
        this.folder = TemporaryFolder.create();
        this.limits = limits;
    }

    /** Returns how messages name a file of the upload, or the upload itself for an empty path. */
    public static URI location(String path) {
        return URI.create(
                "upload:/" + Text.uriPath(Text.cut(path, MAX_PATH_LENGTH).replaceFirst("^/+", "")));
    }

    /** Takes the files of a zip. The stream is left open. */
    public void readZip(InputStream zip) throws IOException {
        Path copy = folder.path().resolve("upload.zip");
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                zip.transferTo(new LimitedOutput(
                        out,
                        limits.zipBytes(),
                        () -> Unusable.pastLimit("more than " + limits.zipBytes() + " bytes", "size")));
            }
            ZipReader.read(copy, limits, this);
        } catch (Unusable e) {
            stop(e.getMessage());
        } catch (ZipException e) {
            stop("The upload is not a zip, or it is cut off or damaged (" + e.getMessage() + "). Zip it again.");
        }
    }

    /** Takes the files of a folder, by the same rules as those of a zip. */
    public void readFolder(Path path) throws IOException {
        Path top = path.toRealPath();
        Path name = path.toAbsolutePath().normalize().getFileName();
        folderName = name == null ? "" : name.toString();
        try {
            Files.walkFileTree(top, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    return folder.equals(top)
                                    || !leavesOut(steps(top.relativize(folder).toString()))
                            ? FileVisitResult.CONTINUE
                            : FileVisitResult.SKIP_SUBTREE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    add(top.relativize(file).toString(), attributes.isRegularFile(), () -> Files.newInputStream(file));
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (Unusable e) {
            stop(e.getMessage());
        }
    }

    /** A Mac writes an accent as a separate character, while SKILL.md refers to the file with one. */
    static List<String> steps(String path) {
        return FileNames.split(Normalizer.normalize(path, Normalizer.Form.NFC)).orElse(List.of());
    }

    /** Takes one entry, or notes why it cannot be taken. */
    void add(String name, boolean plainFile, Opener content) throws IOException {
        List<String> steps = steps(name);
        String path = String.join("/", steps);
        if (!steps.isEmpty() && leavesOut(plainFile ? steps : steps.subList(0, steps.size() - 1))) {
            return;
        }
        if (++count > limits.files()) {
            throw Unusable.pastLimit("more than " + limits.files() + " files", "files");
        }
        if (steps.isEmpty()) {
            refuse(name, "The path " + Text.quote(name) + " leaves the folder. Use a relative path with no '..'.");
        } else if (!plainFile) {
            refuse(path, "This is a link or a special file. Replace it with a plain file.");
        } else if (path.length() > MAX_PATH_LENGTH
                || path.chars().anyMatch(Character::isISOControl)
                || !steps.stream().allMatch(Upload::fitsAFileName)) {
            refuse(path, "The path is too long, or holds a control character. Rename the file.");
        } else if (!collides(path)) {
            files.put(path, keep(content));
        }
    }

    static boolean fitsAFileName(String step) {
        return step.getBytes(UTF_8).length <= MAX_STEP_BYTES;
    }

    /** No root serves hidden or installed files, so they are not stored either. */
    private boolean leavesOut(List<String> steps) {
        for (int i = 0; i < steps.size(); i++) {
            String step = steps.get(i);
            if (LITTER.matcher(step).matches()) {
                return true;
            }
            if (FileNames.isHidden(step) || FileNames.isInstalled(step)) {
                leftOut.add(String.join("/", steps.subList(0, i + 1)));
                return true;
            }
        }
        return false;
    }

    /** Compares paths as Windows and macOS do, where one of the two would overwrite the other. */
    private boolean collides(String path) {
        String key = path.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
        List<String> others =
                new ArrayList<>(pathsIgnoringCase.subMap(key + "/", key + "0").values());
        for (int end = key.length(); end > 0; end = key.lastIndexOf('/', end - 1)) {
            Stream.ofNullable(pathsIgnoringCase.get(key.substring(0, end))).forEach(others::add);
        }
        if (others.isEmpty()) {
            pathsIgnoringCase.put(key, path);
            return false;
        }
        refuse(path, "The entry collides with " + Text.quote(others.get(0)) + ". Rename or remove one of them.");
        return true;
    }

    private FileInfo keep(Opener content) throws IOException {
        Path part = folder.path().resolve("part");
        String hash;
        try (InputStream in = content.open();
                OutputStream out = Files.newOutputStream(part)) {
            hash = ContentDigest.sha256(
                    in,
                    new LimitedOutput(
                            out,
                            limits.unpackedBytes() - unpacked,
                            () -> Unusable.pastLimit(
                                    "more than " + limits.unpackedBytes() + " bytes when unpacked", "unpacked-size")));
        }
        long size = Files.size(part);
        unpacked += size;
        Path kept = Files.move(part, bytesOf(hash), StandardCopyOption.REPLACE_EXISTING);
        return new FileInfo(hash, size, isProgram(kept));
    }

    /** Goes by the content and not by the zip's modes, so that one digest always stands for one behaviour. */
    private static boolean isProgram(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(4);
            return (start.length >= 2 && start[0] == '#' && start[1] == '!')
                    || Arrays.equals(start, "\177ELF".getBytes(ISO_8859_1));
        }
    }

    private void stop(@Nullable String why) {
        whole = false;
        refuse("", String.valueOf(why));
    }

    /** Notes a reason to refuse the upload. */
    public void refuse(String path, String why) {
        problems.add(Problem.of(Problem.Severity.ERROR, location(path), 0, why));
    }

    /** Returns the problems of the upload as a whole, to which a caller may add. */
    public List<Problem> problems() {
        return problems;
    }

    /** Returns the temporary file that holds the bytes with this hash. */
    public Path bytesOf(String sha256) {
        return folder.path().resolve(sha256);
    }

    Map<String, FileInfo> files() {
        return files;
    }

    /** Returns the hidden and installed files and folders that were not taken. */
    Set<String> leftOut() {
        return leftOut;
    }

    /** Returns the name of the uploaded folder; empty for a zip. */
    String folderName() {
        return folderName;
    }

    /** Returns false if the reading stopped before the last entry. */
    boolean isWhole() {
        return whole;
    }

    @Override
    public void close() {
        folder.close();
    }
}
