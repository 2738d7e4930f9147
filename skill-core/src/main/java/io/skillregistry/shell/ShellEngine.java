package io.skillregistry.shell;

import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.Subscription;
import io.skillregistry.internal.runtime.Poll;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.Workspaces.Owner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link SkillShell}. */
final class ShellEngine implements SkillShell {

    final ShellSettings settings;
    final ScriptEnvironment environment;
    final CommandSlots slots;
    final Workspaces workspaces;

    /** This machine's folders. They hold drafts and the copies of outputs, even if the workspaces are elsewhere. */
    final WorkingFolders folders;

    /** For each open request, the folder with the copies of its outputs, and its working folder. Neither is evicted. */
    final Map<Owner, Owner> requests = new ConcurrentHashMap<>();

    private final List<Subscription> cleaners = new ArrayList<>();
    private volatile boolean closed;

    ShellEngine(ShellSettings settings) {
        this.settings = settings;
        this.environment = new ScriptEnvironment(settings);
        this.slots = new CommandSlots(settings.commands);
        this.folders = new WorkingFolders(settings, key -> requests.containsKey(key) || requests.containsValue(key));
        if (settings.cluster == null) {
            this.workspaces = folders;
        } else {
            this.workspaces = new Pods(settings.cluster, settings, folders, requests.values());
            keepClean(workspaces, "pods", Duration.ofMinutes(1));
        }
        keepClean(folders, "working folders", Duration.ofSeconds(1));
    }

    private void keepClean(Workspaces place, String what, Duration interval) {
        Poll poll = new Poll("clean-up of " + what, interval, 1, settings.clock);
        cleaners.add(poll.repeat(Host.WORKERS, "skill-shell-cleaner", false, () -> {
            try {
                place.cleanUp();
                poll.succeeded();
            } catch (IOException e) {
                poll.failed(String.valueOf(e.getMessage()), e);
            }
        }));
    }

    @Override
    public boolean allows(Skill skill) {
        return skill.scope() == SkillScope.TENANT
                ? settings.tenantSkills.stream().anyMatch(pattern -> pattern.matches(skill.fullName()))
                : settings.skills.stream().map(NamePattern::pattern).anyMatch(skill::isGrantedBy);
    }

    @Override
    public List<String> warnings(List<Skill> skills) {
        if (settings.skills.isEmpty() && settings.tenantSkills.isEmpty()) {
            return List.of("No skill may run commands. Name some in skills.shell.skills.");
        }
        Stream<String> unused = settings.skills.stream()
                .filter(pattern -> skills.stream().map(Skill::fullName).noneMatch(pattern::matches))
                .map(pattern -> "The pattern " + Text.quote(pattern.pattern())
                        + " in skills.shell.skills matches no skill. Use a full name, with * for any text.");
        Stream<String> withheld = skills.stream()
                .filter(skill -> settings.skills.stream().anyMatch(pattern -> pattern.matches(skill.fullName()))
                        && !allows(skill))
                .flatMap(skill -> skill.definition().whyNoGrants().stream());
        return Stream.concat(unused, withheld).toList();
    }

    @Override
    public String directory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.Place.of(skill).folder();
    }

    @Override
    public String pluginDirectory(Skill skill) {
        return Sandbox.SKILLS + "/" + SkillCopy.Place.of(skill).top();
    }

    @Override
    public String description() {
        return "Each command starts anew in the working folder " + Sandbox.WORK + ", which holds the user's files. Save"
                + " the results that the user should get in " + Sandbox.OUTPUTS + ", and nothing else there. Only "
                + Sandbox.WORK + " and " + Sandbox.TMP + " can be written, and their"
                + " files stay for later commands, but no process, variable or cd does. A command is stopped after "
                + settings.timeout.toMillis() / 1000.0 + " s."
                + (settings.network ? "" : " There is no network, so nothing can be installed.");
    }

    @Override
    public ShellSession session(@Nullable String tenant, @Nullable String conversation) {
        return new ShellSession(this, tenant, conversation);
    }

    @Override
    public long imageSize() {
        return settings.imageSize;
    }

    @Override
    public void delete(@Nullable String tenant, String conversation) {
        try {
            folders.deleteAll(key -> Objects.equals(tenant, key.tenant()) && conversation.equals(key.conversation()));
            workspaces.delete(new Owner(tenant, conversation, ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public void deleteTenant(String tenant) {
        try {
            folders.deleteTenant(tenant);
            workspaces.deleteTenant(tenant);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        closed = true;
        cleaners.forEach(Subscription::close);
        logFailure(folders::close);
    }

    boolean isClosed() {
        return closed;
    }

    interface CleanUp {
        void run() throws IOException;
    }

    static void logFailure(CleanUp work) {
        try {
            work.run();
        } catch (IOException e) {
            Host.LOG.log(System.Logger.Level.WARNING, "Cannot clean up after scripts. " + e.getMessage(), e);
        }
    }

    Optional<String> refusal(ShellCommand command) {
        try {
            return settings.listeners.stream()
                    .flatMap(listener -> listener.refusal(command).stream())
                    .findFirst();
        } catch (RuntimeException e) {
            Host.LOG.log(System.Logger.Level.WARNING, "A listener failed to check a command, so it is refused.", e);
            return Optional.of("It could not be checked.");
        }
    }

    void report(ShellCommand.Result result) {
        for (ShellListener listener : settings.listeners) {
            try {
                listener.onResult(result);
            } catch (RuntimeException e) {
                Host.LOG.log(System.Logger.Level.WARNING, "A listener for commands failed; the request goes on.", e);
            }
        }
    }
}
