package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder that skills are looked for in: a root, or a folder of a plugin within one.
 *
 * @param plugin the folder of the plugin that it is in, if any
 * @param common the folder whose files its skills may all read, apart from those that belong to a skill
 * @param nested whether a SKILL.md inside a skill is another skill. Otherwise it is one of the outer skill's files.
 * @param tenant the folder of the tenant that it belongs to, if any. No link may leave a tenant's tree.
 * @param isRepository whether the way that its plugin was found says that the plugin is a whole repository
 */
public record Tree(
        Node folder,
        @Nullable Node plugin,
        @Nullable Node common,
        boolean nested,
        @Nullable Node tenant,
        boolean isRepository) {
    public static final String DANGLING = "The link leads nowhere. Mend it or remove it.";

    /** Makes the tree of a root. */
    public Tree(Node folder, @Nullable Node tenant) {
        this(folder, null, null, true, tenant, false);
    }

    /** Returns the tree of another folder, under the same rules. */
    private Tree at(Node other) {
        return new Tree(other, plugin, common, nested, tenant, isRepository);
    }

    public URI location() {
        return folder.location();
    }

    public String name() {
        return folder.name();
    }

    public boolean exists() throws IOException {
        return folder.kind() == Node.Kind.FOLDER;
    }

    /** Returns whether it is a link to nothing. */
    public boolean isDangling() throws IOException {
        return folder.kind() == null && folder.isPresent();
    }

    /** Returns the entries that are neither hidden nor plain files, by name. */
    public List<Tree> children() throws IOException {
        List<Tree> children = new ArrayList<>();
        for (Node entry : folder.entries()) {
            if (!entry.name().startsWith(".") && entry.kind() != Node.Kind.FILE) {
                children.add(at(entry));
            }
        }
        children.sort(Comparator.comparing(Tree::name));
        return children;
    }

    /** Returns the error for a folder whose skills stay as they were, because it cannot be read. */
    public static Problem unreadable(URI location, Throwable why) {
        return Problem.of(
                Problem.Severity.ERROR,
                location,
                0,
                "The root cannot be read (" + Text.reason(why)
                        + "). Until it can, no skill is added to it or removed.");
    }

    /** Resolves its links anew. A tenant's folder may be a link, as in a mount, but only to a folder of the same name. */
    Node real() throws IOException {
        Node real = folder.real();
        if (tenant != null) {
            Node own = tenant.real();
            if (!own.name().equals(tenant.name()) || !real.isWithin(own)) {
                throw new FileNames.Refused("a link leaves the tenant's folder; replace the link with a folder");
            }
        }
        return real;
    }

    /** Returns a value that changes when a ConfigMap or git-sync swaps the whole tree for another. */
    public Object mountedVersion() throws IOException {
        Node real = real();
        Node data = real.child("..data");
        return data.kind() == null ? real : data.real();
    }

    /** Streams work on this tree's files: on all cores for a disk or a snapshot, and on the caller's thread for a live source. */
    public <T> Stream<T> stream(List<T> items) {
        boolean anyThread =
                !(folder instanceof SourceNode node) || node.listing().isFixed();
        return anyThread && items.size() > 32 ? items.parallelStream() : items.stream();
    }

    Tree asRepository() {
        return new Tree(folder, plugin, common, nested, tenant, true);
    }
}
