/** Runs skills' scripts in a sandbox. Start with {@link io.skillregistry.shell.SkillShell}. */
@NullMarked
package io.skillregistry.shell;

import org.jspecify.annotations.NullMarked;
