/** Brings skills to Spring AI's {@code ChatClient}. Start at {@link io.skillregistry.spring.ai.SkillsAdvisor}. */
@NullMarked
package io.skillregistry.spring.ai;

import org.jspecify.annotations.NullMarked;
