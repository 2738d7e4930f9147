/** Wires the repository of published versions: its properties, its events and its Actuator endpoint. */
@NullMarked
package io.skillregistry.spring.publish;

import org.jspecify.annotations.NullMarked;
