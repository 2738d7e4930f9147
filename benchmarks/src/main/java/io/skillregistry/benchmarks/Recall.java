package io.skillregistry.benchmarks;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The section on how often the right skills are found, by words and with a real embedding model. */
record Recall(Options options, Path target, Report report) {

    private static final List<String> QUERIES = List.of("query", "keywords", "chat", "de", "zh");

    void run() throws IOException {
        Optional<Path> skills = options.dataFile("search");
        Optional<Path> labelled = options.dataFile("search.jsonl");
        Optional<Path> lines = options.dataFile("chat-queries.jsonl");
        if (skills.isEmpty() || labelled.isEmpty() || lines.isEmpty()) {
            report.section("Recall", "Not run: it needs `--data` with search/, search.jsonl and chat-queries.jsonl.");
            return;
        }
        List<ObjectNode> tasks = read(labelled.get());
        List<ObjectNode> casual = read(lines.get());
        for (int i = 0; i < tasks.size(); i++) {
            tasks.get(i).setAll(casual.get(i));
        }
        report.section(
                "Recall",
                "Each cell has recall@10, then the share of the right skills that the list describes within the default"
                        + " budget, averaged over " + tasks.size()
                        + " tasks. The chat lines, in all three languages, are"
                        + " model-written. The embedding model is all-MiniLM-L6-v2, quantized.");
        report.table("Ranking", "Task text", "Keywords", "Chat line", "German", "Chinese");
        row("Words", builder(skills.get()), tasks);
        row("Words, with `languages: en, de`", builder(skills.get()).searchLanguages("en", "de"), tasks);

        EmbeddingModel model = new AllMiniLmL6V2QuantizedEmbeddingModel();
        AtomicInteger embedded = new AtomicInteger();
        SkillRanker ranker = SkillRanker.embeddings(
                texts -> {
                    embedded.addAndGet(texts.size());
                    return model.embedAll(texts.stream().map(TextSegment::from).toList()).content().stream()
                            .map(Embedding::vector)
                            .toList();
                },
                target.resolve("embeddings"));
        try (Registry all = builder(skills.get()).promptBudget(0).build()) {
            // A search does not wait for vectors, so they are all made first.
            ranker.prepare(all.listActive());
        }
        System.err.println("Texts that were not in the cache: " + embedded.get());
        row("Words and embeddings", builder(skills.get()).ranker(ranker).rankerTimeout(Duration.ofMinutes(1)), tasks);
    }

    private static List<ObjectNode> read(Path file) throws IOException {
        return Files.readAllLines(file).stream()
                .map(line -> (ObjectNode) JsonMapper.shared().readTree(line))
                .toList();
    }

    private static RegistryBuilder builder(Path skills) {
        return Registry.builder().inMemory().defaultState(SkillState.ACTIVE).addRoot(SkillScope.PROJECT, skills);
    }

    private void row(String ranking, RegistryBuilder builder, List<ObjectNode> tasks) {
        List<String> cells = new ArrayList<>(List.of(ranking));
        try (Registry registry = builder.build()) {
            QUERIES.forEach(kind -> cells.add(measure(registry, tasks, kind)));
            Ours.check(
                    registry.status().failures().isEmpty(),
                    "Ranking failed: " + registry.status().failures());
        }
        report.row(cells.toArray(String[]::new));
    }

    private static String measure(Registry registry, List<ObjectNode> tasks, String kind) {
        double found = 0;
        double described = 0;
        for (JsonNode task : tasks) {
            JsonNode value = task.get(kind);
            String query = value.isArray()
                    ? value.valueStream().map(JsonNode::asString).collect(Collectors.joining(" "))
                    : value.asString();
            List<String> firstTen =
                    registry.search(query, 10).stream().map(Skill::fullName).toList();
            String list = registry.promptSection(query);
            double share = 1.0 / task.get("right").size() / tasks.size();
            for (JsonNode right : task.get("right")) {
                found += firstTen.contains(right.asString()) ? share : 0;
                described += list.contains("\n- " + right.asString() + ": ") ? share : 0;
            }
        }
        return String.format(Locale.ROOT, "%.3f / %.3f", found, described);
    }
}
