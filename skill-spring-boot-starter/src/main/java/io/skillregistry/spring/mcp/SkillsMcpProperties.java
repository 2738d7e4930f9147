package io.skillregistry.spring.mcp;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code skills.mcp} properties. Bound once at start-up, where a bad value fails; not for use by several threads. */
@ConfigurationProperties("skills.mcp")
public class SkillsMcpProperties {

    /** Whether Spring AI's MCP server publishes the skills. Its endpoint needs the application's authentication. */
    private boolean enabled = false;

    /** Largest file that is served as a resource, which is read into memory whole. */
    private DataSize maxResourceSize = DataSize.ofMegabytes(10);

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
}
