/** Loads the roots and applies precedence. The result is a catalog of definitions, which know nothing of states. */
@NullMarked
package io.skillregistry.internal.catalog;

import org.jspecify.annotations.NullMarked;
