package io.skillregistry.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Problem;
import io.skillregistry.SkillException;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.UploadRefusedException;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import io.skillregistry.spring.publish.VersionOperations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.util.WebUtils;

/** Takes zips of skills, and lets a reviewer read their versions and decide on them. */
record VersionRoutes(SkillRepository repository, VersionOperations operations, SkillOperations skills) {

    private static final Comparator<SkillVersion> OLDEST_FIRST =
            Comparator.comparing(version -> version.steps().get(0).time());
    private static final MediaType ZIP = MediaType.valueOf("application/zip");

    /** Names a version, in the path or in parameters. Only parameters can carry a name that holds a slash. */
    private static String part(ServerRequest request, String name) {
        return request.pathVariables().getOrDefault(name, Http.text(request, name));
    }

    private static int number(ServerRequest request) {
        return Http.number("number", part(request, "number"));
    }

    void addTo(RouterFunctions.Builder api) {
        api.GET("", this::list);
        api.GET("/queue", request -> {
            List<SkillVersion> all = repository.allVersions();
            return page(request, queue(all), all);
        });
        api.GET(
                "/detail",
                request -> Http.json(operations.detail(Http.tenant(request), part(request, "name"), number(request))));
        api.GET("/diff", this::diff);
        api.GET("/zip", this::download).GET("/{name}/{number}", this::download);
        api.POST("", this::upload);
        api.POST("/{action}", this::act).POST("/{name}/{number}/{action}", this::act);
        api.filter((request, next) -> {
            try {
                return next.handle(request);
            } catch (SkillException e) {
                List<Problem> problems = e instanceof UploadRefusedException refused ? refused.problems() : List.of();
                return Http.problem(SkillOperations.status(e, 409), String.valueOf(e.getMessage()), problems);
            }
        });
    }

    /** Returns what awaits a decision, pending or staged, for the shared skills and for every tenant. New ones join its end. */
    static List<SkillVersion> queue(List<SkillVersion> all) {
        return all.stream()
                .filter(version -> version.status() == Status.PENDING || version.status() == Status.STAGED)
                .sorted(OLDEST_FIRST)
                .toList();
    }

    private SkillRepository of(@Nullable String tenant) {
        return tenant == null ? repository : repository.forTenant(tenant);
    }

    /** The latest upload comes first. */
    private ServerResponse list(ServerRequest request) {
        List<SkillVersion> all = of(Http.tenant(request)).versions();
        return page(request, all.stream().sorted(OLDEST_FIRST.reversed()).toList(), all);
    }

    /** Each listed version has the number that is released under its name, or 0. */
    private ServerResponse page(ServerRequest request, List<SkillVersion> listed, List<SkillVersion> all) {
        Function<SkillVersion, Object> skill = version -> List.of(version.tenant(), version.name());
        Map<Object, Integer> released = all.stream()
                .filter(version -> version.status() == Status.RELEASED)
                .collect(Collectors.toMap(skill, SkillVersion::number));
        return Http.page(request, listed, version -> {
            Map<String, Object> json = describe(version);
            json.put("released", released.getOrDefault(skill.apply(version), 0));
            return json;
        });
    }

    /** Gives one file's part of the patch. No line of a file can pass for the start of a part, since each has a prefix. */
    private ServerResponse diff(ServerRequest request) {
        String path = Http.text(request, "path");
        String patch = of(Http.tenant(request)).patch(part(request, "name"), number(request));
        String part = Stream.of(patch.split("(?md)^(?=diff --git )"))
                .filter(each -> each.startsWith("diff --git a/" + path + " b/" + path + "\n"))
                .findFirst()
                .orElse("");
        return Http.download(new ByteArrayInputStream(part.getBytes(UTF_8)), MediaType.APPLICATION_OCTET_STREAM);
    }

    private ServerResponse download(ServerRequest request) {
        return Http.download(of(Http.tenant(request)).export(part(request, "name"), number(request)), ZIP);
    }

    /** The page sends the zip as the body, which Boot's limit on multipart files does not bound, and learns which versions are new. */
    private ServerResponse upload(ServerRequest request) throws IOException {
        MultipartRequest form = WebUtils.getNativeRequest(request.servletRequest(), MultipartRequest.class);
        MultipartFile part = form == null ? null : form.getFile("file");
        if (part == null
                && request.headers().contentType().filter(ZIP::includes).isEmpty()) {
            throw new IllegalArgumentException(
                    "Send the zip as the multipart part 'file', or as a body of the type application/zip.");
        }
        SkillRepository own = of(Http.tenant(request));
        Map<String, Integer> newest =
                own.versions().stream().collect(Collectors.toMap(SkillVersion::name, SkillVersion::number, Math::max));
        try (InputStream zip =
                part != null ? part.getInputStream() : request.servletRequest().getInputStream()) {
            List<Object> answers = new ArrayList<>();
            for (SkillVersion version : own.publish(zip)) {
                Map<String, Object> json = describe(version);
                if (part == null) {
                    json.put("added", version.number() > newest.getOrDefault(version.name(), 0));
                }
                answers.add(json);
            }
            return Http.json(answers);
        }
    }

    private ServerResponse act(ServerRequest request) throws IOException {
        // This comes first, because a form's parameters are lost once its body has been read.
        String tenant = Http.tenant(request);
        // The Actuator takes it in JSON. Ignoring it there would act on the shared skill of that name.
        if (new String(request.servletRequest().getInputStream().readNBytes(4096), UTF_8).contains("\"tenant\"")) {
            throw new IllegalArgumentException("Give 'tenant' as a parameter, not in the body.");
        }
        String action = request.pathVariable("action");
        String name = part(request, "name");
        if (action.equals("withdraw")
                && request.param("number").isEmpty()
                && part(request, "number").isEmpty()) {
            return Http.json(operations.withdraw(tenant, name));
        }
        int number = number(request);
        String reason = Http.optional(request, "reason");
        String tenants = Http.optional(request, "tenants");
        String share = Http.optional(request, "percent");
        Integer percent = share == null ? null : Http.number("percent", share);
        Map<String, Object> json = operations.act(tenant, name, number, action, reason, tenants, percent);
        return Http.json(complete(json, of(tenant).version(name, number)));
    }

    private Map<String, Object> describe(SkillVersion version) {
        return complete(operations.describe(version), version);
    }

    /** A released version need not reach a model, so it comes with the skill that is served under its name. */
    private Map<String, Object> complete(Map<String, Object> described, SkillVersion version) {
        Map<String, Object> json = new LinkedHashMap<>(described);
        json.put("status", version.status().name());
        json.put(
                "problems",
                version.problems().stream().map(Descriptions::problem).toList());
        if (version.status() == Status.RELEASED || version.status() == Status.STAGED) {
            try {
                skills.view(version.tenant().orElse(null)).get(version.name()).ifPresent(skill -> {
                    // Comparing digests would read every file of each listed version.
                    boolean isSame = "repository".equals(skill.location().getScheme())
                            && skill.version().equals(String.valueOf(version.number()));
                    boolean overridden = version.status() == Status.RELEASED && !isSame;
                    String place = Descriptions.place(skill.location());
                    json.put(
                            "served",
                            Map.of("state", Choices.word(skill.state()), "place", place, "overridden", overridden));
                });
            } catch (SkillException e) {
                json.put("unreadable", String.valueOf(e.getMessage()));
            }
        }
        return json;
    }
}
