/** Keeps states, and the skills that conversations have loaded, in a database that replicas share. */
@NullMarked
package io.skillregistry.spring.jdbc;

import org.jspecify.annotations.NullMarked;
