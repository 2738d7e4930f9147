/** Decides a skill's effective state, and keeps states in files. */
@NullMarked
package io.skillregistry.internal.state;

import org.jspecify.annotations.NullMarked;
