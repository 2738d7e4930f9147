package io.skillregistry.benchmarks;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.SkillException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.SkillsAdvisor;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;

/** Two replicas under chats, writes, edits and faults, for long enough that a leak or a dead thread would show. */
final class Soak {

    private static final int TENANTS = 96;
    private static final int CACHED_TENANTS = 64;
    private static final int SAMPLES = 5;
    private static final String SWITCHED = "switched";

    /** A replica may serve a skill for this long after another has disabled it. */
    private static final Duration SWITCH_TIME = Duration.ofSeconds(2);

    private interface Work {
        void run() throws Exception;
    }

    private final SoakFaults faults = new SoakFaults();
    private final Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
    private final Path edited = scratch.resolve("soak/edited");
    private final List<Registry> replicas = new ArrayList<>();
    private final List<ChatClient> clients = new ArrayList<>();
    private final Map<String, Long> counts = new ConcurrentHashMap<>();
    private int ticks;
    private int edits;

    static void section(Options options, Trees trees, Jvms jvms, Report report) throws Exception {
        int seconds = options.size(600);
        report.section(
                "Soak",
                "Two replicas in one JVM share 1,000 active skills and a file store, and watch both every 500 ms, for "
                        + seconds + " s. Each of " + TENANTS + " tenants, of which " + CACHED_TENANTS + " stay loaded,"
                        + " chats at random with a scripted model that loads a skill which has to be unpacked. Meanwhile a"
                        + " skill is switched on and off, and shared and tenants' skills are edited. Every other five"
                        + " seconds one fault is injected: the store throws an `Error`, a write hangs, the tenants'"
                        + " source throws an `Error`, one tenant's source hangs, or a listener hangs.");
        List<String> lines = jvms.probeOurs("soak", trees.of(1_000), seconds);
        report.table("After", "Heap", "Threads", "Temporary files");
        lines.subList(0, SAMPLES).forEach(line -> report.row(line.split("\t", -1)));
        report.table("What", "Count");
        lines.subList(SAMPLES, lines.size()).forEach(line -> report.row(line.split("\t", -1)));
    }

    /** Prints the samples and then the counts, as the cells of two tables. */
    static void probe(Path tree, int seconds) throws Exception {
        new Soak().run(tree, seconds);
    }

    private void run(Path tree, int seconds) throws Exception {
        Trees.write(edited.resolve(SWITCHED + "/SKILL.md"), "Is switched on and off.");
        IntStream.range(0, TENANTS).forEach(this::editTenant);
        for (int i = 0; i < 2; i++) {
            start(tree);
        }
        ScheduledExecutorService load = Executors.newScheduledThreadPool(6);
        repeat(load, 50, "chats", () -> chat(0));
        repeat(load, 50, "chats", () -> chat(1));
        repeat(load, 500, "switches", this::switchOffAndOn);
        repeat(load, 250, "edits", this::edit);
        repeat(load, 5000, "changes of fault", this::nextFault);
        for (int sample = 1; sample <= SAMPLES; sample++) {
            Thread.sleep(1000L * seconds / SAMPLES);
            System.out.printf(
                    Locale.ROOT,
                    "%d s\t%.1f MB\t%d\t%d%n",
                    sample * seconds / SAMPLES,
                    Probe.heap() / 1e6,
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    temporaryFiles());
        }
        load.shutdown();
        faults.fault = SoakFaults.Fault.NONE;
        Ours.check(load.awaitTermination(1, TimeUnit.MINUTES), "Some work never ended");
        for (String zero : List.of("chats that failed", "switches that failed", "switches that took over 2 s")) {
            counts.putIfAbsent(zero, 0L);
        }
        new TreeMap<>(counts).forEach((what, count) -> System.out.printf(Locale.ROOT, "%s\t%,d%n", what, count));
        replicas.forEach(Registry::close);
    }

    private void start(Path tree) {
        Registry registry = Ours.builder(tree)
                .addRoot(SkillScope.PROJECT, edited)
                .addSource(faults.source(""))
                .stateStore(faults.store(scratch.resolve("soak")))
                .defaultState(SkillState.ACTIVE)
                .tenantCacheSize(CACHED_TENANTS)
                .watch(Duration.ofMillis(500))
                .build();
        if (!replicas.isEmpty()) {
            registry.addListener(change -> faults.hangDuring(SoakFaults.Fault.LISTENER_HANGS));
        }
        replicas.add(registry);
        clients.add(ChatClient.builder(new LoadingModel())
                .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                .build());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task counts its own failures.
    private void repeat(ScheduledExecutorService load, int pauseMillis, String what, Work work) {
        Runnable counted = () -> {
            count(what);
            try {
                work.run();
            } catch (Exception | Error e) {
                count(what + " that failed");
                e.printStackTrace();
            }
        };
        load.scheduleWithFixedDelay(counted, 0, pauseMillis, TimeUnit.MILLISECONDS);
    }

    private void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    private void chat(int replica) {
        String tenant = "t" + ThreadLocalRandom.current().nextInt(TENANTS);
        boolean mayHang = tenant.equals(SoakFaults.SLOW_TENANT);
        long start = System.nanoTime();
        try {
            String answer = clients.get(replica)
                    .prompt()
                    .user("Fill in this PDF form")
                    .advisors(advisors -> advisors.param(SkillsAdvisor.TENANT, tenant))
                    .call()
                    .content();
            Ours.check(
                    answer != null && answer.contains("Only for " + tenant + "."), "A wrong skill answered: " + answer);
        } catch (SkillException e) {
            Ours.check(String.valueOf(e.getMessage()).contains("injected"), String.valueOf(e.getMessage()));
            count("chats refused, as the tenant's source failed at its first use");
        }
        long millis = (System.nanoTime() - start) / 1_000_000;
        counts.merge(
                mayHang
                        ? "slowest chat of the tenant whose source hangs, in ms"
                        : "slowest chat of any other tenant, in ms",
                millis,
                Math::max);
    }

    /** Disables a skill on one replica, and watches it leave the other. */
    private void switchOffAndOn() throws InterruptedException {
        for (SkillState state : List.of(SkillState.DISABLE, SkillState.ACTIVE)) {
            replicas.get(0).setState(SWITCHED, state, StateScope.PROJECT);
            long readableSince = System.nanoTime();
            while (replicas.get(1).require(SWITCHED).state() != state) {
                Thread.sleep(10);
                readableSince = faults.fault == SoakFaults.Fault.STORE_THROWS ? System.nanoTime() : readableSince;
            }
            if (System.nanoTime() - readableSince > SWITCH_TIME.toNanos()) {
                count("switches that took over 2 s");
            }
        }
    }

    private void edit() throws IOException {
        Path draft = edited.resolve("shared/.draft");
        Trees.write(draft, "Edit " + ++edits + ".");
        Files.move(draft, draft.resolveSibling("SKILL.md"), StandardCopyOption.ATOMIC_MOVE);
        editTenant(edits % TENANTS);
    }

    private void editTenant(int number) {
        faults.tenantFiles.put(
                "t" + number,
                Map.of(
                        "own/SKILL.md",
                        "Only for t" + number + ". Run ${CLAUDE_SKILL_DIR}/scripts/run.",
                        "own/scripts/run",
                        "echo " + edits));
    }

    private void nextFault() {
        SoakFaults.Fault[] all = SoakFaults.Fault.values();
        faults.fault = ticks++ % 2 == 0 ? SoakFaults.Fault.NONE : all[1 + ticks / 2 % (all.length - 1)];
    }

    /** Counts through {@link File}, which passes over a folder that is deleted meanwhile. */
    private long temporaryFiles() {
        return Stream.of(requireNonNull(scratch.toFile().listFiles()))
                .filter(file -> file.getName().startsWith("skills-"))
                .mapToLong(Soak::filesIn)
                .sum();
    }

    private static long filesIn(File file) {
        File[] entries = file.listFiles();
        return entries == null ? 1 : Stream.of(entries).mapToLong(Soak::filesIn).sum();
    }

    /** Loads the tenant's own skill, and answers with what the tool returned. */
    private static final class LoadingModel implements ChatModel {

        @Override
        public ChatResponse call(Prompt prompt) {
            var last = prompt.getInstructions().get(prompt.getInstructions().size() - 1);
            AssistantMessage answer = last instanceof ToolResponseMessage results
                    ? new AssistantMessage(results.getResponses().get(0).responseData())
                    : AssistantMessage.builder()
                            .content("")
                            .toolCalls(List.of(
                                    new AssistantMessage.ToolCall("1", "function", "Skill", "{\"skill\":\"own\"}")))
                            .build();
            return new ChatResponse(List.of(new Generation(answer)));
        }

        @Override
        public ChatOptions getOptions() {
            return ToolCallingChatOptions.builder().build();
        }
    }
}
