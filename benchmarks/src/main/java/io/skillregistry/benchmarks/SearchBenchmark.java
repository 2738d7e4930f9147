package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Ranked search, over a set of queries in turn. */
@SuppressWarnings("NullAway.Init")
public class SearchBenchmark extends Cases {

    static final int KEYWORDS = 0;
    static final int TASKS = 1;

    @Param("")
    String tree;

    /** The path of search.jsonl; if empty, queries are cut from the skills. */
    @Param("")
    String queries;

    private final List<String> keywords = new ArrayList<>();
    private final List<String> tasks = new ArrayList<>();
    private Registry registry;
    private int next;

    @Setup
    public void start() throws IOException {
        registry = allActive(Path.of(tree));
        if (queries.isEmpty()) {
            for (int i = 0; i < 40; i++) {
                Skill skill = registry.list().get(i * registry.count() / 40);
                String body = skill.instructions();
                keywords.add(Pattern.compile(" ")
                        .splitAsStream(skill.description())
                        .limit(6)
                        .collect(Collectors.joining(" ")));
                tasks.add(body.substring(0, Math.min(1500, body.length())));
            }
        } else {
            for (String line : Files.readAllLines(Path.of(queries))) {
                JsonNode task = JsonMapper.shared().readTree(line);
                keywords.add(task.get("keywords")
                        .valueStream()
                        .map(JsonNode::asString)
                        .collect(Collectors.joining(" ")));
                tasks.add(task.get("query").asString());
            }
        }
        Ours.check(!registry.search(tasks.get(0), 10).isEmpty(), "The search found nothing");
    }

    @Benchmark
    public List<Skill> search() {
        return registry.search((current == KEYWORDS ? keywords : tasks).get(next++ % tasks.size()), 10);
    }

    /** Prints the nanoseconds that the first search takes, then the bytes that it adds to the heap. */
    static void probe(Path tree) {
        try (Registry registry = allActive(tree)) {
            String query = registry.list().get(0).description();
            long before = Probe.heap();
            long start = System.nanoTime();
            Ours.check(!registry.search(query, 10).isEmpty(), "The search found nothing");
            System.out.println(System.nanoTime() - start);
            System.out.println(Probe.heapWith(registry) - before);
        }
    }

    private static Registry allActive(Path tree) {
        // With no budget, nothing starts the index before the first search.
        return Ours.builder(tree)
                .defaultState(SkillState.ACTIVE)
                .promptBudget(0)
                .build();
    }
}
