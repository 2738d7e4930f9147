package io.skillregistry.internal.search;

import io.skillregistry.SkillException;
import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.jspecify.annotations.Nullable;

/**
 * A Lucene index in memory that follows a catalog. Name, description and body go into one field with weighted term
 * counts, which is BM25F. It stores no text, and knows nothing of states.
 */
final class Index {

    static final String TEXT = "text";

    private static final String ID = "id";
    private static final int NAME_WEIGHT = 20;
    private static final int DESCRIPTION_WEIGHT = 10;
    private static final FieldType COUNTS = new FieldType();

    static {
        COUNTS.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        COUNTS.setOmitNorms(true);
        COUNTS.freeze();
    }

    /** What a skill's entry is made from. While it is equal, the entry serves, wherever the skill has moved. */
    private record Key(String fullName, long checksum) {
        static Key of(Definition skill) {
            return new Key(skill.fullName(), skill.checksum());
        }
    }

    /** One indexed skill; its length is the sum of its weighted counts. */
    record Indexed(long id, Definition skill, long length) {}

    /**
     * The index as it was for one catalog. A search holds a reference to its reader, and gives it back when done.
     *
     * @param documents by Lucene's document number; null where one was deleted
     */
    record Version(Catalog catalog, DirectoryReader reader, List<@Nullable Indexed> documents, long totalLength) {

        void release() throws IOException {
            reader.decRef();
        }
    }

    private final IndexWriter writer;
    private final BooleanSupplier closed;
    private final Map<Key, Indexed> indexed = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();
    private final Set<Key> bodiless = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Version current;
    private volatile boolean retry;

    Index(BooleanSupplier closed) throws IOException {
        this.closed = closed;
        // Merging on the caller's thread leaves no thread behind.
        this.writer = new IndexWriter(
                new ByteBuffersDirectory(), new IndexWriterConfig().setMergeScheduler(new SerialMergeScheduler()));
    }

    void retry() {
        retry = !bodiless.isEmpty();
    }

    Version at(Supplier<Catalog> latest) throws IOException {
        Version version = current;
        return version != null
                        && !retry
                        && version.catalog().equals(latest.get())
                        && version.reader().tryIncRef()
                ? version
                : follow(latest);
    }

    private synchronized Version follow(Supplier<Catalog> latest) throws IOException {
        Catalog catalog = latest.get();
        Version old = current;
        if (old != null && !retry && old.catalog().equals(catalog)) {
            old.reader().incRef();
            return old;
        }
        retry = false;
        for (Indexed entry : List.copyOf(indexed.values())) {
            Key key = Key.of(entry.skill());
            Definition now = catalog.get(key.fullName());
            if (bodiless.remove(key) || now == null || !Key.of(now).equals(key)) {
                writer.deleteDocuments(new Term(ID, Long.toString(entry.id())));
                indexed.remove(key);
            } else {
                indexed.put(key, new Indexed(entry.id(), now, entry.length()));
            }
        }
        catalog.all().parallelStream()
                .filter(skill -> !indexed.containsKey(Key.of(skill)))
                .forEach(this::add);
        Version version = open(catalog);
        current = version;
        if (old != null) {
            old.reader().decRef();
        }
        version.reader().incRef();
        return version;
    }

    private void add(Definition skill) {
        if (closed.getAsBoolean()) {
            throw new SkillException("The registry is closed, so it indexes nothing more.");
        }
        try {
            Map<String, Integer> counts = new HashMap<>();

            Words.count(Words.apart(skill.fullName()), NAME_WEIGHT, counts);
            Words.count(skill.header().description() + " " + skill.header().whenToUse(), DESCRIPTION_WEIGHT, counts);
            Words.count(body(skill), 1, counts);
            Indexed entry = new Indexed(
                    ids.incrementAndGet(),
                    skill,
                    counts.values().stream().mapToLong(count -> count).sum());
            Document document = new Document();
            document.add(new StringField(ID, Long.toString(entry.id()), Field.Store.NO));
            document.add(new NumericDocValuesField(ID, entry.id()));
            document.add(new Field(TEXT, new Words.Counted(counts), COUNTS));
            writer.addDocument(document);
            indexed.put(Key.of(skill), entry);
        } catch (IOException e) {
            throw new SkillException("Cannot index " + Text.quote(skill.fullName()), e);
        }
    }

    private String body(Definition skill) {
        try {
            return skill.instructions();
        } catch (SkillException e) {
            // Until a reload, it can still be found by its name and description.
            bodiless.add(Key.of(skill));
            return "";
        }
    }

    private Version open(Catalog catalog) throws IOException {
        DirectoryReader reader = DirectoryReader.open(writer);
        Map<Long, Indexed> byId = indexed.values().stream().collect(Collectors.toMap(Indexed::id, entry -> entry));
        List<@Nullable Indexed> documents = new ArrayList<>();
        while (documents.size() < reader.maxDoc()) {
            documents.add(null);
        }
        for (LeafReaderContext leaf : reader.leaves()) {
            NumericDocValues values = leaf.reader().getNumericDocValues(ID);
            while (values.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
                documents.set(leaf.docBase + values.docID(), byId.get(values.longValue()));
            }
        }

        return new Version(
                catalog,
                reader,
                documents,
                byId.values().stream().mapToLong(Indexed::length).sum());
    }
}
