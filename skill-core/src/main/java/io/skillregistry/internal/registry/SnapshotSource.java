package io.skillregistry.internal.registry;

import io.skillregistry.SkillSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** A source whose files are all in its {@link #snapshot()}. It forwards there for a decorator that never asks for one. */
public interface SnapshotSource extends SkillSource {

    @Override
    SkillSource snapshot();

    @Override
    default Map<String, String> list() throws IOException {
        return snapshot().list();
    }

    @Override
    default InputStream open(String path) throws IOException {
        return snapshot().open(path);
    }

    @Override
    default boolean isExecutable(String path) {
        return snapshot().isExecutable(path);
    }

    @Override
    default String versionOf(String skillFile) {
        return snapshot().versionOf(skillFile);
    }
}
