package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("process")
class LargeFrontmatterTest extends Fixture {
    @Test
    void manyShortValuesTakeLittleMoreHeapThanTheirText() throws Exception {
        assertThat(output(jvm(List.of("-Xmx48m"), System.getProperty("java.class.path"), LargeFrontmatterTest.class)))
                .contains("60 skills, 30000 values");
    }

    public static void main(String[] arguments) {
        Map<String, String> files = new HashMap<>();
        for (int i = 0; i < 60; i++) {
            String key = List.of("k", "allowed-tools", "arguments").get(i % 3);
            files.put(
                    "s" + i + "/SKILL.md",
                    "---\ndescription: D.\n" + key + ": [" + "a,".repeat(29_999) + "a]\n---\nBody.");
        }
        try (Registry registry = Registry.builder()
                .inMemory()
                .addSource(SkillSource.of(SkillScope.PROJECT, files))
                .build()) {
            registry.list().forEach(Skill::frontmatter);
            System.gc();
            if (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory() > 24 << 20) {
                throw new AssertionError("The values that were read are still on the heap");
            }
            int values = ((List<?>) registry.require("s0").frontmatter().get("k")).size();
            System.out.println(registry.count() + " skills, "
                    + Math.min(values, registry.require("s1").allowedTools().size()) + " values");
        }
    }
}
