package io.skillregistry.spring.jdbc;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.StateScope.PROJECT;
import static io.skillregistry.StateScope.tenant;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A JVM that writes from two threads until it reads a line, and then answers questions. It reports on standard output. */
final class Replica {

    private static volatile boolean writing = true;

    private Replica() {}

    public static void main(String[] arguments) throws Exception {
        String name = arguments[0];
        try (Cluster cluster = new Cluster(arguments[1])) {
            cluster.set("poll-interval", Duration.ofMillis(100));
            HikariDataSource pool = cluster.pool();
            pool.setConnectionTimeout(1000);
            Registry registry = cluster.replica(name, pool);
            registry.setStateChangeObserver(
                    change -> say("heard", change.scope() + " " + change.current() + " " + change.actor()));
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            say("ready", "");
            input.readLine();
            List<Thread> writers = Stream.of("a", "b")
                    .map(id -> new Thread(() -> write(registry, name + id)))
                    .toList();
            writers.forEach(Thread::start);
            input.readLine();
            writing = false;
            for (Thread writer : writers) {
                writer.join();
            }
            say("stopped", "");
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                say("holds", line + " " + registry.statesAt(StateScope.parse(line)));
            }
        }
    }

    /** Each round writes a key of its own, which must never be lost, and one that everyone fights over. */
    private static void write(Registry registry, String writer) {
        for (int i = 0; writing; i++) {
            StateScope own = tenant(writer + "-" + i);
            try {
                registry.setState("pdf", ACTIVE, own);
                say("acknowledged", own.toString());
                registry.setState("git", List.of(SkillState.values()).get(i % 3), PROJECT);
            } catch (StateStoreException e) {
                say(
                        e.getMessage().contains("Nothing was changed")
                                        && registry.statesAt(own).isEmpty()
                                ? "refused"
                                : "failed",
                        own.toString());
                registry.status().storeFailure().ifPresent(why -> say("unhealthy", why));
            }
        }
    }

    private static void say(String kind, String text) {
        System.out.println(kind + ">" + text);
    }
}
