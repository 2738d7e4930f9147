/** Wires the sandbox for skills' scripts, when {@code skills.shell.enabled} is true. */
@NullMarked
package io.skillregistry.spring.shell;

import org.jspecify.annotations.NullMarked;
