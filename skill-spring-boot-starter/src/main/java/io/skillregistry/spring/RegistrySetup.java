package io.skillregistry.spring;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateStore;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Locations;
import io.skillregistry.spring.internal.UriPaths;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/** Turns properties into a builder. */
record RegistrySetup(SkillsProperties properties, ClassLoader loader) {

    RegistryBuilder builder(@Nullable StateStore store) {
        SkillsProperties.Limits limits = properties.limits();
        Locations locations = properties.locations();
        RegistryBuilder builder = Registry.builder()
                .projectDir(locations.projectDir())
                .userHome(locations.userHome())
                .defaultState(properties.defaultState())
                .stateStore(store != null ? store : store())
                .defaultRoots(properties.defaultRoots())
                .protectFromTenants(properties.tenants().protectedNames().toArray(String[]::new));
        set("prompt.budget", properties.prompt().budget(), builder::promptBudget);
        set("tenants.cache-size", properties.tenants().cacheSize(), builder::tenantCacheSize);
        set("limits.file-size", limits.fileSize().toBytes(), builder::maxFileSize);
        set("limits.frontmatter-size", limits.frontmatterSize().toBytes(), builder::maxFrontmatterSize);
        set("limits.frontmatter-depth", limits.frontmatterDepth(), builder::maxFrontmatterDepth);
        set("limits.tenant-skills", limits.tenantSkills(), builder::maxTenantSkills);
        set("limits.name-length", limits.nameLength(), builder::maxNameLength);
        set("limits.arguments", limits.arguments(), builder::maxArgumentsLength);
        set("limits.query", limits.query(), builder::maxQueryLength);
        set("limits.aliases", limits.aliases(), builder::maxAliases);
        set("limits.folder-depth", limits.folderDepth(), builder::maxFolderDepth);
        set("limits.folders", limits.folders(), builder::maxFolders);
        if (properties.watch().enabled()) {
            set("watch.interval", properties.watch().interval(), builder::watch);
        }
        properties
                .defaults()
                .forEach((key, patterns) -> set(
                        "defaults." + key,
                        patterns,
                        list -> builder.defaults(
                                Choices.parse(SkillState.class, "state", key), list.toArray(String[]::new))));
        properties
                .trustedRoots()
                .forEach(root -> builder.trustRoots(locations.resolve("skills.trusted-roots", root.strip())));
        roots(builder);
        return builder;
    }

    /** The builder does the checking; this names the property, for Boot's report of where it was set. */
    private static <T> void set(String property, T value, Consumer<T> setter) {
        try {
            setter.accept(value);
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException("skills." + property, value, e.getMessage());
        }
    }

    private StateStore store() {

        return switch (properties.store().type()) {
            case FILE -> properties.fileStore();
            case MEMORY -> StateStore.inMemory();
            case JDBC ->
                throw new InvalidConfigurationPropertyValueException(
                        "skills.store.type",
                        "jdbc",
                        "It needs a DataSource. Add spring-boot-starter-jdbc and a driver, and set spring.datasource.url.");
        };
    }

    private void roots(RegistryBuilder builder) {
        Set<SkillScope> configured = EnumSet.noneOf(SkillScope.class);
        properties
                .roots()
                .forEach((key, values) -> set("roots." + key, values, roots -> {
                    SkillScope scope = Choices.parse(SkillScope.class, "scope", key);
                    if (configured.add(scope)) {
                        builder.roots(scope);
                    }
                    roots.forEach(root -> root(builder, scope, "skills.roots." + key, root.strip()));
                }));
        if (!configured.contains(SkillScope.BUNDLED)) {
            new Classpath(builder, SkillScope.BUNDLED, Classpath.BUNDLED).addRoots(loader);
        }
    }

    private void root(RegistryBuilder builder, SkillScope scope, String property, String root) {
        String folder = Classpath.folderOf(root);
        if (folder == null) {
            builder.addRoot(scope, properties.locations().resolve(property, root));
            return;
        }
        if (scope == SkillScope.TENANT) {
            throw new IllegalArgumentException(
                    "A tenant root must be a folder. For other storage, add a SkillSource bean.");
        }
        if (!new Classpath(builder, scope, List.of(folder)).addRoots(loader)) {
            builder.addSource(
                    new ClasspathSource(scope, URI.create("classpath:/" + UriPaths.encode(folder)), List.of()));
        }
    }
}
