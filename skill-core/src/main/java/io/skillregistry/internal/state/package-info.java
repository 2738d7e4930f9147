/** Holds the registry's copy of the stored states, and works out a skill's effective state from its layers. */
@NullMarked
package io.skillregistry.internal.state;

import org.jspecify.annotations.NullMarked;
