package io.skillregistry.internal.prompt;

import io.skillregistry.SkillException;
import io.skillregistry.SkillListing;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.text.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Renders the prompt section, which is the list of active skills, whole or within a budget of characters. */
public final class Section {

    /** The smallest budget, which holds the list's first sentence, its last, and a line or two between them. */
    public static final int MIN_BUDGET = 300;

    private static final String HEAD =
            "When a task fits one of these skills, call the Skill tool with its name and follow the instructions it returns.";
    private static final String NAMES = "\nMore skills, by name only:";

    private static final int MAX_DESCRIPTION = 1536;

    private Section() {}

    /** Returns the whole list, or null as soon as it passes the budget, so that a long one is never built. */
    public static @Nullable String plain(Iterator<Definition> active, int budget) {
        StringBuilder text = new StringBuilder(active.hasNext() ? HEAD : "");
        while (active.hasNext()) {
            if (text.append(line(active.next())).length() > budget) {
                return null;
            }
        }
        return text.toString();
    }

    /** Returns whether the names and descriptions alone pass the budget. Unlike the list itself, this reads no folder. */
    public static boolean cannotFit(Iterator<Definition> active, int budget) {
        long length = HEAD.length();
        while (length <= budget && active.hasNext()) {
            Definition skill = active.next();
            length +=
                    "\n- : ".length() + skill.fullName().length() + about(skill).length();
        }
        return length > budget;
    }

    /**
     * Returns as much as fits: three quarters of the room for descriptions, and the rest for names.
     *
     * @param order every active skill, the most wanted first
     * @param pinned how many of the first are pinned
     */
    public static SkillListing within(
            Iterator<Definition> order, int pinned, int total, int budget, boolean searchable) {
        int room = budget - tail(total, total, total, searchable).length();
        int describedRoom = HEAD.length() + (room - HEAD.length()) * 3 / 4;
        StringBuilder text = new StringBuilder(HEAD);
        List<String> described = new ArrayList<>();
        List<String> named = new ArrayList<>();
        while (order.hasNext()) {
            Definition skill = order.next();
            String line = named.isEmpty() ? line(skill) : "";
            // The pinned skills and the best match may take the room for names too.
            if (named.isEmpty()
                    && text.length() + line.length() <= (described.size() <= pinned ? room : describedRoom)) {
                text.append(line);
                described.add(skill.fullName());
                continue;
            }
            String name = (named.isEmpty() ? NAMES : "") + "\n- " + PromptTags.escape(skill.fullName());
            if (text.length() + name.length() > room) {
                break;
            }
            text.append(name);
            named.add(skill.fullName());
        }
        text.append(tail(total - described.size() - named.size(), named.size(), total, searchable));
        return new SkillListing(text.toString(), List.copyOf(described), List.copyOf(named));
    }

    private static String tail(int leftOut, int named, int total, boolean searchable) {
        return "\n"
                + (leftOut > 0
                        ? leftOut + " of " + total + " skills are left out of this list. "
                        : named + " of " + total + " skills are listed by name only. ")
                + (searchable
                        ? "The SearchSkills tool finds and describes any of them."
                        : "Any of them can be loaded by name.");
    }

    private static String about(Definition skill) {
        Header header = skill.header();
        return cut(
                header.whenToUse().isEmpty() ? header.description() : header.description() + " " + header.whenToUse());
    }

    private static String line(Definition skill) {
        Header header = skill.header();
        StringBuilder line =
                new StringBuilder("\n- ").append(skill.fullName()).append(": ").append(about(skill));
        if (!header.argumentHint().isEmpty()) {
            line.append(' ').append(cut(header.argumentHint()));
        }
        return PromptTags.escape(line.append(counts(skill)).toString());
    }

    /** Cuts a description or a hint to the length that a model is shown. */
    public static String cut(String text) {
        return Text.cutWithNote(text, MAX_DESCRIPTION);
    }

    private static String counts(Definition skill) {
        try {
            int scripts = skill.filesIn("scripts/").size();
            int references = skill.filesIn("references/").size();
            StringJoiner counts = new StringJoiner(", ", " [", "]").setEmptyValue("");
            if (scripts > 0) {
                counts.add(scripts + " scripts");
            }
            if (references > 0) {
                counts.add(references + " refs");
            }
            return counts.toString();
        } catch (SkillException e) {
            // A folder deleted since the last load must not fail every request. Using the skill says what is wrong.
            return "";
        }
    }
}
