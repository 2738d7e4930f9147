/** A small agent service that uses only the registry's public API. */
@NullMarked
package io.skillregistry.sample;

import org.jspecify.annotations.NullMarked;
