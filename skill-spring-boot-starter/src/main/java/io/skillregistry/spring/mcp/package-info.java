/** Serves the registry to MCP clients through Spring AI's MCP server, when {@code skills.mcp.enabled} is true. */
@NullMarked
package io.skillregistry.spring.mcp;

import org.jspecify.annotations.NullMarked;
