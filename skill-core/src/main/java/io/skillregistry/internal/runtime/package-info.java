/** What all background work shares: threads, polls, the event queue, scratch space and the log. */
@NullMarked
package io.skillregistry.internal.runtime;

import org.jspecify.annotations.NullMarked;
