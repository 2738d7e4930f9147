package io.skillregistry.spring.test;

import io.skillregistry.Registry;
import io.skillregistry.check.SkillCheck;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.TestPropertySource;

/** The example in docs/checking.md. */
@TestPropertySource(properties = "skills.roots.project=classpath:slice/skills")
@SkillsTest
class OurSkillsTest {

    @Test
    void skillsAreSound(@Autowired Registry registry) {
        SkillCheck.of(registry).verify();
    }
}
