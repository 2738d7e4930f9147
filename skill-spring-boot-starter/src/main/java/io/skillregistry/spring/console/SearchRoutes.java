package io.skillregistry.spring.console;

import io.skillregistry.Explanation;
import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Searches and filters on the server, so that a page never has to fetch every skill. */
record SearchRoutes(SkillOperations skills) {

    void addTo(RouterFunctions.Builder api) {
        api.GET("/search", this::search);
        api.GET(
                "/ranking",
                request -> Http.json(skills.rank(
                        Http.text(request, "query"),
                        Http.optional(request, "skill"),
                        Http.tenant(request),
                        Http.limit(request))));
        api.GET("/prompt", request -> {
            SkillView view = skills.view(Http.tenant(request));
            String text = view.promptSection(Http.text(request, "query"));
            return Http.json(Map.of(
                    "text",
                    text,
                    "characters",
                    text.length(),
                    "active",
                    view.listActive().size(),
                    "overBudget",
                    view.exceedsBudget()));
        });
    }

    /** A skill named by a {@code keep} parameter is listed even if it no longer matches. */
    private ServerResponse search(ServerRequest request) {
        String tenant = Http.tenant(request);
        String query = Http.text(request, "query").strip();
        SkillView view = skills.view(tenant);
        List<SkillMatch> ranking = List.of();
        String note = "";
        if (!query.isEmpty()) {
            try {
                ranking = view.rank(query, Integer.MAX_VALUE);
                note = view.listActive().isEmpty() ? "No skill is active, so a model finds none." : "";
            } catch (SkillException e) {
                note = "Nothing is ranked. " + e.getMessage();
            }
        }
        Map<String, Integer> ranks = new HashMap<>();
        ranking.forEach(match -> ranks.put(match.skill().fullName(), ranks.size() + 1));
        List<String> found = (query.isEmpty() ? view.list().stream() : matches(view.list(), query, ranking))
                .filter(SkillOperations.matching(Http.optional(request, "state"), Http.optional(request, "scope")))
                .map(Skill::fullName)
                .distinct()
                .toList();
        Set<String> names = new LinkedHashSet<>(found.subList(0, Math.min(found.size(), Http.limit(request))));
        request.params().getOrDefault("keep", List.of()).stream()
                .filter(name -> view.get(name).isPresent())
                .forEach(names::add);
        List<Problem> errors = view.problems().stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .toList();
        List<Object> hits = new ArrayList<>();
        for (String name : names) {
            Explanation why = skills.explain(name, tenant);
            int rank = ranks.getOrDefault(name, 0);
            Map<String, Object> hit = new LinkedHashMap<>(Map.of(
                    "skill",
                    Descriptions.row(why),
                    "rank",
                    rank,
                    "score",
                    rank == 0 ? 0 : ranking.get(rank - 1).score()));
            SkillRoutes.loadError(why.skill(), errors)
                    .ifPresent(problem -> hit.put("broken", Descriptions.problem(problem)));
            hits.add(hit);
        }
        return Http.json(Map.of("total", Math.max(found.size(), hits.size()), "items", hits, "note", note));
    }

    /**
     * An exact name comes first. The registry ranks only active skills, so others whose name holds the query come before
     * its ranking, and those that hold each word after it. If nothing is ranked, any one long word is enough.
     */
    private static Stream<Skill> matches(List<Skill> all, String query, List<SkillMatch> ranking) {
        String typed = query.toLowerCase(Locale.ROOT).replaceFirst("^/", "");
        List<String> words =
                Stream.of(typed.split("[\\s,;?!]+")).distinct().limit(50).toList();
        Map<Skill, Long> shared = new LinkedHashMap<>();
        for (Skill skill : all) {
            String text = (skill.fullName() + " " + skill.description()).toLowerCase(Locale.ROOT);
            List<String> held = words.stream().filter(text::contains).toList();
            if (held.size() == words.size()
                    || (ranking.isEmpty() && held.stream().anyMatch(word -> word.length() > 3))) {
                shared.put(skill, held.stream().mapToLong(String::length).sum());
            }
        }
        return Stream.of(
                        all.stream()
                                .filter(skill -> skill.fullName().equalsIgnoreCase(typed)
                                        || skill.commandName().equals(typed)),
                        all.stream().filter(skill -> skill.name().equalsIgnoreCase(typed)),
                        all.stream()
                                .filter(skill -> skill.state() != SkillState.ACTIVE
                                        && skill.commandName().contains(typed)),
                        ranking.stream().map(SkillMatch::skill),
                        shared.entrySet().stream()
                                .sorted(Map.Entry.<Skill, Long>comparingByValue()
                                        .reversed())
                                .map(Map.Entry::getKey))
                .flatMap(Function.identity());
    }
}
