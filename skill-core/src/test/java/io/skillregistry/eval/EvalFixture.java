package io.skillregistry.eval;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.Message.Role;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.ModelClient.Call;
import io.skillregistry.agent.ModelClient.Reply;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Skills in memory, and a scripted model whose choices and answers depend on what the skills say. */
abstract class EvalFixture {

    static final String CASES = """
            [{"id": "fill", "prompt": "Fill in this form", "assertions": ["mentions FILLED",
                {"text": "is signed", "type": "contains_pattern", "pattern": "SIGN(ED)?"}]},
             {"id": "near", "prompt": "Sort my mail", "expected_skill": "mail"}]""";

    final Map<String, String> files = new HashMap<>();
    final List<Turn.Round> requests = new CopyOnWriteArrayList<>();
    final RegistryBuilder settings = Registry.builder().inMemory().defaultState(SkillState.ACTIVE);
    Registry registry;

    @BeforeEach
    void writeSkills() {
        files.put("pdf/SKILL.md", skill("pdf", "Can fill a form.", "FILLED and SIGNED"));
        files.put("pdf/evals/evals.json", CASES);
        files.put("mail/SKILL.md", skill("mail", "Handles mail.", "SORTED"));
    }

    @AfterEach
    void close() {
        if (registry != null) {
            registry.close();
        }
    }

    static String skill(String name, String description, String answer) {
        return "---\nname: " + name + "\ndescription: " + description + "\n---\nSay: " + answer + "\n";
    }

    Registry registry() {
        if (registry == null) {
            registry = settings.addSource(SkillSource.of(SkillScope.BUNDLED, files))
                    .build();
        }
        return registry;
    }

    SkillEvaluator.Builder evaluator(ModelClient model) {
        return SkillEvaluator.builder(registry()).grader(EvalFixture::grade).model((round, earlier) -> {
            requests.add(round);
            return model.send(round, earlier);
        });
    }

    /** Loads the listed skill whose description has most of the prompt's words, and then says what that skill tells it to. */
    static Reply obey(Turn.Round round, List<Reply> earlier) {
        String last = last(round);
        if (!earlier.isEmpty()) {
            return says(last.lines()
                    .filter(line -> line.startsWith("Say: "))
                    .findFirst()
                    .orElseThrow()
                    .substring(5));
        }
        List<String> words = last.lines()
                .filter(line -> line.matches("(Fill|Sort) .*"))
                .flatMap(line -> Stream.of(line.toLowerCase(Locale.ROOT).split(" ")))
                .filter(word -> word.length() > 3)
                .toList();
        ToLongFunction<String> score = line -> words.stream()
                .filter(line.substring(line.indexOf(':'))::contains)
                .count();
        return last.lines()
                .filter(line -> line.matches("- \\w+: .*") && score.applyAsLong(line) > 0)
                .max(Comparator.comparingLong(score))
                .map(line -> loads(line.substring(2, line.indexOf(':'))))
                .orElse(says("I cannot."));
    }

    /** Passes "mentions X" if the answer has X. */
    static Reply grade(Turn.Round round, List<Reply> earlier) {
        JsonNode request = JsonMapper.shared().readTree(last(round));
        String answer = request.at("/run/answer").asString();
        List<?> verdicts = request.get("assertions")
                .valueStream()
                .map(each -> Map.of(
                        "id",
                        each.get("id"),
                        "evidence",
                        answer,
                        "passed",
                        answer.contains(each.get("text").asString().replace("mentions ", ""))))
                .toList();
        return new Reply(
                "```json\n" + JsonMapper.shared().writeValueAsString(Map.of("verdicts", verdicts)) + "\n```",
                List.of(),
                1,
                null);
    }

    /** Gives these replies in each run, and then answers with all the tools' results. */
    static ModelClient script(Reply... replies) {
        return (round, earlier) -> earlier.size() < replies.length
                ? replies[earlier.size()]
                : says(round.messages().stream()
                        .filter(message -> message.role() == Role.TOOL)
                        .map(Message::text)
                        .collect(Collectors.joining("\n", "Done.\n", "")));
    }

    static String last(Turn.Round round) {
        return round.messages().get(round.messages().size() - 1).text();
    }

    static Reply says(String text) {
        return new Reply(text, List.of(), 10, null);
    }

    static Reply loads(String skill) {
        return calls(Tool.SKILL, Map.of("skill", skill));
    }

    static Reply calls(String tool, Map<String, String> arguments) {
        return new Reply("", List.of(new Call("1", tool, JsonMapper.shared().writeValueAsString(arguments))), 10, null);
    }

    static List<EvalReport.Fault.Kind> faults(EvalReport report) {
        return report.cases().stream()
                .flatMap(each -> each.runs().stream())
                .flatMap(run -> run.fault().stream())
                .map(EvalReport.Fault::kind)
                .toList();
    }
}
