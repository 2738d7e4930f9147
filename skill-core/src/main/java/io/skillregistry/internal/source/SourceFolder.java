package io.skillregistry.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A skill's folder in a source.
 *
 * @param inner the prefixes of the skills inside it, whose files are their own
 */
record SourceFolder(SourceTree tree, String prefix, String skillFile, List<String> inner) implements SkillFolder {

    @Override
    public Object key() {
        return prefix;
    }

    @Override
    public URI location() {
        return tree.locate(prefix + skillFile);
    }

    @Override
    public String name() {
        return tree.nameOf(prefix);
    }

    @Override
    public List<String> steps() {
        return List.of(prefix.split("/", -1));
    }

    @Override
    public InputStream openSkillFile() throws IOException {
        return tree.open(prefix + skillFile);
    }

    @Override
    public boolean leavesRoot() {
        return false;
    }

    @Override
    public Listing list() {
        List<String> files = tree.under(prefix).keySet().stream()
                .filter(this::isOwn)
                .map(path -> path.substring(prefix.length()))
                .filter(path -> !path.equals(skillFile)
                        && Stream.of(path.split("/", -1))
                                .noneMatch(name -> Names.isHidden(name) || Names.isInstalled(name)))
                .toList();
        // The skill's own stamp covers every file of a source.
        return new Listing(files, List.of(), 0);
    }

    private boolean isOwn(String path) {
        return tree.files().containsKey(path) && inner.stream().noneMatch(path::startsWith);
    }

    @Override
    public InputStream open(List<String> steps) throws IOException {
        String path = prefix + String.join("/", steps);
        if (!isOwn(path)) {
            throw Names.outOfBounds();
        }
        return tree.open(path);
    }

    @Override
    public Optional<Path> directory() {
        return pluginDirectory().map(top -> top.resolve(prefix.substring(top().length())));
    }

    @Override
    public Optional<Path> pluginDirectory() {
        return tree.unpacker().unpack(tree, top());
    }

    /** A plugin is unpacked whole, because its skills share its scripts. */
    private String top() {
        return Objects.requireNonNullElse(tree.plugin(), prefix);
    }
}
