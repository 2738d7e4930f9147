/** Files, wherever they come from: one tree over a disk or a source, bytes by id, and read-only folders. */
@NullMarked
package io.skillregistry.internal.content;

import org.jspecify.annotations.NullMarked;
