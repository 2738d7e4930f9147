package io.skillregistry.spring.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** Serves the page and its files. They lie outside the folders that Boot serves, so that they too pass the guard. */
final class Pages {

    static final String FOLDER = "io/skillregistry/spring/console/";

    private Pages() {}

    /** Every address in the page is relative, so it works below any context path and any proxy's prefix. */
    static void addTo(RouterFunctions.Builder routes, String path) {
        routes.GET(path + "/", request -> file("index.html"));
        routes.GET(path + "/console/{file:[a-z]+\\.(?:js|css)}", request -> file(request.pathVariable("file")));
        if (!path.isEmpty()) {
            routes.GET(path, request -> {
                String query = request.servletRequest().getQueryString();
                String target = "." + path.substring(path.lastIndexOf('/')) + "/" + (query == null ? "" : "?" + query);
                return ServerResponse.status(302)
                        .header(HttpHeaders.LOCATION, target)
                        .build();
            });
        }
    }

    private static ServerResponse file(String name) throws IOException {
        ClassPathResource file = new ClassPathResource(name, Pages.class);
        return file.exists()
                ? ServerResponse.ok()
                        .contentType(new MediaType(
                                MediaTypeFactory.getMediaType(name).orElseThrow(), UTF_8))
                        .body(file.getContentAsByteArray())
                : ServerResponse.notFound().build();
    }

    /** Has a native image include the files. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            Stream.of("*.html", "*.js", "*.css")
                    .forEach(files -> hints.resources().registerPattern(FOLDER + files));
        }
    }
}
