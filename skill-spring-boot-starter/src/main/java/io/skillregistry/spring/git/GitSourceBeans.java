package io.skillregistry.spring.git;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.skillregistry.GitSource;
import io.skillregistry.SkillScope;
import io.skillregistry.spring.SkillsProperties;
import io.skillregistry.spring.git.SkillsGitProperties.Repository;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Locations;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Turns each entry of {@code skills.sources.git} into a bean, in the order in which they are written. */
final class GitSourceBeans implements BeanRegistrar {

    private static final String PREFIX = "skills.sources.git";

    @Override
    public void register(BeanRegistry beans, Environment environment) {
        for (String id : entries(environment).keySet()) {

            beans.registerBean(
                    PREFIX + "." + id, GitSource.class, bean -> bean.supplier(context -> source(id, context)));
        }
    }

    /** Refuses an unknown key: with {@code branch} or {@code excludes}, a source would serve what it was meant not to. */
    private static Map<String, Repository> entries(Environment environment) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        try {
            return Binder.get(environment)
                    .bind(PREFIX, Bindable.mapOf(String.class, Repository.class), strict)
                    .orElse(Map.of());
        } catch (BindException e) {
            if (e.getCause() instanceof UnboundConfigurationPropertiesException unknown) {
                // Boot's report would print the values, and one may be a token.
                throw new IllegalArgumentException(
                        unknown.getMessage() + " A git source has no such key. Correct it, or remove it.");
            }
            throw e;
        }
    }

    private static GitSource source(String id, BeanRegistry.SupplierContext context) {
        Repository entry =
                requireNonNull(context.bean(SkillsGitProperties.class).git().get(id));
        String prefix = PREFIX + "." + id + ".";
        GitSource.Builder builder;
        try {
            builder = GitSource.builder(requireNonNullElse(entry.uri(), ""));
        } catch (IllegalArgumentException e) {
            // Boot's report of an invalid property would print the URI, with any token in it.
            throw new IllegalArgumentException(prefix + "uri is missing or wrong. " + e.getMessage());
        }
        if (Stream.of(entry.password(), entry.passwordFile(), entry.passwordBean())
                        .filter(StringUtils::hasLength)
                        .count()
                > 1) {
            throw new IllegalArgumentException(
                    "Set only one of " + prefix + "password, password-file and password-bean.");
        }
        Keys keys = new Keys(prefix, context.bean(SkillsProperties.class).locations());
        keys.set("ref", entry.ref(), builder::ref);
        keys.set("path", entry.path(), builder::path);
        keys.set("scope", entry.scope(), word -> builder.scope(Choices.parse(SkillScope.class, "scope", word)));
        keys.set("poll-interval", entry.pollInterval(), builder::pollInterval);
        keys.set("timeout", entry.timeout(), builder::timeout);
        keys.set("max-size", entry.maxSize(), size -> builder.maxSize(size.toBytes()));
        // A secret that is mounted as a file often ends with a line break.
        keys.set("username", entry.username(), name -> builder.username(name.strip()));
        keys.set("password", entry.password(), secret -> builder.password(secret.replaceFirst("\\R$", "")));
        keys.set("password-bean", entry.passwordBean(), name -> builder.passwordSupplier(supplier(name, context)));
        keys.setPath("password-file", entry.passwordFile(), builder::passwordFile);
        keys.setPath("cache-dir", entry.cacheDir(), builder::cacheDir);
        keys.setPath("private-key", entry.privateKey(), builder::privateKey);
        keys.setPath("known-hosts", entry.knownHosts(), builder::knownHosts);
        builder.trusted(entry.trusted())
                .include(entry.include().toArray(String[]::new))
                .exclude(entry.exclude().toArray(String[]::new));
        return (entry.review() ? builder.review(id) : builder).build();
    }

    private static Supplier<String> supplier(String name, BeanRegistry.SupplierContext context) {
        try {
            Supplier<?> bean = context.bean(name, Supplier.class);
            return () -> (String) bean.get();
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            throw new IllegalArgumentException("It must name a bean of the type Supplier<String>.", e);
        }
    }

    /** Passes on the keys of one entry that have a value, and names the property whose value is refused. */
    private record Keys(String prefix, Locations locations) {

        <T> void set(String key, @Nullable T value, Consumer<T> setter) {
            try {
                if (value != null && !value.equals("")) {
                    setter.accept(value);
                }
            } catch (IllegalArgumentException e) {
                throw new InvalidConfigurationPropertyValueException(prefix + key, value, e.getMessage());
            }
        }

        void setPath(String key, @Nullable String value, Consumer<Path> setter) {
            set(key, value, path -> setter.accept(locations.resolve(prefix + key, path)));
        }
    }
}
