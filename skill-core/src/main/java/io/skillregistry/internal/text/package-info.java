/** Turns bytes into text, and makes users' text safe for one line of a message. */
@NullMarked
package io.skillregistry.internal.text;

import org.jspecify.annotations.NullMarked;
