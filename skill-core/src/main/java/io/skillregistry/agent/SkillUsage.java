package io.skillregistry.agent;

import io.skillregistry.shell.MadeFile;
import io.skillregistry.shell.ShellCommand;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one request was offered and used, which answers "which skills, at which content, shaped this reply?". Immutable.
 * It is a class and not a record because it may gain members.
 */
public final class SkillUsage {

    /** Who asked for a skill. */
    public enum Trigger {
        /** A person, by a slash command. */
        USER,
        /** The model, by a tool call. */
        MODEL,
        /** The application, for one request. */
        APPLICATION
    }

    /**
     * A skill whose instructions the model was sent.
     *
     * @param digest the skill's digest, which covers the instructions that were sent; {@code ""} if one of its other
     *     files could not be read
     * @param version what the skill's source calls that content, or {@code ""}
     * @param carried whether it was loaded in an earlier turn of the conversation
     */
    public record Use(String name, String digest, String version, Trigger trigger, boolean carried) {}

    /** A file that the model was sent, with the full name and the digest of the skill that it was read through. */
    public record FileRead(String skill, String digest, String path) {}

    private final List<String> offered;
    private final List<Use> skills;
    private final Map<String, String> staged;
    private final List<FileRead> filesRead;
    private final List<ShellCommand.Result> commands;
    private final List<MadeFile> filesMade;

    private final boolean workingFolderLost;

    private SkillUsage(Recorder recorder) {
        this.offered = List.copyOf(recorder.offered);
        this.skills = List.copyOf(recorder.skills.values());
        this.staged = recorder.staged;
        this.filesRead = List.copyOf(recorder.filesRead);
        this.commands = List.copyOf(recorder.commands);
        this.filesMade = recorder.filesMade.get();
        this.workingFolderLost = recorder.workingFolderLost;
    }

    /** Returns the full names of the skills that the model saw in its list or in a search result. */
    public List<String> offered() {
        return offered;
    }

    /** Returns the skills that were used. One that was sent with two different contents is here twice. */
    public List<Use> skills() {
        return skills;
    }

    /** Returns the staged versions that the request had in place of the released ones, by full name, whether or not it used them. */
    public Map<String, String> staged() {
        return staged;
    }

    /** Returns the files that were read, each once, however many pages it took. */
    public List<FileRead> filesRead() {
        return filesRead;
    }

    /** Returns the commands that the model gave to the sandbox, with what came of each, in the order that they ended. */
    public List<ShellCommand.Result> commands() {
        return commands;
    }

    /** Returns the files that those commands made or changed in the working folder, sorted by path. */
    public List<MadeFile> filesMade() {
        return filesMade;
    }

    /**
     * Returns the results for the user: those of the files made that are in {@code /workdir/outputs}. Their content is
     * current during the turn, and frozen at its end.
     */
    public List<MadeFile> outputs() {
        return filesMade.stream().filter(MadeFile::isOutput).toList();
    }

    /** Returns whether the conversation's working folder was gone or on another replica, so that its files are missing. */
    public boolean workingFolderLost() {
        return workingFolderLost;
    }

    @Override
    public String toString() {
        return "SkillUsage[offered=" + offered.size() + ", skills=" + skills + ", filesRead=" + filesRead
                + ", commands=" + commands.size() + ", filesMade=" + filesMade.size() + "]";
    }

    /** Collects the usage while a turn runs. Safe for any number of threads. */
    static final class Recorder {

        private final Set<String> offered = new LinkedHashSet<>();
        private Map<String, String> staged = Map.of();
        private final Map<List<String>, Use> skills = new LinkedHashMap<>();
        private final List<FileRead> filesRead = new ArrayList<>();
        private final List<ShellCommand.Result> commands = new ArrayList<>();
        private Supplier<List<MadeFile>> filesMade = List::of;
        private boolean workingFolderLost;

        /** A stream asks for the usage at every token, so it is copied only after a change. */
        private @Nullable SkillUsage snapshot;

        synchronized void offered(List<String> fullNames) {
            snapshot = null;
            offered.addAll(fullNames);
        }

        synchronized void staged(Map<String, String> versions) {
            snapshot = null;
            staged = versions;
        }

        synchronized void used(Use use) {
            snapshot = null;
            skills.putIfAbsent(List.of(use.name(), use.digest()), use);
        }

        synchronized void read(FileRead file) {
            if (!filesRead.contains(file)) {
                snapshot = null;
                filesRead.add(file);
            }
        }

        synchronized void ran(ShellCommand.Result command, Supplier<List<MadeFile>> madeSoFar) {
            commands.add(command);
            changedFiles(madeSoFar);
        }

        synchronized void changedFiles(Supplier<List<MadeFile>> madeSoFar) {
            snapshot = null;
            filesMade = madeSoFar;
        }

        synchronized void lostWorkingFolder() {
            snapshot = null;
            workingFolderLost = true;
        }

        synchronized SkillUsage soFar() {
            snapshot = snapshot != null ? snapshot : new SkillUsage(this);
            return snapshot;
        }
    }
}
