/** The operator's pages and their routes, for Spring MVC. */
@NullMarked
package io.skillregistry.spring.console;

import org.jspecify.annotations.NullMarked;
