/** Unpacks an uploaded zip or folder within limits, and finds its skills by the rules of any root. */
@NullMarked
package io.skillregistry.internal.upload;

import org.jspecify.annotations.NullMarked;
