package io.skillregistry.internal.search;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.Character.UnicodeScript;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.LowerCaseFilter;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.WordlistLoader;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.cjk.CJKWidthFilter;
import org.apache.lucene.analysis.core.KeywordTokenizer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.en.EnglishPossessiveFilter;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.ru.RussianLightStemFilter;
import org.apache.lucene.analysis.snowball.SnowballFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.th.ThaiTokenizer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tr.ApostropheFilter;
import org.apache.lucene.analysis.util.ElisionFilter;
import org.apache.lucene.util.ClasspathResourceLoader;

/**
 * Turns text into search terms. Nobody says which language a skill or a query is in, so a word yields its stem in each
 * of the configured languages that share its script.
 *
 * <p>A Lucene analyzer keeps one chain of filters for each field name. There are no fields here, so the name selects a
 * step instead: splitting text into words, dropping accents, or stemming in one language.
 */
final class SkillAnalyzer extends Analyzer {

    static final char FIRST_CJK = 0x2E80;

    private static final String SPLIT = "split";
    private static final String SPLIT_THAI = "thai";
    private static final String DROP_ACCENTS = "accents";

    private static final Pattern PLAIN_WORD = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_]{0,99}");

    // The tokenizer drops these signs, which would make C, C# and C++ one word.
    private static final Pattern SHARP = Pattern.compile("(?<![A-Za-z0-9])([CcFfQq])#");
    private static final Pattern PLUS_PLUS = Pattern.compile("(?<![A-Za-z0-9])([Cc])\\+\\+");

    /** The short words that French, Italian and Catalan join to the next word, as in l'avion and dell'ordine. */
    private static final CharArraySet ELIDED = new CharArraySet(
            List.of(
                    "c d j l m n qu s t v jusqu lorsqu puisqu quoiqu un gl agl all coll dagl dall degl dell negl nell pell sugl sull"
                            .split(" ", -1)),
            false);

    private static final Map<Set<Language>, SkillAnalyzer> INSTANCES = new ConcurrentHashMap<>();

    private final List<Language> languages;
    private final Set<String> stopWords = new HashSet<>();

    private SkillAnalyzer(Set<Language> languages) {
        super(PER_FIELD_REUSE_STRATEGY);
        this.languages = languages.stream().sorted().toList();
        for (Language language : this.languages) {
            String file = language.stemmer.toLowerCase(Locale.ROOT) + "_stop.txt";
            // On the module path, only Lucene's own loader may open the file.
            try (InputStream in = new ClasspathResourceLoader(SnowballFilter.class).openResource(file)) {
                for (Object word : WordlistLoader.getSnowballWordSet(in)) {
                    stopWords.addAll(terms(new String((char[]) word)));
                }
            } catch (IOException noList) {
                // Snowball has no list for ca, el, et, eu, ga, lt, ro and tr, whose words then all count alike.
            }
        }
    }

    static SkillAnalyzer of(Set<Language> languages) {
        return INSTANCES.computeIfAbsent(languages, SkillAnalyzer::new);
    }

    /** Splits names such as git:commit, pdf_tools and report.pdf, which the tokenizer keeps as one word. */
    static String splitNames(String text) {
        return text.replace(':', ' ').replace('_', ' ').replace('.', ' ');
    }

    /** Returns whether a term is a stop word, or one character of a script in which words are found by pairs. */
    boolean saysLittle(String term) {
        return stopWords.contains(term) || (term.length() == 1 && term.charAt(0) >= FIRST_CJK);
    }

    List<String> terms(String text) {
        List<String> terms = new ArrayList<>(1);
        for (String word : split(text)) {
            UnicodeScript script = UnicodeScript.of(word.codePointAt(0));
            boolean thai = script == UnicodeScript.THAI && ThaiTokenizer.DBBI_AVAILABLE;
            terms.addAll(thai ? run(SPLIT_THAI, word) : stems(word, script));
        }
        return terms;
    }

    private List<String> split(String text) {
        // Most text comes as single plain words, for which this gives the same as the tokenizer in far less time.
        if (PLAIN_WORD.matcher(text).matches()) {
            String word = text.toLowerCase(Locale.ROOT);
            return EnglishAnalyzer.ENGLISH_STOP_WORDS_SET.contains(word) ? List.of() : List.of(word);
        }
        // Russian is written both with and without the dots on this letter.
        String plain = Normalizer.normalize(text, Normalizer.Form.NFC)
                .replace('ё', 'е')
                .replace('Ё', 'Е');
        plain = plain.contains("#") ? SHARP.matcher(plain).replaceAll("$1sharp ") : plain;
        plain = plain.contains("++") ? PLUS_PLUS.matcher(plain).replaceAll("$1pp ") : plain;
        return run(SPLIT, plain);
    }

    private Set<String> stems(String word, UnicodeScript script) {
        String unaccented = PLAIN_WORD.matcher(word).matches()
                ? word
                : run(DROP_ACCENTS, word).get(0);
        Set<String> stems = new LinkedHashSet<>();
        for (Language language : languages) {
            if (language.script() == script) {
                // People leave accents out, while most stemmers need them to recognize an ending.
                stems.addAll(run(language.name(), unaccented));
                if (language != Language.EN && !unaccented.equals(word)) {
                    stems.addAll(run(language.name(), word));
                }
            }
        }
        return stems.isEmpty() ? Set.of(unaccented) : stems;
    }

    private List<String> run(String step, String text) {
        List<String> tokens = new ArrayList<>(1);
        try (TokenStream stream = tokenStream(step, text)) {
            CharTermAttribute token = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            while (stream.incrementToken()) {
                tokens.add(token.toString());
            }
            stream.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return tokens;
    }

    @Override
    protected TokenStreamComponents createComponents(String step) {
        Tokenizer source = switch (step) {
            case SPLIT -> new StandardTokenizer();
            case SPLIT_THAI -> new ThaiTokenizer();
            default -> new KeywordTokenizer();
        };
        return new TokenStreamComponents(
                source,
                switch (step) {
                    case SPLIT -> words(source);
                    case SPLIT_THAI -> source;
                    case DROP_ACCENTS -> new ASCIIFoldingFilter(source);
                    case "EN" -> new PorterStemFilter(source);
                    case "RU" -> new RussianLightStemFilter(source);
                    case "CA", "FR", "IT" -> snowball(new ElisionFilter(source, ELIDED), step);
                    // Turkish joins endings to a name with an apostrophe, as in Ankara'da.
                    case "TR" -> snowball(new ApostropheFilter(source), step);
                    default -> snowball(source, step);
                });
    }

    private static TokenStream snowball(TokenStream word, String language) {
        return new ASCIIFoldingFilter(new SnowballFilter(word, Language.valueOf(language).stemmer));
    }

    private static TokenStream words(Tokenizer source) {
        TokenStream words = new CJKBigramFilter(
                new LowerCaseFilter(new EnglishPossessiveFilter(new CJKWidthFilter(source))),
                CJKBigramFilter.HAN | CJKBigramFilter.HIRAGANA | CJKBigramFilter.KATAKANA | CJKBigramFilter.HANGUL,
                true);
        return new StopFilter(words, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
    }
}
