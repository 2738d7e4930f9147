package io.skillregistry.spring.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.LoadedSkills;
import java.time.InstantSource;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Version 0.2.0 wrote the databases in {@code released/former-names}. */
class FormerNamesDatabaseTest extends OnEachDatabase {

    @Test
    void statesUnderFormerNamesApplyAndConversationsAreKept() {
        ResourceDatabasePopulator dump = new ResourceDatabasePopulator(
                new ClassPathResource("released/former-names/" + server.name().toLowerCase(Locale.ROOT) + ".sql"));
        dump.setSqlScriptEncoding(UTF_8.name());
        dump.execute(cluster.pool());
        Map<String, String> files = Map.of(
                "p/skills/a/SKILL.md",
                Place.text("p:a", ""),
                "folder/.san-plugin/plugin.json",
                "{\"name\": \"office\"}",
                "folder/skills/b/SKILL.md",
                Place.text("b", ""));
        try (Registry registry = Registry.builder()
                .inMemory()
                .stateStore(cluster.store(cluster.pool()))
                .addSource(SkillSource.of(SkillScope.PROJECT_PLUGIN, files))
                .build()) {
            assertThat(registry.list()).extracting(Skill::state).containsExactly(SkillState.DISABLE, SkillState.ACTIVE);
            assertThat(registry.forTenant("acme").isEnabled("p:a")).isFalse();
            registry.setState("office:b", SkillState.ACTIVE, StateScope.PROJECT);
        }
        assertThat(cluster.replica("next").statesAt(StateScope.PROJECT))
                .containsEntry("office:b", SkillState.ACTIVE)
                .doesNotContainKey("folder:b");
        LoadedSkills loaded =
                new JdbcLoadedSkills(cluster.database(cluster.pool()), cluster.properties, InstantSource.system());
        assertThat(loaded.list(new LoadedSkills.Conversation("", "chat-2")))
                .containsExactly(new LoadedSkills.Entry("p:a", "it's \"語😀\"", true));
        assertThat(loaded.list(new LoadedSkills.Conversation("acme", "chat-2")))
                .containsExactly(new LoadedSkills.Entry("docs:c", "", false));
    }
}
