package io.skillregistry.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.skillregistry.Explanation;
import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillView;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.SkillOperations;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.util.UriUtils;

/** Reads skills and their files. Names travel as parameters, since real ones hold slashes. */
record SkillRoutes(SkillOperations skills, ObjectProvider<SkillSource> sources) {

    void addTo(RouterFunctions.Builder api) {
        api.GET(
                "/skills",
                request -> Http.json(skills.view(Http.tenant(request)).list().stream()
                        .map(skill -> row(skills.explain(skill.fullName(), Http.tenant(request))))
                        .toList()));
        api.GET("/skill", this::detail);
        api.GET("/file", this::file);
    }

    /** One skill in a list. Its layers are the states that the stores and the configuration give it, highest first. */
    static Map<String, Object> row(Explanation why) {
        Skill skill = why.skill();
        Map<String, String> layers = new LinkedHashMap<>();
        why.layers().forEach((layer, state) -> layers.put(layer, Choices.word(state)));
        return Map.of(
                "name", skill.fullName(),
                "command", skill.commandName(),
                "description", skill.description(),
                "hint", skill.argumentHint(),
                "userInvocable", skill.userInvocable(),
                "scope", Choices.word(skill.scope()),
                "version", skill.version(),
                "state", Choices.word(skill.state()),
                "decidedBy", why.decidedBy(),
                "layers", layers);
    }

    /** Returns the error that kept the present SKILL.md from loading, if there is one. */
    static Optional<Problem> damage(Skill skill, List<Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR
                        && problem.location().equals(skill.location()))
                .findFirst();
    }

    /** What cannot be read is left empty, and {@code unreadable} says why, so that the rest can still be shown. */
    private ServerResponse detail(ServerRequest request) {
        Explanation why = skills.explain(Http.text(request, "name"), Http.tenant(request));
        Skill skill = why.skill();
        Map<String, Object> json = new LinkedHashMap<>(Map.of("files", List.of(), "instructions", "", "digest", ""));
        json.put("location", skill.location().toString());
        json.put("source", Http.place(skill.location()));
        json.put("version", skill.version());
        json.put(
                "overrides",
                why.overridden().stream()
                        .map(lost -> Choices.word(lost.scope()) + ": " + Http.place(lost.location()))
                        .toList());
        json.put(
                "broken",
                damage(skill, skills.view(Http.tenant(request)).problems()).isPresent());
        try {
            json.put("files", skill.files());
            json.put("instructions", skill.instructions());
            json.put("digest", skill.digest());
        } catch (SkillException e) {
            json.put("unreadable", String.valueOf(e.getMessage()));
        }
        return Http.json(json);
    }

    private ServerResponse file(ServerRequest request) {
        SkillView view = skills.view(Http.tenant(request));
        Skill skill = view.require(Http.text(request, "name"));
        String path = Http.text(request, "path");
        try {
            boolean broken =
                    path.equals("SKILL.md") && damage(skill, view.problems()).isPresent();
            return Http.download(
                    broken ? fileToMend(skill.location()) : skill.open(path), MediaType.APPLICATION_OCTET_STREAM);
        } catch (SkillException e) {
            return Http.problem(409, String.valueOf(e.getMessage()), List.of());
        }
    }

    /** A skill opens only text that loads. A link is not followed here, since where it leads may be what is wrong. */
    private InputStream fileToMend(URI location) {
        try {
            if ("file".equals(location.getScheme())) {
                Path file = Path.of(location);
                if (Files.isRegularFile(file, NOFOLLOW_LINKS) && !Files.isSymbolicLink(file.resolveSibling(""))) {
                    return Files.newInputStream(file, NOFOLLOW_LINKS);
                }
            }
            for (SkillSource source : sources) {
                String root =
                        StringUtils.trimTrailingCharacter(source.location().toString(), '/') + "/";
                if (location.toString().startsWith(root)) {
                    return source.open(UriUtils.decode(location.toString().substring(root.length()), UTF_8));
                }
            }
        } catch (IOException e) {
            throw new SkillException("The broken file cannot be read: " + Http.place(location), e);
        }
        throw new SkillException(
                "The broken file cannot be shown here. Open " + Http.place(location) + " at its source.");
    }
}
