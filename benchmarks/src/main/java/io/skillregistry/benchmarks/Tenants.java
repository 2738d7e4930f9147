package io.skillregistry.benchmarks;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The heap of many tenants with ten overrides each. */
final class Tenants {
    private static final int OVERRIDES = 10;

    private Tenants() {}

    /** Prints the bytes that the registry keeps once every tenant's view has been used. */
    static void probe(Path tree, String files, int tenants, SkillState byDefault) {
        long before = Probe.heap();
        try (Registry registry = open(tree, files, tenants, byDefault)) {
            int active = byDefault == SkillState.ACTIVE ? registry.count() - OVERRIDES : OVERRIDES;
            for (int tenant = 0; tenant < tenants; tenant++) {
                SkillView view = registry.forTenant(id(tenant));
                Ours.check(
                        view.listActive().size() == active
                                && view.get(view.list().get(0).fullName()).isPresent()
                                && !view.promptSection().isEmpty(),
                        id(tenant) + " does not have its ten overrides. Delete benchmarks/target/trees.");
            }
            System.out.println(Probe.heapWith(registry) - before);
        }
    }

    /** Prints the bytes that 256 loaded tenants add to a registry whose skills are all active. */
    static void probeAddedHeap(Path tree) {
        try (Registry registry = open(tree, "", 256, SkillState.ACTIVE)) {
            int shared = registry.listActive().size();
            // This waits for the shared index, which is no tenant's cost.
            registry.search("", 1);
            long before = Probe.heap();
            for (int tenant = 0; tenant < 256; tenant++) {
                SkillView view = registry.forTenant(id(tenant));
                Ours.check(
                        view.forModel().list().size() == shared - OVERRIDES
                                && !view.forModel().promptSection("").isEmpty(),
                        id(tenant) + " does not have its ten overrides");
            }
            System.out.println(Probe.heapWith(registry) - before);
        }
    }

    private static Registry open(Path tree, String files, int tenants, SkillState byDefault) {
        if (!files.isEmpty()) {
            Registry registry =
                    Ours.builder(tree, Path.of(files)).defaultState(byDefault).build();
            Ours.check(
                    registry.statesAt(StateScope.tenant(id(tenants - 1))).size() == OVERRIDES,
                    "The files were not read");
            return registry;
        }
        Registry registry = Ours.builder(tree)
                .stateStore(StateStore.inMemory())
                .defaultState(byDefault)
                .build();
        SkillState state = byDefault == SkillState.ACTIVE ? SkillState.DISABLE : SkillState.ACTIVE;
        for (int tenant = 0; tenant < tenants; tenant++) {
            for (String name : overrides(registry, tenant)) {
                registry.setState(name, state, StateScope.tenant(id(tenant)));
            }
        }
        return registry;
    }

    /** Has the registry make each tenant's file, then fills in the other overrides, which saves nine fsyncs in ten. */
    static void makeFiles(Path tree, Path project, int tenants) throws IOException {
        try (Registry registry =
                Ours.builder(tree, project).userHome(project.resolve("home")).build()) {
            Map<String, List<String>> byTenant = new HashMap<>();
            for (int tenant = 0; tenant < tenants; tenant++) {
                List<String> names = overrides(registry, tenant);
                byTenant.put(id(tenant), names);
                registry.setState(names.get(0), SkillState.ACTIVE, StateScope.tenant(id(tenant)));
            }
            try (DirectoryStream<Path> all =
                    Files.newDirectoryStream(project.resolve(".san/skills.json.tenants"), "*.json")) {
                for (Path file : all) {
                    JsonNode document = JsonMapper.shared().readTree(file);
                    for (String name :
                            requireNonNull(byTenant.get(document.get("tenant").asString()))) {
                        document.withObjectProperty("skills").put(name, "active");
                    }
                    Files.writeString(file, document.toPrettyString());
                }
            }
        }
    }

    private static List<String> overrides(Registry registry, int tenant) {
        List<Skill> skills = registry.list();
        List<String> names = new ArrayList<>();
        for (int i = 0; i < OVERRIDES; i++) {
            names.add(skills.get((tenant + i * skills.size() / OVERRIDES) % skills.size())
                    .fullName());
        }
        return names;
    }

    private static String id(int tenant) {
        return "tenant-" + tenant;
    }
}
