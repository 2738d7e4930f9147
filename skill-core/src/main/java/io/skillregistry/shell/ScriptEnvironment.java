package io.skillregistry.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.skillregistry.Skill;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes what comes before each command, so that its surroundings are the same in every sandbox. */
final class ScriptEnvironment {

    /**
     * Where agents keep skills: anywhere in the home folder, as in {@code ~/.openclaw/workspace/skills/scan}, or in the
     * project's folder, as in {@code .claude/skills/scan} and {@code skills/scan}.
     */
    private static final Pattern AGENT_FOLDER = Pattern.compile("""
            (?: ( ~/ | HOME[}"]{0,2}/ ) | (?<![\\w.]) (?=\\.[a-z]) | (?<![\\w./~-]) (?:\\./)? (?=skills/) )
            ( (?: \\.?\\w[\\w.-]{0,60} [}"]{0,2} / ){0,6}? skills?/ )
            ( \\w[\\w.-]{0,100} (?: /\\w[\\w.-]{0,100} )? )""", Pattern.COMMENTS);

    private static final Pattern TEXT_FILE = Pattern.compile("(?i).*\\.(?:md|(?:ba)?sh|py|[cm]?js|ts)");
    private static final int LONGEST_TEXT = 256 << 10;

    /** A virtual environment hides the system's packages, so Python is told of both, with the environment's first. */
    static final String PYTHON_FOLDERS = "import os, site, sys; print(':'.join(filter(os.path.isdir,"
            + " site.getsitepackages() + site.getsitepackages([sys.base_prefix]))))";

    /** What {@link #PYTHON_FOLDERS} printed in the sandbox. */
    volatile String pythonPath = "";

    private final ShellSettings settings;

    /** The agents' folders that recent skills name, by the skills' digests. */
    private final Map<String, Set<String>> agentFolders = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Set<String>> eldest) {
            return size() > 256;
        }
    });

    ScriptEnvironment(ShellSettings settings) {
        this.settings = settings;
    }

    String script(SkillCopy skills, String command) throws IOException {
        List<Path> nodeFolders = NodePackages.folders(settings.mounts);
        SkillCopy.Place latest = skills.places.get(skills.places.size() - 1);
        // Numeric libraries would start a thread for each of the machine's cores, and so meet the limits.
        StringBuilder script = new StringBuilder("export HOME=" + Sandbox.TMP
                + " USER=nobody LANG=C.UTF-8 PYTHONUNBUFFERED=1 OMP_NUM_THREADS=2 CODEX_HOME=" + Sandbox.TMP + "/.codex"
                + " CLAUDE_PROJECT_DIR=" + Sandbox.WORK
                + " CLAUDE_SKILL_DIR=" + quote(Sandbox.SKILLS + "/" + latest.folder())
                + " CLAUDE_PLUGIN_ROOT=" + quote(Sandbox.SKILLS + "/" + latest.top()));
        settings.environment.forEach((name, value) -> script.append(" " + name + "=" + quote(value)));
        script.append("\n[ -d " + Sandbox.OUTPUTS + " ] || mkdir " + Sandbox.OUTPUTS + " 2>/dev/null\n");
        Stream<Path> programs = Stream.concat(
                settings.mounts.stream().map(mount -> mount.resolve("bin")),
                nodeFolders.stream().map(folder -> folder.resolve(".bin")));
        prepend(script, "PATH", programs.filter(Files::isDirectory).map(Path::toString));
        prepend(script, "NODE_PATH", nodeFolders.stream().map(Path::toString));
        prepend(script, "PYTHONPATH", Stream.of(pythonPath));
        for (SkillCopy.Place place : skills.places) {
            Skill skill = place.skill();
            Set<String> links = new TreeSet<>(agentFolders(skill, skills.digests.getOrDefault(skill.fullName(), "")));
            findAgentFolders(skill, command, links);
            String folder = Sandbox.SKILLS + "/" + place.folder();
            for (String link : links) {
                link(script, link, folder);
                link(script, Listing.parent(link) + "/_shared", Listing.parent(folder) + "/_shared");
            }
        }
        return script + command;
    }

    /** Links to a folder if that exists, but never in place of the conversation's own files. */
    private static void link(StringBuilder script, String link, String folder) {
        script.append("""
                [ ! -d %2$s ] || [ %1$s -ef %2$s ] || { [ -e %1$s ] && [ ! -L %1$s ]; } || \
                { mkdir -p %3$s && ln -sfn %2$s %1$s; } 2>/dev/null
                """.formatted(link, quote(folder), Listing.parent(link)));
    }

    private static void prepend(StringBuilder script, String variable, Stream<String> folders) {
        String path = folders.collect(Collectors.joining(":"));
        if (!path.isEmpty()) {
            script.append("export " + variable + "=" + quote(path) + "\"${" + variable + ":+:$" + variable + "}\"\n");
        }
    }

    /** Returns the paths at which a skill's instructions and scripts expect the skill to be installed. */
    private Set<String> agentFolders(Skill skill, String digest) throws IOException {
        String key = digest + skill.fullName();
        Set<String> known = agentFolders.get(key);
        if (known != null) {
            return known;
        }
        List<String> files = new ArrayList<>(List.of("SKILL.md"));
        files.addAll(skill.files());
        Set<String> found = new TreeSet<>();
        for (String file : files) {
            if (file.startsWith("scripts/") || TEXT_FILE.matcher(file).matches()) {
                try (InputStream in = skill.open(file)) {
                    findAgentFolders(skill, new String(in.readNBytes(LONGEST_TEXT), ISO_8859_1), found);
                }
            }
        }
        agentFolders.put(key, found);
        return found;
    }

    private static void findAgentFolders(Skill skill, String text, Set<String> found) {
        List<String> names = List.of(skill.name(), skill.definition().folder().name());
        String expanded = text.replace("$CODEX_HOME", "~/.codex").replace("${CODEX_HOME}", "~/.codex");
        AGENT_FOLDER.matcher(expanded).results().forEach(match -> {
            String folder = "/" + match.group(2).replaceAll("[}\"]", "");
            // A user's project may have skills/scan too, so that counts only on the way to one of the skill's files.
            boolean isAmbiguous = match.group(1) == null && folder.equals("/skills/");
            // The skill may lie in a folder for its kind, as in skills/security/scan.
            int below = match.start(3);
            for (String step : match.group(3).split("/", -1)) {
                below += step.length() + 1;
                if (names.contains(step)
                        && found.size() < 32
                        && (!isAmbiguous || namesAnEntry(skill, expanded, below))) {
                    found.add(Sandbox.TMP + folder + step);
                    if (match.group(1) == null) {
                        found.add(Sandbox.WORK + folder + step);
                    }
                    break;
                }
                folder += step + "/";
            }
        });
    }

    /** Returns whether the text goes on with a file or folder at the skill's top, other than SKILL.md. */
    private static boolean namesAnEntry(Skill skill, String text, int at) {
        return text.startsWith("/", at - 1)
                && skill.files().stream().anyMatch(file -> text.startsWith(file.split("/", 2)[0], at));
    }

    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
