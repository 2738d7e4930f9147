package io.skillregistry.internal.load;

import io.skillregistry.Problem;
import io.skillregistry.internal.content.DiskNode;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What {@code enabledPlugins} in the agents' settings files says at one moment. */
public record PluginSwitches(Map<String, Switch> switches, List<Problem> problems) {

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
    }

    private void guess(JsonFile.Damaged damage, PluginSwitches before) {
        Switch off = new Switch(false, damage.file.location());
        before.switches.forEach((key, value) -> switches.compute(key, (same, now) -> value.equals(off) ? off : now));
        Pattern.compile("\"([^\"\\n]{1,256}+)\"\\s*+:?\\s*+(?i:f)")
                .matcher(damage.text)
                .results()
                .forEach(key -> switches.put(key.group(1), off));
        problems.add(damage.problem(Problem.Severity.WARNING, "it can turn plugins off but not on"));
    }

    /** Returns whether a file sets any switch. */
    public boolean isSetIn(URI file) {
        return switches.values().stream().anyMatch(value -> value.file().equals(file));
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
}
