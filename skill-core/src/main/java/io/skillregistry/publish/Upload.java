package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.LimitedInput;
import io.skillregistry.internal.content.Links;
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
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.zip.ZipException;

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
            return new Unusable(UploadLimits.exceeded(what, property));
        }
    }

    final Blobs blobs;
    final UploadLimits limits;

    /** The problems of the upload as a whole, to which a caller may add. An error refuses it. */
    final List<Problem> problems = new ArrayList<>();

    /** Why an entry cannot be stored, by its path. That refuses the upload only if a skill needs the entry. */
    final Map<String, String> unusable = new TreeMap<>();

    /** The hidden and installed files and folders that were not taken. */
    final Set<String> leftOut = new TreeSet<>();

    private final NavigableMap<String, Manifest.Entry> files = new TreeMap<>();
    private Manifest manifest = Manifest.EMPTY;
    private String folderName = "";
    private int count;
    private long unpacked;

    Upload(UploadLimits limits) throws IOException {
        this.blobs = new Blobs();
        this.limits = limits;
    }

    /** Returns how messages name a file of the upload, or the upload itself for an empty path. */
    static URI location(String path) {
        return URI.create(
                "upload:/" + Text.uriPath(Text.cut(path, UploadPaths.MAX_LENGTH).replaceFirst("^/+", "")));
    }

    /** Takes the files of a zip, or refuses the upload. The stream is left open. */
    void readZip(InputStream zip) throws IOException {
        Supplier<IOException> tooLarge = () -> Unusable.pastLimit("more than " + limits.zipBytes() + " bytes", "size");
        try (Scratch scratch = new Scratch()) {
            Path copy = scratch.folder().resolve("upload.zip");
            Files.copy(new LimitedInput(zip, limits.zipBytes(), tooLarge), copy);
            ZipReader.read(copy, this);
            finish();
        } catch (Unusable e) {
            throw refusal(String.valueOf(e.getMessage()));
        } catch (ZipException e) {
            throw refusal(
                    "The upload is not a zip, or it is cut off or damaged (" + e.getMessage() + "). Zip it again.");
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
                    List<String> steps =
                            UploadPaths.steps(top.relativize(folder).toString());
                    boolean isLeftOut = UploadPaths.leavesOut(steps, false, leftOut);
                    return isLeftOut ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    String entry = top.relativize(file).toString();
                    if (attributes.isSymbolicLink()) {
                        String target = Files.readSymbolicLink(file).toString();
                        add(entry, Node.Kind.LINK, () -> new ByteArrayInputStream(target.getBytes(UTF_8)));
                    } else {
                        Node.Kind kind = attributes.isRegularFile() ? Node.Kind.FILE : Node.Kind.OTHER;
                        add(entry, kind, () -> Files.newInputStream(file));
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
            finish();
        } catch (Unusable e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    /** Takes one entry, or notes why it cannot be taken. A link's content is its target. */
    void add(String name, Node.Kind kind, Opener content) throws IOException {
        List<String> steps = UploadPaths.steps(name);
        String path = String.join("/", steps);
        if (steps.isEmpty()) {
            countEntry();
            refuse(name, "The path " + Text.quote(name) + " leaves the folder. Use a relative path with no '..'.");
        } else if (!UploadPaths.leavesOut(steps, kind == Node.Kind.FILE, leftOut)) {
            countEntry();
            Optional<String> unfit = kind == Node.Kind.OTHER
                    ? Optional.of("This is a special file. Replace it with a plain file.")
                    : UploadPaths.check(steps);
            if (unfit.isPresent()) {
                unusable.put(path, unfit.get());
            } else {
                UploadPaths.collision(files, path).ifPresent(other -> refuse(path, UploadPaths.collides(other)));
                files.put(path, kind == Node.Kind.LINK ? link(content) : keep(content));
            }
        }
    }

    private void countEntry() throws Unusable {
        if (++count > limits.readEntries()) {
            throw Unusable.pastLimit("far more than " + limits.files() + " entries", "files");
        }
    }

    /** Builds the manifest a folder at a time, so that folders count towards the limit before they take memory. */
    private Manifest tree(String prefix) throws Unusable {
        Map<String, Manifest.Entry> entries = new HashMap<>();
        for (String path = files.ceilingKey(prefix); path != null && path.startsWith(prefix); ) {
            int end = path.indexOf('/', prefix.length());
            if (end < 0) {
                entries.put(path.substring(prefix.length()), files.get(path));
            } else {
                countEntry();
                entries.put(
                        path.substring(prefix.length(), end), new Manifest.Folder(tree(path.substring(0, end + 1))));
            }
            // What is in a folder sorts before its name with a '0', which follows '/'.
            path = end < 0 ? files.higherKey(path) : files.ceilingKey(path.substring(0, end) + "0");
        }
        return Manifest.EMPTY.with(entries);
    }

    private static Manifest.Link link(Opener content) throws IOException {
        try (InputStream in = content.open()) {
            return new Manifest.Link(Normalizer.normalize(
                    DecodedText.of(in.readNBytes(UploadPaths.MAX_LENGTH)).text(), Normalizer.Form.NFC));
        }
    }

    /** Ends the reading. No link is ever followed out of a manifest, and a sender should hear that one was meant to be. */
    private void finish() throws Unusable {
        manifest = tree("");
        files.forEach((path, entry) -> {
            if (entry instanceof Manifest.Link link && leaves(path, link.target())) {
                unusable.put(path, "This is a link that leaves the upload. Replace it with a plain file.");
            }
        });
    }

    /** A link leaves also if it climbs to the top and names something there that was not uploaded. */
    private boolean leaves(String link, String target) {
        Links.End end = Links.follow(manifest, link, any -> true);
        String top = end.path().split("/", 2)[0];
        return end.failure() == Links.DeadEnd.OUTSIDE
                || (target.startsWith("..") && manifest.get(top) == null && !leftOut.contains(top));
    }

    private Manifest.File keep(Opener content) throws IOException {
        MessageDigest digest = ContentDigest.newSha256();
        String[] hash = {""};
        Supplier<IOException> tooLarge = () ->
                Unusable.pastLimit("far more than " + limits.unpackedBytes() + " bytes when unpacked", "unpacked-size");
        // The bytes that are really read count, since the sizes that a zip declares can be false.
        try (InputStream in = new LimitedInput(content.open(), limits.readBytes() - unpacked, tooLarge)) {
            InputStream hashed = new DigestInputStream(in, digest);
            long size = blobs.put(hashed, () -> hash[0] = HexFormat.of().formatHex(digest.digest()));
            unpacked += size;
            // A zip's modes are not in the digest, so they must not change how a version behaves. The content decides.
            String start = new String(blobs.open(hash[0]).readNBytes(4), ISO_8859_1);
            return new Manifest.File(hash[0], size, start.startsWith("#!") || start.equals("\177ELF"));
        }
    }

    private UploadRefusedException refusal(String why) {
        refuse("", why);
        return new UploadRefusedException(problems);
    }

    /** Notes a reason to refuse the upload. */
    void refuse(String path, String why) {
        problems.add(Problem.of(Problem.Severity.ERROR, location(path), 0, why));
    }

    /** Returns all that was read. */
    Manifest manifest() {
        return manifest;
    }

    /** Returns the name of the uploaded folder; empty for a zip. */
    String folderName() {
        return folderName;
    }

    @Override
    public void close() throws IOException {
        blobs.close();
    }
}
