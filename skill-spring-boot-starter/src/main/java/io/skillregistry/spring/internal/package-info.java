/** What the starter's packages share. Not API: it may change in any release. */
@NullMarked
package io.skillregistry.spring.internal;

import org.jspecify.annotations.NullMarked;
