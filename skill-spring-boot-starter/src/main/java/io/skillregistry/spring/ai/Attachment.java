package io.skillregistry.spring.ai;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.Wrappers;
import io.skillregistry.internal.search.Search;
import io.skillregistry.spring.SkillInvokedEvent.Trigger;
import io.skillregistry.spring.internal.Invocations;
import io.skillregistry.spring.internal.LoadedSkills.Entry;
import io.skillregistry.spring.internal.ModelTool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;

/** The text that rides on the latest user message. It is worked out once, so that a request's rounds agree. */
final class Attachment {

    private static final Log LOG = LogFactory.getLog(Attachment.class);
    private static final boolean SEARCHABLE = Search.isAvailable();
    private static final Pattern COMMAND =
            Pattern.compile("\\s*+/(\\S{1,512}+)(?:\\s++(.*))?", Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS);

    /** A message up to this long may only make sense after the ones before it. */
    private static final int FOLLOW_UP = 48;

    private static final int RECENT_MESSAGES = 6;
    private static final int RECENT_LENGTH = 600;

    private final InForce skills;
    private final Map<String, String> instructions = new LinkedHashMap<>();
    private final List<String> reminders = new ArrayList<>();
    private final TurnTool.Offer offer;
    private boolean command;

    /**
     * @param typed the user's message before any advisor changed it
     * @param current the same message now
     * @param history the messages before it
     */
    Attachment(
            Setup setup,
            InForce skills,
            @Nullable String conversationId,
            String typed,
            String current,
            List<Message> history,
            EarlierResults results) {
        this.skills = skills;
        List<Entry> earlier = conversationId == null
                ? List.of()
                : skills.resume(conversationId, history.stream().anyMatch(Attachment::isTurn));
        if (setup.slashCommands()) {
            runCommand(typed, current);
        }
        carryOver(earlier, results.vetted(history), setup.carryOverBudget());

        SkillView model = skills.loadable();
        boolean overBudget = model.exceedsBudget();
        String directory = model.promptSection(overBudget ? query(typed, history) : "");
        if (!directory.isEmpty()) {
            remind("skills-directory", directory);
        }
        this.offer = new TurnTool.Offer(
                !directory.isEmpty(), !directory.isEmpty() || !skills.isEmpty(), overBudget && SEARCHABLE);
    }

    TurnTool.Offer offer() {
        return offer;
    }

    /** Returns the message's text with the attachment after it, or null if there is nothing to attach. */
    @Nullable
    String after(String text) {
        List<String> parts = new ArrayList<>();
        instructions.forEach((skill, prompt) -> {
            if (!skills.wasLoadedByTool(skill)) {
                parts.add(prompt);
            }
        });
        parts.addAll(reminders);
        if (parts.isEmpty()) {
            return null;
        }
        // A command's arguments are in the message too.
        parts.add(0, command ? Wrappers.defuse(text) : text);
        return String.join("\n\n", parts);
    }

    private void runCommand(String typed, String current) {
        Matcher matcher = COMMAND.matcher(typed);
        if (!matcher.matches()) {
            return;
        }
        String arguments = Objects.requireNonNullElse(matcher.group(2), "").strip();
        // What another advisor took out of the message, such as personal data, must not come back as an argument.
        if (!current.equals(typed) && !current.contains(arguments)) {
            arguments = "";
        }
        SkillView commands = Invocations.commands(skills.view());
        try {
            Skill skill = commands.findByPartialName(matcher.group(1)).orElse(null);
            if (skill != null) {
                command = true;
                instructions.put(skill.fullName(), commands.skillInvocationPrompt(skill.fullName(), arguments));
                skills.add(skill, arguments, Trigger.USER);
            }
        } catch (AmbiguousSkillException e) {
            // The candidates may be skills that the model must not learn of.
            remind(
                    "skills-command",
                    "The user's command fits several skills, so none was loaded. Do not guess: ask for its full name,"
                            + " as in /namespace:name.");
        } catch (SkillException e) {
            LOG.warn("A slash command failed: " + e.getMessage());
            remind("skills-command", "The skill that the user's command names cannot be read just now. Say so.");
        }
    }

    private void carryOver(List<Entry> earlier, List<Message> history, int budget) {
        List<String> leftOut = new ArrayList<>();
        int room = budget;
        for (Entry entry : earlier) {
            if (instructions.containsKey(entry.skill())) {
                continue;
            }
            try {
                String prompt = skills.readable().skillInvocationPrompt(entry.skill(), entry.arguments());
                if (hasToolResult(history, prompt)) {
                    continue;
                }
                if (prompt.length() <= room) {
                    instructions.put(entry.skill(), prompt);
                    room -= prompt.length();
                } else {
                    leftOut.add(entry.skill());
                }
            } catch (SkillException e) {
                LOG.warn("A loaded skill is left out of a request: " + e.getMessage());
            }
        }
        if (!leftOut.isEmpty()) {
            remind(
                    "skills-loaded",
                    "These skills were loaded earlier and are too long to repeat. If you need one, read its SKILL.md"
                            + " with ReadSkillFile: " + Wrappers.defuse(String.join(", ", leftOut)));
        }
    }

    /** Memory that runs inside the tool loop keeps tool results. */
    private static boolean hasToolResult(List<Message> history, String prompt) {
        return history.stream()
                .anyMatch(message -> message instanceof ToolResponseMessage results
                        && results.getResponses().stream()
                                .anyMatch(result -> result.name().equals(ModelTool.SKILL.toolName())
                                        && prompt.equals(result.responseData())));
    }

    private void remind(String source, String text) {
        reminders.add(String.join("", "<system-reminder source=\"", source, "\">\n", text, "\n</system-reminder>"));
    }

    private static String query(String typed, List<Message> history) {
        List<Message> turns = history.stream().filter(Attachment::isTurn).toList();
        if (typed.length() > FOLLOW_UP || turns.isEmpty()) {
            return typed;
        }
        // Repeated words weigh more, so a short message on a new subject is not drowned by the old one.
        StringBuilder query = new StringBuilder((typed + "\n").repeat(3));
        for (Message message : turns.subList(Math.max(0, turns.size() - RECENT_MESSAGES), turns.size())) {
            String text = Objects.requireNonNullElse(message.getText(), "");
            query.append(text, 0, Math.min(text.length(), RECENT_LENGTH)).append('\n');
        }
        return query.toString();
    }

    private static boolean isTurn(Message message) {
        return message instanceof UserMessage || message instanceof AssistantMessage;
    }
}
