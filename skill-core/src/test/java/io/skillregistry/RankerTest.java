package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.internal.registry.LiveView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RankerTest extends Fixture {

    private static final int SKILLS = 42;

    private final List<List<String>> calls = new CopyOnWriteArrayList<>();
    private final AtomicInteger prepared = new AtomicInteger();
    private final SearchClock time = new SearchClock();

    /** The model has one dimension for each of these subjects. */
    private List<String> subjects = List.of("automobile|car", "zebra|horse", "report", "work");

    private volatile UnaryOperator<List<float[]>> fault = vectors -> vectors;

    @BeforeEach
    void writeSkills() {
        IntStream.range(2, SKILLS).forEach(i -> skill("s" + i, "description: Does other work.", ""));
        skill("garage", "description: Repairs an automobile.", "");
        skill("zoo", "description: Feeds animals.", "Give each zebra some hay.");
    }

    private List<float[]> embed(List<String> texts) {
        calls.add(texts);
        List<float[]> vectors = new ArrayList<>();
        for (String text : texts) {
            float[] vector = new float[subjects.size()];
            for (int i = 0; i < vector.length; i++) {
                vector[i] = Pattern.compile(subjects.get(i)).matcher(text).find() ? 3 : 0.1f;
            }
            vectors.add(vector);
        }
        return fault.apply(vectors);
    }

    private RegistryBuilder overBudget() {
        return builder()
                .defaultState(SkillState.ACTIVE)
                .roots(SkillScope.TENANT, Path.of("tenants/{tenant}"))
                .promptBudget(400)
                .rankerTimeout(Duration.ofSeconds(20))
                .clock(time.clock());
    }

    private RegistryBuilder withEmbeddings() {
        SkillRanker embeddings = SkillRanker.embeddings(this::embed, dir.resolve("cache"));
        calls.clear();
        prepared.set(0);
        return overBudget().ranker(new SkillRanker() {
            @Override
            public List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
                return embeddings.rank(query, candidates);
            }

            @Override
            public void prepare(List<Skill> skills) {
                embeddings.prepare(skills);
                prepared.addAndGet(skills.size());
            }
        });
    }

    private Registry openPrepared() {
        Registry registry = open(withEmbeddings());
        awaitPrepared(SKILLS);
        return registry;
    }

    private void awaitPrepared(int skills) {
        await().pollInterval(Duration.ofMillis(5)).until(() -> prepared.get() >= skills);
    }

    /** Returns the skills' texts that were sent, without the sample by which a model is recognized. */
    private List<String> embedded() {
        return calls.stream()
                .flatMap(List::stream)
                .filter(text -> !text.startsWith("Write a report"))
                .toList();
    }

    @Test
    void meaningFindsWhatWordsMissAndARequestMakesOneCall() {
        Registry registry = openPrepared();
        assertThat(calls).extracting(List::size).containsExactly(1, 32, SKILLS - 32);
        calls.clear();

        assertThat(registry.promptSection("my car broke down")).contains("returns.\n- garage: ");
        assertThat(registry.promptSection("my car broke down")).contains("returns.\n- garage: ");
        assertThat(LiveView.searchForChat(registry, "a car", 1)).isEmpty();
        registry.promptSection(" ");
        assertThat(calls).containsExactly(List.of("my car broke down"));
        assertThat(names(registry.search("horse", 1))).containsExactly("zoo");
        assertThat(names(registry.search("other work on s17", 1))).containsExactly("s17");
    }

    /** OpenAI's API refuses an empty text, and a refusal would take the ranker from every user for a while. */
    @ParameterizedTest
    @ValueSource(strings = {"\u00a0", "\u0001 \u202f"})
    void aMessageWithNothingVisibleIsNotSentToTheModel(String message) {
        Registry registry = openPrepared();
        calls.clear();
        registry.promptSection(message);
        assertThat(calls).isEmpty();
    }

    @Test
    void nothingIsEmbeddedOrWrittenWhileTheListFits() {
        Registry registry = open(withEmbeddings().promptBudget(16_000));
        registry.reload();
        assertThat(registry.promptSection("my car broke down")).isEqualTo(registry.promptSection());
        assertThat(calls).isEmpty();
        assertThat(dir.resolve("cache")).doesNotExist();
    }

    @Test
    void aRestartEmbedsNoSkillAndAnEditEmbedsOne() {
        openPrepared().close();
        Registry registry = openPrepared();
        assertThat(embedded()).isEmpty();

        skill("zoo", "description: Washes a car.", "");
        registry.reload();
        awaitPrepared(SKILLS + 1);
        assertThat(embedded()).containsExactly("zoo. Washes a car.");
        assertThat(names(registry.search("automobile", 2))).containsExactly("garage", "zoo");
    }

    @Test
    void anotherModelOfTheSameSizeGetsVectorsOfItsOwn() {
        openPrepared().close();
        subjects = List.of("report", "work", "automobile|car", "zebra|horse");
        Registry registry = openPrepared();
        assertThat(embedded()).hasSize(SKILLS);
        assertThat(names(registry.search("car", 1))).containsExactly("garage");
    }

    @Test
    void aModelWhoseVectorsVaryALittleKeepsItsCache() {
        openPrepared().close();
        fault = vectors -> {
            vectors.forEach(vector -> vector[0] += 0.01f);
            return vectors;
        };
        openPrepared();
        assertThat(embedded()).isEmpty();
    }

    @Test
    void aDamagedOrUnwritableCacheOnlyCostsCalls() throws IOException {
        openPrepared().close();
        try (Stream<Path> files = Files.walk(dir.resolve("cache"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                write(file, new byte[(int) Files.size(file)]);
            }
        }
        assertThat(names(openPrepared().search("car", 1))).containsExactly("garage");
        assertThat(embedded()).hasSize(SKILLS + 1);

        Files.move(dir.resolve("cache"), dir.resolve("away"));
        write(dir.resolve("cache"), "A file stands in the folder's place.");
        assertThat(names(openPrepared().search("car", 1))).containsExactly("garage");
    }

    @Test
    void inactiveSkillsAreNotSentAndTenantsWithTheSameTextShareOneCall() {
        skill("secret", "description: Sells a car.", "");
        Registry registry = open(withEmbeddings().defaults(SkillState.ENABLE, "secret"));
        awaitPrepared(SKILLS);
        for (String tenant : List.of("a", "b")) {
            skill(dir.resolve("project/tenants/" + tenant + "/own"), "own", "Shoes a horse.");
            registry.forTenant(tenant).promptSection("hello");
        }
        awaitPrepared(SKILLS + 2);

        assertThat(embedded())
                .noneMatch(text -> text.contains("secret"))
                .containsOnlyOnce("own. Shoes a horse. Body of own.");
        assertThat(names(registry.forTenant("b").search("zebra", 2))).containsExactly("zoo", "own");
        assertThat(names(registry.forTenant("c").search("car horse", 99)))
                .hasSize(SKILLS)
                .doesNotContain("own", "secret");
    }

    @Test
    void aRankerCanOnlyOrderWhatTheViewHolds() {
        skill(dir.resolve("project/tenants/a/zoo"), "zoo", "Is tenant a's own.");
        List<Skill> returned = new CopyOnWriteArrayList<>();
        List<Skill> offered = new CopyOnWriteArrayList<>();
        Registry registry = open(overBudget().ranker((query, candidates) -> {
            candidates.forEach(match -> offered.add(match.skill()));
            return returned.stream().map(skill -> new SkillMatch(skill, 99)).toList();
        }));
        returned.add(registry.forTenant("a").require("zoo"));
        Stream.of("s2", "s3", "s9", "s9").map(registry::require).forEach(returned::add);
        registry.setState("s2", SkillState.DISABLE, StateScope.USER);
        SkillView view = registry.forTenant("b").filter(skill -> !skill.name().equals("s3"));

        assertThat(names(view.search("automobile", 9))).containsExactly("s9", "garage");
        assertThat(names(offered)).hasSize(SKILLS - 2).startsWith("garage").doesNotContain("s2", "s3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"down", "error", "none", "size", "nan"})
    void whenTheModelFailsWordsRankAndTheStatusSaysSoUntilItIsBack(String kind) {
        Registry registry = openPrepared();
        calls.clear();
        fault = vectors -> switch (kind) {
            case "down" -> throw new IllegalStateException("HTTP 503");
            case "error" -> throw new NoClassDefFoundError("onnx");
            case "none" -> List.of();
            case "size" -> List.of(new float[] {1});
            default -> List.of(new float[] {Float.NaN, 0, 0, 0});
        };

        assertThat(names(registry.search("hay for a car", 9))).containsExactly("zoo");
        assertThat(registry.status().failures().get("ranker")).contains("ranked by words");
        assertThat(registry.search("car", 9)).isEmpty();
        assertThat(calls).hasSize(1);
        fault = vectors -> vectors;
        time.passAMinute();
        assertThat(names(registry.search("car", 1))).containsExactly("garage");
        assertThat(registry.status().failures()).isEmpty();
    }

    @Test
    void embeddingThatFailedAtStartUpGoesOnAfterAPause() {
        fault = vectors -> {
            if (calls.size() == 3) {
                throw new IllegalStateException("HTTP 429");
            }
            return vectors;
        };
        Registry registry = open(withEmbeddings());
        await().until(() ->
                registry.status().failures().getOrDefault("ranker", "").contains("429"));

        assertThat(names(registry.search("automobile", 1))).containsExactly("garage");
        time.passAMinute();
        await().until(() -> names(registry.search("car", 1)).equals(List.of("garage"))
                && registry.status().failures().isEmpty());
    }

    @Test
    void aRankerThatHangsCostsOneRequestItsTimeout() {
        CompletableFuture<List<SkillMatch>> never = new CompletableFuture<>();
        Registry registry =
                open(overBudget().rankerTimeout(Duration.ofMillis(20)).ranker((query, all) -> never.join()));
        try {
            assertThat(registry.promptSection("automobile")).contains("returns.\n- garage: ");
            assertThat(registry.status().failures().get("ranker")).contains("did not answer in 20 ms");
        } finally {
            never.complete(List.of());
        }
    }

    @Test
    void textsThatTheModelRefusesKeepNoOtherSkillFromItsVector() {
        IntStream.range(0, 40).forEach(i -> skill(dir.resolve("project/tenants/a/bad" + i), "bad" + i, "Is poison."));
        skill(dir.resolve("project/tenants/b/own"), "own", "Shoes a horse.");
        skill("s2", "description: Is poison.", "");
        fault = vectors -> {
            if (calls.get(calls.size() - 1).stream().anyMatch(text -> text.contains("poison"))) {
                throw new IllegalStateException("HTTP 400");
            }
            return vectors;
        };
        Registry registry = open(withEmbeddings());
        awaitPrepared(SKILLS - 1);
        registry.forTenant("a").promptSection("hello");
        registry.forTenant("b").promptSection("hello");
        awaitPrepared(SKILLS);
        assertThat(names(registry.forTenant("b").search("zebra", 2))).containsExactlyInAnyOrder("zoo", "own");
        assertThat(registry.status().failures().get("ranker")).contains("HTTP 400");
    }

    @Test
    void tenantsTakeTurns() {
        IntStream.range(0, 200).forEach(i -> skill(dir.resolve("project/tenants/a/a" + i), "a" + i, "Is one of many."));
        skill(dir.resolve("project/tenants/b/own"), "own", "Shoes a horse.");
        Registry registry = openPrepared();
        CompletableFuture<Boolean> bothWait = new CompletableFuture<>();
        calls.clear();
        fault = vectors -> {
            if (vectors.size() > 1) {
                bothWait.join();
            }
            return vectors;
        };
        registry.forTenant("a").rank("many", 1);
        registry.forTenant("b").rank("many", 1);
        bothWait.complete(true);
        awaitPrepared(SKILLS + 201);
        assertThat(embedded().indexOf("own. Shoes a horse. Body of own.")).isBetween(0, 66);
    }
}
