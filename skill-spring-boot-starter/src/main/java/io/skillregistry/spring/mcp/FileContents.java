package io.skillregistry.spring.mcp;

import static java.util.Map.entry;

import io.modelcontextprotocol.spec.McpSchema.BlobResourceContents;
import io.modelcontextprotocol.spec.McpSchema.ResourceContents;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import io.skillregistry.agent.SkillAgent;
import java.net.URLConnection;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file's exact content as a resource: text if it is UTF-8, and otherwise a blob. */
final class FileContents {

    static final String MARKDOWN = "text/markdown";

    private static final String OFFICE = "application/vnd.openxmlformats-officedocument.";

    /** What skills hold and the JDK's table lacks, or has only in some versions. */
    private static final Map<String, String> TYPES = Map.ofEntries(
            entry("md", MARKDOWN),
            entry("py", "text/x-python"),
            entry("sh", "application/x-sh"),
            entry("js", "text/javascript"),
            entry("mjs", "text/javascript"),
            entry("ts", "text/x-typescript"),
            entry("css", "text/css"),
            entry("csv", "text/csv"),
            entry("json", "application/json"),
            entry("yaml", "application/yaml"),
            entry("yml", "application/yaml"),
            entry("toml", "application/toml"),
            entry("sql", "application/sql"),
            entry("xsd", "application/xml"),
            entry("webp", "image/webp"),
            entry("ttf", "font/ttf"),
            entry("otf", "font/otf"),
            entry("woff", "font/woff"),
            entry("woff2", "font/woff2"),
            entry("docx", OFFICE + "wordprocessingml.document"),
            entry("xlsx", OFFICE + "spreadsheetml.sheet"),
            entry("pptx", OFFICE + "presentationml.presentation"));

    private FileContents() {}

    /** Returns the media type that a file's extension stands for, if it is a known one. */
    static @Nullable String type(String path) {
        String extension = path.substring(path.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        return TYPES.getOrDefault(extension, URLConnection.guessContentTypeFromName("file." + extension));
    }

    static ResourceContents of(String uri, String path, byte[] bytes) {
        String type = type(path);
        // A PDF can be all ASCII, and is still no text to show.
        String text = "application/pdf".equals(type)
                ? null
                : SkillAgent.exactText(bytes).orElse(null);
        return text != null
                ? TextResourceContents.builder(uri, text)
                        .mimeType(Objects.requireNonNullElse(type, "text/plain"))
                        .build()
                : BlobResourceContents.builder(uri, Base64.getEncoder().encodeToString(bytes))
                        .mimeType(Objects.requireNonNullElse(type, "application/octet-stream"))
                        .build();
    }
}
