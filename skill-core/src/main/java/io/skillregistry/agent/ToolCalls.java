package io.skillregistry.agent;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.agent.BuiltInTool.Answer;
import io.skillregistry.agent.BuiltInTool.Mistake;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.internal.prompt.PromptTags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Decides which tools one turn offers, runs the calls, and withdraws results that the model may no longer see. */
final class ToolCalls {

    static final String WITHDRAWN = "[This result is no longer available. Call the tool again if you need it.]";

    /** The characters that a call may take beside its arguments, for a name, a path or a query. */
    private static final int ROOM_FOR_NAMES = 20_000;

    private final TurnSkills skills;
    private final List<TiedTool> tiedTools;
    private final List<BuiltInTool> builtIn;

    /** For each call of this turn, the skills that its result shows. */
    private final Map<ToolArguments, List<Skill>> sources = new ConcurrentHashMap<>();

    /** For each call of this turn that gave images, those of each time that it gave the same text. */
    private final Map<List<Object>, List<List<Tool.Image>>> images = new ConcurrentHashMap<>();

    /** For each result of an earlier turn, whether its content is still current. It is read once a turn. */
    private final Map<Message, Boolean> current = new HashMap<>();

    ToolCalls(TurnSkills skills, List<TiedTool> tiedTools) {
        this.tiedTools = tiedTools;
        this.skills = skills;
        this.builtIn = Stream.concat(
                        Stream.<BuiltInTool>of(new LoadTool(skills), new ReadFileTool(skills), new SearchTool(skills)),
                        Stream.ofNullable(skills.bash).flatMap(BashTool::tools))
                .toList();
    }

    /** Returns the built-in tools, less any whose name one of the application's tools has. */
    Stream<BuiltInTool> tools() {
        return builtIn.stream()
                .filter(tool -> !skills.isApplicationTool(tool.definition().name())
                        && !isTied(tool.definition().name()))
                .filter(tool -> !FileTools.isOne(tool) || !skills.isApplicationTool(BashTool.NAME));
    }

    private Optional<BuiltInTool> find(String name) {
        return tools().filter(tool -> tool.definition().name().equals(name)).findFirst();
    }

    private Stream<TiedTool> tied() {
        return tiedTools.stream()
                .filter(tied -> !skills.isApplicationTool(tied.tool().name()));
    }

    private boolean isTied(String name) {
        return tied().anyMatch(tied -> tied.tool().name().equals(name));
    }

    /** Returns the tools to offer in a request with these messages, beside the application's own. */
    List<Tool> offered(List<Message> messages) {
        List<Tool> tools = Stream.concat(
                        tools().filter(BuiltInTool::isOffered).map(BuiltInTool::definition),
                        tied().filter(tied -> skills.inForce(tied.pattern()).isPresent())
                                .map(TiedTool::tool))
                .distinct()
                .toList();
        // Bedrock refuses a request that holds tool results but offers no tool, as when the last skill is switched off.
        boolean needsOne = tools.isEmpty()
                && skills.applicationTools.isEmpty()
                && messages.stream()
                        .anyMatch(message -> message.role() == Message.Role.TOOL && handles(message.tool()));
        return needsOne ? List.of(ReadFileTool.DEFINITION) : tools;
    }

    boolean handles(String name) {
        return !skills.isApplicationTool(name)
                && (find(name).isPresent() || isTied(name) || MissingTools.isCausedBySkills(name, skills));
    }

    Tool.Result call(String name, String json) {
        return find(name)
                .map(tool -> run(tool, json))
                .orElseGet(() ->
                        new Tool.Result(isTied(name) ? TiedTool.NOT_GRANTED : MissingTools.advice(name, skills), true));
    }

    private Tool.Result run(BuiltInTool tool, String json) {
        if (isTooLong(json)) {
            return tooLong();
        }
        ToolArguments arguments = ToolArguments.parse(tool.definition(), json);
        sources.putIfAbsent(arguments, List.of());
        try {
            Answer answer = skills.report.step(tool.step(), Trigger.MODEL, facts -> tool.run(arguments, facts));
            addSources(arguments, answer.sources());
            if (!answer.images().isEmpty()) {
                images.computeIfAbsent(List.of(arguments, answer.text()), key -> new CopyOnWriteArrayList<>())
                        .add(answer.images());
            }
            return new Tool.Result(answer.text(), false, answer.images());
        } catch (Mistake | SkillNotFoundException | AmbiguousSkillException e) {
            addSources(arguments, e instanceof Mistake mistake ? mistake.sources : List.of());
            return new Tool.Result(PromptTags.escape(String.valueOf(e.getMessage())), true);
        } catch (SkillException e) {
            // The message names paths of this machine, so only the log gets it.
            SkillAgent.LOG.log(System.Logger.Level.WARNING, tool.definition().name() + " failed: " + e.getMessage());
            return new Tool.Result("That cannot be read just now. Go on without it, and tell the user.", true);
        }
    }

    private void addSources(ToolArguments call, List<Skill> shown) {
        sources.merge(
                call,
                shown,
                (before, now) -> Stream.concat(before.stream(), now.stream()).toList());
    }

    /** Refuses huge arguments before they are parsed. An escape in JSON takes up to six characters for one. */
    private boolean isTooLong(String json) {
        return json.length() > 6L * skills.view.maxArgumentsLength() + ROOM_FOR_NAMES;
    }

    private Tool.Result tooLong() {
        return new Tool.Result(skills.argumentsTooLong() + ". Call the tool again with shorter ones.", true);
    }

    /**
     * Returns the messages with a note in place of each result that must not be sent again.
     *
     * @param turnStart the index of the user's latest message, or -1
     */
    List<Message> withdrawStale(List<Message> messages, int turnStart) {
        List<Message> checked = new ArrayList<>();
        for (Message message : messages) {
            boolean inThisTurn = checked.size() > turnStart;
            boolean stays = find(message.tool())
                    .map(tool -> mayStay(tool, message, inThisTurn))
                    .orElse(true);
            checked.add(stays ? message : message.withText(WITHDRAWN));
        }
        return checked;
    }

    private boolean mayStay(BuiltInTool tool, Message result, boolean inThisTurn) {
        if (isTooLong(result.arguments())) {
            return result.text().equals(tooLong().text());
        }
        ToolArguments arguments = ToolArguments.parse(tool.definition(), result.arguments());
        List<Skill> shown = inThisTurn ? sources.get(arguments) : null;
        if (shown != null) {
            return shown.stream()
                    .allMatch(skill -> skills.readable(skill.fullName()).isPresent());
        }
        return current.computeIfAbsent(result, key -> {
            try {
                return tool.resend(arguments, result.text());
            } catch (Mistake | SkillException e) {
                return false;
            }
        });
    }

    /** Returns the images of this turn's results that have not been withdrawn, by the index of their message. */
    Map<Integer, List<Tool.Image>> images(List<Message> sent, int turnStart) {
        Map<Integer, List<Tool.Image>> byIndex = new HashMap<>();
        Map<List<Object>, Integer> seen = new HashMap<>();
        // A memory's window may have dropped the first of equal calls, so they are matched from the end.
        for (int index = sent.size() - 1; index >= turnStart && !images.isEmpty(); index--) {
            Message result = sent.get(index);
            BuiltInTool tool = find(result.tool()).orElse(null);
            if (tool != null && !isTooLong(result.arguments())) {
                List<Object> key = List.of(ToolArguments.parse(tool.definition(), result.arguments()), result.text());
                List<List<Tool.Image>> times = images.getOrDefault(key, List.of());
                int time = times.size() - seen.merge(key, 1, Integer::sum);
                if (time >= 0) {
                    byIndex.put(index, times.get(time));
                }
            }
        }
        return byIndex;
    }

    /** Makes the next request check the results of earlier turns again, as it must after a change of state. */
    void recheck() {
        current.clear();
    }
}
