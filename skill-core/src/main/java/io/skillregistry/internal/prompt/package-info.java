/** Renders what a model sees: the list of skills, and one skill's instructions. */
@NullMarked
package io.skillregistry.internal.prompt;

import org.jspecify.annotations.NullMarked;
