package io.skillregistry.internal.parse;

import io.skillregistry.internal.text.DecodedText;
import java.util.ArrayList;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a skill's {@code agents/openai.yaml}, where Codex keeps what Claude Code calls {@code disable-model-invocation}. */
public final class CodexPolicy {

    public static final String FILE = "agents/openai.yaml";

    /** The key counts at any indent, so that a slip there does not show the skill to a model. */
    private static final Pattern NOT_ALLOWED = Pattern.compile(
            "(?imd)^[^#\\n]*?(?:^|[{,])[ \\t]*+[\"']?allow.?implicit[\\w-]*+[\"']?+(?![ \\t]*+:\\s++[\"']?(?:true|yes|on|1)\\b)");

    private CodexPolicy() {}

    /** Returns the header with the file's policy applied. */
    public static Header apply(Header header, byte[] file, ParseLimits limits) {
        if (file.length > limits.frontmatterBytes()) {
            return unknown(header, "it is larger than skills.limits.frontmatter-size");
        }
        String yaml = DecodedText.of(file).text();
        try {
            Map<String, Field> fields = YamlReader.read(yaml, 1, limits, new ArrayList<>());
            Field policy = fields.get("policy");
            if (NOT_ALLOWED.matcher(yaml).find()) {
                return header.keptFromModel(null);
            }
            if (yaml.isBlank() || (policy != null && !(policy.value() instanceof Map))) {
                return unknown(header, yaml.isBlank() ? "it is empty" : "'policy' has no keys");
            }
            return header;
        } catch (Unreadable e) {
            return unknown(header, "line " + e.note().line() + " is not valid YAML");
        }
    }

    /** Returns the header of a skill whose policy cannot be read, and so may forbid the model to pick it. */
    public static Header unknown(Header header, String why) {
        return header.keptFromModel(Note.warning(
                0,
                FILE + " cannot be read (" + why
                        + "), so the skill is kept from the model. Correct or remove that file."));
    }
}
