package io.skillregistry.spring.mcp;

import io.skillregistry.Problem;
import io.skillregistry.SkillView;
import java.util.List;

/** Says which skills MCP's skills extension leaves out, and why. It is a bean while {@code skills.mcp.enabled} is true. */
public interface McpSkillProblems {

    /** Returns a warning for each active skill of the view that was left out when a client last asked for it. */
    List<Problem> in(SkillView view);
}
