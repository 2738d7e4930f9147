package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import io.skillregistry.eval.SkillEvaluator;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.Stage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A version has the same scope and grants when it is previewed, evaluated, staged and released. */
class ReviewedGrantsTest extends GitFixture {

    private final Set<String> offered = ConcurrentHashMap.newKeySet();
    private SkillRepository repository;
    private Registry registry;
    private SkillAgent agent;

    /** The application has skills of its own in the namespace to which a tool is tied. */
    private void start(GitSource.Builder git, boolean overrideDeployed) throws Exception {
        write(repo.resolve("a/SKILL.md"), "---\nname: a\nnamespace: billing\ndescription: Of the vendor.\n---\nDo it.");
        write(
                repo.resolve("a/evals/evals.json"),
                "[{\"prompt\": \"Do it\", \"assertions\": [{\"type\": \"contains\", \"phrase\": \"Done\"}]}]");
        commit();
        repository = SkillRepository.builder()
                .directory(dir.resolve("repository"))
                .overrideDeployed(overrideDeployed)
                .build();
        String own = "---\nname: pay\nnamespace: billing\ndescription: Pays.\n---\nPay.";
        registry = open(builder()
                .defaultState(SkillState.ACTIVE)
                .addSource(SkillSource.of(SkillScope.BUNDLED, Map.of("pay/SKILL.md", own)))
                .addSource(repository.source())
                .addSource(git.review("vendor").build()));
        agent = SkillAgent.builder(registry)
                .tie("billing:*", new Tool("refund", "Refunds.", "{}"))
                .build();
    }

    /** Loads the skill, notes the tools that it then has, and answers. */
    private void evaluate() {
        ModelClient model = (round, earlier) -> {
            if (earlier.isEmpty()) {
                return new ModelClient.Reply(
                        "", List.of(new ModelClient.Call("1", "Skill", "{\"skill\": \"billing:a\"}")), 1, null);
            }
            round.tools().forEach(tool -> offered.add(tool.name()));
            return new ModelClient.Reply("Done", List.of(), 1, null);
        };
        SkillEvaluator.builder(registry)
                .agent(agent)
                .model(model)
                .runs(1)
                .build()
                .evaluate(repository.version("billing:a", 1))
                .verify();
    }

    @ParameterizedTest
    @CsvSource({
        "PROJECT,false,false,false",
        "USER,true,false,true",
        "PROJECT,false,true,true",
        "BUNDLED,false,false,false"
    })
    void eachStepSeesWhatTheReleaseGets(SkillScope scope, boolean trusted, boolean overrideDeployed, boolean granted)
            throws Exception {
        start(remote().scope(scope).trusted(trusted), overrideDeployed);

        evaluate();
        Skill previewed = repository.preview("billing:a", 1);
        repository.stage("billing:a", 1, Stage.tenants("acme"));
        Skill staged = registry.forTenant("acme").require("billing:a");
        repository.release("billing:a", 1);

        assertThat(offered.contains("refund")).as("in the evaluation").isEqualTo(granted);
        assertThat(List.of(previewed, staged, registry.require("billing:a"))).allSatisfy(skill -> {
            assertThat(skill.scope()).isEqualTo(scope);
            assertThat(SkillAgent.toolsGranted(registry, skill).contains("refund"))
                    .isEqualTo(granted);
        });
    }

    @Test
    void evaluatingABundledSourcesVersionLeavesTheApplicationsNamesProtected() throws Exception {
        start(remote().scope(SkillScope.BUNDLED), false);
        write(
                dir.resolve("upload/b/SKILL.md"),
                "---\nname: b\nnamespace: billing\ndescription: Uploaded.\n---\nDo it.");
        write(repo.resolve("c/SKILL.md"), "---\nname: c\ndescription: Of the vendor.\n---\nDo it.");
        commit();
        registry.reload();
        repository.publish(dir.resolve("upload/b"));
        repository.release("billing:b", 1);

        SkillEvaluator.builder(registry).build().evaluate(repository.version("c", 1));

        assertThat(SkillAgent.toolsGranted(registry, registry.require("billing:b")))
                .isEmpty();
    }
}
