package io.skillregistry.internal.search;

/** Says whether skills can be ranked, which needs Lucene. Loading this class does not load Lucene. */
public final class Search {

    public static final String MISSING =
            "Add org.apache.lucene:lucene-core and org.apache.lucene:lucene-analysis-common (9.12, or 10 on Java 21 or later) to rank and search skills.";

    private static final boolean AVAILABLE =
            has("org.apache.lucene.analysis.Analyzer") && has("org.apache.lucene.analysis.cjk.CJKBigramFilter");

    private Search() {}

    public static boolean isAvailable() {
        return AVAILABLE;
    }

    private static boolean has(String className) {
        try {
            Class.forName(className, false, Search.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}
