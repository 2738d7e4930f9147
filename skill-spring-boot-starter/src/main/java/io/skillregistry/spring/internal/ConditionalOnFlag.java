package io.skillregistry.spring.internal;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches if a property is true, in any word that Spring binds to a boolean. Any other word fails start-up. Boot's own
 * condition takes only "true", and so would read "yes" as off.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnFlag.OnFlag.class)
public @interface ConditionalOnFlag {

    String name();

    boolean matchIfMissing() default false;

    /** Every flag on the element must be on, including that of {@link ConditionalOnSkills}. */
    final class OnFlag implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return metadata.getAnnotations().stream(ConditionalOnFlag.class)
                    .allMatch(flag -> Binder.get(context.getEnvironment())
                            .bind(flag.getString("name"), Boolean.class)
                            .orElseGet(() -> flag.getBoolean("matchIfMissing")));
        }
    }
}
