package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.skillregistry.agent.Message;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.internal.registry.Trial;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.shell.Programs;
import io.skillregistry.shell.SkillShell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TenantErasureTest extends Fixture {

    private final ScriptedSource tenants = new ScriptedSource(SkillScope.TENANT);
    private final List<String> embedded = new CopyOnWriteArrayList<>();
    private volatile Runnable beforeEmbedding = () -> {};

    private RegistryBuilder withVectors() {
        Function<List<String>, List<float[]>> model = texts -> {
            beforeEmbedding.run();
            embedded.addAll(texts);
            return texts.stream().map(text -> new float[] {1, text.length()}).toList();
        };
        return builder()
                .defaultState(SkillState.ACTIVE)
                .addSource(tenants)
                .ranker(SkillRanker.embeddings(model, dir.resolve("vectors")));
    }

    /** Leaves out the one that identifies the model, and the empty files that record erasures. */
    private long vectors() throws IOException {
        try (Stream<Path> all = Files.walk(dir.resolve("vectors"))) {
            return all.filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
                            .count()
                    - 1;
        }
    }

    /** Tenants take turns, so what waited before this one's skill has had its turn by the next one's. */
    private void embedTwoOtherTenants(Registry registry) {
        for (String other : List.of("globex", "initech")) {
            tenants.tenant(other).with(other, "Is theirs.");
            embed(registry, other);
        }
    }

    @Test
    void skillsThatWereWaitingForTheModelLeaveNoVectors() throws Exception {
        IntStream.range(0, 100).forEach(i -> tenants.tenant("acme").with("s" + i, "Is secret."));
        Registry registry = open(withVectors());
        Thread eraser = new Thread(() -> TenantEraser.of(registry).erase("acme"));
        CompletableFuture<Boolean> erasing = new CompletableFuture<>();
        CompletableFuture<Boolean> embedding = new CompletableFuture<>();
        beforeEmbedding = () -> {
            embedding.complete(true);
            erasing.join();
        };
        // While this is held, the garbage collector cannot take the waiting skills.
        List<Skill> held = registry.forTenant("acme").search("secret", 100);
        embedding.join();

        eraser.start();
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> eraser.getState() == Thread.State.WAITING || !eraser.isAlive());
        erasing.complete(true);
        eraser.join();

        embedTwoOtherTenants(registry);
        assertThat(vectors()).isEqualTo(2);
        assertThat(embedded).filteredOn(text -> text.contains("secret")).hasSize(32);
        assertThat(held).hasSize(100);
    }

    @Test
    void aTenantsVersionThatWasOnlyTriedOutLeavesNoVector() throws IOException {
        Registry registry = open(withVectors());
        SkillView trial = Trial.with(
                registry.forTenant("acme"), new ScriptedSource(SkillScope.TENANT).with("merger", "Is secret."));
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> !trial.rank("meaning", 1).isEmpty());

        TenantEraser.of(registry).erase("acme");

        embedTwoOtherTenants(registry);
        assertThat(vectors()).isEqualTo(2);
    }

    private SkillRepository repository() {
        return SkillRepository.builder()
                .directory(dir.resolve("repository"))
                .review(false)
                .build();
    }

    /** Returns once the background work of its start has ended. */
    private Registry replica(RegistryBuilder builder) {
        SkillRepository repository = repository();
        List<Thread> started = new CopyOnWriteArrayList<>();
        Registry registry = open(builder.addSource(repository.source())
                .addSource(repository.tenantSource())
                .executor(work -> {
                    Thread thread = new Thread(work);
                    thread.start();
                    started.add(thread);
                }));
        await().pollInterval(Duration.ofMillis(5)).until(() -> started.stream().noneMatch(Thread::isAlive));
        return registry;
    }

    private static void embed(Registry registry, String tenant) {
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> !registry.forTenant(tenant).rank("meaning", 1).isEmpty());
    }

    @Test
    void aReplicaThatWasDownDeletesTheVectorsAtItsStartButNotThoseOfTheIdsNextOwner() throws IOException {
        tenants.tenant("acme").with("merger", "Is secret.");
        Registry down = replica(withVectors());
        embed(down, "acme");
        embedTwoOtherTenants(down);
        down.close();
        SkillRepository repository = repository();
        Registry other = open(builder().addSource(repository.source()).addSource(repository.tenantSource()));
        repository.forTenant("acme").publish(skill(dir.resolve("upload"), "upload", "Is secret too."));
        TenantEraser.of(other).erase("acme");
        assertThat(vectors()).isEqualTo(3);

        Registry restarted = replica(withVectors());
        assertThat(vectors()).isEqualTo(2);

        embed(restarted, "acme");
        restarted.close();
        replica(withVectors());
        assertThat(vectors()).isEqualTo(3);
    }

    @Test
    @Tag("process")
    void theTenantsWorkingFoldersGoAndAnotherTenantsStay() throws IOException {
        skill("pdf");
        Registry registry = openActive();
        try (SkillShell shell = SkillShell.builder()
                .sandbox(Programs.bubblewrap())
                .skills(List.of("pdf"))
                .directory(dir.resolve("shell"))
                .build()) {
            SkillAgent agent = SkillAgent.builder(registry).shell(shell).build();
            run(agent, "acme", "touch merger.txt");
            run(agent, "globex", "touch plan.txt");
            assertThat(fileNames()).contains("merger.txt");

            assertThat(TenantEraser.of(registry).erase("acme")).isEmpty();

            assertThat(fileNames()).doesNotContain("merger.txt");
            assertThat(run(agent, "globex", "ls")).contains("plan.txt");
        }
    }

    private List<String> fileNames() throws IOException {
        try (Stream<Path> all = Files.walk(dir)) {
            return all.map(file -> file.getFileName().toString()).toList();
        }
    }

    private static String run(SkillAgent agent, String tenant, String command) {
        try (Turn turn =
                agent.turn(tenant, List.of()).conversation("of-" + tenant).load("pdf", "")) {
            turn.prepare(List.of(Message.of(Message.Role.USER, "Go")));
            return turn.call("Bash", "{\"command\": \"" + command + "\"}").text();
        }
    }
}
