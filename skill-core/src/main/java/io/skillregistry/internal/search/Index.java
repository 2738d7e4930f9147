package io.skillregistry.internal.search;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.catalog.Catalog;
import io.skillregistry.internal.catalog.Definition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.jspecify.annotations.Nullable;

/**
 * A Lucene index of one catalog, in memory. Name, description and body go into one field with weighted term counts,
 * which is BM25F. It keeps no text and no definition, and knows nothing of states. It is immutable: the next one starts
 * from a copy, so a build that fails half way damages nothing.
 */
final class Index {

    static final String TEXT = "text";

    private static final String ID = "id";
    private static final FieldType COUNTS = new FieldType();

    static {
        COUNTS.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        COUNTS.setOmitNorms(true);
        COUNTS.freeze();
    }

    /**
     * One indexed skill. While its name and checksum are the same, the entry serves, wherever the skill has moved.
     *
     * @param length the sum of its weighted counts
     */
    private record Entry(long id, long checksum, long length, boolean hasBody) {}

    /**
     * How the index covers a catalog.
     *
     * @param positions for each of Lucene's documents, the position of its skill in the catalog, or -1
     * @param lengths for each skill of the catalog, its length, or -1 if the index does not have its content
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Coverage(int[] positions, long[] lengths) {}

    final Words words;
    final DirectoryReader reader;

    private final Map<String, Entry> entries;
    private final Map<Long, Integer> documents = new HashMap<>();
    private final AtomicLong lastId;
    private final WeakReference<Catalog> catalog;
    private final Coverage coverage;

    /** Indexes the skills that the previous index does not have. */
    Index(Catalog skills, @Nullable Index previous, Indexer indexer) throws IOException {
        words = Words.of(indexer.languages());
        entries = new ConcurrentHashMap<>(previous == null ? Map.of() : previous.entries);
        lastId = previous == null ? new AtomicLong() : previous.lastId;
        Directory directory = new ByteBuffersDirectory();
        if (previous != null) {
            for (String file : previous.reader.getIndexCommit().getFileNames()) {
                directory.copyFrom(previous.reader.directory(), file, file, IOContext.DEFAULT);
            }
        }
        // Merging on the caller's thread leaves no thread behind.
        IndexWriterConfig config = new IndexWriterConfig()
                .setMergeScheduler(new SerialMergeScheduler())
                .setCommitOnClose(false);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            removeOutdated(writer, skills);
            Queue<Definition> missing = skills.all().stream()
                    .filter(skill -> !entries.containsKey(skill.fullName()))
                    .collect(Collectors.toCollection(ConcurrentLinkedQueue::new));
            int count = missing.size();
            indexer.share(count, () -> addAll(writer, missing, new TermCounter(words, count), indexer));
            writer.commit();
        }
        // It holds only memory, so it is never closed, and a search that still uses it needs no lock.
        reader = DirectoryReader.open(directory);
        NumericDocValues ids = MultiDocValues.getNumericValues(reader, ID);
        while (ids != null && ids.nextDoc() != NumericDocValues.NO_MORE_DOCS) {
            documents.put(ids.longValue(), ids.docID());
        }
        catalog = new WeakReference<>(skills);
        coverage = match(skills.all());
    }

    private void removeOutdated(IndexWriter writer, Catalog skills) throws IOException {
        for (var rest = entries.entrySet().iterator(); rest.hasNext(); ) {
            Map.Entry<String, Entry> named = rest.next();
            Entry entry = named.getValue();
            Definition now = skills.get(named.getKey());
            if (now == null || now.checksum() != entry.checksum() || !entry.hasBody()) {
                writer.deleteDocuments(new Term(ID, Long.toString(entry.id())));
                rest.remove();
            }
        }
    }

    private void addAll(IndexWriter writer, Queue<Definition> missing, TermCounter counter, Indexer indexer) {
        try {
            for (Definition skill = missing.poll(); skill != null; skill = missing.poll()) {
                indexer.checkOpen();
                entries.put(skill.fullName(), add(writer, counter, skill, lastId.incrementAndGet()));
            }
            // Each thread writes out one buffer, which the commit would otherwise do one after another.
            writer.flushNextBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            // After a failure, this stops the other threads.
            missing.clear();
        }
    }

    private static Entry add(IndexWriter writer, TermCounter counter, Definition skill, long id) throws IOException {
        String body = SkillText.body(skill);
        counter.nextDocument();
        counter.add(Words.apart(skill.fullName()), SkillText.NAME_WEIGHT);
        counter.add(SkillText.about(skill), SkillText.DESCRIPTION_WEIGHT);
        counter.add(body == null ? "" : body, 1);
        Document document = new Document();
        document.add(new StringField(ID, Long.toString(id), Field.Store.NO));
        document.add(new NumericDocValuesField(ID, id));
        document.add(new Field(TEXT, counter.stream(), COUNTS));
        writer.addDocument(document);
        long length =
                IntStream.range(0, counter.size()).mapToLong(counter::frequency).sum();
        return new Entry(id, skill.checksum(), length, body != null);
    }

    boolean isFor(Catalog skills) {
        return catalog.refersTo(skills);
    }

    boolean lacksBodies() {
        return entries.values().stream().anyMatch(entry -> !entry.hasBody());
    }

    /** Takes any catalog, since a request may ask about one that is newer or older than the index. */
    Coverage coverage(Catalog skills) {
        return isFor(skills) ? coverage : match(skills.all());
    }

    private Coverage match(List<Definition> skills) {
        Coverage found = new Coverage(new int[reader.maxDoc()], new long[skills.size()]);
        Arrays.fill(found.positions(), -1);
        Arrays.fill(found.lengths(), -1);
        for (int i = 0; i < skills.size(); i++) {
            Entry entry = entries.get(skills.get(i).fullName());
            if (entry != null && entry.checksum() == skills.get(i).checksum()) {
                found.positions()[requireNonNull(documents.get(entry.id()))] = i;
                found.lengths()[i] = entry.length();
            }
        }
        return found;
    }
}
