package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit admits what is at it, and refuses or cuts what is past it. */
class LimitsTest extends Fixture {

    private RegistryBuilder with(Map<String, String> files) {
        return builder().defaultState(SkillState.ACTIVE).addSource(SkillSource.of(SkillScope.PROJECT, files));
    }

    @Test
    void aFileIsMeasuredAsItIsReadWhereNoSizeIsKnown() {
        String file = text("a", "D.");
        Map<String, String> files = new HashMap<>(Map.of("a/SKILL.md", file));
        assertThat(errors(open(with(files).maxFileSize(file.length() - 1))))
                .singleElement()
                .asString()
                .contains("limits.file-size");
        Skill skill = open(with(files).maxFileSize(file.length())).require("a");
        assertThat(skill.instructions()).isEqualTo("Body of a.");
        files.put("a/SKILL.md", file + "!");
        assertThatThrownBy(skill::instructions).hasMessageContaining("limits.file-size");
    }

    @ParameterizedTest
    @CsvSource({"x,24", "文,44"})
    void aFrontmatterIsMeasuredInBytes(String letter, int bytes) {
        RegistryBuilder builder = with(Map.of("a/SKILL.md", "---\ndescription: " + letter.repeat(10) + "\n---\n"));
        assertThat(open(builder.maxFrontmatterSize(bytes)).count()).isOne();
        assertThat(open(builder.maxFrontmatterSize(bytes - 1)).count()).isZero();
    }

    @Test
    void mapsAndAliasesCountTowardsDepthAndSize() {
        RegistryBuilder deep = with(Map.of("a/SKILL.md", text("a", "D.\nx: {p: &q {r: s}}\ny: {z: {w: *q}}")));
        assertThat(open(deep.maxFrontmatterDepth(4)).count()).isOne();
        assertThat(open(deep.maxFrontmatterDepth(3)).count()).isZero();
        RegistryBuilder large = with(Map.of("a/SKILL.md", text("a", "&d " + "x".repeat(100) + "\nx: [*d, *d]")));
        assertThat(open(large.maxFrontmatterSize(330)).count()).isOne();
        assertThat(open(large.maxFrontmatterSize(300)).count()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRootMayHaveExactlyAsManyFoldersAsTheLimit(boolean onDisk) {
        Map<String, String> files = Map.of("a/SKILL.md", text("a", "D."), "b/SKILL.md", text("b", "D."));
        if (onDisk) {
            files.forEach((path, text) -> write(root().resolve(path), text));
        }
        RegistryBuilder builder = onDisk ? builder() : with(files);
        assertThat(open(builder.maxFolders(3)).count()).isEqualTo(2);
        assertThat(open(builder.maxFolders(2)).count()).isZero();
    }

    @Test
    void aFileListGoesNoDeeperThanTheScan() {
        List.of("assets/1/in", "assets/1/2/out")
                .forEach(file -> write(skill("a").resolve(file), ""));
        assertThat(open(builder().maxFolderDepth(2)).require("a").files()).containsExactly("assets/1/in");
    }

    @Test
    void whatJustFitsIsNotCutAndACutSplitsNoCharacter() {
        Map<String, String> files = new HashMap<>(
                Map.of("a/SKILL.md", text("a", "x".repeat(1536)), "b/SKILL.md", text("b", "😀".repeat(1000))));
        IntStream.range(0, 100).forEach(i -> files.put("a/f" + i, ""));
        Registry registry = open(with(files));
        assertThat(registry.promptSection().lines().skip(1))
                .containsExactly("- a: " + "x".repeat(1536), "- b: " + "😀".repeat(763) + "... (cut)");
        assertThat(registry.skillInvocationPrompt("a")).endsWith("- f99\n</skill-invocation>");
    }

    @Test
    void descriptionsGetThreeQuartersOfTheBudgetAndNoSkillIsListedTwice() {
        Map<String, String> files = new HashMap<>();
        IntStream.range(1000, 1300).forEach(i -> files.put("s" + i + "/SKILL.md", i % 100 == 0 ? "Zebras." : "Other."));
        String section = open(with(files).promptBudget(4000)).promptSection("zebras");
        assertThat(section).hasSizeBetween(3980, 4000).containsOnlyOnce("s1000");
        assertThat(section.indexOf("\nMore skills")).isBetween(2900, 3000);
        assertThat(section.lines().skip(1).limit(3)).allMatch(line -> line.endsWith("Zebras."));
    }

    @Test
    void namesIdsAndSettingsMayBeAtTheirLimit() {
        skill("n".repeat(64));
        Registry registry = open(builder().maxAliases(0).maxFolderDepth(256));
        assertThat(registry.forTenant("t".repeat(128)).count()).isOne();
        assertThat(registry.problems()).isEmpty();
        assertThatThrownBy(() -> builder().maxFolderDepth(257)).hasMessageContaining("from 1 to 256");
        assertThatThrownBy(() -> builder().maxAliases(-1)).hasMessageContaining("skills.limits.aliases is -1");
    }
}
