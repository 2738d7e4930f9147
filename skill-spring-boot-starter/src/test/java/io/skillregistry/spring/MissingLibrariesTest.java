package io.skillregistry.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MissingLibrariesTest {

    @TempDir
    Path dir;

    private ApplicationContextRunner runner(String property) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SkillsAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir, property);
    }

    @ParameterizedTest
    @CsvSource({"skills.search.embeddings, true", "skills.search.languages, de"})
    void aSearchSettingWithoutLuceneFailsTheStartAndNamesTheDependency(String property, String value) {
        ApplicationContextRunner runner = runner(property + "=" + value);
        runner.run(context -> assertThat(context).hasNotFailed());
        runner.withClassLoader(new FilteredClassLoader("org.apache.lucene"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(property, "org.apache.lucene:lucene-analysis-common"));
    }

    @Test
    void mcpWithoutItsServerFailsTheStartAndNamesTheDependency() {
        ApplicationContextRunner runner = runner("skills.mcp.enabled=true");
        runner.run(context -> assertThat(context).hasNotFailed());
        runner.withClassLoader(new FilteredClassLoader("org.springframework.ai"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "skills.mcp.enabled", "org.springframework.ai:spring-ai-starter-mcp-server-webmvc"));
    }
}
