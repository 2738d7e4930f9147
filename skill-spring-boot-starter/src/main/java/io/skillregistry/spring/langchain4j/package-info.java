/** Brings skills to LangChain4j's AI Services. Start at {@link io.skillregistry.spring.langchain4j.SkillsAiServices}. */
@NullMarked
package io.skillregistry.spring.langchain4j;

import org.jspecify.annotations.NullMarked;
