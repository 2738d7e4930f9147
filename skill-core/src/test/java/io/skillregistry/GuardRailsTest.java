package io.skillregistry;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.StateScope.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.internal.registry.PinnedView;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator can keep tenants and users from doing. */
class GuardRailsTest extends Fixture {

    private final ScriptedSource shared = new ScriptedSource(SkillScope.PROJECT).with("billing:pay", "Shared.");
    private final ScriptedSource tenants = new ScriptedSource(SkillScope.TENANT);
    private final ScriptedSource acme = tenants.tenant("acme");

    private RegistryBuilder service() {
        return builder().defaultState(ACTIVE).addSource(shared).addSource(tenants);
    }

    @ParameterizedTest
    @ValueSource(strings = {"billing:pay", "Billing:Pay", "billing:new", "pay\nnamespace: billing", "Mail Sorter"})
    void aTenantCannotTakeAProtectedNameInAnySpelling(String name) {
        acme.with("own", "D.").files.put("x/SKILL.md", text(name, "Acme's."));
        SkillView view =
                open(service().protectFromTenants("billing:*", "mail-sorter")).forTenant("acme");

        assertThat(view.list()).extracting(Skill::description).containsExactly("Shared.", "D.");
        assertThat(errors(view)).singleElement().asString().contains("x/SKILL.md:2", "skills.tenants.protected");
    }

    @Test
    void aTenantPastItsNumberOfSkillsKeepsItsLastGoodOnesAndNoneOfTheNewIsRead() {
        acme.with("one", "D.").with("two", "D.");
        Registry registry = open(service().maxTenantSkills(2));
        assertThat(registry.forTenant("acme").count()).isEqualTo(3);

        acme.with("three", "D.").beforeOpening = () -> {
            throw new AssertionError("A file was read");
        };
        registry.reload();

        assertThat(registry.forTenant("acme").count()).isEqualTo(3);
        assertThat(errors(registry.forTenant("acme")))
                .singleElement()
                .asString()
                .contains("skills.limits.tenant-skills");
    }

    @Test
    void theOperatorSwitchesOffASkillThatOnlyATenantHasOrThatComesLater() {
        acme.with("own", "D.");
        Registry registry = open(service());
        assertThatThrownBy(() -> registry.setState("own", DISABLE, PROJECT)).isInstanceOf(SkillNotFoundException.class);

        registry.putState("own", DISABLE, PROJECT);
        registry.putState("later", DISABLE, PROJECT);
        registry.setState("own", ACTIVE, StateScope.tenant("acme"));
        shared.with("later", "D.");
        registry.reload();

        assertThat(names(registry.forTenant("acme").listEnabled())).containsExactly("billing:pay");
        registry.removeState("own", PROJECT);
        assertThat(open(service()).statesAt(PROJECT)).containsOnlyKeys("later");
        for (String impossible : List.of("", " own", "a\nb")) {
            assertThatThrownBy(() -> registry.putState(impossible, DISABLE, PROJECT))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void aSharedStoresChangeToALoadedTenantsOwnSkillIsAnEvent() {
        acme.with("own", "D.");
        Registry registry = open(service());
        assertThat(registry.forTenant("acme").isEnabled("own")).isTrue();
        List<String> heard = new ArrayList<>();
        registry.addListener(change -> heard.add(change.toString()));

        registry.putState("own", DISABLE, StateScope.USER);

        assertThat(heard).containsExactly("own: ACTIVE -> DISABLE (user)");
    }

    @Test
    void aFilterIsAskedAboutTheSkillThatTheTenantWouldGet() {
        acme.with("billing:pay", "Unapproved.").with("own", "Approved.");
        Registry registry = open(service());
        SkillView approved = registry.filter(skill -> !skill.description().equals("Unapproved."));

        assertThat(names(PinnedView.within(registry.forTenant("acme"), approved).list()))
                .containsExactly("own");
        assertThat(names(
                        PinnedView.within(registry.forTenant("other"), approved).list()))
                .containsExactly("billing:pay");
    }

    @Test
    void argumentsMayBeAtTheirLimit() {
        Registry registry = open(service().maxArgumentsLength(5));

        assertThat(registry.skillInvocationPrompt("pay", "12345")).contains("12345");
        assertThatThrownBy(() -> registry.skillInvocationPrompt("pay", "123456"))
                .isInstanceOf(SkillException.class)
                .hasMessageContaining("skills.limits.arguments");
    }

    /** Each tenant's lists would take 90 MB in all if they were kept. */
    @Test
    @Tag("process")
    @Timeout(120)
    void manyTenantsOverManySkillsFitASmallHeap() throws Exception {
        assertThat(output(jvm(List.of("-Xmx48m"), System.getProperty("java.class.path"), ManyTenants.class)))
                .contains("2559744 active");
    }

    static final class ManyTenants {

        public static void main(String[] args) {
            ScriptedSource source = new ScriptedSource(SkillScope.PROJECT);
            IntStream.range(0, 10_000).forEach(i -> source.with("s" + i, "D."));
            Registry registry = Registry.builder()
                    .inMemory()
                    .defaultState(ACTIVE)
                    .addSource(source)
                    .build();
            long active = 0;
            for (int i = 0; i < 256; i++) {
                registry.setState("s" + i, SkillState.ENABLE, StateScope.tenant("t" + i));
                active += registry.forTenant("t" + i).forModel().listActive().size();
            }
            System.out.println(active + " active");
        }

        private ManyTenants() {}
    }
}
