package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.StateScope.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.skillregistry.internal.registry.PinnedView;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes on working while a source, a store or a listener hangs or throws. */
@Timeout(60)
class FaultsTest extends Fixture {

    private static final Duration OFTEN = Duration.ofMillis(5);

    private final ScriptedSource shared =
            new ScriptedSource(SkillScope.PROJECT).with("a", "Shared.").with("b", "Shared.");
    private final ScriptedSource tenants = new ScriptedSource(SkillScope.TENANT);
    private final StateStore memory = StateStore.inMemory();
    private final CompletableFuture<Void> hanging = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private volatile Runnable beforeRead = () -> {};
    private volatile Runnable beforeWrite = () -> {};

    @AfterEach
    void release() {
        released.complete(null);
    }

    private void hang() {
        hanging.complete(null);
        released.join();
    }

    private static void fail() {
        throw new OutOfMemoryError("on purpose");
    }

    private RegistryBuilder replica() {
        return builder()
                .inMemory()
                .stateStore(memory)
                .defaultState(ACTIVE)
                .addSource(shared)
                .addSource(tenants);
    }

    private RegistryBuilder watching() {
        return replica().watch(OFTEN).stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                beforeRead.run();
                memory.read(copy);
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {
                beforeWrite.run();
                memory.write(scope, name, state, actor, copy);
            }
        });
    }

    @Test
    void aTenantsSlowSourceHoldsUpNobodyElseAndItsSkillsArriveLate() {
        List.of("slow", "other", "new").forEach(id -> tenants.tenant(id).with("own", id));
        Registry registry = open(watching());
        List.of("slow", "other").forEach(id -> registry.forTenant(id).list());

        tenants.tenant("slow").beforeListing = this::hang;
        hanging.join();
        tenants.tenants.values().forEach(source -> source.with("more", "D."));
        shared.with("c", "D.");

        await().until(() -> registry.forTenant("other").isEnabled("more") && registry.isEnabled("c"));
        assertThat(registry.forTenant("new").isEnabled("own")).isTrue();
        assertThat(names(registry.forTenant("slow").list())).containsExactly("a", "b", "c", "own");
        release();
        await().until(() -> registry.forTenant("slow").isEnabled("more"));
    }

    @Test
    void aTenantsFirstLoadThatHangsHoldsUpNoReload() {
        tenants.tenant("slow").beforeListing = this::hang;
        Registry registry = open(watching());
        CompletableFuture<Integer> first = CompletableFuture.supplyAsync(registry.forTenant("slow")::count);
        hanging.join();

        shared.with("c", "D.");

        await().until(() -> registry.isEnabled("c"));
        release();
        assertThat(first.join()).isEqualTo(3);
    }

    @Test
    void aWriteThatHangsDoesNotStopWatching() {
        Registry registry = open(watching());
        beforeWrite = this::hang;
        CompletableFuture<Skill> write = CompletableFuture.supplyAsync(() -> registry.setState("a", DISABLE, PROJECT));
        hanging.join();

        shared.with("c", "D.");

        await().until(() -> registry.isEnabled("c"));
        release();
        assertThat(write.join().state()).isEqualTo(DISABLE);
    }

    @Test
    void aSharedSourceThatHangsDoesNotDelayASwitchAndIsReported() {
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        InstantSource time = now::get;
        Registry registry = open(watching().clock(time.withZone(ZoneOffset.UTC)));
        Registry other = open(replica());
        shared.beforeListing = this::hang;
        hanging.join();

        other.setState("a", DISABLE, PROJECT);
        now.set(Instant.EPOCH.plusSeconds(120));

        await().until(() -> !registry.isEnabled("a"));
        await().untilAsserted(() -> assertThat(registry.status().failures()).containsOnlyKeys("scan"));
        release();
        await().until(() -> registry.status().failures().isEmpty());
    }

    @Test
    void statesAdvanceWhileASlowListenersEventsQueueInOrder() {
        Registry registry = open(watching());
        Registry other = open(replica());
        List<String> heard = new CopyOnWriteArrayList<>();
        registry.addListener(change -> {
            hang();
            heard.add(change.name() + " " + change.current());
            // Its own write comes after the changes that are already waiting.
            if (heard.size() == 1) {
                registry.setState("a", ACTIVE, PROJECT);
            }
        });
        other.setState("a", ENABLE, PROJECT);
        hanging.join();

        other.setState("b", DISABLE, PROJECT);
        await().until(() -> !registry.isEnabled("b"));
        other.setState("a", DISABLE, PROJECT);
        await().until(() -> !registry.isEnabled("a"));
        release();

        await().untilAsserted(
                        () -> assertThat(heard).containsExactly("a ENABLE", "b DISABLE", "a DISABLE", "a ACTIVE"));
    }

    @Test
    void eventsPastTheQueuesBoundAreMergedAndTheLastStateIsStillTold() {
        Queue<Integer> polls = new ConcurrentLinkedQueue<>();
        Registry registry = open(replica().watch(OFTEN).stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                for (int i = Objects.requireNonNullElse(polls.poll(), 0); i > 0; i--) {
                    copy.change(PROJECT, "a", i % 2 == 0 ? ENABLE : DISABLE, "", Instant.EPOCH);
                }
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {}
        }));
        Queue<StateChange> heard = new ConcurrentLinkedQueue<>();
        List<String> reloads = new CopyOnWriteArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {
                hang();
                heard.add(change);
            }

            @Override
            public void onReload(CatalogChange change) {
                reloads.add("+" + change.added() + " ~" + change.changed() + " -" + change.removed());
            }
        });
        polls.add(1);
        hanging.join();

        polls.addAll(List.of(10_000, 10_000, 10_000, 0, 0));
        await().until(polls::isEmpty);
        shared.with("c", "D.").with("brief", "D.");
        await().until(() -> registry.count() == 4);
        shared.with("c", "New.").files.keySet().removeAll(List.of("brief/SKILL.md", "b/SKILL.md"));
        await().until(() -> registry.count() == 2);
        assertThat(registry.status().failures()).containsOnlyKeys("listeners");
        release();

        await().untilAsserted(() -> assertThat(reloads).containsExactly("+[c] ~[] -[b]"));
        assertThat(heard)
                .hasSize(10_002)
                .last()
                .extracting(StateChange::current)
                .isEqualTo(DISABLE);
    }

    @Test
    void anErrorFromASourceAStoreOrAListenerIsReportedAndEndsNothing() {
        Registry registry = open(watching());
        Registry other = open(replica());
        AtomicInteger told = new AtomicInteger();
        registry.addListener(change -> fail());
        registry.addListener(change -> told.incrementAndGet());

        shared.beforeListing = FaultsTest::fail;
        beforeRead = FaultsTest::fail;
        await().untilAsserted(() -> assertThat(registry.status().failures()).containsOnlyKeys("scan", "store"));
        RegistryStatus failing = registry.status();
        await().until(() -> registry.status().reloadCount() > failing.reloadCount() + 1);
        assertThat(registry.status())
                .extracting(RegistryStatus::lastGoodScan, RegistryStatus::lastGoodPoll)
                .containsExactly(failing.lastGoodScan(), failing.lastGoodPoll());
        assertThat(registry.count()).isEqualTo(2);

        shared.with("c", "D.").beforeListing = () -> {};
        beforeRead = () -> {};
        other.setState("a", DISABLE, PROJECT);
        other.setState("b", DISABLE, PROJECT);
        await().until(() -> told.get() == 2
                && registry.isEnabled("c")
                && registry.status().failures().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTenantWithNoLastGoodCopyIsRefusedUntilItsSourceWorks(boolean listingFails) {
        ScriptedSource acme = tenants.tenant("acme").with("a", "Acme's.");
        Runnable down = () -> {
            throw new IllegalStateException("storage is down");
        };
        acme.beforeListing = listingFails ? down : () -> {};
        acme.beforeOpening = down;
        Registry registry = open(replica());
        SkillView view = registry.forTenant("acme");

        assertThatThrownBy(view::promptSection)
                .isInstanceOf(SkillException.class)
                .hasMessageContainingAll("'acme'", "storage is down");
        assertThat(registry.forTenant("other").require("a").description()).isEqualTo("Shared.");
        acme.beforeListing = () -> {};
        acme.beforeOpening = () -> {};
        assertThat(view.require("a").description()).isEqualTo("Acme's.");

        acme.beforeListing = down;
        registry.reload();
        assertThat(view.require("a").description()).isEqualTo("Acme's.");
    }

    @Test
    void aTenantsSourceThatSaysNothingChangedIsNotListed() {
        ScriptedSource acme = tenants.tenant("acme").with("own", "D.");
        acme.token = Optional.of("1");
        Registry registry = open(replica());
        assertThat(registry.forTenant("acme").count()).isEqualTo(3);

        registry.reload();
        assertThat(acme.listings).hasValue(1);
        acme.with("more", "D.").token = Optional.of("2");
        registry.reload();

        assertThat(registry.forTenant("acme").count()).isEqualTo(4);
    }

    @Test
    void aLoadedTenantsFailingSourceShowsInTheStatus() {
        Registry registry = open(replica());
        tenants.tenant("acme").with("own", "D.");
        assertThat(registry.forTenant("acme").count()).isEqualTo(3);

        tenants.tenant("acme").beforeListing = FaultsTest::fail;
        registry.reload();

        assertThat(registry.status().failures()).containsOnlyKeys("tenants");
    }

    @Test
    void aRequestInFlightKeepsItsTenantLoaded() {
        ScriptedSource acme = tenants.tenant("acme").with("own", "D.");
        Registry registry = open(replica().tenantCacheSize(1));

        try (PinnedView request = PinnedView.of(registry.forTenant("acme"))) {
            acme.beforeListing = FaultsTest::fail;
            assertThat(registry.forTenant("other").count()).isEqualTo(2);

            assertThat(request.count()).isEqualTo(3);
        }
    }

    @Test
    void aTenantsFolderThatCannotBeReachedNeverUncoversTheSharedSkill() throws IOException {
        link(dir.resolve("tenants/unmounted"), "gone");
        link(dir.resolve("tenants/dangling/a/SKILL.md"), "gone");
        write(dir.resolve("tenants/broken/a/SKILL.md"), "---\nname: a\n");
        Registry registry = open(replica().addRoot(SkillScope.TENANT, dir.resolve("tenants/{tenant}")));

        assertThatThrownBy(registry.forTenant("unmounted")::list).hasMessageContaining("leads nowhere");
        assertThat(names(registry.forTenant("dangling").listEnabled())).containsExactly("b");
        assertThat(names(registry.forTenant("broken").listEnabled())).containsExactly("b");
    }
}
