package io.skillregistry.spring.mcp;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code skills.mcp} properties. They are read once, and a bad value fails start-up.
 *
 * @param enabled Whether Spring AI's MCP server publishes the skills. Its endpoint needs the application's authentication.
 * @param maxResourceSize Largest file that is served as a resource, which is read into memory whole.
 * @param allowedOrigins Origins whose web pages may call the MCP endpoint, such as https://app.example.com or https://*.example.com.
 */
@ConfigurationProperties("skills.mcp")
public record SkillsMcpProperties(
        boolean enabled,
        @DefaultValue("10MB") DataSize maxResourceSize,
        @DefaultValue List<String> allowedOrigins) {

    /** Checks the values. */
    public SkillsMcpProperties {
        if (maxResourceSize.toBytes() < 1 || maxResourceSize.compareTo(DataSize.ofGigabytes(1)) > 0) {
            throw new IllegalArgumentException("skills.mcp.max-resource-size must be between 1B and 1GB");
        }
        for (String origin : allowedOrigins) {
            if (!origin.matches("\\*|[^/]+://[^/]+/?")) {
                throw new IllegalArgumentException("skills.mcp.allowed-origins has '" + origin
                        + "'. Write a scheme and a host with no path, as in https://app.example.com");
            }
        }
    }
}
