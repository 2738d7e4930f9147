package io.skillregistry.spring.internal;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ApplicationListenerMethodAdapter;
import org.springframework.context.event.EventListener;
import org.springframework.context.event.EventListenerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/**
 * Publishes the library's events. Each tells of something that stands whatever becomes of the caller's transaction, so listeners
 * run outside that transaction, and those that wait for a commit hear of every event.
 */
public final class Events {

    private static final boolean TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionTemplate", Events.class.getClassLoader());

    private Events() {}

    /** Publishes an event. What a listener throws is logged. */
    public static void publish(ApplicationEventPublisher publisher, ApplicationEvent event) {
        Runnable publish = () -> logFailure(event, () -> publisher.publishEvent(event));
        logFailure(event, TRANSACTIONS ? () -> EmptyTransactions.run(publisher, publish) : publish);
    }

    private static void logFailure(ApplicationEvent event, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            LogFactory.getLog(Events.class)
                    .warn("A listener for " + event.getClass().getSimpleName() + " failed; the change stands", e);
        }
    }

    /** Keeps an {@code @EventListener} method that throws from ending the event for the listeners after it. */
    public static final class SeparateListeners implements EventListenerFactory, Ordered {

        /** It comes after the factory of {@code @TransactionalEventListener} methods, which Spring keeps apart already. */
        @Override
        public int getOrder() {
            return LOWEST_PRECEDENCE - 1;
        }

        @Override
        public boolean supportsMethod(Method method) {
            EventListener listener = AnnotatedElementUtils.findMergedAnnotation(method, EventListener.class);
            Class<?>[] types =
                    listener != null && listener.classes().length > 0 ? listener.classes() : method.getParameterTypes();
            return Stream.of(types).anyMatch(SeparateListeners::isOurs);
        }

        private static boolean isOurs(Class<?> type) {
            return ApplicationEvent.class.isAssignableFrom(type)
                    && type.getName().startsWith("io.skillregistry.spring.");
        }

        @Override
        public ApplicationListener<?> createApplicationListener(String beanName, Class<?> type, Method method) {
            return new ApplicationListenerMethodAdapter(beanName, type, method) {
                @Override
                public void onApplicationEvent(ApplicationEvent event) {
                    if (isOurs(event.getClass())) {
                        logFailure(event, () -> processEvent(event));
                    } else {
                        processEvent(event);
                    }
                }
            };
        }
    }
}
