package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.LogByteSizeMergePolicy;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/**
 * The words of one catalog, in a Lucene index in memory. A skill's name, description and body are one field, in which a
 * word of the name or the description counts several times (the scheme known as BM25F). The index keeps no text and no
 * definition, and knows nothing of states. It is immutable, so a build that fails half way damages nothing.
 */
final class Index {

    private static final String WORDS = "words";
    private static final String SERIAL = "serial";

    /**
     * k1 says how soon more occurrences stop raising a score, and is above the usual 1.2 because a word of the name counts
     * as twenty. Length counts in full, since a long skill is usually wordier and not about more subjects.
     */
    private static final Similarity BM25 = new BM25Similarity(6, 1);

    /** The weight of a stop word. Skills seldom say "my" or "could", so BM25 alone would take them for rare words. */
    private static final float STOP_WORD_WEIGHT = 0.1f;

    private static final FieldType COUNTS = new FieldType();

    static {
        COUNTS.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        COUNTS.freeze();
    }

    /** One indexed skill. It stays valid while the skill has the same name and checksum, even in another folder. */
    private record Entry(String serial, String name, long checksum, boolean hasBody) {}

    private final SkillAnalyzer analyzer;
    private final Directory directory;
    private final DirectoryReader reader;

    /** In the order of Lucene's live documents, which its merges keep. */
    private final List<Entry> entries = new ArrayList<>();

    private final WeakReference<Catalog> catalog;
    private final int[] positions;
    private long serials;
    private boolean lacksBodies;

    /**
     * Reads the skills that the previous index does not have.
     *
     * @param check is run before each of them, and throws to stop the build
     */
    Index(Catalog catalog, @Nullable Index previous, SkillAnalyzer analyzer, Runnable check) throws IOException {
        this.analyzer = analyzer;
        this.directory = new ByteBuffersDirectory();
        IndexWriterConfig config = new IndexWriterConfig(analyzer)
                .setSimilarity(BM25)
                .setMergePolicy(new LogByteSizeMergePolicy())
                .setMergeScheduler(new SerialMergeScheduler())
                .setCommitOnClose(false);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            if (previous != null) {
                reuse(previous, catalog, writer);
            }
            Set<String> kept = entries.stream().map(Entry::name).collect(Collectors.toSet());
            TermCounter counter = new TermCounter(analyzer);
            for (Definition skill : catalog.all()) {
                if (!kept.contains(skill.fullName())) {
                    check.run();
                    add(skill, counter, writer);
                }
            }
            writer.commit();
        }
        this.reader = DirectoryReader.open(directory);
        this.catalog = new WeakReference<>(catalog);
        this.positions = match(catalog);
    }

    private void reuse(Index previous, Catalog skills, IndexWriter writer) throws IOException {
        serials = previous.serials;
        writer.addIndexes(previous.directory);
        for (Entry entry : previous.entries) {
            Definition skill = skills.get(entry.name());
            if (skill != null && skill.checksum() == entry.checksum() && entry.hasBody()) {
                entries.add(entry);
            } else {
                writer.deleteDocuments(new Term(SERIAL, entry.serial()));
            }
        }
        // Deleted documents count in the statistics of words, and take memory.
        if (previous.reader.maxDoc() > entries.size() * 1.1) {
            writer.forceMergeDeletes();
        }
    }

    private void add(Definition skill, TermCounter counter, IndexWriter writer) throws IOException {
        String body = SkillText.body(skill);
        Map<String, Integer> counts = new HashMap<>();
        counter.count(SkillAnalyzer.splitNames(skill.fullName()), SkillText.NAME_WEIGHT, counts);
        counter.count(SkillText.about(skill), SkillText.DESCRIPTION_WEIGHT, counts);
        counter.count(body == null ? "" : body, 1, counts);
        Entry entry = new Entry(Long.toString(serials++), skill.fullName(), skill.checksum(), body != null);
        writer.addDocument(List.of(
                new StringField(SERIAL, entry.serial(), Field.Store.NO),
                new Field(WORDS, TermCounter.tokens(counts), COUNTS)));
        entries.add(entry);
        lacksBodies |= body == null;
    }

    boolean isFor(Catalog skills) {
        return catalog.refersTo(skills);
    }

    boolean lacksBodies() {
        return lacksBodies;
    }

    /** Returns each document's position in a catalog, or -1. A request may ask about one that is newer or older than the index. */
    private int[] match(Catalog skills) {
        Map<String, Integer> byName = new HashMap<>();
        skills.all().forEach(skill -> byName.put(skill.fullName(), byName.size()));
        Bits live = MultiBits.getLiveDocs(reader);
        Iterator<Entry> next = entries.iterator();
        int[] found = new int[reader.maxDoc()];
        for (int doc = 0; doc < found.length; doc++) {
            Entry entry = live == null || live.get(doc) ? next.next() : null;
            Integer position = entry == null ? null : byName.get(entry.name());
            found[doc] = entry != null
                            && position != null
                            && skills.all().get(position).checksum() == entry.checksum()
                    ? position
                    : -1;
        }
        return found;
    }

    /**
     * Scores the skills of several catalogs as one collection.
     *
     * @param indexes the index for each catalog that has one
     * @param scores gets the score of each skill that an index has, in the order of the catalogs
     */
    static void score(List<Catalog> catalogs, Map<Catalog, Index> indexes, String query, float[] scores)
            throws IOException {
        List<Index> used = new ArrayList<>();
        IntStream positions = IntStream.empty();
        int skills = 0;
        for (Catalog catalog : catalogs) {
            Index index = indexes.get(catalog);
            int first = skills;
            if (index != null) {
                used.add(index);
                positions = IntStream.concat(
                        positions,
                        Arrays.stream(index.isFor(catalog) ? index.positions : index.match(catalog))
                                .map(at -> at < 0 ? at : first + at));
            }
            skills += catalog.all().size();
        }
        int[] byDocument = positions.toArray();
        Arrays.stream(byDocument).filter(at -> at >= 0).forEach(at -> scores[at] = 0);
        SkillAnalyzer analyzer = used.get(0).analyzer;
        try (MultiReader all =
                new MultiReader(used.stream().map(index -> index.reader).toArray(IndexReader[]::new), false)) {
            IndexSearcher searcher = new IndexSearcher(all);
            searcher.setSimilarity(BM25);
            // Each word is asked alone, because a long message has more of them than one Lucene query may hold.
            for (Map.Entry<String, Integer> word :
                    TermCounter.ofQuery(analyzer, query).entrySet()) {
                float boost = (float) (1 + Math.log(word.getValue()))
                        * (analyzer.saysLittle(word.getKey()) ? STOP_WORD_WEIGHT : 1);
                Weight weight =
                        searcher.createWeight(new TermQuery(new Term(WORDS, word.getKey())), ScoreMode.COMPLETE, boost);
                for (LeafReaderContext leaf : all.leaves()) {
                    Scorer scorer = weight.scorer(leaf);
                    while (scorer != null && scorer.iterator().nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
                        int at = byDocument[leaf.docBase + scorer.docID()];
                        if (at >= 0) {
                            scores[at] += scorer.score();
                        }
                    }
                }
            }
        }
    }
}
