package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skillregistry.internal.search.Language;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchTest extends Fixture {

    @Test
    void nameBeatsDescriptionBeatsBodyAndTiesAreInNameOrder() {
        skill("z-invoice", "description: Plain words.", "Text.");
        skill("described", "description: Sends invoices.", "Text.");
        skill("b-body", "description: Plain words.", "An invoice.");
        skill("c-body", "description: Plain words.", "An invoice.");
        skill("unrelated");
        assertThat(names(openActive().search("invoicing", 10)))
                .containsExactly("z-invoice", "described", "b-body", "c-body");
        assertThat(names(openActive().search("invoicing", 3))).endsWith("b-body");
        assertThat(openActive().search("invoicing", 0)).isEmpty();
    }

    @Test
    void anExactNameComesFirstEvenIfItIsAStopWord() {
        skill("pdf", "description: " + "Other words. ".repeat(50), "");
        skill("pdf-pdf", "description: pdf pdf pdf", "pdf");
        skill("the");
        assertThat(names(openActive().search(" PDF ", 5))).containsExactly("pdf", "pdf-pdf");
        assertThat(names(openActive().search("the", 5))).containsExactly("the");
        assertThat(open().search("pdf", 5)).isEmpty();
    }

    @Test
    void aRareWordAndARepeatedOneWeighMore() {
        Map.of("a", "Mail.", "b", "Mail.", "c", "Mail.", "y", "Yaks.", "z", "Zebras.")
                .forEach((name, about) -> skill("x" + name, "description: " + about, ""));
        assertThat(names(openActive().search("mail zebra", 2))).containsExactly("xz", "xa");
        assertThat(names(openActive().search("yak zebra zebra", 2))).containsExactly("xz", "xy");
    }

    @Test
    void aClosedRegistryBuildsNoIndex() {
        skill("a");
        Registry registry = openActive();
        registry.close();
        assertThatThrownBy(() -> registry.search("a", 1)).hasMessageContaining("closed");
    }

    @ParameterizedTest
    @CsvSource({"帮我整理邮件,zh", "税,zh", "請求書を作って,ja", "проверь договоры,ru"})
    void otherScriptsAreFound(String query, String name) {
        skill("zh", "description: 整理电子邮件和税务文件", "");
        skill("ja", "description: 請求書を作成します", "");
        skill("ru", "description: Проверка договора аренды", "");
        assertThat(names(openActive().search(query, 1))).containsExactly(name);
    }

    @ParameterizedTest
    @CsvSource({
        "resume,cv",
        "RÉSUMÉS,cv",
        "re\u0301sume\u0301,cv",
        "C#,x1",
        "csharp,x1",
        "c++17,x2",
        "C,x3",
        "รายงาน,th",
        "zebras,tagged",
        "yak,keyworded",
        "gnu,nested",
        "okapi,nested"
    })
    void accentsSignsThaiAndTagsAreSearched(String query, String name) {
        skill("cv", "description: Writes a résumé.", "");
        skill("x1", "description: Reviews C#.", "");
        skill("x2", "description: Reviews (C++) code.", "");
        skill("x3", "description: Reviews C code.", "");
        skill("th", "description: ช่วยเขียนอีเมลและสรุปรายงาน", "");
        skill("tagged", "description: D.\ntags: [zebra, horse]", "");
        skill("keyworded", "description: D.\nkeywords: yaks, cows", "");
        skill("nested", "description: D.\nmetadata:\n  tags: gnu\n  keywords: [okapi]", "");
        assertThat(names(openActive().search(query, 5))).containsExactly(name);
    }

    @ParameterizedTest
    @CsvSource({
        "de,Verträge,Vertrag", "de,Rechnung,Rechnungen", "fr,chevaux,cheval", "es,canción,canciones",
        "it,fattura,fatture", "nl,boeken,boek", "sv,fakturorna,fakturor", "fi,laskussa,laskun"
    })
    void theConfiguredLanguagesAreStemmedBesideEnglish(String language, String written, String typed) {
        skill("other", "description: " + written, "");
        skill("english", "description: Sends invoices.", "");
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).searchLanguages("en", language));
        assertThat(names(registry.search(typed, 5))).containsExactly("other");
        assertThat(names(registry.search("invoicing", 5))).containsExactly("english");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            fr | d'électricité | électricité
            fr | avions        | L’avion
            it | dell'ordine   | ordini
            ca | l'informe     | informe
            ga | d'oifig       | oifig
            tr | Ankara'daki   | Ankara
            ru | Ёмкость       | ёмкость
            ru | ОТЧЁТ         | отчет
            """)
    void aWordIsFoundBesideAnApostropheAndInCapitals(String language, String written, String typed) {
        skill("other", "description: " + written, "");
        skill("english", "description: Sends invoices.", "");
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).searchLanguages("en", language));
        assertThat(names(registry.search(typed, 5))).containsExactly("other");
    }

    @Test
    void everyLanguageHasAStemmerAndAnUnknownOneIsRefused() {
        skill("a", "description: Zebras, жирафы, λιοντάρια.", "");
        String[] all = Stream.of(Language.values()).map(Language::name).toArray(String[]::new);
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).searchLanguages(all));
        assertThat(List.of("zebra", "жираф", "λιοντάρι"))
                .allSatisfy(word -> assertThat(registry.search(word, 1)).hasSize(1));
        assertThatThrownBy(() -> builder().searchLanguages("german"))
                .hasMessageContainingAll("skills.search.languages", "'german'", " de,");
    }

    @Test
    void manySkillsWithMoreWordsThanAreRememberedAreAllIndexed() {
        Map<String, String> files = new HashMap<>();
        IntStream.range(0, 1000).forEach(i -> files.put("s" + i + "/SKILL.md", text("s" + i, "D.") + "own" + i));
        for (int big = 0; big < 3; big++) {
            String words = IntStream.range(big * 200_000, (big + 1) * 200_000)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(" "));
            files.put("big" + big + "/SKILL.md", text("big" + big, "D.") + words);
        }
        Registry registry =
                open(builder().defaultState(SkillState.ACTIVE).addSource(SkillSource.of(SkillScope.PROJECT, files)));
        assertThat(names(registry.search("599999", 5))).containsExactly("big2");
        IntStream.range(0, 1000)
                .forEach(i -> assertThat(names(registry.search("own" + i, 5))).containsExactly("s" + i));
    }

    @Test
    void aQueryPastTheLimitKeepsItsStartAndItsEnd() {
        List.of("first", "middle", "last").forEach(this::skill);
        String filler = " x".repeat(1_000_000);
        assertThat(names(openActive().search("first" + filler + " middle" + filler + " last", 5)))
                .containsExactlyInAnyOrder("first", "last");
    }

    @Test
    void aRankingHasTheOrderOfASearchAndItsScores() {
        skill("a", "description: Plain words.", "An invoice.");
        skill("b", "description: Sends invoices.", "");
        skill("c");
        Registry registry = openActive();
        List<Skill> found = registry.search("invoice", 5);
        List<SkillMatch> ranking = registry.rank("invoice", 5);
        assertThat(ranking).extracting(SkillMatch::skill).hasSize(2).isEqualTo(found);
        assertThat(ranking.get(1).score())
                .isPositive()
                .isLessThan(ranking.get(0).score());
    }

    @Test
    void pinnedSkillsAreDescribedFirstUnlessTheyAreOffOrHidden() {
        IntStream.range(100, 160).forEach(i -> skill("skill-" + i));
        skill("zoo", "description: Feeds zebras.", "");
        Registry registry = open(builder()
                .defaultState(SkillState.ACTIVE)
                .promptBudget(500)
                .pinnedSkills("skill-159", "skill-14*", "absent"));
        registry.setState("skill-140", SkillState.ENABLE, StateScope.USER);
        SkillView view = registry.filter(skill -> !skill.name().matches("skill-14[1-5]"));
        assertThat(view.promptSection("zebras").lines().skip(1).map(line -> line.replaceAll(": .*", ":")))
                .startsWith("- skill-159:", "- skill-146:", "- skill-147:", "- skill-148:", "- skill-149:", "- zoo:");
    }

    @Test
    void namesAreFoundInsideASentence() {
        skill("commit", "description: D.\nnamespace: git", "");
        skill("pdf");
        assertThat(names(openActive().search("please use git:commit on report.pdf", 5)))
                .containsExactlyInAnyOrder("git:commit", "pdf");
    }

    @Test
    void aQueryIsPlainTextOfAnyLength() {
        skill("mail");
        String words = IntStream.range(0, 20_000).mapToObj(i -> "w" + i).collect(Collectors.joining(" "));
        assertThat(names(openActive().search(words + " -mail AND (name:* \"~^", 5)))
                .containsExactly("mail");
        assertThat(openActive().search("*", 5)).isEmpty();
    }

    @Test
    void bodiesAreReadOnFirstNeedAndAgainOnlyIfChanged() {
        Map<String, String> files = new HashMap<>(Map.of(
                "a/SKILL.md",
                text("a", "Mail mail."),
                "b/SKILL.md",
                text("b", "Mail and much more besides."),
                "c/SKILL.md",
                text("c", "Mail.")));
        ReloadTest.Counting source = new ReloadTest.Counting(files);
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).addSource(source));
        assertThat(source.take()).hasSize(3);
        assertThat(registry.promptSection("mail")).isEqualTo(registry.promptSection());
        assertThat(source.take()).isEmpty();
        assertThat(names(registry.search("mail", 1))).containsExactly("a");
        assertThat(source.take()).hasSize(3);
        registry.setEnabled("a", true, StateScope.USER);
        assertThat(names(registry.search("mail", 1))).containsExactly("c");
        files.put("b/SKILL.md", text("b", "Zebras."));
        files.remove("c/SKILL.md");
        registry.reload();
        assertThat(registry.search("mail", 5)).isEmpty();
        assertThat(names(registry.search("zebra", 5))).containsExactly("b");
        assertThat(source.take()).containsOnly("b/SKILL.md");
    }

    @ParameterizedTest
    @CsvSource({"project/.san/skills/a", "project/tenants/t/a"})
    void aBodyThatCouldNotBeReadIsIndexedAfterTheNextReload(String place) throws IOException {
        Path folder = skill(dir.resolve(place), "a", "Mail.");
        Registry registry =
                open(builder().defaultState(SkillState.ACTIVE).roots(SkillScope.TENANT, Path.of("tenants/{tenant}")));
        SkillView view = registry.forTenant("t");
        assertThat(view.count()).isOne();
        Files.move(folder, dir.resolve("away"));
        assertThat(names(view.search("mail", 1))).containsExactly("a");
        assertThat(view.search("body", 1)).isEmpty();
        Files.move(dir.resolve("away"), folder);
        registry.reload();
        assertThat(names(view.search("body", 5))).containsExactly("a");
    }

    @Test
    void theSectionNeverExceedsAnyBudgetAndCountsWhatItLeftOut() {
        IntStream.range(100, 160).forEach(i -> skill("skill-" + i));
        skill("zoo", "description: Feeds zebras.", "");
        String plain = openActive().promptSection();
        for (int budget : List.of(300, 301, 500, 1000, plain.length() - 1)) {
            Registry registry = open(builder().defaultState(SkillState.ACTIVE).promptBudget(budget));
            String section = registry.promptSection("hungry zebra");
            long listed = section.lines().filter(line -> line.startsWith("- ")).count();
            long named = section.lines().filter(line -> line.matches("- [^:]*")).count();
            assertThat(registry.exceedsBudget()).isTrue();
            assertThat(section)
                    .hasSizeLessThanOrEqualTo(budget)
                    .contains(
                            "returns.\n- zoo: Feeds zebras.\n",
                            listed < 61
                                    ? "\n" + (61 - listed) + " of 61 skills are left out"
                                    : "\n" + named + " of 61 skills are listed by name only",
                            "SearchSkills")
                    .containsPattern("by name only:\n- skill-1\\d\\d\n");
            assertThat(registry.promptSection()).isEqualTo(plain);
        }
        for (int budget : List.of(0, plain.length())) {
            Registry registry = open(builder().defaultState(SkillState.ACTIVE).promptBudget(budget));
            assertThat(registry.exceedsBudget()).isFalse();
            assertThat(registry.promptSection("zebra")).isEqualTo(plain);
        }
        assertThatThrownBy(() -> builder().promptBudget(299)).hasMessageContaining("at least 300");
    }

    @Test
    @Tag("process")
    @Timeout(120)
    void withoutLuceneTheBudgetHoldsInNameOrderAndSaysOnceWhatToAdd() throws Exception {
        IntStream.range(100, 160).forEach(i -> skill("skill-" + i));
        String classpath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("lucene-"))
                .collect(Collectors.joining(File.pathSeparator));
        assertThat(output(jvm(List.of(), classpath, NoLucene.class, root())))
                .containsOnlyOnce("the first by name. Add org.apache.lucene:lucene-core")
                .contains("returns.\n- skill-100: Does", "Search needs Lucene. Add")
                .doesNotContain("SearchSkills", "skill-159");
    }

    static final class NoLucene {
        public static void main(String[] args) {
            Registry registry = Registry.builder()
                    .inMemory()
                    .addRoot(SkillScope.PROJECT, Path.of(args[0]))
                    .defaultState(SkillState.ACTIVE)
                    .promptBudget(500)
                    .build();
            registry.promptSection("once");
            System.out.println(registry.promptSection("skill-159"));
            System.out.println(catchThrowable(() -> registry.search("x", 1)).getMessage());
        }

        private NoLucene() {}
    }

    /** The lists are read from Lucene's jar by their file names, which no compiler checks. */
    @ParameterizedTest
    @CsvSource({"en,could", "ru,когда", "de,aber", "fr,avec"})
    void aStopWordCountsLittleEvenIfFewSkillsHaveIt(String language, String word) {
        skill("x1", "description: " + word, "");
        skill("x2", "description: zebra", "");
        skill("x3", "description: zebra", "");
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).searchLanguages(language));

        assertThat(names(registry.search(word + " zebra", 3))).containsExactly("x2", "x3", "x1");
    }
}
