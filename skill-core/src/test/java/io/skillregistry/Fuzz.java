package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.prompt.Substitution;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A Jazzer target for the splitter, the repair and the argument splitter; docs/architecture.md has the command. It uses
 * no API of Jazzer's, so the build does not need it.
 */
public final class Fuzz {

    private static final Pattern TAG = Pattern.compile("(?i)</?(system-reminder|skill-invocation)");

    private Fuzz() {}

    public static void fuzzerTestOneInput(byte[] data) {
        String text = new String(data, UTF_8);
        for (Registry registry :
                List.of(Fixture.alone(data), Fixture.alone("---\n" + text + "\n---\n$0 $a $ARGUMENTS[1]" + text))) {
            List<String> errors = Fixture.errors(registry);
            // An exception in the parser would be reported against the root, not the file.
            if (errors.size() != 1 - registry.count()
                    || errors.stream().anyMatch(error -> !error.contains("a/SKILL.md"))) {
                throw new AssertionError(errors);
            }
            for (Skill skill : registry.list()) {
                String prompt = registry.skillInvocationPrompt(skill.fullName(), text);
                if (TAG.matcher(prompt + registry.promptSection()).results().count() != 2) {
                    throw new AssertionError(prompt);
                }
            }
        }
        List<String> words = Substitution.split(text);
        String quoted = words.stream()
                .map(word -> '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(" "));
        if (!Substitution.split(quoted).equals(words)) {
            throw new AssertionError(quoted);
        }
    }
}
