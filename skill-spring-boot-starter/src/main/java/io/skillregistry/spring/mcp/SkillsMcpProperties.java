package io.skillregistry.spring.mcp;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code skills.mcp} properties. Bound once at start-up, where a bad value fails; not for use by several threads. */
@ConfigurationProperties("skills.mcp")
public class SkillsMcpProperties {

    /** Whether Spring AI's MCP server publishes the skills. Its endpoint needs the application's authentication. */
    private boolean enabled = false;

    /** Largest file that is served as a resource, which is read into memory whole. */
    private DataSize maxResourceSize = DataSize.ofMegabytes(10);

    /** Origins whose web pages may call the MCP endpoint, such as https://app.example.com or https://*.example.com. */
    private List<String> allowedOrigins = List.of();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public DataSize getMaxResourceSize() {
        return maxResourceSize;
    }

    public void setMaxResourceSize(DataSize maxResourceSize) {
        if (maxResourceSize.toBytes() < 1 || maxResourceSize.compareTo(DataSize.ofGigabytes(1)) > 0) {
            throw new IllegalArgumentException("skills.mcp.max-resource-size must be between 1B and 1GB");
        }
        this.maxResourceSize = maxResourceSize;
    }

    public List<String> getAllowedOrigins() {
        return allowedOrigins;
    }

    public void setAllowedOrigins(List<String> allowedOrigins) {
        for (String origin : allowedOrigins) {
            if (!origin.matches("\\*|[^/]+://[^/]+/?")) {
                throw new IllegalArgumentException("skills.mcp.allowed-origins has '" + origin
                        + "'. Write a scheme and a host with no path, as in https://app.example.com");
            }
        }
        this.allowedOrigins = List.copyOf(allowedOrigins);
    }
}
