package io.skillregistry.shell;

import static java.util.Collections.addAll;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Decides which files a script sees under bubblewrap, and writes that as arguments for {@code bwrap}. */
final class BubblewrapMounts {

    private static final String PROGRAMS = "{bin,sbin,lib,lib32,lib64,libexec,include,share}";

    /** Services are installed in /usr/local/share too, so only what programs look for there is shown. */
    private static final String LOCAL_DATA = "{fonts,perl,perl5,lua,texmf,tessdata,nltk_data,ghostscript,ImageMagick-*,"
            + "poppler,pandoc,proj,gdal,jupyter,locale,terminfo,zoneinfo,ca-certificates,git-core,cmake-*}";

    /** The settings that common programs cannot start without. The rest of /etc may hold the service's secrets. */
    private static final String SETTINGS = "{alternatives,ld.so.cache,os-release,fonts,magic,mime.types,papersize,"
            + "python3*,matplotlibrc,R,java-*,libreoffice,ImageMagick-*,texmf}";

    private static final List<String> NETWORK_SETTINGS = List.of(
            "/etc/resolv.conf",
            "/etc/hosts",
            "/etc/nsswitch.conf",
            "/etc/ssl/certs",
            "/etc/pki/tls/certs",
            "/etc/pki/ca-trust");

    /** Debian's list of standard users, which names nobody of this machine. */
    private static final String STANDARD_USERS = "/usr/share/base-passwd/passwd.master";

    private static final String FALLBACKS = "/run/bin";

    /** The arguments that are the same for every script. */
    final List<String> system = new ArrayList<>();

    private final List<Path> shown = new ArrayList<>();
    private final Set<Path> hidden = new TreeSet<>();

    BubblewrapMounts() {
        this(List.of());
    }

    /** Takes the service's files and folders, beside those that the JVM knows of. */
    BubblewrapMounts(Collection<Path> service) {
        // The whole of /usr would include /usr/src/app and /usr/local/tomcat, where images keep the service.
        Stream.of("/", "/usr").forEach(folder -> show(Path.of(folder), PROGRAMS));
        show(Path.of("/usr/local"), PROGRAMS.replace(",share", ""));
        show(Path.of("/usr/local/share"), LOCAL_DATA);
        show(Path.of("/etc"), SETTINGS);
        show(Path.of("/var/lib"), "{ghostscript,libreoffice,texmf}");
        Stream<Path> known = Stream.of("user.dir", "user.home", "java.io.tmpdir", "java.class.path", "jdk.module.path")
                .flatMap(property -> Stream.of(System.getProperty(property, "").split(File.pathSeparator, -1)))
                .map(Path::of);
        Stream.concat(known, service.stream()).forEach(this::hide);
        add(system, "--ro-bind-try", Path.of(STANDARD_USERS), Path.of("/etc/passwd"));
        // Public skills call "python", which Debian and Ubuntu do not have.
        add(system, "--symlink", Path.of("/usr/bin/python3"), Path.of(FALLBACKS, "python"));
    }

    /** Hides all that is installed with a path among the system's: for /usr/share/app/lib/app.jar, /usr/share/app. */
    void hide(Path own) {
        Path existing = own.toAbsolutePath().normalize();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        try {
            Path real = existing.toRealPath()
                    .resolve(existing.relativize(own.toAbsolutePath().normalize()));
            for (Path folder : shown) {
                if (real.startsWith(folder) && !real.equals(folder)) {
                    hidden.add(folder.resolve(real.getName(folder.getNameCount())));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void show(Path folder, String glob) {
        if (!Files.isDirectory(folder)) {
            return;
        }
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            for (Path entry : entries) {
                if (Files.isSymbolicLink(entry)) {
                    add(system, "--symlink", Files.readSymbolicLink(entry), entry);
                } else {
                    add(system, "--ro-bind-try", entry, entry);
                    shown.add(entry);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Adds a mount or a link. Without --dir, bwrap would make parents that only their owner can enter. */
    private static void add(List<String> arguments, String operation, Path source, Path target) {
        addAll(arguments, "--dir", String.valueOf(target.getParent()), operation, source.toString(), target.toString());
    }

    List<String> arguments(Sandbox.Job job) throws IOException {
        if (shown.stream().anyMatch(job.work()::startsWith)) {
            throw new IOException("Every script could read the working folders, since they are among the system's"
                    + " programs. Set skills.shell.directory to another folder.");
        }
        List<String> arguments = new ArrayList<>(system);
        // These are looked at for each command, because a folder such as the one for uploads is made on first use.
        List<String> covers = new ArrayList<>();
        for (Path own : hidden) {
            if (Files.isDirectory(own)) {
                addAll(arguments, "--tmpfs", own.toString());
                covers.add(own.toString());
            } else if (Files.exists(own)) {
                addAll(arguments, "--ro-bind", "/dev/null", own.toString());
            }
        }
        if (job.network()) {
            NETWORK_SETTINGS.stream().map(Path::of).forEach(path -> add(arguments, "--ro-bind-try", path, path));
        } else {
            add(arguments, "--ro-bind", Host.hostsFile(job), Path.of("/etc/hosts"));
        }
        addAll(arguments, "--proc", "/proc", "--dev", "/dev");
        addAll(arguments, "--perms", "1777", "--size", Long.toString(job.memory()), "--tmpfs", "/dev/shm");
        addAll(arguments, "--ro-bind", job.skills().toString(), Sandbox.SKILLS);
        addAll(arguments, "--bind", job.work().toString(), Sandbox.WORK);
        addAll(arguments, "--bind", job.tmp().toString(), Sandbox.TMP);

        // A script could put a link on the way to a mount below /tmp, and bwrap would follow it for the next command.
        // So the first step of that way is a mount too, which a script can neither write to nor move.
        List<String> ways = job.mounts().stream()
                .filter(mount -> mount.startsWith(Sandbox.TMP) && mount.getNameCount() > 2)
                .map(mount -> "/" + mount.subpath(0, 2))
                .distinct()
                .toList();
        ways.forEach(way -> addAll(arguments, "--tmpfs", way));
        job.mounts().forEach(mount -> add(arguments, "--ro-bind", mount, mount));
        NodePackages.atTheRoot(job.mounts()).forEach((target, source) -> add(arguments, "--ro-bind", source, target));
        Stream.of(covers, ways, List.of("/dev", "/"))
                .flatMap(List::stream)
                .forEach(path -> addAll(arguments, "--remount-ro", path));
        addAll(arguments, "--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin:" + FALLBACKS);
        return arguments;
    }
}
