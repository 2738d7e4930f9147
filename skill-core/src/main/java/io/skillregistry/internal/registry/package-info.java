/**
 * The registry's implementation. {@code RegistryWriter} makes each new {@code Snapshot}, {@code LiveView} answers from
 * the latest one, and {@code EventDispatcher} tells listeners what changed.
 */
@NullMarked
package io.skillregistry.internal.registry;

import org.jspecify.annotations.NullMarked;
