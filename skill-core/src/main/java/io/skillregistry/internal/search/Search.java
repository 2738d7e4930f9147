package io.skillregistry.internal.search;

import io.skillregistry.internal.catalog.Catalog;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the last index of a catalog that changes, which {@link Indexer} builds. Loading this class does not load Lucene. */
public final class Search {

    public static final String MISSING =
            "Add org.apache.lucene:lucene-core and org.apache.lucene:lucene-analysis-common (9.12, or 10 on Java 21 or later) to rank and search skills.";

    private final Supplier<Catalog> latest;
    private final ReentrantLock building = new ReentrantLock();
    private volatile @Nullable Index index;
    private volatile boolean retry;

    /** Takes the source of the catalog to follow. */
    public Search(Supplier<Catalog> latest) {
        this.latest = latest;
    }

    public static boolean isAvailable() {
        return Lucene.PRESENT;
    }

    private static final class Lucene {
        static final boolean PRESENT =
                has("org.apache.lucene.analysis.Analyzer") && has("org.apache.lucene.analysis.cjk.CJKBigramFilter");

        private static boolean has(String className) {
            try {
                Class.forName(className, false, Search.class.getClassLoader());
                return true;
            } catch (ClassNotFoundException | LinkageError e) {
                return false;
            }
        }
    }

    @Nullable
    Index index() {
        return index;
    }

    boolean isUpToDate() {
        Index built = index;
        return built != null && !retry && built.isFor(latest.get());
    }

    /** Indexes the latest catalog on this thread, after any build that is under way. */
    void update(Set<Language> languages, Runnable check) {
        building.lock();
        try {
            if (!isUpToDate()) {
                retry = false;
                index = new Index(latest.get(), index, Words.of(languages), check);
            }
        } finally {
            building.unlock();
        }
    }

    /** Has the next build try again to read the bodies that could not be read. */
    public void retry() {
        Index built = index;
        retry = built != null && built.lacksBodies();
    }
}
