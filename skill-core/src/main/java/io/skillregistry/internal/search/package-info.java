/** Ranks skills for a query. Only this package touches Lucene, which is optional. */
@NullMarked
package io.skillregistry.internal.search;

import org.jspecify.annotations.NullMarked;
