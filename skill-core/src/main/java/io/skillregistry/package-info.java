/**
 * The public API. Start at {@link io.skillregistry.Registry}.
 *
 * <p>Data flows one way: sources, scan, parse, precedence, states, an immutable snapshot, readers. Everything under
 * {@code internal} may change in any release.
 */
@NullMarked
package io.skillregistry;

import org.jspecify.annotations.NullMarked;
