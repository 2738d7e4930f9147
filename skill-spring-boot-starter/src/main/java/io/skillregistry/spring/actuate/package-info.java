/** The {@code skills} endpoint, health and metrics. Each is off unless its library is present. */
@NullMarked
package io.skillregistry.spring.actuate;

import org.jspecify.annotations.NullMarked;
