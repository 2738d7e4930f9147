package io.skillregistry.internal.content;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A path in one listing of a source. Its links resolve as on a file system that holds the manifest and nothing else. */
public final class SourceNode implements Node {

    private final SourceListing listing;
    private final @Nullable SourceNode parent;
    private final String name;
    private final String path;
    private final Manifest.@Nullable Entry entry;
    private volatile @Nullable SourceNode real;

    SourceNode(SourceListing listing, @Nullable SourceNode parent, String name, Manifest.@Nullable Entry entry) {
        this.listing = listing;
        this.parent = parent;
        this.name = name;
        this.entry = entry;
        this.path = parent == null || parent.path.isEmpty() ? name : parent.path + "/" + name;
    }

    public SourceListing listing() {
        return listing;
    }

    /** Returns its path from the top of the manifest. */
    @Override
    public String path() {
        return path;
    }

    /** Returns what a path from here leads to. */
    public SourceNode at(String below) {
        SourceNode node = this;
        for (String step : below.split("/", -1)) {
            node = step.isEmpty() ? node : node.child(step);
        }
        return node;
    }

    public SourceNode top() {
        return parent == null ? this : parent.top();
    }

    /** Returns what the folder holds; nothing if this leads to no folder. */
    public Manifest content() {
        return target() instanceof Manifest.Folder folder ? folder.content() : Manifest.EMPTY;
    }

    private Manifest.@Nullable Entry target() {
        try {
            return entry instanceof Manifest.Link ? real().entry : entry;
        } catch (IOException deadEnd) {
            return null;
        }
    }

    /** Returns a number that changes with every file that can be reached from here. */
    public long stamp() {
        Manifest.Entry reach = content().hasLinks() ? top().entry : target();
        return reach == null ? 0 : Manifest.stamp(reach);
    }

    /** Returns what the source calls the content of the skill whose SKILL.md this is. */
    public String version() {
        return listing.source().versionOf(listing.sourcePath(path));
    }

    @Override
    public boolean isExecutable() {
        return target() instanceof Manifest.File file && file.executable();
    }

    @Override
    public String name() {
        if (parent != null) {
            return name;
        }
        String place = listing.source().location().getSchemeSpecificPart().replaceFirst("/$", "");
        return place.isEmpty() ? "skill" : place.substring(place.lastIndexOf('/') + 1);
    }

    @Override
    public URI location() {
        String base = listing.source().location().toString();
        String below =
                String.join("/", FileNames.split(listing.sourcePath(path)).orElse(List.of(listing.sourcePath(path))));
        return URI.create(base
                + (base.endsWith("/") ? "" : "/")
                + Text.uriPath(below)
                + (entry instanceof Manifest.Folder && !below.isEmpty() ? "/" : ""));
    }

    @Override
    public @Nullable Node parent() {
        return parent;
    }

    @Override
    public Optional<Node> resolve(List<String> steps) {
        return Optional.of(at(String.join("/", steps)));
    }

    @Override
    public SourceNode child(String entryName) {
        return new SourceNode(listing, this, entryName, content().get(entryName));
    }

    @Override
    public Node withNameOf(Node other) {
        return child(other.name());
    }

    @Override
    public List<Node> entries() {
        Manifest content = content();
        List<Node> children = new ArrayList<>(content.names().size());
        for (String each : content.names()) {
            children.add(new SourceNode(listing, this, each, content.entries().get(children.size())));
        }
        return children;
    }

    @Override
    public Attributes attributes() throws IOException {
        if (entry == null) {
            throw new NoSuchFileException(name);
        }
        return new Attributes(
                kindOf(entry), entry instanceof Manifest.File file ? file.size() : 0, Manifest.stamp(entry), 0);
    }

    private static Kind kindOf(Manifest.Entry entry) {
        return entry instanceof Manifest.File ? Kind.FILE : entry instanceof Manifest.Link ? Kind.LINK : Kind.FOLDER;
    }

    @Override
    public @Nullable Kind kind() {
        Manifest.Entry target = target();
        return target == null ? null : kindOf(target);
    }

    @Override
    public boolean isPresent() {
        return entry != null;
    }

    /** The exception's reason completes a sentence that starts with "The link". */
    @Override
    public SourceNode real() throws FileSystemException {
        SourceNode known = real;
        if (parent == null || !listing.manifest().hasLinks() || known != null) {
            return known != null ? known : this;
        }
        SourceNode own = parent.real().child(name);
        if (own.entry == null) {
            throw deadEnd(Links.DeadEnd.MISSING);
        }
        known = own.entry instanceof Manifest.Link ? own.follow() : own;
        real = known;
        return known;
    }

    private SourceNode follow() throws FileSystemException {
        SourceNode top = top();
        Links.End end =
                Links.follow(top.content(), path, needed -> top.content().get(needed) != null);
        if (end.failure() != null) {
            throw deadEnd(end.failure());
        }
        return top.at(end.path());
    }

    private FileSystemException deadEnd(Links.DeadEnd end) {
        return new NoSuchFileException(name, null, end.message);
    }

    @Override
    public boolean isWithin(Node folder) {
        return folder instanceof SourceNode other
                && listing.equals(other.listing)
                && (other.path.isEmpty() || (path + "/").startsWith(other.path + "/"));
    }

    @Override
    public InputStream open() throws IOException {
        if (!(target() instanceof Manifest.File)) {
            throw new NoSuchFileException(name);
        }
        try {
            return requireNonNull(listing.source().open(listing.sourcePath(real().path)), "the source returned null");
        } catch (RuntimeException e) {
            throw new IOException(Text.reason(e), e);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SourceNode that && listing.equals(that.listing) && path.equals(that.path);
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }
}
