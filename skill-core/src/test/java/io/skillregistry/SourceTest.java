package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.publish.SkillVersion;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** What a user's own source can do, and what a change to it costs. */
class SourceTest extends Fixture {

    /** Hands over a manifest, whose ids are the texts themselves. */
    private static final class Pushing implements SkillSource {
        final List<String> opened = new CopyOnWriteArrayList<>();
        volatile Manifest files = Manifest.EMPTY;
        volatile Context context;
        volatile String failure;
        volatile boolean closed;

        void put(String path, String text) {
            files = files.with(Collections.singletonMap(path, text == null ? null : new Manifest.File(text, 0, false)));
        }

        @Override
        public Optional<Manifest> manifest() {
            return Optional.of(files);
        }

        @Override
        public Map<String, String> list() {
            throw new AssertionError("The manifest is read");
        }

        @Override
        public InputStream open(String path) {
            opened.add(path);
            return new ByteArrayInputStream(
                    ((Manifest.File) files.get(path)).id().getBytes(UTF_8));
        }

        @Override
        public Subscription follow(Context given) {
            context = given;
            return () -> closed = true;
        }

        @Override
        public List<Problem> problems() {
            return failure == null ? List.of() : List.of(Problem.of(Problem.Severity.WARNING, location(), 0, failure));
        }

        @Override
        public Map<String, String> status() {
            return failure == null ? Map.of("queue", "empty") : Map.of("failure", failure);
        }
    }

    private final Pushing source = new Pushing();

    @Test
    void itPushesAChangeAndReportsItsHealth() {
        Registry registry = open(builder().addSource(source));
        source.put("a/SKILL.md", text("a", "D."));
        source.context.changed();
        assertThat(names(registry.list())).containsExactly("a");
        assertThat(registry.status().sources()).isEqualTo(Map.of("source:/", Map.of("queue", "empty")));

        source.failure = "The queue is down.";
        assertThat(registry.status().failures()).isEqualTo(Map.of("source:/", "The queue is down."));
        assertThat(warnings(registry)).singleElement().asString().contains("The queue is down.");
        registry.close();
        assertThat(source.closed).isTrue();
    }

    @Test
    void itsPollRunsOnTheApplicationsThreadsAndShowsInTheStatus() {
        ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
        try {
            Registry registry = open(builder()
                    .addSource(source)
                    .scheduler(scheduler)
                    .executor(work -> new Thread(work, "theirs").start()));
            source.context.poll(Duration.ofMillis(1), () -> {
                if (source.files.count() == 0) {
                    throw new IOException("down on " + Thread.currentThread().getName());
                }
                return true;
            });
            await().untilAsserted(() ->
                    assertThat(warnings(registry)).singleElement().asString().contains("down on theirs"));
            source.put("a/SKILL.md", text("a", "D."));
            await().until(() ->
                    registry.count() == 1 && registry.status().failures().isEmpty());
            assertThat(registry.status().polls())
                    .filteredOn(poll -> poll.name().equals("source:/"))
                    .singleElement()
                    .matches(poll ->
                            poll.lastFailure().isPresent() && poll.lastSuccess().isPresent());
            registry.close();
        } finally {
            scheduler.shutdownNow();
        }
    }

    @Test
    void afterAnyChangesItServesWhatAFreshLoadWould() {
        List<String> folders =
                List.of("a", "b", "a/inner", "a/scripts", "x/a", "x/y/c", "x", ".hidden/d", "b copy", "node_modules/e");
        List<String> files =
                List.of("SKILL.md", "SKILL.md", "SKILL.md", "skill.md", "notes.md", "pyvenv.cfg", "skill.txt");
        Random random = new Random(7);
        Registry registry = open(builder().inMemory().addSource(source));
        for (int step = 0; step < 400; step++) {
            String folder = folders.get(random.nextInt(folders.size()));
            String path = random.nextInt(10) == 0 ? folder : folder + "/" + files.get(random.nextInt(files.size()));
            source.put(
                    path,
                    path.equals(folder) || random.nextInt(3) == 0
                            ? null
                            : text("n" + random.nextInt(4), "Step " + step));
            registry.reload();
            try (Registry fresh = builder().inMemory().addSource(source).build()) {
                Function<Skill, Object> seen =
                        skill -> List.of(skill.fullName(), skill.location(), skill.description(), skill.files());
                assertThat(registry.list().stream().map(seen))
                        .as("step %d", step)
                        .isEqualTo(fresh.list().stream().map(seen).toList());
                assertThat(registry.problems()).as("step %d", step).isEqualTo(fresh.problems());
            }
        }
    }

    @Test
    void aChangeToOneOfManySkillsReadsThatOneAlone() {
        IntStream.range(0, 200).forEach(i -> source.put("group/s" + i + "/SKILL.md", text("s" + i, "Old.")));
        Registry registry = open(builder().addSource(source));
        source.opened.clear();
        source.put("group/s7/SKILL.md", text("s7", "New."));
        source.context.changed();
        assertThat(source.opened).containsExactly("group/s7/SKILL.md");
        assertThat(registry.require("s7").description()).isEqualTo("New.");
        assertThat(registry.count()).isEqualTo(200);
    }

    @Test
    void aReloadFromAListenerOnTheEventThreadReadsTheStore() {
        StateStore store = StateStore.inMemory();
        source.put("a/SKILL.md", text("a", "D."));
        Registry registry = open(builder().stateStore(store).addSource(source));
        Registry other = open(builder().stateStore(store));
        CompletableFuture<Boolean> enabled = new CompletableFuture<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                other.putState("a", SkillState.DISABLE, StateScope.PROJECT);
                registry.reload();
                enabled.complete(registry.isEnabled("a"));
            }
        });
        source.put("b/SKILL.md", text("b", "D."));
        AtomicBoolean once = new AtomicBoolean(true);
        source.context.poll(Duration.ofMillis(1), () -> once.getAndSet(false));
        assertThat(enabled).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(false);
    }

    /** Unpacks a skill, says where, and ends as a kill would. */
    static final class Killed {
        public static void main(String[] arguments) {
            Registry registry = Registry.builder()
                    .inMemory()
                    .addSource(SkillSource.of(SkillScope.PROJECT, Map.of("a/SKILL.md", "Text.")))
                    .build();
            System.out.print(registry.require("a").directory().orElseThrow());
            System.out.flush();
            if (arguments.length > 0) {
                registry.close();
            }
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    @Tag("process")
    void aLaterStartDeletesWhatAKillLeftButNotWhatIsInUse() throws Exception {
        Path temporary = Files.createDirectories(dir.resolve("tmp"));
        List<String> options = List.of("-Djava.io.tmpdir=" + temporary);
        String classpath = System.getProperty("java.class.path");
        try (Scratch running = new Scratch(temporary)) {
            Path inUse = running.folder();
            Path left = Path.of(output(jvm(options, classpath, Killed.class)));
            assertThat(left.resolve("SKILL.md")).exists();
            output(jvm(options, classpath, Killed.class, "close"));
            assertThat(left).doesNotExist();
            assertThat(inUse).isDirectory();
        }
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aTestCanMakeTheValuesAndTheyComeOutAsJson() {
        Skill skill = Skill.of("git:commit", "Says \"what\": why.", SkillState.ACTIVE);
        assertThat(skill.instructions()).isEqualTo("Says \"what\": why.");
        assertThat(JsonMapper.shared().writeValueAsString(skill))
                .contains("\"fullName\":\"git:commit\"", "\"state\":\"ACTIVE\"", "\"scope\":\"PROJECT\"")
                .doesNotContain("source:");
        assertThat(JsonMapper.shared()
                        .writeValueAsString(new StateChange(
                                "a",
                                SkillState.ENABLE,
                                SkillState.DISABLE,
                                StateScope.tenant("t"),
                                "ada",
                                Instant.EPOCH,
                                false)))
                .contains("\"scope\":\"tenant:t\"", "\"current\":\"DISABLE\"");
        assertThat(JsonMapper.shared()
                        .writeValueAsString(SkillVersion.of(
                                "t", "pdf", 2, SkillVersion.Status.PENDING, Map.of("SKILL.md", "Text."))))
                .contains("\"tenant\":\"t\"", "\"number\":2", "\"files\":[\"SKILL.md\"]", "\"action\":\"PUBLISHED\"");
    }
}
