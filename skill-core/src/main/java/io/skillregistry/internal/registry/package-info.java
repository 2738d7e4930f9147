/**
 * The registry's implementation. Each class below calls only those after it.
 *
 * <p><b>A change.</b> {@code LiveRegistry} takes the application's calls, and {@code SourceContext} those of a source.
 * {@code Reloader} reads the roots that changed into a new catalog. {@code StoreAccess} reads or writes the states.
 * {@code Snapshots} swaps in a snapshot of both, and queues its events, which are delivered once every lock is
 * released. Locks are taken in that same order: reload, store, swap. A slow scan therefore holds up no write.
 *
 * <p><b>A read.</b> {@code LiveView} takes the latest {@code Snapshot}, with none of those locks, and answers from that
 * alone. A {@code PinnedView} keeps one catalog for a request.
 */
@NullMarked
package io.skillregistry.internal.registry;

import org.jspecify.annotations.NullMarked;
