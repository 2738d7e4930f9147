/** Turns roots into a catalog: finds plugins, scans for skills, reads them and applies precedence. Start at {@link Loader}. */
@NullMarked
package io.skillregistry.internal.load;

import org.jspecify.annotations.NullMarked;
