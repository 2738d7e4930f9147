package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import org.junit.jupiter.api.Test;
import org.springframework.mock.env.MockEnvironment;

class DefaultRegistryIdTest extends OnEachDatabase {

    private void start(Schema schema, String application, String id) {
        MockEnvironment environment = new MockEnvironment().withProperty("spring.application.name", application);
        if (!id.isEmpty()) {
            environment.setProperty("skills.store.jdbc.registry-id", id);
        }
        schema.open(cluster.pool(), cluster.properties, environment).close();
    }

    @Test
    void aSecondServiceStartsOnlyOnceItsIdIsSetAndStoredStatesStay() throws Exception {
        cluster.set("initialize-schema", "always");
        cluster.replica("").setState("pdf", SkillState.DISABLE, StateScope.PROJECT);

        for (Schema schema : Schema.values()) {
            Cluster.together(2, replica -> {
                start(schema, "support", "");
                return true;
            });
            assertThatThrownBy(() -> start(schema, "billing", ""))
                    .isInstanceOf(StateStoreException.class)
                    .hasMessageContainingAll("\"support\"", "\"billing\"", "skills.store.jdbc.registry-id");
            start(schema, "billing", "default");
        }

        assertThat(cluster.replica("").isEnabled("pdf")).isFalse();
    }
}
