/** The engine behind {@link io.skillregistry.GitSource}. Nothing here is API. */
@NullMarked
package io.skillregistry.git;

import org.jspecify.annotations.NullMarked;
