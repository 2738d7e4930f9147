package io.skillregistry.spring.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.core.annotation.AliasFor;
import org.springframework.test.context.ContextConfiguration;

/**
 * Gives a test a {@link io.skillregistry.Registry} with the application's skills and defaults, and none of its other
 * beans. Git sources are fetched once. Whatever the application sets, the registry reads no skill in the home folder,
 * touches no state file, cache or database, and watches nothing.
 *
 * <p>States are kept in memory. Tests that share a context share them, so give a test that changes one {@code
 * DirtiesContext}. To add a {@link io.skillregistry.SkillSource} bean, use {@code Import}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@SpringBootTest(classes = SkillsSlice.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
@ContextConfiguration(initializers = SkillsSlice.class)
public @interface SkillsTest {

    /** Properties for this test, each as {@code key=value}. */
    @AliasFor(annotation = SpringBootTest.class)
    String[] properties() default {};
}
