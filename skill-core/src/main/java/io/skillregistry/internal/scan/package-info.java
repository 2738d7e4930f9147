/** Finds the skills in a tree, and decides which files belong to each. */
@NullMarked
package io.skillregistry.internal.scan;

import org.jspecify.annotations.NullMarked;
