/** Keeps states in files, and writes files so that a crash or a second writer loses nothing. */
@NullMarked
package io.skillregistry.internal.store;

import org.jspecify.annotations.NullMarked;
