/** Presents folders on disk and the files of a {@link io.skillregistry.SkillSource} as one kind of tree. */
@NullMarked
package io.skillregistry.internal.source;

import org.jspecify.annotations.NullMarked;
