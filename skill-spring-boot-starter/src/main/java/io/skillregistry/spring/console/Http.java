package io.skillregistry.spring.console;

import io.skillregistry.Problem;
import io.skillregistry.spring.internal.Descriptions;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Reads the console's requests and writes its answers. These are plain maps, which any of Boot's mappers writes alike. */
final class Http {

    private static final int PAGE = 50;

    private Http() {}

    /** An empty id is passed on, to be refused: it must not come to mean the shared skills. */
    static @Nullable String tenant(ServerRequest request) {
        return request.param("tenant").orElse(null);
    }

    static @Nullable String optional(ServerRequest request, String name) {
        return request.param(name).filter(StringUtils::hasText).orElse(null);
    }

    static String text(ServerRequest request, String name) {
        return request.param(name).orElse("");
    }

    static int number(String name, String text) {
        if (!text.matches("\\d{1,9}")) {
            throw new IllegalArgumentException("Give '" + name + "' as a whole number, 0 or more.");
        }
        return Integer.parseInt(text);
    }

    static int limit(ServerRequest request) {
        return request.param("limit").map(text -> number("limit", text)).orElse(PAGE);
    }

    static ServerResponse json(Object body) {
        return ServerResponse.ok().contentType(MediaType.APPLICATION_JSON).body(body);
    }

    /** Answers with the start of a long list, and the length of all of it. */
    static <T> ServerResponse page(ServerRequest request, Collection<T> all, Function<T, Object> describe) {
        return json(Map.of(
                "total",
                all.size(),
                "items",
                all.stream().limit(limit(request)).map(describe).toList()));
    }

    /** Never gives a file its own type: a skill's HTML must not run as this site. */
    static ServerResponse download(InputStream content, MediaType type) {
        return ServerResponse.ok()
                .contentType(type)
                .header(HttpHeaders.CONTENT_DISPOSITION, "attachment")
                .build((request, response) -> {
                    try (content) {
                        content.transferTo(response.getOutputStream());
                    }
                    return null;
                });
    }

    static ServerResponse problem(int status, String detail, List<Problem> problems) {
        return ServerResponse.status(status)
                .contentType(MediaType.APPLICATION_PROBLEM_JSON)
                .body(Map.of(
                        "status",
                        status,
                        "detail",
                        detail,
                        "problems",
                        problems.stream().map(Descriptions::problem).toList()));
    }
}
