/** Reads one SKILL.md: splits it, parses its YAML, repairs what people type, and applies the rules for each key. */
@NullMarked
package io.skillregistry.internal.parse;

import org.jspecify.annotations.NullMarked;
