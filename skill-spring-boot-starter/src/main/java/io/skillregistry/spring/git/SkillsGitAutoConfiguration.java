package io.skillregistry.spring.git;

import io.skillregistry.spring.internal.ConditionalOnSkills;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/**
 * Makes a {@link io.skillregistry.GitSource} bean for each entry of {@code skills.sources.git}. It does not depend on
 * JGit being present, so that an entry without JGit fails start-up and is not silently ignored.
 */
@AutoConfiguration
@ConditionalOnSkills
@ConditionalOnClass(name = "org.springframework.beans.factory.BeanRegistrar")
@EnableConfigurationProperties(SkillsGitProperties.class)
@Import(GitSourceBeans.class)
public final class SkillsGitAutoConfiguration {

    SkillsGitAutoConfiguration() {}
}
