package io.skillregistry.spring.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateChange;
import io.skillregistry.StateStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Replicas on one database, each with its own pool. They poll only when a test reloads them, unless it sets an interval. */
final class Cluster implements AutoCloseable {

    static final String ODD_NAME = "Résumé 😀'; --";
    static final String LONGEST_NAME = "語".repeat(Columns.SKILL_NAME);
    static final List<String> NAMES =
            List.of("pdf", "git", "PDF", "resume", "résumé", ODD_NAME, LONGEST_NAME, LONGEST_NAME + "s");

    SkillsJdbcProperties properties;
    private final Map<String, String> values = new HashMap<>();
    final String url;
    final JdbcTemplate jdbc;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    Cluster(String url) {
        this.url = url;
        this.jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        set("poll-interval", Duration.ofDays(1));
        set("timeout", Duration.ofSeconds(30));
    }

    /** Sets one of {@code skills.store.jdbc}, for the replicas that start from now on. */
    void set(String key, Object value) {
        values.put("jdbc." + key, value.toString());
        properties =
                new Binder(new MapConfigurationPropertySource(values)).bindOrCreate("jdbc", SkillsJdbcProperties.class);
    }

    static RegistryBuilder registry(StateStore store, String actor) {
        Map<String, String> files = new HashMap<>();
        NAMES.forEach(name -> files.put(
                (name.matches("\\w{1,64}") ? name : "s" + files.size()) + "/SKILL.md",
                "---\nname: \"" + name + "\"\ndescription: A skill.\n---\nDo it."));
        return Registry.builder()
                .maxNameLength(Columns.SKILL_NAME + 1)
                .inMemory()
                .addSource(SkillSource.of(SkillScope.PROJECT, files))
                .stateStore(store)
                .actor(() -> actor);
    }

    static List<StateChange> changes(Registry registry) {
        List<StateChange> changes = new CopyOnWriteArrayList<>();
        registry.setStateChangeObserver(changes::add);
        return changes;
    }

    /** Runs the tasks from one starting line, and returns their results. */
    static <T> List<T> together(int count, IntFunction<T> task) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            CyclicBarrier line = new CyclicBarrier(count);
            List<Callable<T>> tasks = IntStream.range(0, count)
                    .<Callable<T>>mapToObj(i -> () -> {
                        line.await();
                        return task.apply(i);
                    })
                    .toList();
            List<T> results = new ArrayList<>();
            for (Future<T> result : threads.invokeAll(tasks)) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdown();
        }
    }

    HikariDataSource pool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(4);
        return closing(pool);
    }

    Database database(DataSource dataSource) {
        Database database =
                closing(new Database(dataSource, Duration.parse(values.get("jdbc.timeout")), Schema.STATES));
        Schema.require(database, () -> true);
        return database;
    }

    StateStore store(DataSource dataSource) {
        return new JdbcStateStore(database(dataSource), properties, Map::of);
    }

    Registry replica(String actor) {
        return replica(actor, pool());
    }

    Registry replica(String actor, DataSource dataSource) {
        return closing(registry(store(dataSource), actor).build());
    }

    long count(String table) {
        return jdbc.queryForObject("SELECT COUNT(*) FROM " + table, Long.class);
    }

    private synchronized <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public synchronized void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }
}
