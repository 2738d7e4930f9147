package io.skillregistry.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.check.SkillCheck;
import io.skillregistry.spring.SkillsProperties;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;

/** The configuration is a production one, with a database, uploads and roots in the home folder. */
@SkillsTest(properties = "spring.config.location=classpath:slice/application.yml")
class SkillsSliceTest {

    @Test
    void aFolderIsCheckedInOneLine() {
        Path folder = Path.of("src/test/resources/slice/skills");
        SkillCheck.of(folder).verify();
    }

    @Test
    void theRegistryHasTheApplicationsSkillsAndTouchesNothingElse(
            @Autowired Registry registry,
            @Autowired SkillsProperties properties,
            @Autowired ApplicationContext context) {
        assertThat(registry.listActive()).extracting(Skill::fullName).containsExactly("greet");
        SkillCheck.of(registry).verify();
        registry.setState("greet", SkillState.ACTIVE, StateScope.USER);
        assertThat(registry.status().store()).isEqualTo("memory");
        assertThat(Path.of(String.valueOf(properties.userHome()))).doesNotExist();
        assertThat(properties.watch().enabled()).isFalse();
        assertThat(context.getBeanNamesForType(DataSource.class)).isEmpty();
    }
}
