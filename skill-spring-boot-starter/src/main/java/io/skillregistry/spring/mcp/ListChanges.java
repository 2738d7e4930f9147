package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSession;
import io.modelcontextprotocol.spec.McpStreamableServerSession;
import io.skillregistry.CatalogChange;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.Skill;
import io.skillregistry.StateChange;
import io.skillregistry.Subscription;
import io.skillregistry.agent.Turn;
import io.skillregistry.spring.mcp.Callers.Caller;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Tells each client which of its own lists have changed. It compares them a moment after a change and on another thread, so that
 * a thousand changes are one notification and no slow client holds up a write to the registry.
 */
final class ListChanges implements RegistryListener, AutoCloseable {

    static final String PROMPTS = McpSchema.METHOD_NOTIFICATION_PROMPTS_LIST_CHANGED;
    static final String RESOURCES = McpSchema.METHOD_NOTIFICATION_RESOURCES_LIST_CHANGED;
    static final String TOOLS = McpSchema.METHOD_NOTIFICATION_TOOLS_LIST_CHANGED;

    private static final Log LOG = LogFactory.getLog(ListChanges.class);
    private static final long DELAY_MILLIS = 250;

    /** One client's lists, as a hash for each notification, and the notifications that it is owed. */
    private record Watch(Caller caller, Set<String> wanted, Map<String, Integer> hashes, Set<String> owed) {

        void compare(Map<String, Integer> now) {
            now.forEach((method, hash) -> {
                if (!hash.equals(hashes.put(method, hash))) {
                    owed.add(method);
                }
            });
        }
    }

    private final Callers callers;
    private final Subscription subscription;
    private final AtomicBoolean scheduled = new AtomicBoolean();

    /** The transport does not say when a session ends, but it does let go of it. */
    private final Map<McpSession, Watch> watches = Collections.synchronizedMap(new WeakHashMap<>());

    ListChanges(Registry registry, Callers callers) {
        this.callers = callers;
        this.subscription = registry.addListener(this);
    }

    /** Starts to notify a session on behalf of the current caller, and throws if that caller is not known. */
    void watch(McpSession session, Set<String> wanted) {
        Caller caller = callers.current();
        watches.put(
                session,
                new Watch(caller, wanted, new ConcurrentHashMap<>(hashes(caller)), ConcurrentHashMap.newKeySet()));
    }

    void forget(McpSession session) {
        watches.remove(session);
    }

    @Override
    public void onStateChange(StateChange change) {
        schedule();
    }

    @Override
    public void onReload(CatalogChange change) {
        schedule();
    }

    private void schedule() {
        if (!watches.isEmpty() && scheduled.compareAndSet(false, true)) {
            Schedulers.boundedElastic().schedule(this::notifyClients, DELAY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** Notes the lists that a client is about to get. If a change in them is undone within the delay, it is then still notified. */
    void beforeList(Caller caller) {
        if (scheduled.get()) {
            compareLists(other -> Objects.equals(other.tenant(), caller.tenant()));
        }
    }

    private void notifyClients() {
        scheduled.set(false);
        compareLists(caller -> true).forEach((session, watch) -> {
            for (String method : watch.wanted) {
                if (watch.owed.remove(method)) {
                    Mono.defer(() -> session.sendNotification(method))
                            .subscribeOn(Schedulers.boundedElastic())
                            .subscribe(null, e -> LOG.debug("Could not send " + method, e));
                }
            }
        });
    }

    /** Compares the lists of those of the callers who are listening, and returns their watches. */
    private Map<McpSession, Watch> compareLists(Predicate<Caller> among) {
        Map<McpSession, Watch> listening;
        synchronized (watches) {
            listening = new HashMap<>(watches);
        }
        listening
                .keySet()
                .removeIf(session -> session instanceof McpStreamableServerSession http && !http.hasListeningStream());
        listening.values().removeIf(watch -> !among.test(watch.caller));
        Map<Caller, Map<String, Integer>> now = new HashMap<>();
        listening.values().forEach(watch -> watch.compare(now.computeIfAbsent(watch.caller, this::hashes)));
        return listening;
    }

    /** Returns nothing for a caller whose skills cannot be read, so that the others are still told. */
    private Map<String, Integer> hashes(Caller caller) {
        try (Turn turn = callers.turn(caller)) {
            return Map.of(
                    PROMPTS, hash(turn.skills().commands(), Skill::argumentHint),
                    RESOURCES, hash(turn.skills().listActive(), Skill::name),
                    TOOLS, new McpSkills(turn).directory().hashCode());
        } catch (RuntimeException e) {
            LOG.warn("Cannot tell whether an MCP client's lists have changed", e);
            return Map.of();
        }
    }

    private static int hash(List<Skill> skills, Function<Skill, String> detail) {
        return skills.stream()
                .map(skill -> String.join("\n", skill.fullName(), skill.description(), detail.apply(skill)))
                .toList()
                .hashCode();
    }

    @Override
    public void close() {
        subscription.close();
        watches.clear();
    }
}
