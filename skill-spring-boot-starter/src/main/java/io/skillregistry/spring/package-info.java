/** Makes a {@link io.skillregistry.Registry} bean from {@code skills.*}, and publishes its changes as events. */
@NullMarked
package io.skillregistry.spring;

import org.jspecify.annotations.NullMarked;
