/** Makes the evaluator bean, and runs evaluations of versions in the background. */
@NullMarked
package io.skillregistry.spring.eval;

import org.jspecify.annotations.NullMarked;
