package io.skillregistry.internal.load;

import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Tells whether a real path lies in a tenant's root on disk, by whatever links either was reached. It tries each name on
 * the path as a tenant's id, since there may be too many tenants to list. It serves one scan.
 */
final class TenantRoots {
    private final List<Path> patterns;
    private final Map<String, List<Path>> byName = new ConcurrentHashMap<>();

    /** Takes the shared root that is scanned. If it is configured where a tenant's root would be, it stays shared. */
    TenantRoots(List<Path> patterns, Tree shared) {
        this.patterns = shared.tenant() != null || !(shared.folder() instanceof DiskNode) ? List.of() : patterns;
        if (!this.patterns.isEmpty()) {
            Path configured = ((DiskNode) shared.folder()).file();
            for (Path name : configured) {
                if (roots(name.toString()).anyMatch(configured::startsWith)) {
                    byName.put(name.toString(), List.of());
                }
            }
        }
    }

    boolean contain(Node real) {
        if (patterns.isEmpty()) {
            return false;
        }
        Path path = ((DiskNode) real).file();
        for (Path name : path) {
            if (byName
                    .computeIfAbsent(
                            name.toString(),
                            key -> roots(key).flatMap(TenantRoots::real).toList())
                    .stream()
                    .anyMatch(path::startsWith)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the roots of the tenant whose folder would have this name. */
    private Stream<Path> roots(String name) {
        return patterns.stream().flatMap(pattern -> root(pattern, name).stream());
    }

    private static Optional<Path> root(Path pattern, String name) {
        for (Path step : pattern) {
            int at = step.toString().indexOf(TenantFolder.PLACEHOLDER);
            if (at >= 0) {
                int end = name.length() - (step.toString().length() - at - TenantFolder.PLACEHOLDER.length());
                try {
                    return end <= at || name.startsWith(".", at)
                            ? Optional.empty()
                            : Optional.of(pattern.getFileSystem()
                                    .getPath(pattern.toString()
                                            .replace(TenantFolder.PLACEHOLDER, name.substring(at, end))));
                } catch (InvalidPathException noTenantsName) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    private static Stream<Path> real(Path root) {
        try {
            return Files.exists(root) ? Stream.of(root.toRealPath()) : Stream.empty();
        } catch (IOException gone) {
            return Stream.empty();
        }
    }
}
