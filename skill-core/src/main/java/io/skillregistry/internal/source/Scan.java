package io.skillregistry.internal.source;

import io.skillregistry.Problem;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * What one walk of a tree found.
 *
 * @param folders the real folders that it went through
 */
public record Scan(List<Found> found, Collection<Problem> problems, Set<Path> folders) {}
