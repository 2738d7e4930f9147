package io.skillregistry.spring.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Optional;
import org.springframework.util.StringUtils;

/** What {@code skill://<command name>/<path>} names, decoded. The path is not checked here: the skill does that. */
record SkillUri(String commandName, String path) {

    static final String SCHEME = "skill://";
    static final String TEMPLATE = SCHEME + "{skill}/{+path}";

    static String ofSkillFile(String commandName) {
        return SCHEME + URLEncoder.encode(commandName, UTF_8).replace("+", "%20") + "/SKILL.md";
    }

    /** Parses by hand, because {@code java.net.URI} refuses the raw spaces that clients copy from a file list. */
    static Optional<SkillUri> parse(String uri) {
        int slash = uri.indexOf('/', SCHEME.length());
        if (!uri.startsWith(SCHEME) || slash < 0) {
            return Optional.empty();
        }
        try {
            return Optional.of(new SkillUri(
                    StringUtils.uriDecode(uri.substring(SCHEME.length(), slash), UTF_8),
                    StringUtils.uriDecode(uri.substring(slash + 1), UTF_8)));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
