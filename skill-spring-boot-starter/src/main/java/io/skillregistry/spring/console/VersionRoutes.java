package io.skillregistry.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.UploadRefusedException;
import io.skillregistry.spring.internal.Choices;
import io.skillregistry.spring.internal.SkillOperations;
import io.skillregistry.spring.publish.VersionOperations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.servlet.function.RequestPredicates;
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
    private record Which(@Nullable String tenant, String name, int number) {

        static Which of(ServerRequest request) {
            Map<String, String> path = request.pathVariables();
            String number = path.getOrDefault("number", Http.text(request, "number"));

            return new Which(
                    Http.tenant(request),
                    path.getOrDefault("name", Http.text(request, "name")),
                    Http.number("number", number));
        }
    }

    void addTo(RouterFunctions.Builder api) {
        api.GET("", this::list);
        api.GET("/queue", request -> Http.page(request, queue(repository), this::describe));
        api.GET("/detail", request -> {
            Which which = Which.of(request);
            return Http.json(operations.detail(which.tenant(), which.name(), which.number()));
        });
        api.GET("/diff", this::diff);
        api.GET("/zip", this::download).GET("/{name}/{number}", this::download);
        api.POST("", RequestPredicates.contentType(ZIP), this::uploadBody).POST("", this::uploadPart);
        api.POST("/{action}", this::act).POST("/{name}/{number}/{action}", this::act);
        api.filter((request, next) -> {
            try {
                return next.handle(request);
            } catch (UploadRefusedException e) {
                return Http.problem(409, String.valueOf(e.getMessage()), e.problems());
            } catch (SkillNotFoundException | StateStoreException e) {
                throw e;
            } catch (SkillException notAllowed) {
                return Http.problem(409, String.valueOf(notAllowed.getMessage()), List.of());
            }
        });
    }

    /** Returns what awaits a decision, pending or staged, for the shared skills and for every tenant. New ones join its end. */
    static List<SkillVersion> queue(SkillRepository repository) {
        return Stream.concat(
                        Stream.of(repository), repository.tenants().stream().map(repository::forTenant))
                .flatMap(own -> Stream.concat(own.pending().stream(), own.staged().stream()))
                .sorted(OLDEST_FIRST)
                .toList();
    }

    private SkillRepository of(@Nullable String tenant) {
        return tenant == null ? repository : repository.forTenant(tenant);
    }

    /** The latest upload comes first. Each has the number that is released under its name, or 0. */
    private ServerResponse list(ServerRequest request) {
        SkillRepository own = of(Http.tenant(request));
        List<SkillVersion> all =
                own.versions().stream().sorted(OLDEST_FIRST.reversed()).toList();
        Map<String, Integer> released = all.stream()
                .filter(version -> version.status() == SkillVersion.Status.RELEASED)
                .collect(Collectors.toMap(SkillVersion::name, SkillVersion::number));
        return Http.page(request, all, version -> {
            Map<String, Object> json = describe(version);
            json.put("released", released.getOrDefault(version.name(), 0));
            return json;
        });
    }

    /** Gives one file's part of the patch. No line of a file can pass for the start of a part, since each has a prefix. */
    private ServerResponse diff(ServerRequest request) {
        Which which = Which.of(request);
        String path = Http.text(request, "path");
        String patch = String.valueOf(
                operations.detail(which.tenant(), which.name(), which.number()).get("patch"));
        String part = Stream.of(patch.split("(?md)^(?=diff --git )"))
                .filter(each -> each.startsWith("diff --git a/" + path + " b/" + path + "\n"))
                .findFirst()
                .orElse("");
        return Http.download(new ByteArrayInputStream(part.getBytes(UTF_8)), MediaType.APPLICATION_OCTET_STREAM);
    }

    private ServerResponse download(ServerRequest request) {
        Which which = Which.of(request);
        return Http.download(of(which.tenant()).export(which.name(), which.number()), ZIP);
    }

    private ServerResponse uploadPart(ServerRequest request) throws IOException {
        MultipartRequest form = WebUtils.getNativeRequest(request.servletRequest(), MultipartRequest.class);
        MultipartFile file = form == null ? null : form.getFile("file");
        if (file == null) {
            throw new IllegalArgumentException(
                    "Send the zip as the multipart part 'file', or as a body of the type application/zip.");
        }
        try (InputStream zip = file.getInputStream()) {
            return Http.json(of(Http.tenant(request)).publish(zip).stream()
                    .map(this::describe)
                    .toList());
        }
    }

    /** The page uploads this way, which Boot's limit on multipart files does not bound, and learns which versions are new. */
    private ServerResponse uploadBody(ServerRequest request) throws IOException {
        SkillRepository own = of(Http.tenant(request));
        Thread caller = Thread.currentThread();
        Set<String> added = new HashSet<>();
        try (Subscription ignored = own.addListener((version, remote) -> {
            if (caller.equals(Thread.currentThread()) && version.lastStep().action() == SkillVersion.Action.PUBLISHED) {
                added.add(version.name());
            }
        })) {
            return Http.json(own.publish(request.servletRequest().getInputStream()).stream()
                    .map(version -> {
                        Map<String, Object> json = describe(version);
                        json.put("added", added.contains(version.name()));
                        return json;
                    })
                    .toList());
        }
    }

    private ServerResponse act(ServerRequest request) {
        String action = request.pathVariable("action");
        if (action.equals("withdraw")
                && request.param("number").isEmpty()
                && !request.pathVariables().containsKey("number")) {
            return Http.json(operations.withdraw(Http.tenant(request), Http.text(request, "name")));
        }
        Which which = Which.of(request);
        String percent = Http.optional(request, "percent");
        Map<String, Object> json = new LinkedHashMap<>(operations.act(
                which.tenant(),
                which.name(),
                which.number(),
                action,
                Http.optional(request, "reason"),
                Http.optional(request, "tenants"),
                percent == null ? null : Http.number("percent", percent)));
        return Http.json(complete(json, of(which.tenant()).version(which.name(), which.number())));
    }

    private Map<String, Object> describe(SkillVersion version) {
        return complete(new LinkedHashMap<>(operations.describe(version)), version);
    }

    /** A released version need not reach a model, so it comes with the skill that is served under its name. */
    private Map<String, Object> complete(Map<String, Object> json, SkillVersion version) {
        json.put("status", version.status().name());
        json.put("problems", version.problems().stream().map(Http::describe).toList());
        if (version.status() == SkillVersion.Status.RELEASED || version.status() == SkillVersion.Status.STAGED) {
            try {
                skills.view(version.tenant().orElse(null))
                        .get(version.name())
                        .ifPresent(skill -> json.put(
                                "served",
                                Map.of(
                                        "state", Choices.word(skill.state()),
                                        "place", Http.place(skill.location()),
                                        "overridden",
                                                version.status() == SkillVersion.Status.RELEASED
                                                        && !skill.digest().equals(version.digest()))));
            } catch (SkillException e) {
                json.put("unreadable", String.valueOf(e.getMessage()));
            }
        }
        return json;
    }
}
