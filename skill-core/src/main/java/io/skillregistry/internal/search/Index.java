package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The words of one catalog, in memory. A skill's name, description and body are counted as one text, in which a word of
 * the name or the description counts several times (the scheme known as BM25F). The index keeps no text and no definition, and knows nothing of states. It is immutable, so a build that fails half
 * way damages nothing.
 */
final class Index {

    /** Past this many distinct terms, a build moves them into the compact {@link Postings}, which bounds its memory. */
    private static final int MOST_UNPACKED_TERMS = 300_000;

    /**
     * One indexed skill. The entry stays valid while the skill has the same name and checksum, even in another folder.
     *
     * @param length the sum of its weighted counts
     */
    private record Entry(int position, long checksum, long length, boolean hasBody) {}

    /**
     * How the index covers a catalog.
     *
     * @param positions for each skill of the index, its position in the catalog, or -1
     * @param lengths for each skill of the catalog, its length, or -1 if the index does not have its content
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Coverage(int[] positions, long[] lengths) {}

    final SkillAnalyzer analyzer;
    final Postings postings;

    private final Map<String, Entry> entries = new HashMap<>();
    private final WeakReference<Catalog> catalog;
    private final Coverage coverage;
    private boolean lacksBodies;

    /**
     * Reads the skills that the previous index does not have.
     *
     * @param check is run before each of them, and throws to stop the build
     */
    Index(Catalog catalog, @Nullable Index previous, SkillAnalyzer analyzer, Runnable check) {
        List<Definition> skills = catalog.all();
        Postings packed = previous == null ? Postings.EMPTY : reuse(previous, skills);
        int missing = skills.size() - entries.size();
        TermCounter counter = new TermCounter(analyzer, missing);
        for (int i = 0; i < skills.size(); i++) {
            if (!entries.containsKey(skills.get(i).fullName())) {
                check.run();
                add(skills.get(i), i, counter);
            }
            if (counter.terms().size() > MOST_UNPACKED_TERMS) {
                packed = packed.merge(IntUnaryOperator.identity(), counter.terms());
                counter = new TermCounter(analyzer, missing);
            }
        }
        this.postings = missing == 0 ? packed : packed.merge(IntUnaryOperator.identity(), counter.terms());
        this.analyzer = analyzer;
        this.catalog = new WeakReference<>(catalog);
        this.coverage = match(skills);
    }

    /** Takes over the entries that are still valid, and returns their postings. */
    private Postings reuse(Index previous, List<Definition> skills) {
        int[] moved = new int[previous.entries.size()];
        Arrays.fill(moved, -1);
        for (int i = 0; i < skills.size(); i++) {
            Entry old = previous.entry(skills.get(i));
            if (old != null && old.hasBody()) {
                moved[old.position()] = i;
                entries.put(skills.get(i).fullName(), new Entry(i, old.checksum(), old.length(), true));
            }
        }
        return previous.postings.merge(position -> moved[position], List.of());
    }

    private void add(Definition skill, int position, TermCounter counter) {
        String body = SkillText.body(skill);
        counter.add(SkillAnalyzer.splitNames(skill.fullName()), SkillText.NAME_WEIGHT);
        counter.add(SkillText.about(skill), SkillText.DESCRIPTION_WEIGHT);
        counter.add(body == null ? "" : body, 1);
        entries.put(skill.fullName(), new Entry(position, skill.checksum(), counter.post(position), body != null));
        lacksBodies |= body == null;
    }

    private @Nullable Entry entry(Definition skill) {
        Entry entry = entries.get(skill.fullName());
        return entry != null && entry.checksum() == skill.checksum() ? entry : null;
    }

    boolean isFor(Catalog skills) {
        return catalog.refersTo(skills);
    }

    boolean lacksBodies() {
        return lacksBodies;
    }

    /** Takes any catalog, since a request may ask about one that is newer or older than the index. */
    Coverage coverage(Catalog skills) {
        return isFor(skills) ? coverage : match(skills.all());
    }

    private Coverage match(List<Definition> skills) {
        Coverage found = new Coverage(new int[entries.size()], new long[skills.size()]);
        Arrays.fill(found.positions(), -1);
        Arrays.fill(found.lengths(), -1);
        for (int i = 0; i < skills.size(); i++) {
            Entry entry = entry(skills.get(i));
            if (entry != null) {
                found.positions()[entry.position()] = i;
                found.lengths()[i] = entry.length();
            }
        }
        return found;
    }
}
