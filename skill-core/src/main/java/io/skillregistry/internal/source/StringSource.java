package io.skillregistry.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Map;

/** Skills from strings. */
public record StringSource(SkillScope scope, Map<String, String> files) implements SkillSource {

    @Override
    public Map<String, String> list() {
        // The text is its own version.
        return Map.copyOf(files);
    }

    @Override
    public InputStream open(String path) throws IOException {
        String text = files.get(path);
        if (text == null) {
            throw new NoSuchFileException(path);
        }
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
