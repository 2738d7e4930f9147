package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class RegistryLifecycleTest extends Fixture {

    private static SkillSource closing(Subscription onClose) {
        return new ForwardingSource() {
            @Override
            public Subscription follow(Context context) {
                return onClose;
            }
        };
    }

    @Test
    void aSourceThatFailsToCloseKeepsNoOtherOpen() {
        AtomicBoolean closed = new AtomicBoolean();
        Registry registry = open(builder()
                .addSource(closing(() -> {
                    throw new IllegalStateException("The connection is lost");
                }))
                .addSource(closing(() -> closed.set(true))));

        registry.close();

        assertThat(closed).isTrue();
    }

    @Test
    void aReloadDeliversItsEventsEvenIfTheStoreThrowsAnError() {
        Registry registry = open(builder().stateStore(new StateStore() {
            @Override
            public void read(Copy copy) {
                copy.replace(StateScope.PROJECT, Map.of("refunds", SkillState.DISABLE));
            }

            @Override
            public void write(StateScope scope, String name, SkillState state, String actor, Copy copy) {
                throw new NoClassDefFoundError("driver");
            }
        }));
        List<String> added = new ArrayList<>();
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                added.addAll(change.added());
            }
        });
        // It is off and not named after its folder, so the reload stores an entry for that folder.
        skill(root().resolve("payback"), "refunds", "Refunds.");

        assertThatThrownBy(registry::reload).isInstanceOf(NoClassDefFoundError.class);

        assertThat(added).containsExactly("refunds");
    }
}
