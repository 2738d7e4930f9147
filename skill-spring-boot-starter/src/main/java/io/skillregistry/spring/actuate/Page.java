package io.skillregistry.spring.actuate;

import io.skillregistry.Problem;
import io.skillregistry.Skill;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** A part of the endpoint's list: the skills and the problems that hold a text, from an offset up to a limit. */
record Page(String text, int offset, int limit) {

    Page {
        if (offset < 0 || limit < 0) {
            throw new IllegalArgumentException("The offset and the limit must be 0 or more.");
        }
    }

    Map<String, Object> of(List<Skill> allSkills, List<Problem> allProblems) {
        List<Skill> skills = matching(allSkills, skill -> skill.fullName() + " " + skill.description());
        List<Problem> problems = matching(allProblems, Problem::toString);
        Map<String, Object> json = Descriptions.listing(part(skills), part(problems));
        json.put("totalSkills", skills.size());
        json.put("totalProblems", problems.size());
        return json;
    }

    private <T> List<T> matching(List<T> items, Function<T, String> words) {
        String wanted = text.toLowerCase(Locale.ROOT);
        return wanted.isEmpty()
                ? items
                : items.stream()
                        .filter(item ->
                                words.apply(item).toLowerCase(Locale.ROOT).contains(wanted))
                        .toList();
    }

    private <T> List<T> part(List<T> items) {
        return items.stream().skip(offset).limit(limit).toList();
    }
}
