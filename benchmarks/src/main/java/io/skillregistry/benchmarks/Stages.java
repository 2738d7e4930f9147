package io.skillregistry.benchmarks;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Turn;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A turn that gets a staged version, beside one that gets the released version. */
record Stages(Options options, Trees trees, Report report) {

    private static final List<Message> ASKED = List.of(Message.of(Message.Role.USER, "Refund order 17"));

    void run() throws Exception {
        report.section(
                "A staged skill",
                "A turn prepares a request, loads the skill and prepares another. Half of all conversations get the staged version."
                        + " A sample is the mean of the turns in 100 ms, in the harness's own JVM. Cases take turns.");
        report.targets();
        int many = options.size(10_000);
        Figure few = measure(100, 20);
        report.atMostTimes("Staged, as the skills grow", measure(many, 20), "100 skills", few, 1.5);
        measure(many, many);
    }

    /** Returns the time of a turn with the staged version. */
    private Figure measure(int skills, int active) throws Exception {
        Path project = Ours.newProject();
        SkillRepository repository = SkillRepository.builder()
                .directory(project.resolve("repository"))
                .pollInterval(Duration.ofDays(1))
                .build();
        RegistryBuilder builder = Ours.builder(trees.of(skills), project).addSource(repository.source());
        try (Registry registry = builder.defaultState(active == skills ? SkillState.ACTIVE : SkillState.ENABLE)
                .build()) {
            for (String body : List.of("Released steps", "Staged steps")) {
                Trees.write(project.resolve("refunds/SKILL.md"), "---\ndescription: Refunds an order.\n---\n" + body);
                repository.publish(project.resolve("refunds"));
            }
            repository.release("refunds", 1);
            repository.stage("refunds", 2, Stage.percent(50));
            Stream.concat(
                            Stream.of("refunds"),
                            registry.list().stream().limit(19).map(Skill::fullName))
                    .forEach(name -> registry.setState(name, SkillState.ACTIVE, StateScope.PROJECT));
            if (registry.exceedsBudget()) {
                registry.search("refund", 1);
            }

            SkillAgent agent = SkillAgent.builder(registry).build();
            Map<String, String> conversations = new HashMap<>();
            IntStream.range(0, 50).forEach(i -> conversations.put(turn(agent, "c" + i), "c" + i));
            Ours.check(conversations.keySet().equals(Set.of("1", "2")), "The conversations do not get both versions");
            Map<String, List<Double>> samples = Map.of("1", new ArrayList<>(), "2", new ArrayList<>());
            for (int round = -10; round < 21 * options.effort(); round++) {
                for (String version : List.of("1", "2")) {
                    double mean = mean(agent, requireNonNull(conversations.get(version)));
                    if (round >= 0) {
                        requireNonNull(samples.get(version)).add(mean);
                    }
                }
            }
            Figure staged = Figure.of(requireNonNull(samples.get("2")), true);
            report.beside(
                    "Staged, " + Report.count(active) + " active of " + Report.count(skills),
                    staged,
                    "released",
                    Figure.of(requireNonNull(samples.get("1")), true));
            return staged;
        }
    }

    private static double mean(SkillAgent agent, String conversation) {
        long start = System.nanoTime();
        int turns = 0;
        while (System.nanoTime() - start < 100_000_000) {
            turn(agent, conversation);
            turns++;
        }
        return (System.nanoTime() - start) / (double) turns;
    }

    /** Returns the version that the turn used. */
    private static String turn(SkillAgent agent, String conversation) {
        try (Turn turn = agent.turn().conversation(conversation)) {
            turn.prepare(ASKED);
            String arguments = "{\"skill\": \"refunds\"}";
            turn.prepare(List.of(
                    ASKED.get(0),
                    Message.toolResult(
                            "1",
                            "Skill",
                            arguments,
                            turn.call("Skill", arguments).text())));
            return turn.usage().skills().get(0).version();
        }
    }
}
