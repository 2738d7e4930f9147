/** Finds skills' folders on disk and in a {@link io.skillregistry.SkillSource}, and guards the files in them. */
@NullMarked
package io.skillregistry.internal.source;

import org.jspecify.annotations.NullMarked;
