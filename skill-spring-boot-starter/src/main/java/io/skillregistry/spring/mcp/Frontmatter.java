package io.skillregistry.spring.mcp;

import io.skillregistry.agent.SkillAgent;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Reads a frontmatter as a client will: with no repair, and typed by YAML 1.2's core schema. The registry's own reading
 * keeps values as text, and SnakeYAML's types are those of YAML 1.1, in which {@code no} is a boolean.
 */
final class Frontmatter {

    private static final Pattern BLOCK = Pattern.compile("(?s)---[ \\t]*+\\r?\\n(.*?\\n)---[ \\t]*+(?:\\r?\\n|\\z)");
    private static final Pattern INTEGER = Pattern.compile("[-+]?+\\d++");
    private static final Pattern OTHER_BASE = Pattern.compile("0o[0-7]++|0x\\p{XDigit}++");
    private static final Pattern FLOAT = Pattern.compile("[-+]?+(?:\\.\\d++|\\d++(?:\\.\\d*+)?)(?:[eE][-+]?+\\d++)?");
    private static final Pattern NOT_FINITE = Pattern.compile("[-+]?\\.(?:inf|Inf|INF)|\\.(?:nan|NaN|NAN)");
    private static final Tag UNTYPED = new Tag("?");
    private static final int MAX_DEPTH = 64;

    /** The characters that may still be written out. A few aliases can stand for gigabytes. */
    private int budget = 1 << 20;

    private Frontmatter() {}

    static Map<String, @Nullable Object> of(byte[] skillFile) throws UnfitSkill {
        Matcher block = BLOCK.matcher(SkillAgent.exactText(skillFile).orElse(""));
        if (block.lookingAt() && compose(block.group(1)) instanceof MappingNode keys) {
            return new Frontmatter().map(keys, 1);
        }
        throw new UnfitSkill(
                1,
                "SKILL.md does not start with a frontmatter. Put 'name:' and 'description:' between two --- lines at"
                        + " the top, and save it as UTF-8 with no byte order mark.");
    }

    private static @Nullable Node compose(String yaml) throws UnfitSkill {
        // Some SnakeYAML releases overrun their buffer when a read fills it and ends in the middle of an emoji.
        StringReader shortReads = new StringReader(yaml) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                return super.read(buffer, offset, Math.min(length, 256));
            }
        };
        Resolver noTypes = new Resolver() {
            @Override
            public Tag resolve(NodeId kind, String value, boolean plain) {
                return kind == NodeId.scalar && plain ? UNTYPED : super.resolve(kind, value, plain);
            }
        };
        LoaderOptions options = new LoaderOptions();
        try {
            return new Composer(new ParserImpl(new StreamReader(shortReads), options), noTypes, options)
                    .getSingleNode();
        } catch (YAMLException | IllegalArgumentException e) {
            throw unfit(
                    e instanceof MarkedYAMLException marked ? marked.getProblemMark() : null,
                    "is not valid YAML. Check the indents, and put values with special characters in quotes.");
        }
    }

    private Map<String, @Nullable Object> map(MappingNode node, int depth) throws UnfitSkill {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (NodeTuple entry : node.getValue()) {
            String key = String.valueOf(value(entry.getKeyNode(), depth));
            if (!(entry.getKeyNode() instanceof ScalarNode) || entries.containsKey(key)) {
                throw unfit(entry.getKeyNode().getStartMark(), "has a key that is repeated or not text. Remove it.");
            }
            entries.put(key, value(entry.getValueNode(), depth));
        }
        return entries;
    }

    private @Nullable Object value(Node node, int depth) throws UnfitSkill {
        budget -= node instanceof ScalarNode scalar ? scalar.getValue().length() + 1 : 1;
        if (budget < 0 || depth > MAX_DEPTH) {
            throw unfit(node.getStartMark(), "is too large with its aliases written out. Remove them.");
        }
        if (node instanceof MappingNode mapping) {
            return map(mapping, depth + 1);
        }
        if (node instanceof SequenceNode sequence) {
            List<@Nullable Object> items = new ArrayList<>();
            for (Node item : sequence.getValue()) {
                items.add(value(item, depth + 1));
            }
            return items;
        }
        String text = SkillAgent.visible(((ScalarNode) node).getValue());
        if (node.getTag().equals(Tag.STR)) {
            return text;
        }
        if (node.getTag().equals(UNTYPED) && !NOT_FINITE.matcher(text).matches()) {
            Object typed = typed(text);
            if (!(typed instanceof Double number && number.isInfinite())) {
                return typed;
            }
        }
        throw unfit(node.getStartMark(), "has a tag, or a number that JSON cannot hold. Put the value in quotes.");
    }

    private static @Nullable Object typed(String text) {
        if (INTEGER.matcher(text).matches()) {
            return new BigInteger(text);
        }
        if (OTHER_BASE.matcher(text).matches()) {
            return new BigInteger(text.substring(2), text.charAt(1) == 'x' ? 16 : 8);
        }
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> null;
            case "true", "True", "TRUE" -> true;
            case "false", "False", "FALSE" -> false;
            default -> FLOAT.matcher(text).matches() ? Double.valueOf(text) : text;
        };
    }

    /** A mark counts from 0, and from below the opening {@code ---}. */
    private static UnfitSkill unfit(@Nullable Mark mark, String fault) {
        return new UnfitSkill(mark == null ? 1 : mark.getLine() + 2, "The frontmatter " + fault);
    }
}
