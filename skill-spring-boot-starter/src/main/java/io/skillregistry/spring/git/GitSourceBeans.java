package io.skillregistry.spring.git;

import io.skillregistry.GitSource;
import io.skillregistry.SkillScope;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.git.SkillsGitProperties.Repository;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Locations;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Turns each entry of {@code skills.sources.git} into a bean, in the order in which they are written. */
final class GitSourceBeans implements BeanRegistrar {

    private static final String PREFIX = "skills.sources.git";

    @Override
    public void register(BeanRegistry beans, Environment environment) {
        Map<String, Repository> entries = Binder.get(environment)
                .bind(PREFIX, Bindable.mapOf(String.class, Repository.class))
                .orElse(Map.of());
        for (String id : entries.keySet()) {
            beans.registerBean(
                    PREFIX + "." + id,
                    GitSource.class,
                    bean -> bean.supplier(context -> source(
                            id,
                            name -> context.bean(name, Supplier.class),
                            Objects.requireNonNull(context.bean(SkillsGitProperties.class)
                                    .git()
                                    .get(id)),
                            context.bean(SkillsProperties.class))));
        }
    }

    private static GitSource source(
            String id, Function<String, Supplier<?>> suppliers, Repository entry, SkillsProperties properties) {
        String prefix = PREFIX + "." + id + ".";
        Locations locations = properties.locations();
        GitSource.Builder builder;
        try {
            builder = GitSource.builder(Objects.requireNonNullElse(entry.uri(), ""));
        } catch (IllegalArgumentException e) {
            // Boot's report of an invalid property would print the URI, with any token in it.
            throw new IllegalArgumentException(prefix + "uri is missing or wrong. " + e.getMessage());
        }
        set(prefix + "ref", entry.ref(), builder::ref);
        set(prefix + "path", entry.path(), builder::path);
        set(prefix + "scope", entry.scope(), word -> builder.scope(Choices.parse(SkillScope.class, "scope", word)));
        set(prefix + "poll-interval", entry.pollInterval(), builder::pollInterval);
        set(prefix + "timeout", entry.timeout(), builder::timeout);
        set(prefix + "max-size", entry.maxSize(), size -> builder.maxSize(size.toBytes()));
        // A secret that is mounted as a file often ends with a line break.
        set(prefix + "username", entry.username(), name -> builder.username(name.strip()));
        set(prefix + "password", entry.password(), secret -> builder.password(secret.replaceFirst("\\R$", "")));
        set(
                prefix + "cache-dir",
                entry.cacheDir(),
                path -> builder.cacheDir(locations.resolve(prefix + "cache-dir", path)));
        set(
                prefix + "private-key",
                entry.privateKey(),
                path -> builder.privateKey(locations.resolve(prefix + "private-key", path)));
        set(
                prefix + "known-hosts",
                entry.knownHosts(),
                path -> builder.knownHosts(locations.resolve(prefix + "known-hosts", path)));
        if (Stream.of(entry.password(), entry.passwordFile(), entry.passwordBean())
                        .filter(StringUtils::hasLength)
                        .count()
                > 1) {
            throw new IllegalArgumentException(
                    "Set only one of " + prefix + "password, password-file and password-bean.");
        }
        set(
                prefix + "password-file",
                entry.passwordFile(),
                path -> builder.passwordFile(locations.resolve(prefix + "password-file", path)));
        set(prefix + "password-bean", entry.passwordBean(), name -> {
            try {
                Supplier<?> supplier = suppliers.apply(name);
                builder.passwordSupplier(() -> (String) supplier.get());
            } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
                throw new IllegalArgumentException("It must name a bean of the type Supplier<String>.", e);
            }
        });
        builder.trusted(entry.trusted())
                .include(entry.include().toArray(String[]::new))
                .exclude(entry.exclude().toArray(String[]::new));
        return (entry.review() ? builder.review(id) : builder).build();
    }

    private static <T> void set(String property, @Nullable T value, Consumer<T> setter) {
        try {
            if (value != null && !value.equals("")) {
                setter.accept(value);
            }
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException(property, value, e.getMessage());
        }
    }
}
