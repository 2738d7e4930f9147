package io.skillregistry.spring;

import io.skillregistry.CatalogChange;
import io.skillregistry.Registry;
import io.skillregistry.RegistryListener;
import io.skillregistry.StateChange;
import io.skillregistry.Subscription;
import io.skillregistry.spring.internal.HeldEvents;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.context.ApplicationEventPublisher;

/**
 * Publishes each registry bean's changes as application events. As a post-processor it subscribes before any other bean
 * can write, and it holds events back until {@code @EventListener} methods are registered.
 */
final class EventBridge extends HeldEvents implements DestructionAwareBeanPostProcessor {

    private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();
    private final Set<Registry> heard = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    EventBridge(ApplicationEventPublisher publisher) {
        super(publisher);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        return subscribe(bean, beanName);
    }

    /** What a {@code FactoryBean} makes comes only this way. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        return subscribe(bean, beanName);
    }

    /** Once for each name and each object: a bean may come again as a proxy, or under a second name. */
    private Object subscribe(Object bean, String beanName) {
        if (bean instanceof Registry registry && heard.add(registry)) {
            subscriptions.computeIfAbsent(
                    beanName,
                    key -> registry.addListener(new RegistryListener() {
                        @Override
                        public void onStateChange(StateChange change) {
                            offer(new SkillStateChangedEvent(registry, change));
                        }

                        @Override
                        public void onReload(CatalogChange change) {
                            offer(new SkillsReloadedEvent(registry, change));
                        }
                    }));
        }
        return bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return bean instanceof Registry;
    }

    @Override
    public void postProcessBeforeDestruction(Object bean, String beanName) {
        heard.remove((Registry) bean);
        Subscription subscription = subscriptions.remove(beanName);
        if (subscription != null) {
            subscription.close();
        }
    }
}
