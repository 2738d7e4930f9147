package io.skillregistry.internal.search;

import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.ru.RussianLightStemFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;

/** Cuts text into terms. Each filter acts on its own script only, so one chain serves mixed languages. */
final class Words extends Analyzer {

    private static final Words ANALYZER = new Words();

    @Override
    protected TokenStreamComponents createComponents(String field) {
        Tokenizer source = new StandardTokenizer();
        TokenStream terms = new LowerCaseFilter(new EnglishPossessiveFilter(new CJKWidthFilter(source)));
        terms = new CJKBigramFilter(
                terms,
                CJKBigramFilter.HAN | CJKBigramFilter.HIRAGANA | CJKBigramFilter.KATAKANA | CJKBigramFilter.HANGUL,
                true);
        terms = new StopFilter(terms, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
        return new TokenStreamComponents(source, new RussianLightStemFilter(new PorterStemFilter(terms)));
    }

    /** Parts names such as git:commit, pdf_tools and report.pdf, which the tokenizer keeps as one word. */
    static String apart(String text) {
        return text.replace(':', ' ').replace('_', ' ').replace('.', ' ');
    }

    /** Adds the weight to a term's count for each time that it stands in the text. */
    static void count(String text, int weight, Map<String, Integer> counts) throws IOException {

        // Russian writes these two letters interchangeably.
        try (TokenStream stream = ANALYZER.tokenStream("", text.replace('ё', 'е'))) {
            CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            while (stream.incrementToken()) {
                counts.merge(term.toString(), weight, Integer::sum);
            }
            stream.end();
        }
    }

    /** Hands counted terms to the index, each once and with its count as its frequency. */
    static final class Counted extends TokenStream {

        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final TermFrequencyAttribute frequency = addAttribute(TermFrequencyAttribute.class);
        private final Iterator<Map.Entry<String, Integer>> counts;

        Counted(Map<String, Integer> counts) {
            this.counts = counts.entrySet().iterator();
        }

        @Override
        public boolean incrementToken() {
            if (!counts.hasNext()) {
                return false;
            }
            Map.Entry<String, Integer> next = counts.next();
            clearAttributes();
            term.append(next.getKey());
            frequency.setTermFrequency(next.getValue());
            return true;
        }
    }
}
