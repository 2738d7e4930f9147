/** Runs the test cases that a skill ships in its {@code evals} folder. Start at {@link io.skillregistry.eval.SkillEvaluator}. */
@NullMarked
package io.skillregistry.eval;

import org.jspecify.annotations.NullMarked;
