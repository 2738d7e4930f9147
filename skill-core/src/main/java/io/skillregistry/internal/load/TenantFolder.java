package io.skillregistry.internal.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/**
 * One tenant's root on disk, found from a path that holds <code>{tenant}</code> without trusting the id.
 *
 * @param own the folder that is named after the tenant, which is the root or lies above it
 */
public record TenantFolder(Node root, Node own) {

    public static final String PLACEHOLDER = "{tenant}";

    /** File systems refuse a longer name, in bytes. */
    private static final int LONGEST_NAME = 255;

    /** Returns the root; empty if the id is no plain folder name or no folder has exactly that name. */
    public static Optional<TenantFolder> find(Path pattern, String tenant) throws IOException {
        if (tenant.startsWith(".")
                || tenant.endsWith(".")
                || tenant.endsWith(" ")
                || tenant.contains("/")
                || tenant.contains("\\")) {
            return Optional.empty();
        }
        Path root = requireNonNull(pattern.getRoot());
        Path own = root;
        try {
            for (Path step : pattern) {
                boolean isOwn = step.toString().contains(PLACEHOLDER);
                String name = step.toString().replace(PLACEHOLDER, tenant);
                if (isOwn && !hasExactly(root, name)) {
                    return Optional.empty();
                }
                root = isOwn ? root.resolve(name) : root.resolve(step);
                own = isOwn ? root : own;
            }
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
        return Optional.of(new TenantFolder(new DiskNode(root), new DiskNode(own)));
    }

    /** The parent may hold thousands of tenants, so it is listed only where the file system could fold the name. */
    private static boolean hasExactly(Path parent, String name) throws IOException {
        Path folder = parent.resolve(name);
        if (!parent.equals(folder.getParent()) || name.getBytes(UTF_8).length > LONGEST_NAME) {
            return false;
        }
        // A folder that cannot be reached is not a tenant without skills, who would get the shared ones.
        Node node = new DiskNode(folder);
        Node.Kind kind = node.kind();
        if (kind == null && node.isPresent()) {
            throw new IOException("the tenant's folder is a link that leads nowhere");
        }
        if (kind != Node.Kind.FOLDER) {
            return false;
        }
        String lower = name.toLowerCase(Locale.ROOT);
        String otherCase = name.equals(lower) ? name.toUpperCase(Locale.ROOT) : lower;
        if (name.matches("[\\w.@-]+") && (otherCase.equals(name) || !Files.exists(parent.resolve(otherCase)))) {
            return true;
        }
        return new DiskNode(parent).entries().stream().map(Node::name).anyMatch(name::equals);
    }
}
