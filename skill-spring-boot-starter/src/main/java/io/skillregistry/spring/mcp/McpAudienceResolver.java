package io.skillregistry.spring.mcp;

import io.skillregistry.spring.ai.SkillAudience;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Says whose skills an MCP client gets. A bean of this type is picked up.
 *
 * <p>It runs for each call, on the request's thread and after the application's authentication. If it throws or returns
 * null, or the call is not a servlet request, the call is refused: there is no fall-back to the shared skills. A filter
 * in the audience is also asked later on other threads, so it must not read the request or a thread-local.
 */
@FunctionalInterface
public interface McpAudienceResolver {

    /** Returns the audience, or null if it is not known, which refuses the call. */
    @Nullable
    SkillAudience resolve(HttpServletRequest request);
}
