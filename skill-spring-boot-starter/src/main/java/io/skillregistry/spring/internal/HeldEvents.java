package io.skillregistry.spring.internal;

import java.util.ArrayDeque;
import java.util.Queue;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Publishes events, but holds them back until every singleton exists. Spring registers {@code @EventListener} methods
 * only then, so they would miss what a bean does while it starts. There is one such bean, so that all kinds of events keep their order.
 */
public class HeldEvents implements SmartInitializingSingleton {

    private final ApplicationEventPublisher publisher;
    private final Queue<ApplicationEvent> early = new ArrayDeque<>();
    private boolean started;

    public HeldEvents(ApplicationEventPublisher publisher) {
        this.publisher = publisher;
    }

    /** Publishes an event now, or after those that are held. What a listener throws is logged. */
    public void offer(ApplicationEvent event) {
        synchronized (early) {
            if (!started) {
                early.add(event);
                return;
            }
        }
        Events.publish(publisher, event);
    }

    @Override
    public void afterSingletonsInstantiated() {
        while (true) {
            ApplicationEvent next;
            synchronized (early) {
                next = early.poll();
                if (next == null) {
                    started = true;
                    return;
                }
            }
            Events.publish(publisher, next);
        }
    }
}
