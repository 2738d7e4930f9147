package io.skillregistry.spring.internal;

import io.skillregistry.Registry;
import org.springframework.util.ClassUtils;

/** Whether the optional library behind search is there. */
public final class Lucene {

    private Lucene() {}

    public static boolean isPresent() {
        ClassLoader loader = Registry.class.getClassLoader();
        return ClassUtils.isPresent("org.apache.lucene.index.IndexWriter", loader)
                && ClassUtils.isPresent("org.apache.lucene.analysis.cjk.CJKBigramFilter", loader);
    }
}
