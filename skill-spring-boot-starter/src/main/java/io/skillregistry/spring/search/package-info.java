/** The {@code skills.search} properties, ranking with the application's embedding model, and the ranking's endpoint. */
@NullMarked
package io.skillregistry.spring.search;

import org.jspecify.annotations.NullMarked;
