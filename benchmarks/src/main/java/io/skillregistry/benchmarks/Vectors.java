package io.skillregistry.benchmarks;

import io.skillregistry.internal.search.Embeddings;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.VectorUtil;

/** The section that compares the plain scan of vectors, which the registry uses, with Lucene's graph. */
record Vectors(Options options, Jvms jvms, Report report) {

    private static final int DIMENSIONS = 384;
    private static final int SUBJECTS = 500;
    private static final int QUERIES = 100;

    /** About as many skills as a list of the default budget holds. */
    private static final int WANTED = 200;

    void run() throws Exception {
        report.section(
                "A scan of vectors beside Lucene's graph",
                "Random vectors of 384 dimensions around 500 subjects. The scan scores every one; the graph returns the"
                        + " nearest 200, and has to be built at each start.");
        report.table("Vectors", "Scan", "Graph", "Share of the nearest that the graph finds", "Building the graph");
        for (int size : List.of(options.size(10_000), options.size(100_000))) {
            List<List<String>> answer = List.of(jvms.probeOurs("vectors", ".", size));
            report.row(
                    Report.count(size),
                    Jvms.figure(answer, 0, true).toString(),
                    Jvms.figure(answer, 1, true).toString(),
                    answer.get(0).get(2) + "%",
                    Jvms.figure(answer, 3, true).toString());
        }
    }

    /** Prints the median nanoseconds of a scan and of a query to the graph, the graph's recall, and its build time. */
    static void probe(int size) throws IOException {
        Random random = new Random(1);
        float[][] subjects = new float[SUBJECTS][];
        Arrays.setAll(subjects, i -> near(new float[DIMENSIONS], random));
        float[][] vectors = new float[size][];
        Arrays.setAll(vectors, i -> near(subjects[random.nextInt(SUBJECTS)], random));
        long start = System.nanoTime();
        IndexSearcher graph = graph(vectors);
        long build = System.nanoTime() - start;

        long[] scans = new long[QUERIES];
        long[] walks = new long[QUERIES];
        long found = 0;
        float[] scores = new float[size];
        for (int q = 0; q < QUERIES; q++) {
            float[] query = near(subjects[q], random);
            start = System.nanoTime();
            for (int i = 0; i < size; i++) {
                scores[i] = Embeddings.dot(query, vectors[i]);
            }
            scans[q] = System.nanoTime() - start;
            start = System.nanoTime();
            ScoreDoc[] hits = graph.search(new KnnFloatVectorQuery("vector", query, WANTED), WANTED).scoreDocs;
            walks[q] = System.nanoTime() - start;
            float[] sorted = scores.clone();
            Arrays.sort(sorted);
            found += Arrays.stream(hits)
                    .filter(hit -> scores[hit.doc] >= sorted[size - WANTED])
                    .count();
        }
        Arrays.sort(scans);
        Arrays.sort(walks);
        List.of(scans[QUERIES / 2], walks[QUERIES / 2], 100 * found / QUERIES / WANTED, build)
                .forEach(System.out::println);
    }

    private static float[] near(float[] centre, Random random) {
        float[] vector = centre.clone();
        for (int i = 0; i < DIMENSIONS; i++) {
            vector[i] += (float) (random.nextGaussian() / Math.sqrt(DIMENSIONS));
        }
        return VectorUtil.l2normalize(vector);
    }

    private static IndexSearcher graph(float[][] vectors) throws IOException {
        ByteBuffersDirectory directory = new ByteBuffersDirectory();
        // One segment is the graph's best case, and keeps the documents in the order of the vectors.
        try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig().setRAMBufferSizeMB(1024))) {
            for (float[] vector : vectors) {
                writer.addDocument(
                        List.of(new KnnFloatVectorField("vector", vector, VectorSimilarityFunction.DOT_PRODUCT)));
            }
        }
        return new IndexSearcher(DirectoryReader.open(directory));
    }
}
