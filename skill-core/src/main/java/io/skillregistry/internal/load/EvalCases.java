package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.Problem.Severity;
import io.skillregistry.SkillException;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.load.EvalCase.Assertion;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;

/**
 * The cases in a skill's {@code evals} folder. {@code evals.json} must hold cases. Any other JSON file there is read
 * if it holds some and is no case's input.
 *
 * @param problems what could not be read
 * @param missingInputs a warning for each input that the skill does not have, which matters only to a run with a model
 */
public record EvalCases(List<EvalCase> cases, List<Problem> problems, List<Problem> missingInputs) {

    static final String FOLDER = "evals";

    private static final String MAIN = FOLDER + "/evals.json";
    private static final int MAX_BYTES = 1 << 20;
    private static final int MOST_CASES = 1_000;
    private static final int MOST_PROBLEMS = 100;

    /** Each field, with the keys that authors use for it. */
    private enum Key {
        CASES("evals cases test_cases tests scenarios queries triggers trigger_evals trigger_tests"),
        SKILL("skill_name skill"),
        ID("id name"),
        PROMPT("prompt question query"),
        SHOULD_TRIGGER("should_trigger"),
        SHOULD_NOT_TRIGGER("should_not_trigger"),
        EXPECTED_SKILL("expected_skill"),
        EXPECTED_OUTPUT("expected_output ground_truth"),
        FILES("files"),
        ASSERTIONS("assertions expectations expected_behavior"),
        TEXT("text description"),
        TYPE("type"),
        OPERAND("phrase pattern value");

        private final String names;

        Key(String names) {
            this.names = names;
        }
    }

    /** The types of assertion that need no model. */
    private static final Pattern CHECK =
            Pattern.compile("(?<not>not_)?(?:contains|contains_phrase|(?<pattern>contains_pattern|regex))");

    /** Reads a skill's cases. Nothing is thrown: what cannot be read is a problem. */
    public static EvalCases of(Definition skill) {
        EvalCases found = new EvalCases(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        try {
            List<String> paths = skill.files().stream()
                    .filter(path -> path.matches(FOLDER + "/[^/]+\\.json"))
                    .sorted(Comparator.comparing(path -> !path.equals(MAIN)))
                    .toList();
            for (String path : paths) {
                if (found.cases.stream().noneMatch(each -> each.files().contains(path))) {
                    new Reader(skill, path, found).read();
                }
            }
        } catch (SkillException e) {
            found.problems.add(Problem.of(Severity.ERROR, skill.folder().location(), 0, Text.reason(e)));
        }
        return found;
    }

    /** Returns whether the skill has neither a case nor a file of them that cannot be read. */
    public boolean isEmpty() {
        return cases.isEmpty() && problems.isEmpty();
    }

    /** Returns the same skill without its {@code evals} folder, as an evaluation's model and sandbox get it. */
    public static Definition hiddenFrom(Definition skill) {
        SkillFolder all = skill.folder();
        return new Definition(
                new SkillFolder(all.tree(), all.node(), all.skillFileName(), all.maxDepth(), true), skill.parsed());
    }

    /** A value in the file, with the JSON pointer by which a problem finds its line. */
    private record Value(JsonNode json, String pointer) {

        Stream<Value> all(Key key) {
            return Stream.of(key.names.split(" "))
                    .filter(json::hasNonNull)
                    .map(name -> new Value(json.get(name), pointer + "/" + name));
        }

        Optional<Value> get(Key key) {
            return all(key).findFirst();
        }

        /** Returns a field as text. A list or an object is returned as JSON. */
        String text(Key key) {
            return all(key).map(Value::text)
                    .filter(text -> !text.isBlank())
                    .findFirst()
                    .orElse("");
        }

        String text() {
            return json.isValueNode() ? json.asString() : json.toString();
        }

        /** Returns whether this is an item of the list that a key names. */
        boolean isIn(Key list) {
            return pointer.matches(".*/" + list.names + "/\\d+");
        }

        /** Returns a case's prompt, or {@code ""}. In the lists of what should and should not trigger, text is a case. */
        String prompt() {
            Optional<Value> prompt = isIn(Key.SHOULD_TRIGGER) || isIn(Key.SHOULD_NOT_TRIGGER)
                    ? get(Key.PROMPT).or(() -> Optional.of(this))
                    : get(Key.PROMPT);
            return prompt.map(value -> value.json.stringValue("")).orElse("");
        }

        /** Returns a list's items. Any other value stands for a list of one. */
        Stream<Value> items() {
            return json.isArray()
                    ? IntStream.range(0, json.size()).mapToObj(i -> new Value(json.get(i), pointer + "/" + i))
                    : Stream.of(this);
        }
    }

    /** Reads one file. */
    private static final class Reader {

        private final Definition skill;
        private final String path;
        private final EvalCases found;
        private final Map<String, Integer> lines = new HashMap<>();
        private String text = "";

        Reader(Definition skill, String path, EvalCases found) {
            this.skill = skill;
            this.path = path;
            this.found = found;
        }

        void read() {
            try (InputStream in = skill.reader().open(path)) {
                byte[] bytes = in.readNBytes(MAX_BYTES + 1);
                if (bytes.length > MAX_BYTES) {
                    error(1, "The file is larger than 1 MB. Split its cases, or move data to evals/files.");
                    return;
                }
                DecodedText decoded = DecodedText.of(bytes);
                text = decoded.text();
                if (decoded.malformedLine() > 0) {
                    error(decoded.malformedLine(), "The file is not in UTF-8. Save it as that.");
                } else {
                    cases(new Value(Json.readTree(text), ""));
                }
            } catch (JacksonException e) {
                error(Json.line(e), "The cases are not valid JSON. Correct this: " + Json.reason(e));
            } catch (IOException | SkillException e) {
                error(0, "The cases cannot be read (" + Text.reason(e) + "). Restore the file.");
            }
        }

        private void cases(Value top) {
            List<Value> items = casesIn(top).toList();
            if (items.isEmpty() && path.equals(MAIN)) {
                // Each of these gets a problem on its own line.
                items = top.get(Key.CASES).orElse(top).items().toList();
            }

            if (found.cases.size() + items.size() > MOST_CASES) {
                error(1, "A skill may have " + MOST_CASES + " cases. Remove some.");
                return;
            }
            List<String> ownNames =
                    List.of(skill.fullName(), skill.name(), skill.folder().name(), top.text(Key.SKILL));
            items.forEach(item -> add(item, ownNames));
        }

        /** A file may have several lists, one inside another. One in which nothing has a prompt is some other data. */
        private Stream<Value> casesIn(Value value) {
            List<Value> inLists = Stream.of(Key.CASES, Key.SHOULD_TRIGGER, Key.SHOULD_NOT_TRIGGER)
                    .flatMap(value::all)
                    .flatMap(this::casesIn)
                    .toList();
            boolean holdsCases = value.items().anyMatch(item -> !item.prompt().isBlank())
                    || (path.equals(MAIN) && value.pointer().equals("/evals"));
            return inLists.isEmpty() && holdsCases ? value.items() : inLists.stream();
        }

        private void add(Value item, List<String> ownNames) {
            if (item.prompt().isBlank()) {
                error(item, "A case needs a prompt as text. Write {\"evals\": [{\"prompt\": \"...\"}]}.");
                return;
            }

            Value flag = item.get(Key.SHOULD_TRIGGER).orElse(null);
            if (flag != null && !flag.text().matches("(?i)true|false")) {
                error(flag, "'should_trigger' must be true or false.");
                return;
            }
            // Some authors keep this key in an object of their own. A null says that no skill is expected, and so
            // differs from a missing key.
            Optional<Value> named = Stream.concat(
                            Stream.of(item.json()), item.json().valueStream())
                    .flatMap(holder -> Stream.ofNullable(holder.get(Key.EXPECTED_SKILL.names)))
                    .findFirst()
                    .map(json -> new Value(json, item.pointer()));
            List<String> expected = named.stream()
                    .flatMap(Value::items)
                    .map(name -> name.json().stringValue(""))
                    .filter(name -> !name.isBlank())
                    .toList();
            boolean isOwn = expected.stream().anyMatch(ownNames::contains);
            boolean shouldTrigger = (isOwn || named.isEmpty())
                    && (flag == null || Boolean.parseBoolean(flag.text()))
                    && !item.isIn(Key.SHOULD_NOT_TRIGGER)
                    && !Boolean.parseBoolean(item.text(Key.SHOULD_NOT_TRIGGER));

            String id = item.text(Key.ID);
            found.cases.add(new EvalCase(
                    id.isEmpty() ? "#" + (found.cases.size() + 1) : Text.oneLine(id),
                    item.prompt(),
                    shouldTrigger,
                    isOwn ? "" : String.join(", ", expected),
                    item.text(Key.EXPECTED_OUTPUT),
                    item.all(Key.FILES)
                            .flatMap(Value::items)
                            .flatMap(this::inputs)
                            .distinct()
                            .toList(),
                    item.all(Key.ASSERTIONS)
                            .flatMap(Value::items)
                            .flatMap(this::assertion)
                            .toList()));
        }

        /** A folder stands for the files in it. A path may also start from the folder of the cases. */
        private Stream<String> inputs(Value entry) {
            String input = String.join("/", FileNames.split(entry.text()).orElse(List.of()));
            if (input.isEmpty() || !entry.json().isString()) {
                error(entry, "An input must be a path inside the skill's folder, such as \"evals/files/a.csv\".");
                return Stream.empty();
            }
            List<String> fromTop = filesAt(input);
            List<String> files = fromTop.isEmpty() ? filesAt(FOLDER + "/" + input) : fromTop;
            if (files.isEmpty()) {
                report(
                        found.missingInputs,
                        Severity.WARNING,
                        entry,
                        Text.quote(input) + " leads to no file. Add it, or give its path from the skill's folder.");
                return Stream.of(input);
            }
            return files.stream();
        }

        private List<String> filesAt(String place) {
            return skill.files().stream()
                    .filter(file -> file.equals(place) || file.startsWith(place + "/"))
                    .toList();
        }

        private Stream<Assertion> assertion(Value entry) {
            if (entry.json().isObject()
                    ? entry.json().isEmpty()
                    : entry.json().stringValue("").isBlank()) {
                error(entry, "An assertion must be a sentence, or an object with \"text\".");
                return Stream.empty();
            }
            String sentence = entry.text(Key.TEXT);
            Matcher check = CHECK.matcher(entry.text(Key.TYPE));
            Optional<Value> given = entry.get(Key.OPERAND);
            String operand = given.filter(value -> value.json().isValueNode())
                    .map(Value::text)
                    .orElse("");
            if (check.matches() && operand.isEmpty()) {
                gradedByModel(entry, "This type needs a \"phrase\" or a \"pattern\" as text");
            } else if (check.matches()) {
                String regex = check.group("pattern") != null ? operand : Pattern.quote(operand);
                try {
                    Assertion.compile(regex);
                    return Stream.of(new Assertion(
                            sentence.isEmpty() ? entry.text(Key.TYPE) + " " + operand : sentence,
                            regex,
                            check.group("not") == null));
                } catch (PatternSyntaxException e) {
                    gradedByModel(entry, "The pattern is not a Java regular expression (" + e.getDescription() + ")");
                }
            }
            // Where a sentence does not say it all, the model gets the whole object.
            return Stream.of(
                    new Assertion(sentence.isEmpty() || given.isPresent() ? entry.text() : sentence, null, true));
        }

        private void gradedByModel(Value assertion, String why) {
            report(
                    found.problems,
                    Severity.WARNING,
                    assertion,
                    why + ", so a model grades this assertion. Correct it.");
        }

        private void error(Value at, String message) {
            report(found.problems, Severity.ERROR, at, message);
        }

        private void error(int line, String message) {
            found.problems.add(Problem.of(Severity.ERROR, location(), line, message));
        }

        /** Each severity has its own limit, so that warnings cannot crowd out an error. */
        private void report(List<Problem> to, Severity severity, Value at, String message) {
            if (to.stream().filter(problem -> problem.severity() == severity).count() < MOST_PROBLEMS) {
                to.add(Problem.of(severity, location(), line(at), message));
            }
        }

        private URI location() {
            return skill.folder()
                    .node()
                    .resolve(List.of(path.split("/", -1)))
                    .orElse(skill.folder().node())
                    .location();
        }

        private int line(Value value) {
            if (lines.isEmpty()) {
                try (JsonParser parser = Json.parser(text)) {
                    while (parser.nextToken() != null) {
                        lines.putIfAbsent(
                                parser.streamReadContext().pathAsPointer().toString(),
                                parser.currentTokenLocation().getLineNr());
                    }
                }
            }
            return lines.getOrDefault(value.pointer(), 1);
        }
    }
}
