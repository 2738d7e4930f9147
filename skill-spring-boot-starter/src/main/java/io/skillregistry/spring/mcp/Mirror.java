package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.server.McpAsyncServer;
import io.modelcontextprotocol.server.McpServerFeatures.AsyncPromptSpecification;
import io.modelcontextprotocol.server.McpServerFeatures.AsyncResourceSpecification;
import io.modelcontextprotocol.server.McpServerFeatures.AsyncResourceTemplateSpecification;
import io.modelcontextprotocol.server.McpServerFeatures.AsyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.skillregistry.CatalogChange;
import io.skillregistry.RegistryListener;
import io.skillregistry.Skill;
import io.skillregistry.StateChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a stateful server's lists equal to what is published, before each write to the registry returns. The SDK has no
 * hook to answer a list when it is asked for.
 */
final class Mirror implements RegistryListener {

    private static final Log LOG = LogFactory.getLog(Mirror.class);

    private final McpSkills skills;
    private final CoalescingTransport transport;
    private final List<Listing<?>> listings = new ArrayList<>();
    private @Nullable List<Skill> version;

    Mirror(McpSkills skills, McpAsyncServer server, CoalescingTransport transport) {
        this.skills = skills;
        this.transport = transport;
        ServerCapabilities capabilities = server.getServerCapabilities();
        if (capabilities.prompts() != null) {
            listings.add(new Listing<>(
                    skills::prompts,
                    Prompt::name,
                    server::listPrompts,
                    prompt -> server.addPrompt(new AsyncPromptSpecification(
                            prompt, (exchange, request) -> skills.prompt(request.name(), request.arguments()))),
                    server::removePrompt));
        }
        if (capabilities.resources() != null) {
            listings.add(new Listing<>(
                    skills::resources,
                    Resource::uri,
                    server::listResources,
                    resource -> server.addResource(new AsyncResourceSpecification(
                            resource, (exchange, request) -> skills.read(request.uri()))),
                    server::removeResource));
            transport.quietly(() -> run(server.addResourceTemplate(new AsyncResourceTemplateSpecification(
                    McpSkills.FILES, (exchange, request) -> skills.read(request.uri())))));
        }
        if (capabilities.tools() != null) {
            listings.add(new Listing<>(
                    skills::tools,
                    Tool::name,
                    server::listTools,
                    tool -> server.addTool(new AsyncToolSpecification(
                            tool, (exchange, request) -> skills.call(tool.name(), request.arguments()))),
                    server::removeTool));
        }
    }

    @Override
    public void onStateChange(StateChange change) {
        update();
    }

    @Override
    public void onReload(CatalogChange change) {
        update();
    }

    void update() {
        transport.quietly(() -> {
            // One poll of a database can bring a thousand changes, and most tenants' changes are not in the view.
            List<Skill> now = skills.version();
            if (!now.equals(version)) {
                listings.forEach(Listing::update);
                version = now;
            }
        });
    }

    /** These finish on the calling thread, which may be one where {@code block()} is forbidden. */
    private static void run(Mono<Void> change) {
        change.subscribe(null, e -> LOG.warn("The MCP server refused a change to its lists", e));
    }

    /** One of the server's lists. What the application put there is never replaced or removed. */
    private static final class Listing<T> {
        private final Supplier<List<T>> wanted;
        private final Function<T, String> key;
        private final Supplier<Flux<T>> listed;
        private final Function<T, Mono<Void>> add;
        private final Function<String, Mono<Void>> remove;
        private Map<String, T> ours = new HashMap<>();

        Listing(
                Supplier<List<T>> wanted,
                Function<T, String> key,
                Supplier<Flux<T>> listed,
                Function<T, Mono<Void>> add,
                Function<String, Mono<Void>> remove) {
            this.wanted = wanted;
            this.key = key;
            this.listed = listed;
            this.add = add;
            this.remove = remove;
        }

        void update() {
            Map<String, T> present = new HashMap<>();
            listed.get().subscribe(item -> present.put(key.apply(item), item));
            Map<String, T> next = new HashMap<>();
            for (T item : wanted.get()) {
                String name = key.apply(item);
                T before = present.remove(name);
                if (before == null) {
                    run(add.apply(item));
                } else if (!before.equals(ours.get(name))) {
                    continue;
                } else if (!before.equals(item)) {
                    // To add over it would log a warning, and take longer between the two steps.
                    run(remove.apply(name).then(add.apply(item)));
                }
                next.put(name, item);
            }
            present.forEach((name, item) -> {
                if (item.equals(ours.get(name))) {
                    run(remove.apply(name));
                }
            });
            ours = next;
        }
    }
}
