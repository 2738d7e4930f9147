package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.SkillListing;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.registry.LiveView;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.text.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The list of active skills for one turn, as text to add to the messages.
 *
 * <p>A provider caches a request only up to the first byte that changed, so the list must be the same on every turn. If
 * the skills do not all fit, it is therefore ranked by the first message alone. Each later message gets a few lines with
 * its own best matches. Those lines are worked out again from the history on every turn, so they stay as they were, on
 * any replica, without being stored.
 */
final class SkillList {

    /** The index that stands for the system prompt. */
    static final int SYSTEM = -1;

    /** A message up to this long may only make sense after the ones before it. */
    private static final int FOLLOW_UP_LENGTH = 48;

    private static final int RECENT_MESSAGES = 6;
    private static final int RECENT_LENGTH = 600;
    private static final int MATCHES = 6;

    /** After this many user messages, the earlier ones lose their matches. That costs one cache miss. */
    private static final int MESSAGES_WITH_MATCHES = 12;

    private final TurnSkills skills;
    private final Placement placement;

    /** The ranking may improve while a turn runs, but its rounds must agree, so each query is asked once. */
    private final Map<String, SkillListing> listByQuery = new HashMap<>();

    private final Map<String, List<Skill>> matchesByQuery = new HashMap<>();

    SkillList(TurnSkills skills, Placement placement) {
        this.skills = skills;
        this.placement = placement;
    }

    /** Makes the next request build the list again, as it must after a change of state. */
    void rebuild() {
        listByQuery.clear();
        matchesByQuery.clear();
    }

    /**
     * Returns the text to add, by the index of the message that gets it.
     *
     * @param messages the messages as the user typed them
     */
    Map<Integer, String> reminders(List<Message> messages) {
        List<Integer> users = IntStream.range(0, messages.size())
                .filter(index -> messages.get(index).role() == Message.Role.USER)
                .boxed()
                .toList();
        int listAt = switch (users.isEmpty() ? Placement.SYSTEM : placement) {
            case SYSTEM -> SYSTEM;
            case FIRST_MESSAGE -> users.get(0);
            case LATEST_MESSAGE -> users.get(users.size() - 1);
        };
        SkillView model = skills.loadable();
        boolean ranked = model.exceedsBudget() && Search.isAvailable();
        SkillListing listing =
                listByQuery.computeIfAbsent(ranked && listAt != SYSTEM ? query(messages, listAt) : "", model::listing);
        String list = listing.text();
        if (list.isEmpty()) {
            return Map.of();
        }
        Map<Integer, String> reminders = new HashMap<>();
        reminders.put(listAt, Reminders.wrap("skills-directory", list));
        skills.report.usage.offered(listing.described());
        skills.report.usage.offered(listing.named());
        Set<String> described = new HashSet<>(listing.described());
        int firstWithMatches = Math.max(0, users.size() - 1) / MESSAGES_WITH_MATCHES * MESSAGES_WITH_MATCHES;
        for (int index : users.subList(firstWithMatches, users.size())) {
            // One message's matches take about an eighth of the room that the list has.
            String lines = ranked && index > listAt
                    ? matches(query(messages, index), described, Math.max(120, list.length() / 8 / MATCHES))
                    : "";
            if (!lines.isEmpty()) {
                reminders.put(
                        index, Reminders.wrap("skills-matches", "These skills may also fit this message:" + lines));
            }
        }
        return reminders;
    }

    /** Returns a line for each of the best matches that has not been described yet. */
    private String matches(String query, Set<String> described, int descriptionLength) {
        StringBuilder lines = new StringBuilder();
        for (Skill skill :
                matchesByQuery.computeIfAbsent(query, key -> LiveView.searchForChat(skills.loadable(), key, MATCHES))) {
            if (described.add(skill.fullName())) {
                skills.report.usage.offered(List.of(skill.fullName()));
                lines.append(
                        "\n- " + skill.fullName() + ": " + Text.cutWithNote(skill.description(), descriptionLength));
            }
        }
        return PromptTags.escape(lines.toString());
    }

    private static String query(List<Message> messages, int index) {
        String text = messages.get(index).text();
        List<Message> before =
                messages.subList(0, index).stream().filter(Message::isDialogue).toList();
        if (text.length() > FOLLOW_UP_LENGTH || before.isEmpty()) {
            return text;
        }
        // Repeated words weigh more, so that a short message on a new subject is not drowned out by the old subject.
        StringBuilder query = new StringBuilder((text + "\n").repeat(3));
        for (Message message : before.subList(Math.max(0, before.size() - RECENT_MESSAGES), before.size())) {
            query.append(Text.cut(message.text(), RECENT_LENGTH)).append('\n');
        }
        return query.toString();
    }
}
