package io.skillregistry.internal.search;

import io.skillregistry.SkillException;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way in to one catalog's index, which is built on first need. Loading this class does not load Lucene. */
public final class Search {

    public static final String MISSING =
            "Add org.apache.lucene:lucene-core and org.apache.lucene:lucene-analysis-common (9.12, or 10 on Java 21 or later) to rank and search skills.";

    private final Supplier<Catalog> latest;
    private volatile @Nullable Index index;
    private volatile boolean closed;

    /** Takes the source of the catalog to follow. */
    public Search(Supplier<Catalog> latest) {
        this.latest = latest;
    }

    public static boolean isAvailable() {
        return Lucene.PRESENT;
    }

    private static final class Lucene {
        static final boolean PRESENT =
                has("org.apache.lucene.index.IndexWriter") && has("org.apache.lucene.analysis.cjk.CJKBigramFilter");

        private static boolean has(String className) {
            try {
                Class.forName(className, false, Search.class.getClassLoader());
                return true;
            } catch (ClassNotFoundException | LinkageError e) {
                return false;
            }
        }
    }

    /** Ranks the skills of several indexes as one collection, and returns the best that pass the test. */
    public static List<Definition> rank(List<Search> searches, String query, int limit, Predicate<Definition> wanted) {
        if (!isAvailable()) {
            throw new SkillException("Search needs Lucene. " + MISSING);
        }
        try {
            List<Index.Version> versions = new ArrayList<>();
            try {
                for (Search search : searches) {
                    versions.add(search.index().at(search.latest));
                }
                return Ranking.best(versions, query, limit, wanted);
            } finally {
                for (Index.Version version : versions) {
                    version.release();
                }
            }
        } catch (IOException e) {
            throw new SkillException("The search index failed: " + Text.reason(e), e);
        }
    }

    private Index index() throws IOException {
        Index built = index;
        return built != null ? built : create();
    }

    private synchronized Index create() throws IOException {
        Index built = index;
        if (built == null) {
            built = new Index(() -> closed);
            index = built;
        }
        return built;
    }

    /** Has the next search try again to read the bodies that could not be read. */
    public void retry() {
        Index built = index;
        if (built != null) {
            built.retry();
        }
    }

    /** Stops any indexing. The index is only memory, so there is nothing else to release. */
    public void close() {
        closed = true;
    }
}
