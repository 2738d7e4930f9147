package io.skillregistry.shell;

import static io.skillregistry.shell.ScriptEnvironment.quote;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.internal.content.FolderWriter;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.shell.Listing.Entry;
import io.skillregistry.shell.Listing.Kind;
import io.skillregistry.shell.ShellCommand.Limit;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A workspace in a pod, which {@link PodTemplate} describes. The lock is the pod's own, so it holds across replicas. */
final class PodWorkspace implements Workspace {

    /** Each shell names itself, and has the lock if it then sees no other that is alive. So no lock is ever left behind. */
    private static final String LOCK = """
            cd /.control; until [ -p go ]; do sleep 0.02; done; : > lock/$$; held=yes
            for owner in lock/*; do
              if [ ! -d "/proc/${owner#lock/}" ]; then rm -f "$owner" & elif [ "$owner" != lock/$$ ]; then held=; fi
            done
            if [ "$held" ]; then echo > used; read -r shown < stamp; printf 'yes%s' "$shown"; else rm lock/$$; fi 2> /dev/null""";

    /** No path holds "//", so that ends an entry. The service takes back any right that a script took from it. */
    private static final String LIST = """
            { find /workdir /tmp -mindepth 1 '(' -type d ! -perm -700 -o -type f ! -perm -600 ')' -exec chmod u+rwX {} ';'
              find /workdir /tmp -mindepth 1 -exec stat -c '%i %s %f %y %n//' {} + || echo failed; } 2> /dev/null""";

    private static final Pattern ENTRY = Pattern.compile("(?s)(\\d+) (\\d+) (\\p{XDigit}+) ([^/]*) (/.*)");
    private static final Duration WATCH = Duration.ofMillis(200);

    private final Pods pods;
    private final String name;
    private final String id;
    private final PodShell shell;
    private final ShellSettings settings;
    private String shown = "";

    PodWorkspace(Pods pods, String name, String id, PodShell shell) {
        this.pods = pods;
        this.name = name;
        this.id = id;
        this.shell = shell;
        this.settings = pods.settings;
    }

    boolean tryLock() throws IOException {
        String answer = ask(LOCK);
        shown = answer.replaceFirst("^yes", "");
        return !answer.isEmpty();
    }

    /** Runs a step, and if it fails finds out what has become of the pod. */
    String ask(String step) throws IOException {
        try {
            return shell.ask(step);
        } catch (IOException e) {
            throw pods.explain(name, id, e);
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public boolean show(SkillCopy copy) throws IOException {
        if (copy.stamp.equals(shown)) {
            return true;
        }
        Path folder = Files.createDirectory(pods.local.draft());
        try {
            FolderWriter written = copy.writeTo(Files.createDirectory(folder.resolve("skills")), settings.disk())
                    .orElse(null);
            if (written == null) {
                return false;
            }
            // All files travel as one, which the pod cuts up again.
            Path bundle = folder.resolve("bundle");
            StringBuilder unpack = new StringBuilder("(set -e; : > stamp; rm -rf /skills/*\n");
            written.written().stream()
                    .map(path -> Listing.parent(Sandbox.SKILLS + "/" + path))
                    .distinct()
                    .forEach(parent -> unpack.append("mkdir -p " + quote(parent) + "\n"));
            long offset = 0;
            try (OutputStream out = Files.newOutputStream(bundle)) {
                for (String path : written.written()) {
                    long size = Files.copy(folder.resolve("skills").resolve(path), out);
                    unpack.append("tail -c +" + (offset + 1) + " draft 2> /dev/null | head -c " + size + " > "
                            + quote(Sandbox.SKILLS + "/" + path) + "\n");
                    offset += size;
                }
            }
            upload(bundle);
            ask(unpack + "rm draft; find /skills -type f -exec chmod 755 {} +; echo " + copy.stamp + " > stamp)");
            shown = copy.stamp;
            return true;
        } finally {
            Scratch.delete(folder);
        }
    }

    private void upload(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            shell.upload("draft", Files.size(file), in);
        } catch (IOException e) {
            throw pods.explain(name, id, e);
        }
    }

    @Override
    public Sandbox.Exit run(String script, OutputStream output) throws IOException, InterruptedException {
        try {
            // A script that could write to "go" could keep it open, and so outlive its command.
            shell.begin(
                    "printf %s " + quote(script) + " > script; chmod 600 go; exec 4> go; chmod 400 go\n"
                            + "echo run " + settings.disk() / 512 + " " + (settings.processes() + 2)
                            + " >&4; exec 5< out 6< exit\n"
                            + "cat <&5 4>&- 5<&- 6<&- &\n"
                            + "{ read -r code <&6; " + shell.signal("exit $code") + "; } 4>&- 5<&- &\n"
                            + "exec 5<&- 6<&-",
                    output);
            try {
                return watch();
            } finally {
                shell.finish("exec 4>&-; wait");
            }
        } catch (IOException e) {
            throw pods.explain(name, id, e);
        }
    }

    private Sandbox.Exit watch() throws IOException, InterruptedException {
        String measure =
                "set -- $(du -sck /workdir /tmp 2> /dev/null | tail -n 1) $(find /workdir /tmp 2> /dev/null | wc -lc)\n"
                        + shell.signal("used $1 $(($3 * " + Listing.ENTRY_OVERHEAD + " + $4))");
        boolean measuring = false;
        while (true) {
            String[] signal = shell.poll(WATCH).split(" ", -1);
            if (signal[0].equals("exit")) {
                // No code comes if the whole container was killed, as cgroup v2 does for memory.
                int code = signal[1].matches("\\d{1,3}") ? Integer.parseInt(signal[1]) : Execution.KILLED;
                if (code == Execution.KILLED) {
                    pods.checkAlive(name, id);
                }
                return new Sandbox.Exit(code, code == Execution.KILLED ? Limit.MEMORY : null);
            } else if (signal[0].equals("used")) {
                measuring = false;
                if (Long.parseLong(signal[1]) * 1024 > settings.disk() + 3 * Listing.BLOCK
                        || Long.parseLong(signal[2]) > Listing.budgetForNames(settings.disk())) {
                    return new Sandbox.Exit(Execution.KILLED, Limit.DISK);
                }
            } else if (!measuring) {
                measuring = true;
                shell.send(measure);
            }
        }
    }

    @Override
    public boolean isFull() {
        return false;
    }

    @Override
    public void abandon() {
        shell.close();
    }

    @Override
    public Listing list() throws IOException {
        String text = ask(LIST + " | head -c " + Listing.budgetForNames(settings.disk()));
        Listing listing = new Listing(settings.disk());
        // What follows the last whole entry shows that the list was cut, or that find failed.
        int end = text.lastIndexOf("//\n");
        if (text.length() > (end < 0 ? 0 : end + 3)) {
            listing.failed();
        }
        for (String line : text.substring(0, Math.max(0, end)).split("//\n", -1)) {
            Matcher entry = ENTRY.matcher(line);
            if (entry.matches()) {
                int type = Integer.parseInt(entry.group(3), 16) >> 12;
                Kind kind = type == 8 ? Kind.FILE : type == 4 ? Kind.FOLDER : Kind.OTHER;
                String path = new String(entry.group(5).getBytes(ISO_8859_1), UTF_8);
                long inode = Long.parseUnsignedLong(entry.group(1));
                listing.add(
                        path, new Entry(entry.group(5), kind, inode, Long.parseLong(entry.group(2)), entry.group(4)));
            }
        }
        return listing;
    }

    /** Returns a word for the shell that gives an entry's name byte for byte. */
    private static String word(Entry entry) {
        String raw = entry.location().toString();
        if (raw.chars().allMatch(c -> c < 0x80)) {
            return quote(raw);
        }
        StringBuilder octal = new StringBuilder();
        raw.chars().forEach(c -> octal.append(String.format("\\%03o", c)));
        return "\"$(printf '" + octal + "')\"";
    }

    @Override
    public InputStream open(Entry file) throws IOException {
        if (ask("f=" + word(file) + "; [ ! -f \"$f\" ] || [ \"$(readlink -f \"$f\")\" != \"$f\" ] || echo plain")
                .isEmpty()) {
            throw new NoSuchFileException(file.location().toString());
        }
        Path copy = pods.local.draft();
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                shell.require("cat \"$f\"", out);
            }
            return Files.newInputStream(copy);
        } catch (IOException e) {
            throw pods.explain(name, id, e);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    @Override
    public void write(String path, Path draft) throws IOException {
        upload(draft);
        ask("mkdir -p " + quote(Listing.parent(path)) + " && chmod 755 draft && mv -f draft " + quote(path));
    }

    /** A folder that is nested too deep for rm has its subfolders moved up, until none is left. */
    @Override
    public void delete(Collection<Entry> entries) throws IOException {
        StringBuilder step = new StringBuilder("""
                remove() {
                  n=0
                  until rm -rf "$1" 2> /dev/null || [ $n -gt 999 ]; do
                    n=$((n + 1)); find "$1" -mindepth 8 -maxdepth 8 -type d -exec sh -c 'mv "$1" "$0.$$"' "$1/$n" {} \\;
                  done
                }
                """);
        entries.forEach(entry -> step.append("remove " + word(entry) + "; echo\n"));
        if (!entries.isEmpty()) {
            ask(step.toString());
        }
    }

    @Override
    public void truncate(Entry file, long size) throws IOException {
        ask("truncate -s " + size + " " + word(file));
    }

    @Override
    public void close() {
        try {
            shell.send("echo > used; exit");
        } catch (IOException ignored) {
            // The shell has ended already, and the lock with it.
        }
        shell.close();
    }
}
