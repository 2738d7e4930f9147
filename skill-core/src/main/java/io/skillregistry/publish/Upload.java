package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.LimitedInput;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * The files of one upload, and what is wrong with them. The bytes wait in {@link Blobs} under their hashes, so no
 * name that the sender chose is ever used as a path here.
 */
final class Upload implements AutoCloseable {

    /** Opens one file of a zip or a folder. */
    interface Opener {
        InputStream open() throws IOException;
    }

    /** Is thrown to end the reading at once, when the rest cannot be read or a limit has been passed. */
    static final class Unusable extends IOException {
        Unusable(String why) {
            super(why);
        }

        static Unusable pastLimit(String what, String property) {
            return new Unusable("The upload has " + what + ". Make it smaller, or raise the limit skills.limits.upload."
                    + property + ".");
        }
    }

    final Blobs blobs;
    private final UploadLimits limits;
    private final SortedMap<String, Manifest.Entry> files = new TreeMap<>();
    private final UploadPaths paths = new UploadPaths();
    private final List<Problem> problems = new ArrayList<>();
    private String folderName = "";
    private int count;
    private long unpacked;
    private boolean whole = true;

    Upload(UploadLimits limits) throws IOException {
        this.blobs = new Blobs();
        this.limits = limits;
    }

    /** Returns how messages name a file of the upload, or the upload itself for an empty path. */
    public static URI location(String path) {
        return URI.create(
                "upload:/" + Text.uriPath(Text.cut(path, UploadPaths.MAX_LENGTH).replaceFirst("^/+", "")));
    }

    /** Takes the files of a zip. The stream is left open. */
    void readZip(InputStream zip) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Path copy = scratch.folder().resolve("upload.zip");
            Files.copy(
                    new LimitedInput(
                            zip,
                            limits.zipBytes(),
                            () -> Unusable.pastLimit("more than " + limits.zipBytes() + " bytes", "size")),
                    copy);
            ZipReader.read(copy, limits, this);
        } catch (Unusable e) {
            stop(e.getMessage());
        } catch (ZipException e) {
            stop("The upload is not a zip, or it is cut off or damaged (" + e.getMessage() + "). Zip it again.");
        }
    }

    /** Takes the files of a folder, by the same rules as those of a zip. */
    void readFolder(Path path) throws IOException {
        Path top = path.toRealPath();
        Path name = path.toAbsolutePath().normalize().getFileName();
        folderName = name == null ? "" : name.toString();
        try {
            Files.walkFileTree(top, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    return folder.equals(top)
                                    || !paths.leavesOut(UploadPaths.steps(
                                            top.relativize(folder).toString()))
                            ? FileVisitResult.CONTINUE
                            : FileVisitResult.SKIP_SUBTREE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    Node.Kind kind = attributes.isSymbolicLink()
                            ? Node.Kind.LINK
                            : attributes.isRegularFile() ? Node.Kind.FILE : Node.Kind.OTHER;
                    add(
                            top.relativize(file).toString(),
                            kind,
                            () -> kind == Node.Kind.LINK
                                    ? new ByteArrayInputStream(Files.readSymbolicLink(file)
                                            .toString()
                                            .getBytes(UTF_8))
                                    : Files.newInputStream(file));
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (Unusable e) {
            stop(e.getMessage());
        }
    }

    /** Takes one entry, or notes why it cannot be taken. A link's content is its target. */
    void add(String name, Node.Kind kind, Opener content) throws IOException {
        List<String> steps = UploadPaths.steps(name);
        String path = String.join("/", steps);
        if (!steps.isEmpty() && paths.leavesOut(kind == Node.Kind.FILE ? steps : steps.subList(0, steps.size() - 1))) {
            return;
        }
        if (++count > limits.files()) {
            throw Unusable.pastLimit("more than " + limits.files() + " files", "files");
        }
        Manifest.Link link = kind == Node.Kind.LINK ? link(content) : null;
        if (steps.isEmpty()) {
            refuse(name, "The path " + Text.quote(name) + " leaves the folder. Use a relative path with no '..'.");
        } else if (kind == Node.Kind.OTHER) {
            refuse(path, "This is a special file. Replace it with a plain file.");
        } else {
            Optional<String> refusal = paths.claim(steps);
            if (refusal.isPresent()) {
                refuse(path, refusal.get());
            } else {
                files.put(path, link != null ? link : keep(content));
            }
        }
    }

    private static Manifest.Link link(Opener content) throws IOException {
        try (InputStream in = content.open()) {
            return new Manifest.Link(Normalizer.normalize(
                    DecodedText.of(in.readNBytes(UploadPaths.MAX_LENGTH)).text(), Normalizer.Form.NFC));
        }
    }

    /** No link is ever followed out of a manifest. This tells the sender at once that one was meant to be. */
    void refuseLinksOut() {
        Manifest all = Manifest.EMPTY.with(files);
        all.all(Manifest.Link.class).forEach((path, link) -> {
            String top = URI.create("/" + Text.uriPath(path))
                    .resolve("./" + Text.uriPath(link.target()))
                    .getPath()
                    .split("/", -1)[1];
            if (link.target().startsWith("/")
                    || (link.target().startsWith("..")
                            && !top.isEmpty()
                            && all.get(top) == null
                            && !leftOut().contains(top))) {
                refuse(path, "This is a link that leaves the upload. Replace it with a plain file.");
            }
        });
    }

    private Manifest.File keep(Opener content) throws IOException {
        MessageDigest digest = ContentDigest.newSha256();
        String[] hash = {""};
        // The bytes that are really read count, since the sizes that a zip declares can be false.
        try (InputStream in = new LimitedInput(
                content.open(),
                limits.unpackedBytes() - unpacked,
                () -> Unusable.pastLimit(
                        "more than " + limits.unpackedBytes() + " bytes when unpacked", "unpacked-size"))) {
            long size = blobs.put(
                    new DigestInputStream(in, digest),
                    () -> hash[0] = HexFormat.of().formatHex(digest.digest()));
            unpacked += size;
            return new Manifest.File(hash[0], size, isProgram(blobs.open(hash[0])));
        }
    }

    /** Looks at the content. A zip's modes are not in the digest, so they must not change how a version behaves. */
    private static boolean isProgram(InputStream file) throws IOException {
        try (InputStream in = file) {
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
    void refuse(String path, String why) {
        problems.add(Problem.of(Problem.Severity.ERROR, location(path), 0, why));
    }

    /** Returns the problems of the upload as a whole, to which a caller may add. */
    List<Problem> problems() {
        return problems;
    }

    Map<String, Manifest.Entry> files() {
        return files;
    }

    /** Returns the hidden and installed files and folders that were not taken. */
    Set<String> leftOut() {
        return paths.leftOut();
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
    public void close() throws IOException {
        blobs.close();
    }
}
