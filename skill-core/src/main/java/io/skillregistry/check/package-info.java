/** Checks skills for their authors, on request: in a test, or from the command line. */
@NullMarked
package io.skillregistry.check;

import org.jspecify.annotations.NullMarked;
