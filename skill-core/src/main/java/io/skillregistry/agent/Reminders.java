package io.skillregistry.agent;

import io.skillregistry.SkillException;
import io.skillregistry.agent.LoadedSkills.Entry;
import io.skillregistry.agent.Message.Role;
import io.skillregistry.internal.prompt.PromptTags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds the list and the loaded skills' instructions to a request's messages. Each text goes where it was in the request
 * before, as far as that can be known, so that the provider's cache still matches. {@link Turn} fills the fields at the
 * start of the turn. The class is named after the {@code <system-reminder>} tag that wraps what the library says.
 */
final class Reminders {

    private final SkillAgent agent;
    private final TurnSkills skills;
    private final Map<Entry, Optional<Instructions>> rendered = new HashMap<>();

    /** The skills that the application loaded for this request, by name. */
    final Map<String, Instructions> fromApplication = new LinkedHashMap<>();

    /** The skills of earlier turns, newest first. */
    List<Entry> earlier = List.of();

    /** The messages after the user's that the turn started with, because it goes on after a pause. */
    List<Message> beforePause = List.of();

    /** The skill that the user's message invokes. */
    @Nullable
    Instructions command;

    /** What the model is told if the user's command failed. */
    @Nullable
    String commandFailure;

    Reminders(SkillAgent agent, TurnSkills skills) {
        this.agent = agent;
        this.skills = skills;
    }

    static String wrap(String source, String text) {
        return "<system-reminder source=\"" + source + "\">\n" + text + "\n</system-reminder>";
    }

    /**
     * Returns the messages with the text added. A system message is put in front if the list needs one.
     *
     * @param latest the index of the user's latest message, or -1
     * @param list the list's text, by the index of the message that gets it
     */
    List<Message> addTo(List<Message> messages, int latest, Map<Integer, String> list, boolean canReadFiles) {
        List<Message> result = new ArrayList<>(messages);
        Map<Integer, List<String>> parts = new TreeMap<>();
        // A slash command's instructions go on its own message. All others are collected here, and go on one message.
        List<String> otherSkills = new ArrayList<>();
        boolean onLatest = agent.placement == Placement.LATEST_MESSAGE;
        int otherSkillsAt = onLatest ? latest : firstOf(Role.USER, messages);

        if (command != null && enterContext(command)) {
            if (latest >= 0) {
                addCommand(result, latest, command, parts);
            } else {
                // A memory window can drop the user's message in the middle of a long turn.
                otherSkills.add(command.text());
            }
        } else if (commandFailure != null) {
            at(parts, latest).add(wrap("skills-command", commandFailure));
        }
        if (skills.bash != null) {
            skills.bash
                    .attachments
                    .notes(messages, latest)
                    .forEach((index, note) -> at(parts, index).add(wrap("skills-files", note)));
        }
        fromApplication.values().stream()
                .filter(loaded -> !isCommand(loaded.name()) && enterContext(loaded))
                .forEach(loaded -> otherSkills.add(loaded.text()));
        List<String> leftOut = new ArrayList<>();
        // These come newest first, so putting each in at the same index leaves the oldest first.
        int firstCarried = otherSkills.size();
        for (Instructions carried : carryOver(messages.subList(0, Math.max(0, latest)), leftOut)) {
            int invokedAt = onLatest ? -1 : commandFor(carried.name(), messages, latest);
            if (invokedAt >= 0) {
                addCommand(result, invokedAt, carried, parts);
            } else {
                otherSkills.add(onLatest ? otherSkills.size() : firstCarried, carried.text());
            }
        }
        if (!leftOut.isEmpty() && canReadFiles) {
            otherSkills.add(wrap(
                    "skills-loaded",
                    "These skills were loaded earlier and are too long to repeat. If you need one, read its SKILL.md"
                            + " with ReadSkillFile: " + PromptTags.escape(String.join(", ", leftOut))));
        }

        // A cache matches up to the first change, so the list, which changes least, precedes the skills. Nothing on the
        // latest message is cached, and there the list comes last.
        at(parts, otherSkillsAt).addAll(onLatest ? otherSkills : List.of());
        list.forEach((index, text) -> at(parts, index).add(text));
        at(parts, otherSkillsAt).addAll(onLatest ? List.of() : otherSkills);
        return append(result, parts);
    }

    /** Returns the earlier turns' skills that must be repeated and fit the budget, newest first. */
    private List<Instructions> carryOver(List<Message> history, List<String> leftOut) {
        List<Instructions> carried = new ArrayList<>();
        for (Entry entry : earlier) {
            Instructions instructions = isCommand(entry.skill()) || fromApplication.containsKey(entry.skill())
                    ? null
                    : rendered.computeIfAbsent(entry, this::render).orElse(null);
            // Memory that runs inside the tool loop keeps tool results, so the history may hold the text already.
            if (instructions != null
                    && skills.readable(entry.skill()).isPresent()
                    && Stream.concat(history.stream(), beforePause.stream())
                            .noneMatch(
                                    old -> old.role() == Role.TOOL && old.text().equals(instructions.text()))) {
                carried.add(instructions);
            }
        }
        int room = agent.carryOverBudget;
        for (Instructions instructions : byPriority(carried)) {
            if (instructions.text().length() > room) {
                leftOut.add(instructions.name());
                carried.remove(instructions);
            } else if (enterContext(instructions)) {
                room -= instructions.text().length();
                skills.carry(instructions);
            } else {
                carried.remove(instructions);
            }
        }
        return carried;
    }

    /**
     * Returns the skills in the order in which they get the budget. First come those that name skills which were loaded
     * after them: such a skill lays out the whole task, and without it the model would lose track. The others stay newest first.
     */
    private List<Instructions> byPriority(List<Instructions> newestFirst) {
        List<Instructions> sorted = new ArrayList<>(newestFirst);
        if (sorted.stream().mapToLong(each -> each.text().length()).sum() > agent.carryOverBudget) {
            Map<String, Long> mentions = new HashMap<>();
            for (Instructions each : newestFirst) {
                Set<String> words = new HashSet<>(
                        Arrays.asList(each.text().toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}_-]+")));
                mentions.put(
                        each.name(),
                        newestFirst.stream()
                                .takeWhile(later -> !later.equals(each))
                                .filter(later ->
                                        words.contains(later.skill().name().toLowerCase(Locale.ROOT)))
                                .count());
            }
            sorted.sort(Comparator.comparing(each -> -mentions.getOrDefault(each.name(), 0L)));
        }
        return sorted;
    }

    private Optional<Instructions> render(Entry entry) {
        try {
            return skills.readable(entry.skill()).map(skill -> skills.render(skill, entry.arguments()));
        } catch (SkillException e) {
            SkillAgent.LOG.log(
                    System.Logger.Level.WARNING, "A loaded skill is left out of a request: " + e.getMessage());
            return Optional.empty();
        }
    }

    /** Returns whether the skill is still in force, and if so notes that the model has its instructions. */
    private boolean enterContext(Instructions instructions) {
        boolean inForce = skills.readable(instructions.name()).isPresent();
        if (inForce && skills.inContext(instructions.skill()).isEmpty()) {
            skills.addToContext(instructions);
        }
        return inForce;
    }

    private boolean isCommand(String fullName) {
        return command != null && command.name().equals(fullName);
    }

    /** Returns the index of the last earlier message that invoked a skill, or -1. */
    private int commandFor(String fullName, List<Message> messages, int latest) {
        return IntStream.range(0, agent.slashCommands ? latest : 0)
                .filter(index -> messages.get(index).role() == Role.USER
                        && SlashCommand.parse(messages.get(index).text())
                                .filter(typed -> typed.invokes(fullName, skills.view))
                                .isPresent())
                .max()
                .orElse(-1);
    }

    /** A command's arguments stand in its message too, where they must not open or close a wrapper either. */
    private static void addCommand(
            List<Message> messages, int index, Instructions instructions, Map<Integer, List<String>> parts) {
        Message message = messages.get(index);
        messages.set(index, message.withText(PromptTags.escape(message.text())));
        at(parts, index).add(instructions.text());
    }

    /** Some providers take only one system message, so text for the system prompt joins the first that there is. */
    private static List<Message> append(List<Message> messages, Map<Integer, List<String>> parts) {
        parts.values().removeIf(List::isEmpty);
        List<String> forSystem = parts.remove(SkillList.SYSTEM);
        parts.forEach((index, texts) -> messages.set(index, append(messages.get(index), texts)));
        int system = firstOf(Role.SYSTEM, messages);
        if (forSystem != null && system < 0) {
            messages.add(0, Message.of(Role.SYSTEM, String.join("\n\n", forSystem)));
        } else if (forSystem != null) {
            messages.set(system, append(messages.get(system), forSystem));
        }
        return messages;
    }

    private static Message append(Message message, List<String> texts) {
        return message.withText(String.join(
                "\n\n", Stream.concat(Stream.of(message.text()), texts.stream()).toList()));
    }

    private static List<String> at(Map<Integer, List<String>> parts, int index) {
        return parts.computeIfAbsent(index, key -> new ArrayList<>());
    }

    /** Returns the index of the first message in a role, or -1, which as a place for text means the system prompt. */
    private static int firstOf(Role role, List<Message> messages) {
        return messages.stream().map(Message::role).toList().indexOf(role);
    }
}
