package io.skillregistry.spring.ai;

import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;

/**
 * Says whose skills a request gets, unless the request has the parameter {@link SkillsAdvisor#TENANT}. A bean of this
 * type is picked up.
 *
 * <p>It runs once a request, ahead of chat memory: on the caller's thread for {@code call()}, and on the thread that
 * subscribes for {@code stream()}. Thread-locals are there only if that thread has them. If it throws or returns null,
 * the request fails before anything reaches the model or the memory: there is no fall-back to the shared skills.
 */
@FunctionalInterface
public interface SkillAudienceResolver {

    /** Returns the audience, or null if it is not known, which fails the request. */
    @Nullable
    SkillAudience resolve(ChatClientRequest request);
}
