package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DefaultListTest {

    @Test
    void aSourceWithAManifestListsTheFilesBelowItsRoot() throws IOException {
        Manifest.File file = new Manifest.File("1", 0, false);
        SkillSource source = new SkillSource() {
            @Override
            public Optional<Manifest> manifest() {
                return Optional.of(Manifest.EMPTY.with(Map.of("skills/pdf/SKILL.md", file, "README.md", file)));
            }

            @Override
            public String rootPath() {
                return "skills";
            }

            @Override
            public InputStream open(String path) {
                return InputStream.nullInputStream();
            }
        };

        assertThat(source.list()).isEqualTo(Map.of("pdf/SKILL.md", "1"));
    }

    @Test
    void aSourceWithNeitherIsToldWhatToImplement() {
        SkillSource source = path -> InputStream.nullInputStream();

        try (Registry registry = Registry.builder().inMemory().addSource(source).build()) {
            assertThat(registry.problems()).singleElement().asString().contains("list() or manifest()");
        }
    }
}
