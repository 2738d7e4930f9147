/** Works out what a skill's files hold: their digest, whether they have changed, and a real folder for them. */
@NullMarked
package io.skillregistry.internal.content;

import org.jspecify.annotations.NullMarked;
