/** Takes uploaded skills as numbered versions, to review, release and roll back. Start at {@link io.skillregistry.publish.SkillRepository}. */
@NullMarked
package io.skillregistry.publish;

import org.jspecify.annotations.NullMarked;
