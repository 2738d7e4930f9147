package io.skillregistry.spring;

import java.util.List;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.ClassUtils;

/** Names the dependency to add when a property asks for a feature that would otherwise stay off in silence. */
record MissingLibraries(Environment environment, ResourceLoader resources) implements SmartInitializingSingleton {

    private static final String ADD_LUCENE = "It needs Lucene. Add org.apache.lucene:lucene-core and"
            + " org.apache.lucene:lucene-analysis-common (9.12, or 10 on Java 21 or later).";

    @Override
    public void afterSingletonsInstantiated() {

        if (isOn("skills.mcp.enabled")
                && lacks("org.springframework.ai.mcp.server.common.autoconfigure.McpServerAutoConfiguration")) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.mcp.enabled",
                    true,
                    "It needs an MCP server. Add org.springframework.ai:spring-ai-starter-mcp-server-webmvc.");
        }
        if (isOn("skills.search.embeddings") && lacksLucene()) {
            throw new InvalidConfigurationPropertyValueException("skills.search.embeddings", true, ADD_LUCENE);
        }
        List<String> languages = Binder.get(environment)
                .bind("skills.search.languages", Bindable.listOf(String.class))
                .orElse(List.of());
        if (!languages.isEmpty() && lacksLucene()) {
            throw new InvalidConfigurationPropertyValueException("skills.search.languages", languages, ADD_LUCENE);
        }
    }

    private boolean isOn(String property) {
        return Binder.get(environment).bind(property, Boolean.class).orElse(false);
    }

    private boolean lacksLucene() {
        return lacks("org.apache.lucene.analysis.cjk.CJKBigramFilter");
    }

    private boolean lacks(String className) {
        return !ClassUtils.isPresent(className, resources.getClassLoader());
    }
}
