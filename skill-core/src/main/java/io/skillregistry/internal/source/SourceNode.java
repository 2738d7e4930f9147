package io.skillregistry.internal.source;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A path in one listing of a source. A source has no links, and a folder's stamp covers every file below it. */
public final class SourceNode implements Node {

    private final SourceListing listing;
    private final @Nullable SourceNode parent;
    private final String name;
    private Map<String, SourceNode> children = Map.of();
    private long stamp;

    /** The path as the source spelled it; null for a folder, and for a path that the source does not have. */
    private @Nullable String listedPath;

    SourceNode(SourceListing listing, @Nullable SourceNode parent, String name) {
        this.listing = listing;
        this.parent = parent;
        this.name = name;
    }

    /** Adds a file below this folder. Called only while the listing is being made. */
    void add(List<String> steps, String path, long fileStamp) {
        SourceNode node = this;
        for (String step : steps) {
            SourceNode folder = node;
            folder.stamp += fileStamp;
            if (folder.children.isEmpty()) {
                folder.children = new HashMap<>(4);
            }
            node = folder.children.computeIfAbsent(step, key -> new SourceNode(listing, folder, key));
        }
        node.stamp += fileStamp;
        node.listedPath = path;
    }

    public SourceListing listing() {
        return listing;
    }

    public long stamp() {
        return stamp;
    }

    /** Returns the steps to it from the top of the source. */
    public List<String> steps() {
        Deque<String> steps = new ArrayDeque<>();
        for (SourceNode node = this; node.parent != null; node = node.parent) {
            steps.addFirst(node.name);
        }
        return List.copyOf(steps);
    }

    /** Returns what the source calls the content of the skill whose SKILL.md this is. */
    public String version() {
        return listing.source().versionOf(requireNonNull(listedPath));
    }

    public boolean isExecutable() {
        return listing.source().isExecutable(requireNonNull(listedPath));
    }

    @Override
    public String name() {
        if (parent != null) {
            return name;
        }
        String path = listing.source().location().getSchemeSpecificPart().replaceFirst("/$", "");
        return path.isEmpty() ? "skill" : path.substring(path.lastIndexOf('/') + 1);
    }

    @Override
    public URI location() {
        String base = listing.source().location().toString();
        String path = String.join("/", steps()) + (children.isEmpty() || parent == null ? "" : "/");
        return URI.create(base + (base.endsWith("/") ? "" : "/") + Text.uriPath(path));
    }

    @Override
    public @Nullable Node parent() {
        return parent;
    }

    @Override
    public Optional<Node> resolve(List<String> steps) {
        return Optional.of(at(steps));
    }

    public SourceNode at(List<String> steps) {
        SourceNode node = this;
        for (String step : steps) {
            SourceNode child = node.children.get(step);
            node = child != null ? child : new SourceNode(listing, node, step);
        }
        return node;
    }

    @Override
    public Node child(String entry) {
        return at(List.of(entry));
    }

    @Override
    public Node withNameOf(Node entry) {
        return child(entry.name());
    }

    @Override
    public List<Node> entries() {
        return new ArrayList<>(children.values());
    }

    @Override
    public Attributes attributes() throws IOException {
        Kind kind = kind();
        if (kind == null) {
            throw new NoSuchFileException(name);
        }
        return new Attributes(kind, 0, stamp, 0);
    }

    @Override
    public @Nullable Kind kind() {
        if (parent == null || !children.isEmpty()) {
            return Kind.FOLDER;
        }
        return listedPath != null ? Kind.FILE : null;
    }

    @Override
    public Node real() {
        return this;
    }

    @Override
    public boolean isWithin(Node folder) {
        SourceNode node = this;
        while (node != null && !node.equals(folder)) {
            node = node.parent;
        }
        return node != null;
    }

    @Override
    public InputStream open() throws IOException {
        if (listedPath == null) {
            throw new NoSuchFileException(name);
        }
        try {
            return requireNonNull(listing.source().open(listedPath), "the source returned null");
        } catch (RuntimeException e) {
            throw new IOException(Text.reason(e), e);
        }
    }
}
