/** A test slice for an application's skills. It needs {@code spring-boot-starter-test}. */
@NullMarked
package io.skillregistry.spring.test;

import org.jspecify.annotations.NullMarked;
