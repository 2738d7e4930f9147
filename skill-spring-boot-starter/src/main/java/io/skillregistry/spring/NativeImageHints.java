package io.skillregistry.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ResourceHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Has a native image include the bundled skills, the {@code classpath:} roots that are set when it is built, and
 * Lucene's stop words. The SQL scripts have their hints in the JDBC auto-configuration.
 */
final class NativeImageHints implements BeanFactoryInitializationAotProcessor {

    @Override
    public @Nullable BeanFactoryInitializationAotContribution processAheadOfTime(
            ConfigurableListableBeanFactory beans) {
        if (beans.getBeanNamesForType(SkillsAutoConfiguration.class, true, false).length == 0) {
            return null;
        }
        List<String> folders = new ArrayList<>(Classpath.BUNDLED);
        Binder.get(beans.getBean(Environment.class))
                .bindOrCreate("skills", SkillsProperties.class)
                .roots()
                .values()
                .stream()
                .flatMap(List::stream)
                .map(root -> Classpath.folderOf(root.strip()))
                .filter(Objects::nonNull)
                .forEach(folders::add);
        return (generation, code) -> {
            ResourceHints resources = generation.getRuntimeHints().resources();
            folders.forEach(folder -> resources.registerPattern(folder + "/**"));
            resources.registerPattern("org/apache/lucene/analysis/snowball/*_stop.txt");
        };
    }
}
