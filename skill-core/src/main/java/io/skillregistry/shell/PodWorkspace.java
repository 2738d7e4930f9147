package io.skillregistry.shell;

import static io.skillregistry.shell.PodShell.word;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Pod;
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
import java.util.concurrent.ThreadLocalRandom;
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

    /** Prints "closed" only for a connection that was tried and did not get through. */
    private static final String TRY_THE_API_SERVER = """
            h=$KUBERNETES_SERVICE_HOST p=$KUBERNETES_SERVICE_PORT
            if [ -z "$h" ]; then said="the pod is not told the API server's address"; code=1
            elif command -v bash > /dev/null; then said=$(LC_ALL=C timeout 3 bash -c ': < "/dev/tcp/$0/$1"' "$h" "$p" 2>&1); code=$?
            else case $h in *:*) h="[$h]" ;; esac; said=$(timeout 3 wget -Y off -O /dev/null "http://$h:$p/" 2>&1); code=$?; fi
            case $code:$said in
              0:* | *"server returned"* | *"error getting response"*) echo open ;;
              124:* | 143:* | *"can't connect"* | *"connect: "*) echo closed ;;
              *) echo "$said" ;;
            esac""";

    private static final Pattern ENTRY = Pattern.compile("(?s)(\\d+) (\\d+) (\\p{XDigit}+) ([^/]*) (/.*)");
    private static final Duration WATCH = Duration.ofMillis(200);

    private final Pods pods;
    private final Pod pod;
    private final PodShell shell;
    private final ShellSettings settings;
    private String shown = "";

    PodWorkspace(Pods pods, Pod pod, Duration lifetime) {
        this.pods = pods;
        this.pod = pod;
        this.settings = pods.settings;
        this.shell = new PodShell(pods, pod, lifetime);
    }

    boolean tryLock(Duration patience) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        String answer = shell.ask(LOCK);
        while (answer.isEmpty() && System.nanoTime() - deadline < 0) {
            try {
                // Two shells that try at once both give way, so they must not try again at once.
                Thread.sleep(ThreadLocalRandom.current().nextInt(20, 200));
            } catch (InterruptedException e) {
                throw Host.interrupted("the working folder");
            }
            answer = shell.ask(LOCK);
        }
        shown = answer.replaceFirst("^yes", "");
        return !answer.isEmpty();
    }

    @Override
    public String id() {
        return pod.getMetadata().getUid();
    }

    @Override
    public boolean show(SkillCopy copy) throws IOException {
        if (copy.stamp.equals(shown)) {
            return true;
        }
        Path folder = Files.createDirectory(pods.local.draft());
        try {
            FolderWriter written = copy.writeTo(Files.createDirectory(folder.resolve("skills")), settings.disk)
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
                    .forEach(parent -> unpack.append("mkdir -p " + word(parent) + "\n"));
            long offset = 0;
            try (OutputStream out = Files.newOutputStream(bundle)) {
                for (String path : written.written()) {
                    long size = Files.copy(folder.resolve("skills").resolve(path), out);
                    unpack.append("tail -c +" + (offset + 1) + " draft 2> /dev/null | head -c " + size + " > "
                            + word(Sandbox.SKILLS + "/" + path) + "\n");
                    offset += size;
                }
            }
            shell.upload(bundle, "draft");
            shell.ask(unpack + "rm draft; find /skills -type f -exec chmod 755 {} +; echo " + copy.stamp + " > stamp)");
            shown = copy.stamp;
            return true;
        } finally {
            Scratch.delete(folder);
        }
    }

    @Override
    public Sandbox.Exit run(String script, OutputStream output) throws IOException, InterruptedException {
        shell.sink = output;
        // A script that could write to "go" could keep it open, and so outlive its command.
        shell.send("printf %s " + word(script) + " > script; chmod 600 go; exec 4> go; chmod 400 go\n"
                + "echo run " + settings.disk / 512 + " " + (settings.processes + 2) + " >&4; exec 5< out 6< exit\n"
                + "cat <&5 4>&- 5<&- 6<&- &\n"
                + "{ read -r code <&6; " + shell.signal("exit $code") + "; } 4>&- 5<&- &\n"
                + "exec 5<&- 6<&-");
        try {
            return watch();
        } finally {
            shell.run("exec 4>&-; wait");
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
                    pods.checkAlive(pod);
                }
                return new Sandbox.Exit(code, code == Execution.KILLED ? Limit.MEMORY : null);
            } else if (signal[0].equals("used")) {
                measuring = false;
                if (Long.parseLong(signal[1]) * 1024 > settings.disk + 3 * Listing.BLOCK
                        || Long.parseLong(signal[2]) > Listing.budgetForNames(settings.disk)) {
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

    /** A NetworkPolicy does nothing unless the cluster's network plugin enforces it, so only a try can tell. */
    @Override
    public void afterFirstScript(Entry made) throws IOException {
        String answer =
                settings.network ? "closed" : shell.ask(TRY_THE_API_SERVER).strip();
        if (answer.equals("open")) {
            throw new IOException(
                    "A pod in the namespace " + pod.getMetadata().getNamespace() + " reached the API server,"
                            + " though skills.shell.network is false. Apply the NetworkPolicy in deploy/kubernetes, and use a"
                            + " network plugin that enforces it.");
        } else if (!answer.equals("closed")) {
            throw new IOException("Whether pods have a network could not be tried: " + answer
                    + ". The image needs timeout, and Bash or BusyBox's wget.");
        }
    }

    @Override
    public Listing list() throws IOException {
        String text = shell.ask(LIST + " | head -c " + Listing.budgetForNames(settings.disk));
        Listing listing = new Listing(settings.disk);
        // What follows the last whole entry shows that the list was cut, or that find failed.
        int end = text.lastIndexOf("//\n");
        if (text.length() > (end < 0 ? 0 : end + 3)) {
            listing.failed();
        }
        for (String line : text.substring(0, Math.max(0, end)).split("//\n", -1)) {
            Matcher entry = ENTRY.matcher(line);
            if (entry.matches()) {
                Kind kind = Kind.of(Integer.parseInt(entry.group(3), 16));
                String path = new String(entry.group(5).getBytes(ISO_8859_1), UTF_8);
                long inode = Long.parseUnsignedLong(entry.group(1));
                listing.add(
                        path, new Entry(entry.group(5), kind, inode, Long.parseLong(entry.group(2)), entry.group(4)));
            }
        }
        return listing;
    }

    /** Returns a word for the shell that gives an entry's name byte for byte. */
    private static String name(Entry entry) {
        return ScriptEnvironment.quote(entry.location().toString());
    }

    @Override
    public InputStream open(Entry file) throws IOException {
        // A path that is its own real path has no link in it.
        if (!shell.ask("f=" + name(file) + "; [ ! -f \"$f\" ] || readlink -f \"$f\"")
                .equals(file.location() + "\n")) {
            throw new NoSuchFileException(file.location().toString());
        }
        Path copy = pods.local.draft();
        try (OutputStream out = Files.newOutputStream(copy)) {
            shell.sink = out;
            shell.run("cat \"$f\"");
            return Files.newInputStream(copy);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    @Override
    public void write(String path, Path draft) throws IOException {
        shell.upload(draft, "draft");
        shell.ask("mkdir -p " + word(Listing.parent(path)) + " && chmod 755 draft && mv -f draft " + word(path));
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
        entries.forEach(entry -> step.append("remove " + name(entry) + "; echo\n"));
        if (!entries.isEmpty()) {
            shell.ask(step.toString());
        }
    }

    @Override
    public void truncate(Entry file, long size) throws IOException {
        shell.ask("truncate -s " + size + " " + name(file));
    }

    @Override
    public void close() {
        shell.close();
    }
}
