package io.skillregistry.internal.text;

import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** Reads JSON as people save it, and writes it. Jackson's classes load only when a first JSON file turns up. */
public final class Json {

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            // A skill's name is a key, and whatever was stored must open again. Callers bound the whole text.
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private Json() {}

    /** Returns a parser, for a caller that needs the place of each value. */
    public static JsonParser parser(String text) {
        return FACTORY.createParser(ObjectReadContext.empty(), text.toCharArray());
    }

    /** Returns the line, counted from 1, on which the text went wrong. */
    public static int line(JacksonException failure) {
        return failure.getLocation() == null
                ? 1
                : Math.max(1, failure.getLocation().getLineNr());
    }

    /** Returns Jackson's message without its advice on parser features, which the file's author cannot act on. */
    public static String reason(JacksonException failure) {
        return Text.oneLine(String.valueOf(failure.getOriginalMessage())
                .replaceFirst("(?s) \\((not recognized|start marker).*", ""));
    }

    /**
     * Reads one JSON value. Text with nothing in it gives a missing node.
     *
     * @throws JacksonException if it is not JSON; {@link #line} and {@link #reason} explain that to the file's author
     */
    public static JsonNode readTree(String text) {
        return Databind.MAPPER.readTree(text);
    }

    /** Writes maps, lists and plain values as Go and JavaScript do with an indent of two spaces. */
    public static String write(Object value) {
        return Databind.INDENTED.writeValueAsString(value);
    }

    /** Writes maps, lists and plain values on one line. */
    public static String writeLine(Object value) {
        return Databind.MAPPER.writeValueAsString(value);
    }

    /** A class of its own, so that code which needs only a parser does not wait for databind to load. */
    private static final class Databind {
        static final JsonMapper MAPPER = JsonMapper.builder(FACTORY).build();
        static final ObjectWriter INDENTED = MAPPER.writer()
                .with(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                                .withObjectEmptySeparator(""))
                        .withObjectIndenter(new DefaultIndenter("  ", "\n")));
    }
}
