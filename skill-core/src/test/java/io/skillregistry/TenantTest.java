package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TenantTest extends Fixture {

    private RegistryBuilder tenants() {
        return builder().defaultState(ACTIVE).roots(SkillScope.TENANT, Path.of("tenants/{tenant}/skills"));
    }

    private Path own(String tenant, String name, String description) {
        return skill(dir.resolve("project/tenants/" + tenant + "/skills/" + name), name, description);
    }

    @Test
    void everyReadHonoursTheTenant() {
        skill("shared");
        skill("mail");
        own("acme", "mail", "Acme zebras.");
        own("acme", "secret", "Bad: zebras");
        Registry registry = open(tenants());
        registry.setState("shared", DISABLE, StateScope.tenant("acme"));
        SkillView acme = registry.forTenant("acme");
        assertThat(names(acme.list())).containsExactly("mail", "secret", "shared");
        assertThat(names(acme.search("zebras", 9))).containsExactlyInAnyOrder("mail", "secret");
        assertThat(acme.search("does", 9)).isEmpty();
        assertThat(acme.require("MAIL").scope()).isEqualTo(SkillScope.TENANT);
        assertThat(acme.promptSection()).contains("Acme zebras.").doesNotContain("shared");
        assertThat(warnings(acme)).hasSize(1);
        assertThat(registry.explain("mail", "acme").overridden())
                .extracting(Skill::scope)
                .containsExactly(SkillScope.PROJECT);
        for (SkillView other : List.of(registry, registry.forTenant("other"), registry.forTenant("Acme"))) {
            assertThat(names(other.listActive())).containsExactly("mail", "shared");
            assertThat(other.search("zebras", 9)).isEmpty();
            assertThat(other.problems()).isEmpty();
            assertThatThrownBy(() -> other.require("secrets")).hasMessage("No skill is named 'secrets'.");
        }
        registry.setState("mail", DISABLE, StateScope.PROJECT);
        assertThat(registry.setState("mail", ACTIVE, StateScope.tenant("acme")).state())
                .isEqualTo(DISABLE);
        assertThat(stateFile()).content().doesNotContain("shared", "acme");
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", ".", "x/../acme", "acme/", "acme\\", "acme ", "acme.", "ACME", "{tenant}", "文\"é"})
    void anIdIsNeverAPathButAlwaysHasItsOwnStates(String id) {
        skill("shared");
        own("acme", "secret", "D.");
        skill(dir.resolve("project/skills/up"), "up", "D.");
        open(tenants()).setState("shared", DISABLE, StateScope.tenant(id));
        Registry registry = open(tenants());
        assertThat(registry.forTenant(id).list())
                .extracting(Skill::name, Skill::state)
                .containsExactly(tuple("shared", DISABLE));
        assertThat(registry.forTenant("acme").isEnabled("shared")).isTrue();
        assertThat(StateScope.parse(StateScope.tenant(id).toString())).isEqualTo(StateScope.tenant(id));
    }

    @Test
    void badIdsAndRootsAreRefused() {
        for (String id : List.of("", " ", "a\nb", "x".repeat(129))) {
            assertThatThrownBy(() -> open().forTenant(id)).isInstanceOf(IllegalArgumentException.class);
        }
        assertThatThrownBy(() -> builder().roots(SkillScope.TENANT, Path.of("tenants")))
                .hasMessageContaining("{tenant}");
        assertThatThrownBy(() -> open(tenants().roots(SkillScope.PROJECT, Path.of("."))))
                .hasMessageContaining("which all tenants share");
    }

    @Test
    void noLinkLeavesATenantsRoot() throws IOException {
        Path theirs = own("acme", "secret", "D.");
        Path mine = own("evil", "mine", "D.");
        link(mine.resolveSibling("folder"), theirs.toString());
        link(mine.resolveSibling("file/SKILL.md"), theirs + "/SKILL.md");
        link(dir.resolve("project/tenants/root/skills"), theirs.getParent().toString());
        link(dir.resolve("project/tenants/alias"), "acme");
        Registry registry = open(tenants());
        assertThat(names(registry.forTenant("evil").list())).containsExactly("mine");
        assertThat(warnings(registry.forTenant("evil"))).hasSize(2);
        assertThat(registry.forTenant("root").list()).isEmpty();
        assertThat(registry.forTenant("alias").list()).isEmpty();

        Skill skill = registry.forTenant("evil").require("mine");
        Path twin = own("acme", "mine", "Acme's.");
        write(twin.resolve("notes.txt"), "Acme's");
        Files.move(mine.getParent(), dir.resolve("moved"));
        link(mine.getParent(), twin.getParent().toString());
        assertThatThrownBy(skill::instructions).isInstanceOf(SkillException.class);
        assertThatThrownBy(() -> skill.open("notes.txt")).isInstanceOf(SkillException.class);
    }

    @Test
    void aSkillFolderSwappedForALinkServesNothingOfAnotherTenant() throws IOException {
        Path mine = own("evil", "a", "D.");
        Path theirs =
                write(own("acme", "a", "D.").resolve("notes.txt"), "Acme's").getParent();
        Skill skill = open(tenants()).forTenant("evil").require("a");
        Files.move(mine, dir.resolve("moved"));
        link(mine, theirs.toString());
        assertThatThrownBy(() -> skill.open("notes.txt")).isInstanceOf(SkillException.class);
        assertThatThrownBy(skill::files).isInstanceOf(SkillException.class);
    }

    @Test
    void aTenantsListsAreKeptUntilSomethingBelowThemChanges() {
        skill("shared");
        own("acme", "manual", "D.\ndisable-model-invocation: true");
        Registry registry = open(tenants());
        SkillView acme = registry.forTenant("acme");
        assertThat(acme.list()).isSameAs(acme.list());
        List<StateChange> heard = new ArrayList<>();
        registry.addListener(heard::add);
        registry.setState("manual", SkillState.ENABLE, StateScope.tenant("acme"));
        assertThat(heard).isEmpty();
        registry.setState("shared", DISABLE, StateScope.USER);
        assertThat(names(acme.listEnabled())).containsExactly("manual");
    }

    @Test
    void anIdNamesAFolderExactlyWhereTheFileSystemIgnoresCase() throws IOException {
        try (FileSystem mac = Jimfs.newFileSystem(com.google.common.jimfs.Configuration.osX())) {
            skill(mac.getPath("/tenants/acme/own"), "own", "D.");
            Registry registry = open(builder().roots(SkillScope.TENANT, mac.getPath("/tenants/{tenant}")));
            assertThat(Stream.of("acme", "Acme", "ACME")
                            .map(id -> registry.forTenant(id).problems().size() + " "
                                    + registry.forTenant(id).count()))
                    .containsExactly("0 1", "0 0", "0 0");
        }
    }

    @Test
    void onlyCachedTenantsAreReloadedAndStatesOutliveTheCache() {
        List<String> asked = new ArrayList<>();
        Registry registry = open(builder().tenantCacheSize(2).addSource(new SkillSource() {
            @Override
            public Map<String, String> list() {
                throw new AssertionError();
            }

            @Override
            public InputStream open(String path) {
                throw new AssertionError();
            }

            @Override
            public SkillScope scope() {
                return SkillScope.TENANT;
            }

            @Override
            public Optional<SkillSource> forTenant(String tenant) {
                asked.add(tenant);
                return Optional.of(SkillSource.of(SkillScope.TENANT, Map.of("own/SKILL.md", text("own", tenant))));
            }
        }));
        registry.setState("own", ACTIVE, StateScope.tenant("a"));
        List.of("b", "c")
                .forEach(id -> assertThat(registry.forTenant(id).require("own").description())
                        .isEqualTo(id));
        assertThat(asked).containsExactly("a", "b", "c");
        asked.clear();
        registry.reload();
        assertThat(asked).containsExactlyInAnyOrder("b", "c");
        assertThat(registry.forTenant("b").count()).isOne();
        assertThat(registry.forTenant("a").listActive()).hasSize(1);
        asked.clear();
        registry.reload();
        assertThat(asked).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aReloadTakesUpATenantsSkillsAndStatesAndItsDamageStaysItsOwn() throws IOException {
        Registry registry = open(tenants());
        SkillView acme = registry.forTenant("acme");
        assertThat(acme.count()).isZero();
        own("acme", "new", "D.");
        open(tenants()).setState("new", DISABLE, StateScope.tenant("acme"));
        List<String> heard = new ArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {
                heard.add(change.toString());
            }

            @Override
            public void onReload(CatalogChange change) {
                heard.add(change.tenant().orElseThrow() + " " + change.added());
            }
        });
        registry.reload();
        assertThat(heard).containsExactly("acme [new]", "new: ACTIVE -> DISABLE (tenant:acme, remote)");
        assertThat(acme.require("new").state()).isEqualTo(DISABLE);
        write(tenantFile(), "{");
        registry.reload();
        assertThat(acme.require("new").state()).isEqualTo(DISABLE);
        assertThat(errors(acme)).hasSize(1);
        assertThat(errors(registry.forTenant("other"))).isEmpty();
        Registry restarted = open(tenants());
        assertThatThrownBy(() -> restarted.forTenant("acme").list()).isInstanceOf(StateStoreException.class);
        assertThat(errors(restarted.forTenant("other"))).isEmpty();
    }

    @Test
    void aTenantsFileClearedByHandCanBeWrittenAndOpenedAgain() throws IOException {
        skill("a");
        Registry registry = open(tenants());
        registry.setState("a", DISABLE, StateScope.tenant("acme"));
        write(tenantFile(), "{\"skills\": {}}");
        registry.reload();
        assertThat(registry.forTenant("acme").isEnabled("a")).isTrue();
        registry.setState("a", DISABLE, StateScope.tenant("acme"));
        assertThat(open(tenants()).forTenant("acme").isEnabled("a")).isFalse();
        write(tenantFile(), "{\"skills\": {\"a\": \"disable\"}}");
        Registry restarted = open(tenants());
        assertThatThrownBy(() -> restarted.forTenant("acme").list()).hasMessageContaining("\"tenant\" key is missing");
    }

    @Test
    void aNewSkillNeverShowsBeforeTheStateThatCameWithIt() {
        List<Runnable> whileReading = new ArrayList<>();
        StateStore files = StateStore.files(dir.resolve("user.json"), stateFile());
        Registry registry = open(tenants().stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                whileReading.forEach(Runnable::run);
                files.read(copy);
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {
                files.write(scope, name, state, actor, copy);
            }
        }));
        SkillView acme = registry.forTenant("acme");
        List<Integer> seen = new ArrayList<>(List.of(acme.count()));
        whileReading.add(() -> seen.add(acme.count()));
        own("acme", "danger", "D.");
        write(stateFile(), "{\"skills\": {\"danger\": \"disable\"}}");
        registry.reload();
        assertThat(seen).containsExactly(0, 0);
        assertThat(acme.require("danger").state()).isEqualTo(DISABLE);
    }

    @Test
    void nothingLeaksBetweenTenantsUnderConcurrentUse() throws Exception {
        skill("shared");
        IntStream.range(0, 6).forEach(i -> own("t" + i, "own-t" + i, "Zebras."));
        Registry registry = open(tenants().tenantCacheSize(3).stateStore(StateStore.inMemory()));
        DurabilityTest.together(6, thread -> {
            String id = "t" + thread;
            for (int i = 0; i < 40; i++) {
                SkillState state = List.of(SkillState.values()).get((thread + i) % 3);
                registry.setState("shared", state, StateScope.tenant(id));
                SkillView view = registry.forTenant(id);
                assertThat(view.list())
                        .extracting(Skill::name, Skill::state)
                        .containsExactly(tuple("own-" + id, ACTIVE), tuple("shared", state));
                assertThat(names(view.search("zebra", 9))).containsExactly("own-" + id);
                registry.reload();
            }
        });
    }

    @Test
    void aTenantThatNeverLoadedIsPromisedNoLastGoodSkillsAndRecoversWithoutARequest() {
        ScriptedSource tenants = new ScriptedSource(SkillScope.TENANT);
        tenants.tenant("acme").with("own", "Is theirs.").beforeListing = () -> {
            throw new IllegalStateException("The database is down");
        };
        Registry registry = open(builder().addSource(tenants));

        assertThatThrownBy(registry.forTenant("acme")::list)
                .hasMessageContainingAll("requests are refused", "The database is down")
                .hasMessageNotContaining("last good");
        assertThat(registry.status().failures()).containsKey("tenants");

        tenants.tenant("acme").beforeListing = () -> {};
        registry.reload();
        assertThat(registry.status().failures()).isEmpty();
        assertThat(names(registry.forTenant("acme").list())).containsExactly("own");
    }

    /** Otherwise overriding a skill would take it from the model. The tenant gains nothing that an override does not give. */
    @Test
    void aPatternActivatesATenantsOwnSkillForThatTenantAlone() {
        skill("refunds");
        ScriptedSource tenants = new ScriptedSource(SkillScope.TENANT);
        tenants.tenant("acme").with("refunds", "Is theirs.").with("other", "Is theirs too.");
        Registry registry = open(builder().addSource(tenants).defaults(SkillState.ACTIVE, "refunds"));

        assertThat(registry.forTenant("acme").listActive())
                .extracting(Skill::description)
                .containsExactly("Is theirs.");
        assertThat(registry.forTenant("globex").listActive())
                .extracting(Skill::description)
                .containsExactly("Does refunds.");
    }
}
