/** Makes a source of skills for each git repository under {@code skills.sources.git}. */
@NullMarked
package io.skillregistry.spring.git;

import org.jspecify.annotations.NullMarked;
