package io.skillregistry.benchmarks;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The state store and the tenants' source of the soak, each of which can be made to fail or to hang. */
final class SoakFaults {

    /** What is wrong at present. */
    enum Fault {
        NONE,
        STORE_THROWS,
        STORE_HANGS,
        SOURCE_THROWS,
        ONE_TENANT_HANGS,
        LISTENER_HANGS
    }

    static final String SLOW_TENANT = "t0";

    volatile Fault fault = Fault.NONE;
    final Map<String, Map<String, String>> tenantFiles = new ConcurrentHashMap<>();

    void hangDuring(Fault during) {
        while (fault == during) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    private void throwDuring(Fault during) {
        if (fault == during) {
            throw new InternalError("injected");
        }
    }

    /** Returns one replica's store over the files that the replicas share. */
    StateStore store(Path folder) {
        StateStore files = StateStore.files(folder.resolve("user.json"), folder.resolve("project.json"));
        return new StateStore() {
            @Override
            public void read(Copy copy) {
                throwDuring(Fault.STORE_THROWS);
                files.read(copy);
            }

            @Override
            public void write(StateScope scope, String name, @Nullable SkillState state, String actor, Copy copy) {
                hangDuring(Fault.STORE_HANGS);
                files.write(scope, name, state, actor, copy);
            }
        };
    }

    /** Returns the source of all tenants, or of one. */
    SkillSource source(String tenant) {
        return new SkillSource() {
            private SkillSource files() {
                return SkillSource.of(SkillScope.TENANT, tenantFiles.getOrDefault(tenant, Map.of()));
            }

            @Override
            public Map<String, String> list() throws IOException {
                throwDuring(Fault.SOURCE_THROWS);
                if (tenant.equals(SLOW_TENANT)) {
                    hangDuring(Fault.ONE_TENANT_HANGS);
                }
                return files().list();
            }

            @Override
            public InputStream open(String path) throws IOException {
                return files().open(path);
            }

            @Override
            public SkillScope scope() {
                return SkillScope.TENANT;
            }

            @Override
            public Optional<SkillSource> forTenant(String id) {
                return Optional.of(source(id));
            }
        };
    }
}
