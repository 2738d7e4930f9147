package io.skillregistry.agent;

import io.skillregistry.SkillView;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one request, for an adapter. They have the same names and meaning in every framework. A value of the
 * wrong type throws {@link IllegalArgumentException}.
 */
public record TurnParameters(Map<String, ? extends @Nullable Object> values) {

    public static final String ENABLED = "skills.enabled";
    public static final String TENANT = "skills.tenant";
    public static final String VIEW = "skills.view";
    public static final String LOAD = "skills.load";
    public static final String FILES = "skills.files";
    public static final String TOOLS = "skills.tools";
    public static final String USAGE = "skills.usage";
    public static final String SKILL = "skills.skill";

    /** The parameters that a caller sets. The others are the adapter's output. */
    public static final List<String> SET_BY_CALLER = List.of(ENABLED, TENANT, VIEW, LOAD, FILES, TOOLS);

    public boolean isEnabled() {
        return flag(ENABLED).orElse(true);
    }

    /** Returns whether the model can call tools, if the request says. */
    public Optional<Boolean> toolCalls() {
        return flag(TOOLS);
    }

    /** Takes the words that Spring's properties do. Any other value is refused, because a guess could mean "on". */
    private Optional<Boolean> flag(String name) {
        return Optional.ofNullable(values.get(name))
                .map(value -> switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
                    case "true", "yes", "on", "1" -> true;
                    case "false", "no", "off", "0" -> false;
                    default -> throw wrong(name, "true or false");
                });
    }

    public Optional<String> tenant() {
        Object tenant = values.get(TENANT);
        if (tenant instanceof CharSequence || tenant instanceof Number || tenant instanceof UUID) {
            return Optional.of(tenant.toString());
        }
        if (values.containsKey(TENANT)) {
            throw wrong(TENANT, "a string, a number or a UUID");
        }
        return Optional.empty();
    }

    /**
     * Returns the views that each narrow the skills: those under keys that extend {@link #VIEW} with a dot, in the order
     * of the keys, and then its own.
     */
    public List<SkillView> views() {
        return Stream.concat(
                        values.keySet().stream()
                                .filter(key -> key.startsWith(VIEW + "."))
                                .sorted(),
                        Stream.of(VIEW))
                .filter(key -> values.get(key) != null)
                .map(key -> {
                    if (values.get(key) instanceof SkillView view) {
                        return view;
                    }
                    throw wrong(VIEW, "a SkillView");
                })
                .distinct()
                .toList();
    }

    /** Loads the skills that the application asks for, and adds its files.
     *
     * @param otherContents opens a kind of file content that only a framework knows, or gives null
     */
    public void loadInto(Turn turn, Function<Object, @Nullable Callable<InputStream>> otherContents) {
        load(turn, values.get(LOAD));
        Object files = values.get(FILES);
        if (files instanceof Map<?, ?> byName) {
            byName.forEach((name, content) -> turn.file(String.valueOf(name), opener(content, otherContents)));
        } else if (files != null) {
            throw wrong(FILES, "a map from file names to contents");
        }
    }

    private static Callable<InputStream> opener(
            @Nullable Object content, Function<Object, @Nullable Callable<InputStream>> others) {
        if (content instanceof byte[] bytes) {
            return () -> new ByteArrayInputStream(bytes);
        } else if (content instanceof Path path) {
            return () -> Files.newInputStream(path);
        }
        return Optional.ofNullable(content == null ? null : others.apply(content))
                .orElseThrow(() -> wrong(
                        FILES,
                        "a map whose values are each a byte[], a Path, or with Spring a Resource or a MultipartFile"));
    }

    private static void load(Turn turn, @Nullable Object skills) {
        if (skills instanceof Map<?, ?> withArguments) {
            withArguments.forEach(
                    (name, arguments) -> turn.load(String.valueOf(name), Objects.toString(arguments, "")));
        } else if (skills instanceof Collection<?> names) {
            names.forEach(name -> load(turn, name));
        } else if (skills instanceof CharSequence name) {
            turn.load(name.toString(), "");
        } else if (skills != null) {
            throw wrong(LOAD, "a skill's name, a list of names, or a map from names to arguments");
        }
    }

    private static IllegalArgumentException wrong(String name, String expected) {
        return new IllegalArgumentException("The parameter " + name + " must be " + expected);
    }
}
