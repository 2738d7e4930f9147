package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.GetPromptRequest;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceRequest;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ResourceContents;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillsAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerJsonMapperAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.McpServerStatelessAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.annotations.McpServerAnnotationScannerAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.annotations.McpServerSpecificationFactoryAutoConfiguration;
import org.springframework.ai.mcp.server.common.autoconfigure.annotations.StatelessServerSpecificationFactoryAutoConfiguration;
import org.springframework.ai.mcp.server.webmvc.autoconfigure.McpServerStatelessWebMvcAutoConfiguration;
import org.springframework.ai.mcp.server.webmvc.autoconfigure.McpServerStreamableHttpWebMvcAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;

/** A service on a loopback port, and the official client, which connects at its first call. */
final class McpService implements AutoCloseable {

    @ImportAutoConfiguration({
        TomcatServletWebServerAutoConfiguration.class,
        DispatcherServletAutoConfiguration.class,
        WebMvcAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        HttpMessageConvertersAutoConfiguration.class,
        McpServerAutoConfiguration.class,
        McpServerStatelessAutoConfiguration.class,
        McpServerJsonMapperAutoConfiguration.class,
        McpServerAnnotationScannerAutoConfiguration.class,
        McpServerSpecificationFactoryAutoConfiguration.class,
        StatelessServerSpecificationFactoryAutoConfiguration.class,
        McpServerStreamableHttpWebMvcAutoConfiguration.class,
        McpServerStatelessWebMvcAutoConfiguration.class,
        SkillsAutoConfiguration.class,
        SkillsMcpAutoConfiguration.class
    })
    static class Application {
        final List<SkillInvokedEvent> events = new CopyOnWriteArrayList<>();

        @EventListener
        void invoked(SkillInvokedEvent event) {
            events.add(event);
        }
    }

    final List<String> changedLists = new CopyOnWriteArrayList<>();
    final ConfigurableApplicationContext context;
    final Registry registry;
    final McpSyncClient client;

    McpService(Path dir, List<Class<?>> beans, String... properties) {
        context = new SpringApplicationBuilder(Application.class)
                .sources(beans.toArray(Class<?>[]::new))
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.store.type=memory",
                        "skills.roots.bundled=",
                        "skills.roots.project=skills",
                        "skills.roots.tenant=tenants/{tenant}",
                        "skills.default-state=active",
                        "skills.mcp.enabled=true")
                .properties(properties)
                .run();
        registry = context.getBean(Registry.class);
        client = McpClient.sync(
                        HttpClientStreamableHttpTransport.builder(origin()).build())
                .promptsChangeConsumer(list -> changedLists.add("prompts"))
                .resourcesChangeConsumer(list -> changedLists.add("resources"))
                .toolsChangeConsumer(list -> changedLists.add("tools"))
                .build();
    }

    String origin() {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    static void skill(Path folder, String frontmatter) throws IOException {
        write(folder.resolve("SKILL.md"), "---\n" + frontmatter + "\n---\nSteps for [$ARGUMENTS]");
    }

    void set(String skill, SkillState state) {
        registry.setState(skill, state, StateScope.PROJECT);
    }

    List<String> prompts() {
        return client.listPrompts().prompts().stream().map(Prompt::name).toList();
    }

    List<String> resources() {
        return client.listResources().resources().stream().map(Resource::uri).toList();
    }

    List<String> tools() {
        return client.listTools().tools().stream().map(Tool::name).toList();
    }

    String directory() {
        return client.listTools().tools().stream()
                .filter(tool -> tool.name().equals("Skill"))
                .findFirst()
                .orElseThrow()
                .description();
    }

    String prompt(String name, Map<String, Object> arguments) {
        return ((TextContent) client.getPrompt(GetPromptRequest.builder(name)
                                .arguments(arguments)
                                .build())
                        .messages()
                        .get(0)
                        .content())
                .text();
    }

    ResourceContents read(String uri) {
        return client.readResource(ReadResourceRequest.builder(uri).build())
                .contents()
                .get(0);
    }

    String text(String uri) {
        return ((TextResourceContents) read(uri)).text();
    }

    /** Returns the result's text, after "error: " if it is marked as one. */
    String call(String tool, Map<String, Object> arguments) {
        CallToolResult result = client.callTool(
                CallToolRequest.builder(tool).arguments(arguments).build());
        return (Boolean.TRUE.equals(result.isError()) ? "error: " : "")
                + ((TextContent) result.content().get(0)).text();
    }

    @Override
    public void close() {
        client.closeGracefully();
        context.close();
    }
}
