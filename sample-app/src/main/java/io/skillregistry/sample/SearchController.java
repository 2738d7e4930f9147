package io.skillregistry.sample;

import static io.skillregistry.sample.Words.word;
import static java.util.Comparator.comparing;

import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillView;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Searches and filters on the server, so that a page never has to fetch every skill. */
@RestController
@RequestMapping("/api")
class SearchController {

    /** A rank counts from 1, and is 0 for a skill that the registry did not rank. */
    record Hit(Row skill, int rank, double score) {}

    record Command(String command, String hint) {}

    private final Tenants tenants;

    SearchController(Tenants tenants) {
        this.tenants = tenants;
    }

    /**
     * Lists the registry's ranking first. That holds only active skills, so other skills that contain each word follow.
     * A skill named by a {@code keep} parameter is listed even if it no longer matches.
     */
    @GetMapping("/search")
    Page<Hit> search(
            @RequestParam(defaultValue = "") String query,
            @RequestParam(defaultValue = "") String state,
            @RequestParam(defaultValue = "") String scope,
            @RequestParam(defaultValue = "50") int limit,
            @RequestParam @Nullable String tenant,
            @RequestParam MultiValueMap<String, String> parameters) {
        SkillView view = tenants.view(tenant);
        List<SkillMatch> ranking = query.isBlank() ? List.of() : view.rank(query, Integer.MAX_VALUE);
        Map<String, Integer> ranks = new HashMap<>();
        ranking.forEach(match -> ranks.put(match.skill().fullName(), ranks.size() + 1));
        List<String> found = Stream.concat(ranking.stream().map(SkillMatch::skill), containing(view.list(), query))
                .filter(skill -> state.isEmpty() || state.equals(word(skill.state())))
                .filter(skill -> scope.isEmpty() || scope.equals(word(skill.scope())))
                .map(Skill::fullName)
                .distinct()
                .toList();
        Stream<String> kept = parameters.getOrDefault("keep", List.of()).stream()
                .filter(name -> view.get(name).isPresent());
        List<Hit> hits = Stream.concat(Page.of(found, limit, Function.identity()).items().stream(), kept)
                .distinct()
                .map(name -> {
                    int rank = ranks.getOrDefault(name, 0);
                    double score = rank == 0 ? 0 : ranking.get(rank - 1).score();
                    return new Hit(Row.of(tenants.explain(name, tenant)), rank, score);
                })
                .toList();
        return new Page<>(Math.max(found.size(), hits.size()), hits);
    }

    private static Stream<Skill> containing(List<Skill> skills, String query) {
        if (query.isBlank()) {
            return skills.stream();
        }
        List<String> words = List.of(query.strip().toLowerCase(Locale.ROOT).split("\\s+"));
        return skills.stream()
                .filter(skill -> containsAll(skill.fullName() + " " + skill.description(), words))
                .sorted(comparing(skill -> !containsAll(skill.fullName(), words)));
    }

    private static boolean containsAll(String text, List<String> words) {
        return words.stream().allMatch(text.toLowerCase(Locale.ROOT)::contains);
    }

    /** Completes a slash command. */
    @GetMapping("/commands")
    List<Command> commands(@RequestParam(defaultValue = "") String typed, @RequestParam @Nullable String tenant) {
        String part = typed.toLowerCase(Locale.ROOT);
        return tenants.view(tenant).commands().stream()
                .filter(skill -> skill.commandName().contains(part))
                .sorted(comparing(skill -> !skill.commandName().startsWith(part)))
                .limit(8)
                .map(skill -> new Command(skill.commandName(), skill.argumentHint()))
                .toList();
    }
}
