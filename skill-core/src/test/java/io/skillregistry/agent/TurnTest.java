package io.skillregistry.agent;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.ENABLE;
import static io.skillregistry.agent.Message.Role.ASSISTANT;
import static io.skillregistry.agent.Message.Role.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.management.ThreadMXBean;
import io.skillregistry.Registry;
import io.skillregistry.RegistryBuilder;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.agent.SkillUsage.FileRead;
import io.skillregistry.agent.SkillUsage.Use;
import io.skillregistry.shell.ShellCommand;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class TurnTest {

    @TempDir
    Path dir;

    private final List<Message> history = new ArrayList<>();
    private Registry registry;
    private SkillAgent agent;

    @BeforeEach
    void load() throws IOException {
        write(
                ".san/skills/pdf/SKILL.md",
                "---\ndescription: Forms.\n---\nPDF-STEPS\nFile: $ARGUMENTS\nIn ${CLAUDE_SESSION_ID}");
        write(".san/skills/tax/SKILL.md", "---\ndescription: Taxes.\n---\nTAX-STEPS");
        write(".san/skills/tax/rates.md", "RATES");
        write("plugins/kit/skills/lint/SKILL.md", "---\ndescription: Lints.\n---\nLINT-STEPS");
        write("plugins/kit/rules.md", "RULES");
        write("plugins/kit/.claude-plugin/plugin.json", "{\"name\": \"kit\"}");
        write("tenants/acme/pdf/SKILL.md", "---\ndescription: Unreviewed.\n---\nACME-STEPS");
        registry = builder().build();
        agent = SkillAgent.builder(registry).build();
    }

    private RegistryBuilder builder() {
        return Registry.builder()
                .projectDir(dir)
                .userHome(dir.resolve("home"))
                .roots(SkillScope.PROJECT_PLUGIN, dir.resolve("plugins"))
                .roots(SkillScope.TENANT, dir.resolve("tenants/{tenant}"))
                .defaultState(ACTIVE);
    }

    @AfterEach
    void close() {
        registry.close();
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        Files.writeString(dir.resolve(path), text);
    }

    /** Starts the conversation's next turn, and prepares its first request. */
    private Turn say(String text) {
        if (!history.isEmpty()) {
            history.add(Message.of(ASSISTANT, "Done."));
        }
        history.add(Message.of(USER, text));
        Turn turn = agent.turn().conversation("c1");
        turn.prepare(history);
        turn.commit();
        return turn;
    }

    private String call(Turn turn, String tool, Map<String, String> arguments) {
        String json = JsonMapper.shared().writeValueAsString(arguments);
        String result = turn.call(tool, json).text();
        history.add(Message.toolResult("id", tool, json, result));
        turn.commit();
        return result;
    }

    private String read(Turn turn, String skill, String path) {
        return call(turn, Tool.READ_FILE, Map.of("skill", skill, "path", path));
    }

    private String sent(Turn turn) {
        return turn.prepare(history).messages().toString();
    }

    @Test
    void loadingAgainWithOtherArgumentsSendsOnlyTheLinesThatDiffer() {
        Turn turn = say("Fill them in");
        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf", "args", "a.pdf")))
                .contains("PDF-STEPS", "File: a.pdf", "In c1");
        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf", "args", "b.pdf")))
                .endsWith("\nFile: b.pdf")
                .doesNotContain("PDF-STEPS");
        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf", "args", "a.pdf")))
                .endsWith("\nFile: a.pdf");
    }

    @Test
    void aRetryWithoutTheEarlierResultGetsTheInstructionsAgain() {
        Turn turn = say("Fill it in");
        call(turn, Tool.SKILL, Map.of("skill", "pdf"));
        turn.prepare(history.subList(0, 1));

        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf"))).contains("PDF-STEPS");
    }

    @Test
    void readingASkillFileByAnyPathIsALoad() {
        List<Use> loads = new ArrayList<>();
        Turn turn = say("Fill it in").listener(new TurnListener() {
            @Override
            public void onLoad(Skill skill, Use use) {
                loads.add(use);
            }
        });
        read(turn, "pdf", "./SKILL.md");
        read(turn, "pdf", "../tax/SKILL.md");
        read(turn, "tax", "SKILL.md");

        assertThat(loads)
                .extracting(Use::name, Use::digest)
                .containsExactly(
                        tuple("pdf", registry.require("pdf").digest()),
                        tuple("tax", registry.require("tax").digest()));
        assertThat(turn.usage().skills()).isEqualTo(loads);
        assertThat(sent(say("Go on"))).containsOnlyOnce("PDF-STEPS").containsOnlyOnce("TAX-STEPS");
    }

    @Test
    void afterAnEditTheOldTextLeavesTheHistoryAndTheDigestIsTheNewOne() throws IOException {
        Turn first = say("Do my taxes");
        call(first, Tool.SKILL, Map.of("skill", "tax"));
        read(first, "tax", "rates.md");
        write(".san/skills/tax/SKILL.md", "---\ndescription: Taxes.\n---\nREVISED");
        write(".san/skills/tax/rates.md", "NEW");
        registry.reload();

        Turn second = say("Go on");
        assertThat(sent(second)).contains("REVISED").doesNotContain("TAX-STEPS", "RATES");
        assertThat(second.usage().skills())
                .extracting(Use::digest)
                .containsExactly(registry.require("tax").digest())
                .doesNotContain(first.usage().skills().get(0).digest());
    }

    @Test
    void aSiblingsFileIsReadOnlyWhileThatSkillMayBeSeenAndAPluginsFileIsReadToo() {
        Turn turn = say("Fill it in");
        assertThat(read(turn, "pdf", "../tax/rates.md")).isEqualTo("RATES");
        assertThat(turn.usage().filesRead())
                .containsExactly(new FileRead("tax", registry.require("tax").digest(), "rates.md"));
        assertThat(read(turn, "kit:lint", "${CLAUDE_PLUGIN_ROOT}/rules.md")).isEqualTo("RULES");
        assertThat(read(turn, "pdf", "../../../tenants/acme/pdf/SKILL.md")).contains("no readable file");

        registry.setState("tax", ENABLE, StateScope.PROJECT);
        assertThat(sent(turn)).contains("RULES").doesNotContain("RATES");
        assertThat(read(turn, "pdf", "../tax/rates.md")).isEqualTo(read(turn, "pdf", "../absent/rates.md"));
    }

    @ParameterizedTest
    @CsvSource({
        "command,true",
        "filePath,true",
        "work_dir,true",
        "code,true",
        "description,false",
        "profile,false",
        "zipCode,false"
    })
    void theFolderIsNamedOnlyIfAToolOfTheApplicationCouldUseIt(String argument, boolean named) {
        Tool tool = new Tool(
                "own", "", "{\"type\":\"object\",\"properties\":{\"" + argument + "\" : {\"type\":\"string\"}}}");
        Turn turn = agent.turn().applicationTools(List.of(tool));

        assertThat(call(turn, Tool.SKILL, Map.of("skill", "tax")).contains(dir.toString()))
                .isEqualTo(named);
    }

    @Test
    void aFilterIsAskedAboutTheTenantsOwnSkillAndNotItsNamesake() {
        SkillView approved = registry.filter(skill -> !skill.description().equals("Unreviewed."));
        history.add(Message.of(USER, "/pdf"));

        assertThat(sent(agent.turn("acme", List.of(approved))))
                .contains("Taxes.")
                .doesNotContain("STEPS", "Unreviewed");
        assertThat(sent(agent.turn("acme", List.of(registry, approved)))).doesNotContain("STEPS");
        assertThat(sent(agent.turn("globex", List.of(approved)))).contains("PDF-STEPS");
    }

    @Test
    void aRequestThatLeavesTheHistoryOutKeepsTheConversationsSkills() {
        say("/tax");
        Turn aside = agent.turn().conversation("c1").withoutHistory();
        assertThat(aside.prepare(List.of(Message.of(USER, "Give this chat a title")))
                        .toString())
                .doesNotContain("TAX-STEPS");

        assertThat(sent(say("Go on"))).contains("TAX-STEPS");
    }

    @Test
    void aTurnThatIsNotCommittedChangesNoneOfTheConversationsSkills() {
        say("/pdf kept.pdf");
        try (Turn failing = agent.turn().conversation("c1")) {
            failing.prepare(List.of(history.get(0), Message.of(USER, "/pdf lost.pdf")));
            assertThat(failing.call(Tool.SKILL, "{\"skill\":\"tax\"}").text()).contains("TAX-STEPS");
        }

        assertThat(sent(say("Go on"))).contains("File: kept.pdf").doesNotContain("lost.pdf", "TAX-STEPS");
    }

    @Test
    void theUsageShowsACommandEvenIfItWasAskedForJustBefore() {
        SkillUsage.Recorder usage = new SkillUsage.Recorder();
        assertThat(usage.soFar().commands()).isEmpty();
        ShellCommand.Result ran =
                new ShellCommand.Result(new ShellCommand("ls", Map.of(), null, null), 0, "", null, "", Duration.ZERO);
        usage.ran(ran, List::of);

        assertThat(usage.soFar().commands()).containsExactly(ran);
    }

    @Test
    void aPatternThatFitsNoSkillIsAWarning() {
        List<String> warnings = new ArrayList<>();
        Logger log = Logger.getLogger(SkillAgent.class.getName());
        log.setFilter(record -> !warnings.add(record.getLevel() + " " + record.getMessage()));
        Tool submit = new Tool("submit", "", "{}");
        try {
            SkillAgent.builder(registry)
                    .tie("kit:*", submit)
                    .tie("kti:*", submit)
                    .build();
        } finally {
            log.setFilter(null);
        }

        assertThat(warnings).singleElement().asString().contains("WARNING", "'kti:*' matches no skill", "(submit)");
    }

    @Test
    void aSkillsFormerNameLoadsAndGrantsNothing() throws IOException {
        write("plugins/kit/skills/fix/SKILL.md", "---\nname: kit:fix\ndescription: Fixes.\n---\nFIX-STEPS");
        registry.reload();
        LoadedSkills store = new MemoryLoadedSkills();
        store.add(new LoadedSkills.Conversation("", "c1"), new LoadedSkills.Entry("kit:kit:fix", "", false));
        agent = SkillAgent.builder(registry).loadedSkills(store).build();
        history.add(Message.of(USER, "Fix it"));

        Turn turn = say("Go on");
        assertThat(sent(turn)).doesNotContain("FIX-STEPS");
        assertThat(turn.load("kit:fix", "").skillInForce("kit:kit:*")).isEmpty();
    }

    @Test
    void hugeArgumentsAreRefusedPlainlyAndNotCopied() {
        int size = 10_000_000;
        String json = "{\"skill\":\"pdf\",\"args\":\"" + "x".repeat(size) + "\"}";
        List<Message> command = List.of(Message.of(USER, "/pdf " + "x".repeat(size)));
        call(say("/pdf warms up"), Tool.SKILL, Map.of("skill", "tax"));
        Turn turn = agent.turn();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        Tool.Result result = turn.call(Tool.SKILL, json);
        String message = turn.prepare(command).messages().get(0).text();
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(result.text()).contains("longer than the limit of 250000");
        assertThat(message.substring(size))
                .contains("longer than the limit of 250000")
                .doesNotContain("PDF-STEPS");
        // The one copy is the message that is sent, which has the reminder at its end.
        assertThat(allocated).isLessThan(size * 3L / 2);
        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf", "args", "x".repeat(250_001))))
                .isEqualTo(result.text());
        assertThat(call(turn, Tool.SKILL, Map.of("skill", "pdf", "args", "x".repeat(250_000))))
                .contains("PDF-STEPS");
    }

    @Test
    void aTenantWhoseSourceFailsAtFirstUseGetsNoTurn() {
        SkillSource down = new SkillSource() {
            @Override
            public Map<String, String> list() throws IOException {
                throw new IOException("down");
            }

            @Override
            public InputStream open(String path) throws IOException {
                throw new IOException("down");
            }

            @Override
            public SkillScope scope() {
                return SkillScope.TENANT;
            }

            @Override
            public Optional<SkillSource> forTenant(String tenant) {
                return Optional.of(this);
            }
        };
        try (Registry failing = builder().addSource(down).build()) {
            assertThatThrownBy(() -> SkillAgent.builder(failing).build().turn("acme", List.of()))
                    .isInstanceOf(SkillException.class)
                    .hasMessageContaining("acme");
        }
    }

    @Test
    void aCommandAndTheListOutliveTheUsersMessageInAShortMemory() {
        Turn turn = say("/pdf a.pdf");
        read(turn, "tax", "rates.md");
        history.remove(0);

        assertThat(sent(turn)).contains("PDF-STEPS", "skills-directory");
    }

    @Test
    void aFileListInAnErrorLeavesWithItsSkill() {
        Turn turn = say("Look it up");
        assertThat(read(turn, "tax", "missing.md")).contains("rates.md");

        registry.setEnabled("tax", false, StateScope.PROJECT);

        assertThat(sent(turn)).doesNotContain("rates.md");
    }

    @ParameterizedTest
    @ValueSource(strings = {"node_modules/x.md", "env/x.md"})
    void aModelReadsNoFileThatTheDigestLeavesOut(String path) throws IOException {
        write(".san/skills/tax/env/pyvenv.cfg", "");
        write(".san/skills/tax/" + path, "UNREVIEWED");

        assertThat(read(say("Look it up"), "tax", path)).contains("no readable file");
    }

    @Test
    void textThatAnAdvisorRemovedIsNotWhatTheListIsRankedBy() throws IOException {
        for (int i = 0; i < 30; i++) {
            write(".san/skills/filler" + i + "/SKILL.md", "Looks after a ledger.");
        }
        write(".san/skills/zoo/SKILL.md", "Feeds zebras.");
        try (Registry crowded = builder().promptBudget(400).build()) {
            SkillAgent ranking = SkillAgent.builder(crowded).build();
            Function<String, String> sent = rewritten -> ranking.turn()
                    .typed("zebras")
                    .prepare(List.of(Message.of(USER, rewritten)))
                    .toString();

            assertThat(sent.apply("Some context. zebras")).contains("Feeds zebras");
            assertThat(sent.apply("[redacted]")).doesNotContain("Feeds zebras");
        }
    }

    @Test
    void aSkillThatIsLoadedBeforeTheToolsAreNamedStillGetsItsFolder() {
        history.add(Message.of(USER, "Go"));
        Tool show = new Tool("show", "Shows a file.", "{\"properties\":{\"path\":{}}}");

        assertThat(sent(agent.turn().load("tax", "").applicationTools(List.of(show))))
                .contains(dir.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"cafe-1", "CAFE-1", "café-1", "cafe-1 "})
    void anIdThatADatabaseMayTakeForAnotherTenantsIsRefused(String id) {
        try (Turn first = agent.turn("acme", List.of());
                Turn second = agent.turn("globex", List.of())) {
            first.claimConversation("cafe-1");

            assertThatThrownBy(() -> second.claimConversation(id)).hasMessageContaining("another tenant");
            assertThat(first.claimConversation(id)).isTrue();
        }
    }
}
