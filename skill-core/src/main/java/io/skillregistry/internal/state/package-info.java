/** Stores states, and works out a skill's effective state from its layers. */
@NullMarked
package io.skillregistry.internal.state;

import org.jspecify.annotations.NullMarked;
