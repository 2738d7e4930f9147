package io.skillregistry.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Real SKILL.md files as their authors wrote them, each alone in a numbered root, and the right descriptions. */
record Corpus(Path roots, List<String> descriptions) {

    /** How many descriptions were read exactly, and how many were kept whole where YAML cuts them at " #". */
    record Score(int exact, int keptWhole, int total) {

        double percentExact() {
            return 100.0 * exact / total;
        }

        double percentRight() {
            return 100.0 * (exact + keptWhole) / total;
        }
    }

    static Corpus of(Path answers, Trees trees) throws IOException, InterruptedException {
        List<String> lines = Files.readAllLines(answers);
        List<JsonNode> valid = lines.stream()
                .map(JsonMapper.shared()::readTree)
                .filter(entry -> entry.hasNonNull("description"))
                .toList();
        Path roots = trees.kept("corpus-" + Integer.toHexString(lines.hashCode()), folder -> {
            for (int i = 0; i < valid.size(); i++) {
                Path file = answers.resolveSibling("corpus")
                        .resolve(valid.get(i).get("file").asString());
                // Some peers compare the name with the folder's, so that stays as it was.
                Path skill = folder.resolve(Integer.toString(i))
                        .resolve(requireNonNull(file.getParent()).getFileName());
                Files.copy(file, Files.createDirectories(skill).resolve(file.getFileName()));
            }
        });
        return new Corpus(
                roots,
                valid.stream()
                        .map(entry -> Probe.collapse(entry.get("description").asString()))
                        .toList());
    }

    Score score(Contender contender, Jvms jvms) throws IOException, InterruptedException {
        List<String> read = jvms.probe(contender, "descriptions", roots, contender, descriptions.size());
        Ours.check(read.size() == descriptions.size(), contender.title + " printed lines of its own");
        int exact = 0;
        int keptWhole = 0;
        for (int i = 0; i < read.size(); i++) {
            exact += read.get(i).equals(descriptions.get(i)) ? 1 : 0;
            keptWhole += read.get(i).startsWith(descriptions.get(i) + " #") ? 1 : 0;
        }
        return new Score(exact, keptWhole, read.size());
    }
}
