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
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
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
                        .map(skill -> Descriptions.row(skills.explain(skill.fullName(), Http.tenant(request))))
                        .toList()));
        api.GET("/skill", this::detail);
        api.GET("/file", this::file);
    }

    /** Returns the error that kept the present SKILL.md from loading, if there is one. */
    static Optional<Problem> loadError(Skill skill, List<Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR
                        && problem.location().equals(skill.location()))
                .findFirst();
    }

    /** What cannot be read is left empty, and {@code unreadable} says why, so that the rest can still be shown. */
    private ServerResponse detail(ServerRequest request) {
        Explanation why = skills.explain(Http.text(request, "name"), Http.tenant(request));
        Skill skill = why.skill();
        List<Problem> problems = skills.view(Http.tenant(request)).problems();
        List<String> overrides = why.overridden().stream()
                .map(lost -> Choices.word(lost.scope()) + ": " + Descriptions.place(lost.location()))
                .toList();
        Map<String, Object> json = Descriptions.explanation(why);
        json.putAll(Map.of("files", List.of(), "instructions", "", "overrides", overrides));
        json.put("source", Descriptions.place(skill.location()));
        json.put("broken", loadError(skill, problems).isPresent());
        try {
            json.put("files", skill.files());
            json.put("instructions", skill.instructions());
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
                    path.equals("SKILL.md") && loadError(skill, view.problems()).isPresent();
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
            throw new SkillException("The broken file cannot be read: " + Descriptions.place(location), e);
        }
        throw new SkillException(
                "The broken file cannot be shown here. Open " + Descriptions.place(location) + " at its source.");
    }
}
