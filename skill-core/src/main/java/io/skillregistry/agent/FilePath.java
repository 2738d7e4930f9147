package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** The file that a model means by a path: the skill that it belongs to, and its path from that skill's folder. */
record FilePath(Skill skill, String path) {

    /** Instructions may name a file by the skill's real folder. A path that is left absolute fails to open. */
    static FilePath resolve(Skill skill, String path, SkillView readable) {
        try {
            Path file = Path.of(path.replace('\\', '/'));
            Path relative = !file.isAbsolute()
                    ? file
                    : skill.directory()
                            .filter(folder ->
                                    folder.getFileSystem().equals(file.getFileSystem()) && file.startsWith(folder))
                            .map(folder -> folder.relativize(file))
                            .orElse(file);
            return new FilePath(skill, relative.normalize().toString().replace('\\', '/'));
        } catch (InvalidPathException e) {
            throw new SkillException("The path is not valid.", e);
        }
    }

    boolean isSkillFile() {
        return path.equalsIgnoreCase("SKILL.md");
    }

    InputStream open() {
        return skill.open(path);
    }
}
