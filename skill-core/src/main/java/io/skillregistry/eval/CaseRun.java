package io.skillregistry.eval;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.agent.Message;
import io.skillregistry.agent.Message.Role;
import io.skillregistry.agent.ModelClient;
import io.skillregistry.agent.ModelClient.Call;
import io.skillregistry.agent.ModelClient.Reply;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.SkillUsage;
import io.skillregistry.agent.Tool;
import io.skillregistry.agent.Turn;
import io.skillregistry.agent.TurnListener;
import io.skillregistry.eval.EvalReport.Fault;
import io.skillregistry.eval.EvalReport.Fault.Kind;
import io.skillregistry.eval.EvalReport.Run;
import io.skillregistry.eval.EvalReport.Verdict;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One conversation about one case, in a turn of its own. One thread runs it, and another may end it at any time. */
final class CaseRun {

    static final String NOT_RUN =
            "The call was accepted. This is a test, so the tool was not run and has no result. Go on.";

    private static final Set<String> CHOOSING = Set.of(Tool.SKILL, Tool.SEARCH, Tool.READ_FILE);
    private static final int MOST_CALLS_TO_CHOOSE = 6;
    private static final int MAX_KEPT_OUTPUT = 2_000;
    private static final int MAX_ATTACHED_BYTES = 256 * 1024;

    private final EvalSettings settings;
    private final Spending spending;
    private final Subject subject;
    private final Task task;
    private final long start = System.nanoTime();
    private final Set<String> loaded = new CopyOnWriteArraySet<>();
    private final AtomicLong tokens = new AtomicLong();
    private final AtomicLong graderTokens = new AtomicLong();
    private volatile String answer = "";
    private volatile @Nullable Duration time;
    private volatile @Nullable Turn turn;
    private volatile boolean waitsForModel;
    private volatile @Nullable Future<Run> work;

    CaseRun(EvalSettings settings, Spending spending, Subject subject, Task task) {
        this.settings = settings;
        this.spending = spending;
        this.subject = subject;
        this.task = task;
    }

    /** Returns the most calls that one run of a case makes, without the grader's. */
    static int mostCalls(EvalSettings settings, Task task) {
        return task.runsToEnd() ? settings.callsPerRun() : Math.min(settings.callsPerRun(), MOST_CALLS_TO_CHOOSE);
    }

    /** Runs and grades it on another thread. It fails with {@link RunFault} if there is no result. */
    Future<Run> start(Workers workers) {
        Future<Run> started = workers.submit("skills-eval-run", this::run);
        work = started;
        return started;
    }

    private Run run() {
        try (Turn opened = settings.agent().turn(subject.tenant(), List.of(subject.view()))) {
            turn = opened;
            opened.typed(task.spec().prompt()).listener(new TurnListener() {
                @Override
                public void onLoad(Skill skill, SkillUsage.Use use) {
                    loaded.add(skill.fullName());
                }
            });
            List<Message> messages = new ArrayList<>();
            if (!settings.system().isEmpty()) {
                messages.add(Message.of(Role.SYSTEM, settings.system()));
            }
            messages.add(Message.of(Role.USER, task.spec().prompt() + inputs(opened)));
            converse(opened, messages);
            time = elapsed();
            Grader grader =
                    new Grader(round -> send(requireNonNull(settings.grader()), round, List.of(), graderTokens));
            return result(grader.grade(task, messages, answer, opened.usage().filesMade()), null);
        }
    }

    /** Puts the case's files in the sandbox. For a skill that has none, it returns them as text to go with the prompt. */
    private String inputs(Turn opened) {
        boolean hasSandbox = !task.spec().files().isEmpty() && hasSandbox();
        StringBuilder attached = new StringBuilder();
        int room = MAX_ATTACHED_BYTES;
        for (String path : task.spec().files()) {
            try (InputStream in = task.owner().open(path)) {
                if (hasSandbox) {
                    opened.file(path, () -> task.owner().open(path));
                    continue;
                }
                byte[] bytes = in.readNBytes(room + 1);
                Optional<String> text = bytes.length > room ? Optional.empty() : SkillAgent.exactText(bytes);
                room -= text.isPresent() ? bytes.length : 0;
                attached.append("\n\nThe file " + Text.quote(path)
                        + text.map(content -> ":\n" + content)
                                .orElse(" is too large or is not text, and cannot be shown."));
            } catch (IOException | SkillException e) {
                throw new RunFault(
                        Kind.SETUP, "The input " + Text.quote(path) + " cannot be read. Add it to the skill's folder.");
            }
        }
        return PromptTags.escape(attached.toString());
    }

    /** Returns whether loading the skill would give the model the library's own sandbox. */
    private boolean hasSandbox() {
        if (subject.skill() == null) {
            return false;
        }
        try (Turn probe = settings.agent().turn(subject.tenant(), List.of(subject.view()))) {
            List<Tool> offered =
                    probe.load(subject.name(), "").prepare(List.of()).tools();
            return probe.builtInTools().stream().anyMatch(tool -> tool.name().equals("Bash") && offered.contains(tool));
        }
    }

    private void converse(Turn opened, List<Message> messages) {
        List<Reply> replies = new ArrayList<>();
        while (true) {
            Turn.Round round = opened.prepare(messages);
            if (!task.runsToEnd() && loaded.contains(subject.name())) {
                return;
            }
            if (replies.size() == mostCalls(settings, task)) {
                if (task.runsToEnd() || replies.size() < MOST_CALLS_TO_CHOOSE) {
                    throw new RunFault(
                            Kind.LIMIT,
                            "The model had not finished after " + replies.size()
                                    + " calls. Raise skills.eval.calls-per-run.");
                }
                return;
            }
            Reply reply = send(requireNonNull(settings.model()), round, replies, tokens);
            if (reply.calls().isEmpty()) {
                if (reply.text().isBlank()) {
                    // A filter or a cut-off reply looks like this, and it would pass every check for what is absent.
                    throw new RunFault(Kind.PROVIDER, "The provider's reply was empty.");
                }
                answer = reply.text();
                return;
            }
            // The model may load several skills, but once it sets to work with another, it has chosen.
            if (!task.runsToEnd()
                    && !loaded.isEmpty()
                    && reply.calls().stream().noneMatch(call -> CHOOSING.contains(call.tool()))) {
                return;
            }
            replies.add(reply);
            messages.add(Message.of(Role.ASSISTANT, reply.text()));
            for (Call call : reply.calls()) {
                requireRunning();
                messages.add(Message.toolResult(call.id(), call.tool(), call.arguments(), call(opened, round, call)));
            }
        }
    }

    /** A tool that is offered and is not built in is the application's, and is never run. */
    private String call(Turn opened, Turn.Round round, Call call) {
        Predicate<Tool> called = tool -> tool.name().equals(call.tool());
        if (round.tools().stream().anyMatch(called)
                && opened.builtInTools().stream().noneMatch(called)) {
            return settings.standIns()
                    .getOrDefault(call.tool(), arguments -> NOT_RUN)
                    .apply(call.arguments());
        }
        return opened.call(call.tool(), call.arguments()).text();
    }

    private Reply send(ModelClient model, Turn.Round round, List<Reply> earlier, AtomicLong counted) {
        requireRunning();
        waitsForModel = true;
        Reply reply = spending.send(model, round, earlier);
        waitsForModel = false;
        counted.addAndGet(Math.max(0, reply.tokens()));
        return reply;
    }

    /** A client may swallow the interrupt, and must still not be called again. Work is marked as cancelled before that interrupt. */
    private void requireRunning() {
        Future<Run> started = work;
        if (started != null && started.isCancelled()) {
            throw new CancellationException();
        }
    }

    /** Stops its command, if one is running. */
    void stop() {
        Turn opened = turn;
        if (opened != null) {
            opened.close();
        }
    }

    RunFault timedOut() {
        return waitsForModel
                ? new RunFault(Kind.PROVIDER, "The provider had not answered by the end of skills.eval.run-timeout.")
                : new RunFault(Kind.LIMIT, "The run took longer than skills.eval.run-timeout.");
    }

    /** Returns what it came to so far, as a run with no result. */
    Run end(RunFault why) {
        return result(List.of(), why.fault);
    }

    private Run result(List<Verdict> verdicts, @Nullable Fault fault) {
        return new Run(
                loaded.contains(subject.name()),
                loaded.stream().filter(name -> !name.equals(subject.name())).toList(),
                Text.cutWithNote(answer, MAX_KEPT_OUTPUT),
                verdicts,
                tokens.get(),
                graderTokens.get(),
                requireNonNullElseGet(time, this::elapsed),
                Optional.ofNullable(fault));
    }

    private Duration elapsed() {
        return Duration.ofMillis(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }
}
