package io.skillregistry.sample;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the hidden folders in which a repository keeps skills for coding agents. A scan of the repository skips them. */
final class AgentFolders {

    private AgentFolders() {}

    static List<String> in(String repository) {
        return Stream.of(".san", ".claude", ".agents", ".github", ".codex", ".cursor", ".gemini", ".kiro", ".opencode")
                .map(agent -> Path.of(repository, agent, "skills"))
                .filter(Files::isDirectory)
                .map(Path::toString)
                .toList();
    }
}
