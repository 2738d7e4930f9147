package io.skillregistry.spring.console;

import io.skillregistry.Subscription;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.publish.UploadRefusedException;
import io.skillregistry.spring.internal.SkillOperations;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
record VersionRoutes(SkillRepository repository, SkillOperations skills) {

    private static final MediaType ZIP = MediaType.valueOf("application/zip");

    /** Names a version, in the path or in parameters. Only parameters can carry a name that holds a slash. */
    private record Which(@Nullable String tenant, String name, int number) {

        static Which of(ServerRequest request) {
            Map<String, String> path = request.pathVariables();
            String number = path.getOrDefault("number", Http.text(request, "number"));
            if (!number.matches("\\d{1,9}")) {
                throw new IllegalArgumentException("Give the version's 'number'.");
            }
            return new Which(
                    Http.tenant(request),
                    path.getOrDefault("name", Http.text(request, "name")),
                    Integer.parseInt(number));
        }
    }

    void addTo(RouterFunctions.Builder api) {
        api.GET("", request -> {
            SkillRepository own = of(Http.tenant(request));
            return page(
                    request,
                    own.names().stream()
                            .flatMap(name -> own.history(name).stream())
                            .toList());
        });
        api.GET("/queue", request -> page(request, queue(repository)));
        api.GET("/zip", this::download).GET("/{name}/{number}", this::download);
        api.POST("", RequestPredicates.contentType(ZIP), this::uploadBody).POST("", this::uploadPart);
        api.POST("/release", this::release).POST("/{name}/{number}/release", this::release);
        api.filter((request, next) -> {
            try {
                return next.handle(request);
            } catch (UploadRefusedException e) {
                return Http.problem(409, String.valueOf(e.getMessage()), e.problems());
            }
        });
    }

    /** Returns what awaits review, for the shared skills and for every tenant. */
    static List<SkillVersion> queue(SkillRepository repository) {
        return Stream.concat(
                        Stream.of(repository), repository.tenants().stream().map(repository::forTenant))
                .flatMap(own -> own.pending().stream())
                .toList();
    }

    private SkillRepository of(@Nullable String tenant) {
        return tenant == null ? repository : repository.forTenant(tenant);
    }

    /** The latest upload comes first. */
    private ServerResponse page(ServerRequest request, List<SkillVersion> versions) {
        return Http.page(
                request,
                versions.stream()
                        .sorted(Comparator.comparing(
                                version -> version.steps().get(0).time(), Comparator.reverseOrder()))
                        .toList(),
                this::describe);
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

    private ServerResponse release(ServerRequest request) {
        Which which = Which.of(request);
        return Http.json(describe(of(which.tenant()).release(which.name(), which.number())));
    }

    private Map<String, Object> describe(SkillVersion version) {
        return new LinkedHashMap<>(
                Map.of("name", version.name(), "status", version.status().name()));
    }
}
