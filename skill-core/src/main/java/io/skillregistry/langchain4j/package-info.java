/** Serves skills to LangChain4j's AI Services, with no other framework. */
@NullMarked
package io.skillregistry.langchain4j;

import org.jspecify.annotations.NullMarked;
