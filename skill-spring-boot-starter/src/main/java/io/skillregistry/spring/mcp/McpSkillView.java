package io.skillregistry.spring.mcp;

import io.skillregistry.Registry;
import io.skillregistry.SkillView;

/**
 * Chooses the view that every MCP client is served. Without a bean of this type, it is the registry itself.
 *
 * <p>Asked once, at start-up, which fails if it throws or returns null. The view is read on many threads, so its filter
 * must not depend on the caller. Use an {@link McpAudienceResolver} for that. With both, a caller gets only the skills
 * that pass this view's filter, which is asked about its tenant's own skills too. A tenant can give those any name, so test the scope to leave them out.
 */
@FunctionalInterface
public interface McpSkillView {

    /** Returns the view to serve. */
    SkillView select(Registry registry);
}
