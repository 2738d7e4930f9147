package io.skillregistry.spring;

import io.skillregistry.Registry;
import io.skillregistry.SkillException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.util.ClassUtils;

/** Builds the search index in the background once the active skills exceed the budget, so that no request has to. */
final class IndexWarmer implements DisposableBean {

    private static final Log LOG = LogFactory.getLog(IndexWarmer.class);

    private final ObjectProvider<Registry> registries;
    private final boolean searchable =
            ClassUtils.isPresent("org.apache.lucene.index.IndexWriter", IndexWarmer.class.getClassLoader());

    /** One run going and one waiting are enough for any burst of events; the thread ends when it is idle. */
    private final ExecutorService executor = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            task -> {
                Thread thread = new Thread(task, "skills-index");
                thread.setDaemon(true);
                return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());

    IndexWarmer(ObjectProvider<Registry> registries) {
        this.registries = registries;
    }

    @EventListener({ContextRefreshedEvent.class, SkillsReloadedEvent.class, SkillStateChangedEvent.class})
    void warm() {
        if (searchable) {
            List<Registry> all = registries.orderedStream().toList();
            executor.execute(() -> all.forEach(IndexWarmer::warm));
        }
    }

    private static void warm(Registry registry) {
        try {
            if (registry.exceedsBudget()) {
                registry.search("", 1);
                LOG.debug("The skill index is ready");
            }
        } catch (SkillException e) {
            LOG.debug("The skill index was not warmed", e);
        }
    }

    @Override
    public void destroy() {
        executor.shutdown();
    }
}
