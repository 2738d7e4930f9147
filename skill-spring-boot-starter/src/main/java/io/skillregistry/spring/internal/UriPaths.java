package io.skillregistry.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** Percent-encoding for the paths of URIs. */
public final class UriPaths {

    private UriPaths() {}

    /** Encodes every character that could mean something in a URI, but keeps the slashes. */
    public static String encode(String path) {
        return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }
}
