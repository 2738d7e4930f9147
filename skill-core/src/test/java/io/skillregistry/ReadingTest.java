package io.skillregistry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest extends Fixture {

    private static Registry frontmatter(String yaml) {
        return alone("---\n" + yaml + "\n---\nBody.\n");
    }

    private static Skill only(Registry registry) {
        assertThat(registry.list()).as("%s", registry.problems()).hasSize(1);
        return registry.list().get(0);
    }

    static Stream<Arguments> typos() {
        return Stream.of(
                arguments("description: Use when: sorting:", "Use when: sorting:"),
                arguments("description: [Beta] Sorts mail.", "[Beta] Sorts mail."),
                arguments("description: [Beta]", "[Beta]"),
                arguments("description: {x} sorts mail.", "{x} sorts mail."),
                arguments("description: {{summary}}", "{{summary}}"),
                arguments("description: **Sorts** mail.", "**Sorts** mail."),
                arguments("description: *Sorts", "*Sorts"),
                arguments("description: `sort` mail.", "`sort` mail."),
                arguments("description: \"Sorts\" mail.", "\"Sorts\" mail."),
                arguments("description: \"Sort\" or \"file\"", "\"Sort\" or \"file\""),
                arguments("description: \"Say \"sort\" now\"", "Say \"sort\" now"),
                arguments("description: 'It's mail'", "It's mail"),
                arguments("description: \"Reads C:\\Users\\mail\"", "Reads C:\\Users\\mail"),
                arguments("description: !important Sorts mail.", "!important Sorts mail."),
                arguments("description: &c. and mail", "&c. and mail"),
                arguments("description: % of mail", "% of mail"),
                arguments("description: > Sorts mail.", "> Sorts mail."),
                arguments("description: - Sorts mail.", "- Sorts mail."),
                arguments("description: #1 mail sorter", "#1 mail sorter"),
                arguments("description: 😀 Sorts\n  to #news", "😀 Sorts to #news"),
                arguments("description: Posts to #news\n  daily.", "Posts to #news daily."),
                arguments("description: Posts to\n  #general and #news", "Posts to #general and #news"),
                arguments("description: >\n  Sorts mail.\n license: MIT", "Sorts mail."),
                arguments("description: For: #news", "For: #news"),
                arguments("description: Sorts mail.\n  Triggers: post", "Sorts mail. Triggers: post"),
                arguments("description:\n  Use when: sorting", "Use when: sorting"),
                arguments("description:\n  - Sorts.\n  - Files.", "Sorts. Files."),
                arguments("description: >\nSorts mail\nby date.", "Sorts mail by date."),
                arguments("description: Sorts, see\nhttps://example.org/x", "Sorts, see https://example.org/x"),
                arguments("description: Sorts\n\tmail: all", "Sorts mail: all"),
                arguments(" description: Sorts mail.", "Sorts mail."),
                arguments("\tdescription: Sorts mail.", "Sorts mail."),
                arguments("description:Sorts mail.", "Sorts mail."),
                arguments("description:Use when: sorting", "Use when: sorting"),
                arguments("description\uFF1ASorts mail.", "Sorts mail."),
                arguments("description:\u00A0Sorts mail.", "Sorts mail."),
                arguments("description: Sorts\u001B mail.", "Sorts mail."),
                arguments("```yaml\ndescription: Sorts mail.\n```", "Sorts mail."),
                arguments("description: Sorts mail.\nDescription: Other.", "Sorts mail."),
                arguments("Description: Old.\ndescription: Sorts mail.", "Sorts mail."));
    }

    @ParameterizedTest
    @MethodSource("typos")
    void aTypoIsRepairedAndSparesTheOtherKeys(String typed, String description) {
        Registry registry = frontmatter("name: a\n" + typed + "\nallowed-tools: [Read]\nmetadata:\n  v: 1.10");
        assertThat(only(registry).description()).isEqualTo(description);
        assertThat(only(registry).name()).isEqualTo("a");
        assertThat(only(registry).frontmatter())
                .containsEntry("allowed-tools", List.of("Read"))
                .containsEntry("metadata", Map.of("v", "1.10"));
        assertThat(warnings(registry)).singleElement().asString().containsPattern("a/SKILL.md:[345]: ");
    }

    @Test
    void nestedValuesAreRepairedInPlace() {
        Registry registry = frontmatter(
                "description: &d Sorts.\nagain: *d\nmetadata:\n\tnote: a: b\n\tby: me\nallowed-tools:\n  - Read\n  - *");
        assertThat(only(registry).frontmatter())
                .containsEntry("again", "Sorts.")
                .containsEntry("metadata", Map.of("note", "a: b", "by", "me"));
        assertThat(only(registry).allowedTools()).containsExactly("Read", "*");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "disable-model-invocation:true",
                "x: >\n  text\n\tdisable-model-invocation: true",
                "x:\n  - Read\n  disable-model-invocation: true",
                "Disable_Model_Invocation: YES",
                "disable-model-invocation: on",
                "disable-model-invocation: 1",
                "disable-model-invocation: \"true\"",
                "  disable-model-invocation: true",
                "base: &b {disable-model-invocation: true, description: Loses.}\n<<: *b",
                "base: &b {<<: {disable-model-invocation: true}}\n<<: [*b, {disable-model-invocation: false}]",
                "base: &b {disable-model-invocation: true}\nbroken: a: b\n<<: *b",
                "disable_model_invocation: true\n<<: {disable-model-invocation: false}",
                "disable-model-invocation: ture"
            })
    void noSpellingShowsAModelASkillThatOptedOut(String line) {
        assertThat(only(frontmatter("description: Sorts.\n" + line)))
                .extracting(Skill::description, Skill::state)
                .containsExactly("Sorts.", SkillState.ENABLE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "No", "off", "0"})
    void falseHasSeveralSpellings(String no) {
        Registry registry =
                frontmatter("description: Sorts.\nuser-invocable: " + no + "\ndisable-model-invocation: " + no);
        assertThat(registry.listActive()).hasSize(1);
        assertThat(registry.commands()).isEmpty();
        assertThat(warnings(registry)).isEmpty();
    }

    @Test
    void scalarsKeepTheirTextAndTagsConstructNothing() {
        Skill skill = only(frontmatter(
                "description: Sorts.\nversion: 1.10\nwhen: 2026-01-02\nnothing:\nrun: !!java.io.File [/tmp]"));
        assertThat(skill.frontmatter())
                .containsExactly(
                        entry("description", "Sorts."),
                        entry("version", "1.10"),
                        entry("when", "2026-01-02"),
                        entry("nothing", ""),
                        entry("run", List.of("/tmp")));
        assertThatThrownBy(() -> skill.frontmatter().clear()).isInstanceOf(UnsupportedOperationException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void encodingsAndLineEndsReadAlikeAtAnyLength(String charset) {
        for (String end : List.of("\n", "\r\n", "\r")) {
            for (int length : List.of(1, 500, 510, 511, 3000)) {
                String description = "😀é".repeat(length);
                Registry registry = alone(("\uFEFF" + text("a", description) + "文\n".repeat(2000))
                        .replace("\n", end)
                        .getBytes(Charset.forName(charset)));
                assertThat(only(registry).description()).isEqualTo(description);
                assertThat(only(registry).instructions()).isEqualTo("Body of a." + "\n文".repeat(2000));
                assertThat(warnings(registry)).isEmpty();
            }
        }
    }

    @Test
    void oneLegacyByteDoesNotGarbleTheRest() {
        byte[] bytes = text("a", "文 it?s").getBytes(UTF_8);
        bytes[new String(bytes, ISO_8859_1).indexOf('?')] = (byte) 0x92;
        assertThat(only(alone(bytes)).description()).isEqualTo("文 it\uFFFDs");
        assertThat(warnings(alone(bytes))).singleElement().asString().contains("SKILL.md:3", "Save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource({"GBK,按日期整理邮件", "Shift_JIS,メールを整理する", "windows-1252,Café", "KOI8-R,почта"})
    void anotherEncodingLoadsWithAWarningUnlessTheNameIsAffected(String charset, String words) {
        Charset encoding = Charset.forName(charset);
        Registry described = alone(text("a", words).getBytes(encoding));
        Registry deepInTheBody = alone((text("a", "D.") + "Line.\n".repeat(5000) + words).getBytes(encoding));
        Registry named = alone(text(words, "D.").getBytes(encoding));

        assertThat(only(described).description()).contains("\uFFFD");
        assertThat(warnings(described)).singleElement().asString().contains("SKILL.md:3", "Save it as UTF-8");
        assertThat(warnings(deepInTheBody)).singleElement().asString().contains("SKILL.md:5006", "Save it as UTF-8");
        assertThat(named.count()).isZero();
        assertThat(errors(named)).singleElement().asString().contains("SKILL.md:2", "Save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM"})
    void aReplacementCharacterThatWasTypedIsNoFault(String charset) {
        assertThat(alone(text("a", "Finds \uFFFD in text.").getBytes(Charset.forName(charset)))
                        .problems())
                .isEmpty();
    }

    @Test
    void aLegacyByteJustBelowTheFrontmatterIsAWarningToo() {
        assertThat(warnings(alone((text("a", "D.") + "Café").getBytes(ISO_8859_1))))
                .singleElement()
                .asString()
                .contains("SKILL.md:6", "Save it as UTF-8");
    }

    @Test
    void everyKindOfSpaceCollapsesAndHalfACharacterIsReplaced() {
        assertThat(only(frontmatter("name: 'a  b '\ndescription: \"\\x7F1\\_2\\u30003\\uD800\"")))
                .extracting(Skill::name, Skill::description)
                .containsExactly("a b", "1 2 3\uFFFD");
    }

    static Stream<Arguments> layouts() {
        String block = "---\nname: a\ndescription: Sorts.\n---\n";
        return Stream.of(
                arguments("<!-- licence\n more -->\n" + block + "Body.", "Sorts.", "Body."),
                arguments("```yaml\n" + block + "```\nBody.", "Sorts.", "Body."),
                arguments("````markdown\n" + block + "Body.\n````\n", "Sorts.", "Body."),
                arguments("Read me.\n" + block + "Body.", "Sorts.", "Read me.\n\nBody."),
                arguments("# T\n" + "\n".repeat(38) + block + "Body.", "Sorts.", "Body."),
                arguments("Intro.\n" + "\n".repeat(39) + block, "Intro.", null),
                arguments("Intro.\n\n---\nnot: ours\n---\nMore.", "Intro.", null),
                arguments("Intro.\n\n---\nAn example:\n```yaml\nname: CI\n```\n---\nMore.", "Intro.", null),
                arguments("Write this:\n```\n" + block + "```\n", "Write this:", null),
                arguments("Title\n=====\n<!-- x -->\n```\ncode\n```\n> First\nlines.\n\nSecond.", "First lines.", null),
                arguments("# Only a title\n", "Only a title", null),
                arguments("Underlined\n---\n<!--\nnot this\n-->\n", "Underlined", null),
                arguments(
                        "<!-- a -->\nRead me. <!-- b -->\n" + block + "Body.",
                        "Sorts.",
                        "<!-- a -->\nRead me. <!-- b -->\n\nBody."),
                arguments("---\n---\nBody.", "Body.", "Body."));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void aLateOrMissingFrontmatterLoadsWithAWarning(String file, String description, String body) {
        Registry registry = alone(file);
        assertThat(only(registry).description()).isEqualTo(description);
        assertThat(only(registry).instructions()).isEqualTo(body == null ? file.strip() : body);
        assertThat(warnings(registry)).hasSize(1);
    }

    @Test
    void hintsAndToolsReadAsTyped() {
        Skill skill =
                only(frontmatter("description: D.\nargument-hint: <repo> #issue\nallowed-tools: \"Read\", 'Write'"));
        assertThat(skill.argumentHint()).isEqualTo("<repo> #issue");
        assertThat(skill.allowedTools()).containsExactly("Read", "Write");
        assertThat(only(frontmatter("description: D.\nallowed-tools: [Read, Bash(git: [x]), *]"))
                        .allowedTools())
                .containsExactly("Read", "Bash(git: [x])", "*");
        assertThat(only(frontmatter("description: D.\n  #license: MIT\nargument-hint: <repo> # a comment")))
                .extracting(Skill::description, Skill::argumentHint)
                .containsExactly("D.", "<repo>");
    }

    static Stream<Arguments> repairsNearABlock() {
        return Stream.of(
                arguments("description: >\n  Sorts.\n  name: text", "description", "Sorts. name: text\n"),
                arguments("description: >\n\n    Sorts.\n  license: MIT", "license", "MIT"),
                arguments("description: D: d\n# a comment\n\n  more", "description", "D: d more"),
                arguments("description: D.\nmetadata: {a: b,\n  name: c}", "metadata", Map.of("a", "b", "name", "c")),
                arguments("description: D.\nmetadata: {a: b}\n  license: MIT", "license", "MIT"),
                arguments("description: D.\nowner:me", "owner", "me"),
                arguments("description: At\nNoon:sharp", "description", "At Noon:sharp"),
                arguments("description: D.\nauthor: me\n  team: mail", "team", "mail"),
                arguments("description: D.\ntags:\n  - a\n\n  - @b", "tags", List.of("a", "@b")),
                arguments("description:\n  Use: for: mail", "description", "Use: for: mail"),
                arguments("description: D.\nnote:\n  @text\n  a: b: c", "note", "@text a: b: c"));
    }

    @ParameterizedTest
    @MethodSource("repairsNearABlock")
    void theRepairTellsAKeyFromText(String yaml, String key, Object value) {
        assertThat(only(frontmatter("broken: a: b\n" + yaml)).frontmatter()).containsEntry(key, value);
    }

    @Test
    void aNestedRepairNamesItsOwnLine() {
        assertThat(warnings(frontmatter("description: D.\nmetadata:\n  by: me\n  note: a: b")))
                .singleElement()
                .asString()
                .contains("SKILL.md:5: The value of 'note'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "---\ndescription: D.\n...\nBody.",
                "  ---\n  description: D.\n  ---\nBody.",
                "--- # meta\ndescription: D.\n-----\nBody.",
                "<!-- a -->\n<!-- b -->\n---\ndescription: D.\n---\nBody."
            })
    void delimitersMayVary(String file) {
        assertThat(only(alone(file)))
                .extracting(Skill::description, Skill::instructions)
                .containsExactly("D.", "Body.");
    }

    @Test
    void aLongFileNeedsNoFrontmatterAndALongCommentHidesNone() {
        assertThat(only(alone("Intro.\n\n" + "More.\n".repeat(5000))).description())
                .isEqualTo("Intro.");
        assertThat(warnings(alone("Intro."))).singleElement().asString().contains("There is no frontmatter");
        assertThat(only(alone("# Title\n" + text("a", "Late.\n" + "# comment\n".repeat(500))))
                        .description())
                .isEqualTo("Late.");
        assertThat(only(alone(("<!-- " + "x".repeat(200) + " -->\n").repeat(30) + text("a", "Late.")))
                        .description())
                .isEqualTo("Late.");
    }

    @Test
    void anIndentedRuleIsPartOfItsValue() {
        assertThat(only(frontmatter("description: |\n  One\n  ---\n  two")).description())
                .isEqualTo("One --- two");
    }

    static Stream<Arguments> unreadable() {
        String laughs = IntStream.range(1, 25)
                .mapToObj(i -> "a%d: &a%d [*a%d, *a%d]".formatted(i, i, i - 1, i - 1))
                .collect(Collectors.joining("\n"));
        return Stream.of(
                arguments("\n\n---\nname: a\nBody.", ":3: The frontmatter never ends"),
                arguments(" \n\n", ":1: The file is empty"),
                arguments("---\n\njust words\n---\nBody.", ":3: The frontmatter is not valid YAML"),
                arguments("-\0-\0-\0\n\0", "Save it as UTF-8"),
                arguments("---\ndescription: " + "文".repeat(22_000) + "\n---\n", "skills.limits.frontmatter-size"),
                arguments(
                        "---\nname: a\nx: " + "[".repeat(32) + "]".repeat(32) + "\n---\n",
                        ":3: The frontmatter is more than 32 levels deep"),
                arguments(
                        "---\ndescription: a: b\nx: " + "[".repeat(5000) + "\n---\n",
                        "skills.limits.frontmatter-depth"),
                arguments(
                        "---\nx: &x " + "[".repeat(20) + "]".repeat(20) + "\ny: " + "[".repeat(20) + "*x"
                                + "]".repeat(20) + "\n---\n",
                        "frontmatter-depth"),
                arguments("---\nx: &x y\nz: [" + "*x, ".repeat(51) + "]\n---\n", "more than 50 aliases"),
                arguments("---\na0: &a0 lol\n" + laughs + "\n---\n", "With its aliases written out"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unreadable")
    void whatCannotBeReadSaysWhereAndWhy(String file, String message) {
        assertThat(alone(file).list()).isEmpty();
        assertThat(errors(alone(file))).singleElement().asString().contains(message);
    }

    @Test
    void aFileAtEachLimitLoads() {
        String start = "---\ndescription: d\nx: &x y\nz: [" + "*x, ".repeat(50) + "]\ndeep: " + "[".repeat(31)
                + "]".repeat(31) + "\n---\n";
        write(root().resolve("a/SKILL.md"), start + "x".repeat((2 << 20) - start.length()));
        assertThat(open().require("a").instructions()).hasSize((2 << 20) - start.length());
        for (UnaryOperator<RegistryBuilder> lower : List.<UnaryOperator<RegistryBuilder>>of(
                b -> b.maxFileSize((2 << 20) - 1),
                b -> b.maxAliases(49),
                b -> b.maxFrontmatterDepth(31),
                b -> b.maxFrontmatterSize(100))) {
            assertThat(errors(open(lower.apply(builder()))))
                    .singleElement()
                    .asString()
                    .contains("raise the limit");
        }
    }

    @Test
    void loadingStopsAtTheSizeLimit() {
        ByteArrayInputStream file =
                new ByteArrayInputStream((text("a", "Sorts.") + "line\n".repeat(100_000)).getBytes(UTF_8));
        Registry registry = open(builder().maxFileSize(8000).addSource(new SkillSource() {
            @Override
            public Map<String, String> list() {
                return Map.of("a/SKILL.md", "");
            }

            @Override
            public InputStream open(String path) {
                return file;
            }
        }));
        assertThat(errors(registry)).singleElement().asString().contains("skills.limits.file-size");
        assertThat(file.available()).isGreaterThan(490_000);
    }

    @Test
    void departuresFromTheSpecificationAreNotes() {
        skill("fine-1");
        skill("long", "description: " + "x".repeat(1025), "");
        skill("exact", "description: " + "x".repeat(1024), "");
        List<String> odd = List.of("Upper", "a--b", "-a", "b-", "a_b", "n".repeat(65));
        odd.forEach(name -> skill(root().resolve(name), name, "D."));
        skill(root().resolve("folder"), "other", "D.");
        assertThat(open().problems())
                .hasSize(odd.size() + 2)
                .allMatch(problem -> problem.severity() == Problem.Severity.INFO);
    }
}
