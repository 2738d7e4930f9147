package io.skillregistry;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** Passes on only the two methods that a source needs, so that a test can override the one it is about. */
class ForwardingSource implements SkillSource {

    private final SkillSource files;

    /** Makes a source with no file. */
    ForwardingSource() {
        this(SkillSource.of(SkillScope.PROJECT, Map.of()));
    }

    ForwardingSource(SkillSource files) {
        this.files = files;
    }

    @Override
    public Map<String, String> list() throws IOException {
        return files.list();
    }

    @Override
    public InputStream open(String path) throws IOException {
        return files.open(path);
    }
}
