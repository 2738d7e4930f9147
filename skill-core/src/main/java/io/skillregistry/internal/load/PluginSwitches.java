package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.StateStoreException;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.state.OffSwitches;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What {@code enabledPlugins} and {@code skillOverrides} in the agents' settings files say at one moment. */
public record PluginSwitches(Map<String, Switch> switches, List<Problem> problems) {

    /** A skill has these two switches, whose keys end with its name. No plugin's key starts so. */
    private static final String SKILL = "\0skill:";

    private static final String MODEL = "\0model:";

    public static final PluginSwitches NONE = new PluginSwitches(Map.of(), List.of());

    /** One key's value, and the file that set it. */
    record Switch(boolean on, URI file) {}

    /** Reads the files again. A later file wins, and a damaged one still turns off what it turned off or seems to. */
    public PluginSwitches reread(List<Path> files) {
        PluginSwitches now = new PluginSwitches(new HashMap<>(), new ArrayList<>());
        for (Path path : files) {
            Node file = new DiskNode(path);
            try {
                if (file.isPresent()) {
                    now.take(JsonFile.readObject(file));
                }
            } catch (JsonFile.Damaged e) {
                now.guess(e, this);
            } catch (IOException e) {
                now.guess(new JsonFile.Damaged(file, "", 0, "cannot be read (" + Text.reason(e) + ")"), this);
            }
        }
        return now;
    }

    private void take(JsonFile file) {
        for (Map.Entry<String, JsonNode> plugin :
                file.json().path("enabledPlugins").properties()) {
            // Claude Code also takes a list of versions, which means on.
            boolean on = plugin.getValue().isArray() || plugin.getValue().asBoolean(false);
            switches.put(plugin.getKey(), new Switch(on, file.file().location()));
        }
        for (Map.Entry<String, JsonNode> skill :
                file.json().path("skillOverrides").properties()) {
            // Any value that is not known counts as off.
            String value = skill.getValue().isValueNode()
                    ? skill.getValue().asString().strip().toLowerCase(Locale.ROOT)
                    : "";
            boolean forModel = value.matches("on|true|name-only");
            switches.put(
                    SKILL + OffSwitches.key(skill.getKey()),
                    new Switch(
                            forModel || value.equals("user-invocable-only"),
                            file.file().location()));
            switches.put(
                    MODEL + OffSwitches.key(skill.getKey()),
                    new Switch(forModel, file.file().location()));
        }
    }

    private void guess(JsonFile.Damaged damage, PluginSwitches before) {
        Switch off = new Switch(false, damage.file.location());
        before.switches.forEach((key, value) -> switches.compute(key, (same, now) -> value.equals(off) ? off : now));
        Pattern.compile("\"([^\"\\n]{1,256}+)\"\\s*+:?\\s*+(?i:f)")
                .matcher(damage.text)
                .results()
                .forEach(key -> switches.put(key.group(1), off));
        Pattern.compile("\"([^\"\\n]{1,256}+)\"\\s*+:?\\s*+\"?(?i:(off)|user-inv)")
                .matcher(damage.text)
                .results()
                .forEach(key ->
                        switches.put((key.group(2) != null ? SKILL : MODEL) + OffSwitches.key(key.group(1)), off));
        problems.add(damage.problem(Problem.Severity.WARNING, "it can turn plugins and skills off but not on"));
    }

    /** Returns whether a file sets any switch. */
    public boolean isSetIn(URI file) {
        return switches.entrySet().stream()
                .anyMatch(each -> !each.getKey().startsWith("\0")
                        && each.getValue().file().equals(file));
    }

    /** Returns a note that says where the plugin is turned off; empty if it is on. */
    public Optional<Problem> whyOff(Plugin plugin) {
        return plugin.switchKeys().stream()
                .map(switches::get)
                .filter(Objects::nonNull)
                .findFirst()
                .filter(value -> !value.on())
                .map(off -> Problem.of(
                        Problem.Severity.INFO,
                        off.file(),
                        0,
                        "'enabledPlugins' turns the plugin " + Text.quote(plugin.name())
                                + " off. Set it to true to load it."));
    }

    /** Refuses to start with a file that has been emptied, since nothing says what it turned off. */
    public static void requireNotEmptied(List<Path> files) {
        for (Path file : files) {
            try {
                if (Files.isRegularFile(file)
                        && Files.size(file) < 4096
                        && DecodedText.of(Files.readAllBytes(file))
                                .text()
                                .replace('\0', ' ')
                                .isBlank()) {
                    throw new StateStoreException(
                            file
                                    + ": The settings file is empty, so the plugins and skills that it turned off would come back on. Restore it, or delete it.",
                            null);
                }
            } catch (IOException ignored) {
                // The load reports it.
            }
        }
    }

    public boolean isSet() {
        return !switches.isEmpty();
    }

    public boolean turnsOff(String fullName) {
        Switch value = switches.get(SKILL + OffSwitches.key(fullName));
        return value != null && !value.on();
    }

    boolean turnsOff(Definition skill) {
        return offIn(SKILL, skill) != null;
    }

    /** Returns whether only a user may invoke the skill. */
    public boolean keepsFromModel(Definition skill) {
        return offIn(MODEL, skill) != null;
    }

    /** Returns a note that says where the skill is held back, if it is. */
    Optional<Problem> whyOff(Definition skill) {
        return Optional.ofNullable(offIn(MODEL, skill))
                .map(file -> Problem.of(
                        Problem.Severity.INFO,
                        file,
                        0,
                        "'skillOverrides' holds the skill " + Text.quote(skill.fullName())
                                + " back, whatever its state. Set it to \"on\" to lift that."));
    }

    private @Nullable URI offIn(String kind, Definition skill) {
        return switches.isEmpty()
                ? null
                : Stream.concat(
                                Stream.of(skill.fullName(), SkillLayers.folderName(skill)),
                                skill.parsed().earlierNames.stream())
                        .map(name -> switches.get(kind + OffSwitches.key(name)))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .filter(value -> !value.on())
                        .map(Switch::file)
                        .orElse(null);
    }
}
