package io.skillregistry.shell;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.Subscription;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.text.Text;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link SkillShell}. */
final class ShellEngine implements SkillShell {

    private static final Duration CLEAN_UP_INTERVAL = Duration.ofSeconds(1);

    final Sandbox sandbox;
    final ShellSettings settings;
    final WorkingFolders folders;
    final Semaphore running;

    private final Subscription cleaner;
    private volatile boolean closed;

    ShellEngine(Sandbox sandbox, ShellSettings settings, Clock clock) {
        this.sandbox = sandbox;
        this.settings = settings;
        this.running = new Semaphore(settings.commands(), true);
        this.folders = new WorkingFolders(settings, clock);
        Poll poll = new Poll("clean-up of working folders", CLEAN_UP_INTERVAL, 1, clock);
        this.cleaner = poll.repeat(Host.WORKERS, "skill-shell-cleaner", false, () -> {
            folders.cleanUp();
            poll.succeeded();
        });
    }

    @Override
    public boolean allows(Skill skill) {
        return (skill.scope() == SkillScope.TENANT ? settings.tenantSkills() : settings.skills())
                .stream().anyMatch(pattern -> pattern.matches(skill.fullName()));
    }

    @Override
    public List<String> warnings(List<Skill> skills) {
        if (settings.skills().isEmpty() && settings.tenantSkills().isEmpty()) {
            return List.of("No skill may run commands. Name some in skills.shell.skills.");
        }
        return settings.skills().stream()
                .filter(pattern -> skills.stream().map(Skill::fullName).noneMatch(pattern::matches))
                .map(pattern -> "The pattern " + Text.quote(pattern.pattern())
                        + " in skills.shell.skills matches no skill. Use a full name, with * for any text.")
                .toList();
    }

    @Override
    public String directory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.pathOf(skill);
    }

    @Override
    public String pluginDirectory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.topOf(skill);
    }

    @Override
    public String description() {
        return "Each command starts anew in the working folder " + Sandbox.WORK + ", which holds the user's files. Save"
                + " the files that the user should get there. Only it and " + Sandbox.TMP + " can be written, and their"
                + " files stay for later commands, but no process, variable or cd does. A command is stopped after "
                + settings.timeout().toMillis() / 1000.0 + " s."
                + (settings.network() ? "" : " There is no network, so nothing can be installed.");
    }

    @Override
    public ShellSession session(@Nullable String tenant, @Nullable String conversation) {
        return new ShellSession(this, tenant, conversation);
    }

    @Override
    public void delete(@Nullable String tenant, String conversation) {
        folders.delete(key(tenant, conversation));
    }

    @Override
    public void deleteTenant(String tenant) {
        folders.deleteAll(key -> key.get(0).equals(Optional.of(tenant)));
    }

    @Override
    public void close() {
        closed = true;
        cleaner.close();
        folders.close();
    }

    boolean isClosed() {
        return closed;
    }

    static List<Object> key(@Nullable String tenant, Object conversation) {
        return List.of(Optional.ofNullable(tenant), conversation);
    }

    Optional<String> refusal(ShellCommand command) {
        try {
            return settings.listeners().stream()
                    .flatMap(listener -> listener.refusal(command).stream())
                    .findFirst();
        } catch (RuntimeException e) {
            Host.LOG.log(System.Logger.Level.WARNING, "A listener failed to check a command, so it is refused.", e);
            return Optional.of("It could not be checked.");
        }
    }

    void report(ShellCommand.Result result) {
        for (ShellListener listener : settings.listeners()) {
            try {
                listener.onResult(result);
            } catch (RuntimeException e) {
                Host.LOG.log(System.Logger.Level.WARNING, "A listener for commands failed; the request goes on.", e);
            }
        }
    }

    /** Returns a command with its whole environment in front, so that it is the same in every sandbox. */
    String script(List<Skill> inForce, String command) {
        Skill latest = inForce.get(inForce.size() - 1);
        StringBuilder path = new StringBuilder();
        settings.mounts().stream()
                .map(mount -> mount.resolve("bin"))
                .filter(Files::isDirectory)
                .forEach(bin -> path.append(bin).append(':'));
        // Numeric libraries would start a thread for each of the machine's cores, and so meet the limits.
        return "export HOME=" + Sandbox.TMP + " USER=nobody LANG=C.UTF-8 PYTHONUNBUFFERED=1 OMP_NUM_THREADS=2"
                + " PATH=" + quote(path.toString()) + "\"$PATH\""
                + " CLAUDE_SKILL_DIR=" + quote(directory(latest))
                + " CLAUDE_PLUGIN_ROOT=" + quote(pluginDirectory(latest))
                + "\n" + command;
    }

    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
