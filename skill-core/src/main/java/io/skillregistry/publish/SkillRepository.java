package io.skillregistry.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillView;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.Trial;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.text.Json;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Keeps uploads and reviewed commits as numbered versions that never change, and decides which version of each name is served.
 *
 * <p>Safe for any number of threads and replicas. Each call first reads what other replicas have written. A change is
 * durable, and this replica's registry serves it, before the call returns. Who made it and when comes from the
 * registry's actor and clock. A {@code name} is a full name, spelled exactly.
 *
 * <p>An unknown name throws {@link SkillNotFoundException}, an unknown number or path {@link IllegalArgumentException},
 * a step that is not allowed {@link SkillException}, and a store that fails {@link StateStoreException}.
 */
public final class SkillRepository {

    /** Hears of each step in the history of a version. What it throws is logged, and the step stands. */
    @FunctionalInterface
    public interface Listener {

        /**
         * Is called once for each step. For a step of this replica, it is called on the thread that took the step, after
         * the step has taken effect. For other replicas' steps and those of a git source, it is called in order on a background thread.
         *
         * @param version the version as the step left it, so its {@link SkillVersion#lastStep()} is that step
         * @param remote whether another replica took the step
         */
        void onStep(SkillVersion version, boolean remote);

        /** Is called on a background thread when the log has lost entries, as after a restore. The problem says how. */
        default void onRewound(Problem problem) {}
    }

    private final Replica replica;

    /** The tenant whose skills these are, or {@code ""} for the skills that all share. */
    private final String tenant;

    SkillRepository(Replica replica, String tenant) {
        this.replica = replica;
        this.tenant = tenant;
    }

    /** Starts a repository that reviews each upload, in the folder {@code .san/repository}. */
    public static SkillRepositoryBuilder builder() {
        return new SkillRepositoryBuilder();
    }

    /**
     * Returns the released skills that all share. An upload is in the project scope, and a version from git in that of
     * its source. Add it to one registry, whose actor, clock and limits the repository then uses.
     */
    public SkillSource source() {
        return new ReleasedSource(replica, SkillScope.PROJECT, "");
    }

    /** Returns each tenant's released skills. Add it to the same registry as {@link #source()}. */
    public SkillSource tenantSource() {
        return new ReleasedSource(replica, SkillScope.TENANT, "");
    }

    /**
     * Returns the same calls on one tenant's own skills.
     *
     * @throws IllegalArgumentException if {@link StateScope#tenant} refuses the id
     */
    public SkillRepository forTenant(String tenant) {
        return new SkillRepository(replica, StateScope.tenant(tenant).tenantId().orElseThrow());
    }

    /**
     * Stores every skill of a zip as a new version, or none of them, and returns the versions in the order of their
     * names. If a skill's newest version already has the same content, that version is returned and none is added. The
     * stream is left open.
     *
     * @throws UploadRefusedException with every reason
     */
    public List<SkillVersion> publish(InputStream zip) {
        return publish(upload -> upload.readZip(zip));
    }

    /** Like {@link #publish(InputStream)}, for a folder that is one skill or holds several. */
    public List<SkillVersion> publish(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(folder + " is not a folder. To publish a zip, pass a stream of it.");
        }
        return publish(upload -> upload.readFolder(folder));
    }

    private interface Reading {
        void into(Upload upload) throws IOException;
    }

    private List<SkillVersion> publish(Reading reading) {
        Caller caller = replica.caller(tenant);
        try (Upload upload = new Upload(replica.settings.limits())) {
            reading.into(upload);
            return new Publication(caller, upload).publish();
        } catch (IOException e) {
            throw new SkillException("The upload cannot be read (" + Text.reason(e) + "), so nothing was stored.", e);
        }
    }

    /** Serves a version, and retires the one that was served. Releasing an older number is the roll-back. */
    public SkillVersion release(String name, int number) {
        return review().release(List.of(version(name, number)), true).get(0);
    }

    /**
     * Releases every pending or staged version of a commit, or none of them, and returns those. It is never a roll-back:
     * it refuses if a later version of one of them is released.
     */
    public List<SkillVersion> release(SkillVersion.Origin commit) {
        return review().release(undecided(commit), false);
    }

    /**
     * Serves a version to some tenants or conversations, in place of the released one. It changes the stage of a version
     * that has one, and ends that of any other version of the name. The rules for a release apply.
     */
    public SkillVersion stage(String name, int number, Stage stage) {
        return review().stage(version(name, number), stage);
    }

    /** Ends a name's stage, and returns that version with the status that it had before. */
    public SkillVersion unstage(String name) {
        Optional<SkillVersion> staged = histories().require(name).staged(name);
        return review().unstage(staged.orElseThrow(
                () -> new SkillException("No version of " + Text.quote(name) + " is staged.")));
    }

    /** Like {@link #unstage(String)}, but refuses unless this is still the staged version. */
    public SkillVersion unstage(String name, int number) {
        return review().unstage(version(name, number));
    }

    /**
     * Returns a function that keeps the outcome of an evaluation and its report, such as JSON, in place of the version's
     * earlier ones. It may be called later and on any thread, and acts in the name of the present actor.
     */
    public BiConsumer<SkillVersion.Evaluation, String> evaluationRecorder(String name, int number) {
        Review review = review();
        SkillVersion version = version(name, number);
        return (evaluation, report) -> review.recordEvaluation(version, evaluation, report);
    }

    /** Returns the report of a version's latest evaluation, if it has had one. */
    public Optional<String> evaluationReport(String name, int number) {
        SkillVersion version = version(name, number);
        return version.report()
                .map(report -> new String(replica.files.read(version, "the evaluation", report.file()), UTF_8));
    }

    /** Rejects every pending or staged version of a commit together, and returns those. */
    public List<SkillVersion> reject(SkillVersion.Origin commit, String reason) {
        return review().reject(undecided(commit), reason);
    }

    /** Marks a pending, staged or retired version as one that may never be released. The reason is cut at 2,000 characters. */
    public SkillVersion reject(String name, int number, String reason) {
        return review().reject(List.of(version(name, number)), reason).get(0);
    }

    /** Stops serving a name, also on a stage. Its history stays, and any version that was not rejected can be released again. */
    public void withdraw(String name) {
        review().withdraw(name, null);
    }

    /** Like {@link #withdraw(String)}, but refuses unless this is still the released version. */
    public void withdraw(String name, int number) {
        review().withdraw(name, number);
    }

    /**
     * Deletes a version's files, its evaluation and those that were compared with it for good, from the store and from each replica. Its steps stay in the
     * history. It must be neither released nor staged.
     *
     * @return the other versions that hold one of its files, which therefore stays. On one tenant's repository, it names no
     *     other tenant's.
     */
    public List<SkillVersion> purge(String name, int number) {
        return purge(version(name, number));
    }

    /** Like {@link #purge(String, int)}, for an operator: the version may be any tenant's, and so may those in the result. */
    public List<SkillVersion> purge(SkillVersion version) {
        String owner = version.tenant().orElse("");
        if (!tenant.isEmpty() && !owner.equals(tenant)) {
            throw new IllegalArgumentException("A tenant's repository can purge only that tenant's versions.");
        }
        List<SkillVersion> holders = new Deletion(replica.caller(owner)).purge(version);
        return holders.stream()
                .filter(holder ->
                        tenant.isEmpty() || holder.tenant().orElse(tenant).equals(tenant))
                .toList();
    }

    /** Returns the names that have a history, in order. */
    public List<String> names() {
        return histories().all().stream().map(SkillVersion::name).distinct().toList();
    }

    /** Returns the versions that await review, by name and number. */
    public List<SkillVersion> pending() {
        return versions().stream()
                .filter(version -> version.status() == Status.PENDING)
                .toList();
    }

    /** Returns every version, by name and number. */
    public List<SkillVersion> versions() {
        return histories().all();
    }

    /** Returns every version, the shared ones first and then each tenant's. On one tenant's repository, it gives only that tenant's. */
    public List<SkillVersion> allVersions() {
        replica.log.catchUp();
        return tenant.isEmpty()
                ? replica.log.allVersions().toList()
                : replica.log.histories(tenant).all();
    }

    /** Returns the staged versions, by name. */
    public List<SkillVersion> staged() {
        return histories().allStaged();
    }

    /** Returns the ids of the tenants that have a history, in order. On one tenant's repository, it names no other. */
    public List<String> tenants() {
        replica.log.catchUp();
        return replica.log.tenants().stream()
                .filter(id -> !id.isEmpty() && (tenant.isEmpty() || id.equals(tenant)))
                .toList();
    }

    /** Returns a name's versions, oldest first; none if it was never published. */
    public List<SkillVersion> history(String name) {
        return histories().of(name);
    }

    /** Returns one version. */
    public SkillVersion version(String name, int number) {
        return histories().version(name, number);
    }

    /** Opens one of a version's {@link SkillVersion#files() files}, whatever its status. Close the stream. */
    public InputStream open(String name, int number, String path) {
        SkillVersion version = version(name, number).requireFiles();
        Optional<Manifest.File> file = version.content().files().get(path);
        if (file.isEmpty()) {
            throw new IllegalArgumentException(Text.quote(path) + " is not a file of this version");
        }
        return replica.files.open(version, path, file.get());
    }

    /**
     * Returns the files in which a version differs from the released one, each path with {@code added}, {@code changed} or
     * {@code removed}. If none is released, every file is added.
     */
    public SortedMap<String, String> diff(String name, int number) {
        return Collections.unmodifiableSortedMap(new VersionDiff(replica.files, histories(), name, number).changes());
    }

    /**
     * Returns the same as a unified diff. A binary file is only named, and so is any that would take the text beyond four
     * megabytes. Without {@code io.github.java-diff-utils:java-diff-utils}, each changed file is shown whole.
     */
    public String patch(String name, int number) {
        return new VersionDiff(replica.files, histories(), name, number).patch();
    }

    /**
     * Returns the skill that releasing a version would serve, with the state that it would have. Nothing is served.
     *
     * @throws SkillException if it was purged, or no longer loads
     */
    public Skill preview(String name, int number) {
        Registry registry = replica.registry(Replica.scope(tenant));
        SkillView view = tenant.isEmpty() ? registry : registry.forTenant(tenant);
        return Trial.preview(view, version(name, number).source()).require(name);
    }

    /** Returns a zip of a version, with its folder at the top. Publishing it gives the same digest. Close the stream. */
    public InputStream export(String name, int number) {
        SkillVersion version = version(name, number).requireFiles();
        SkillFiles files = version.content().files();
        // The file loses its name with the folder, and lasts while the stream is open.
        try (Scratch scratch = new Scratch()) {
            Path copy = scratch.folder().resolve("export.zip");
            try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
                for (Map.Entry<String, Manifest.File> file : files.all().entrySet()) {
                    zip.putNextEntry(entry(files.inTree(file.getKey()), version));
                    zip.write(replica.files.read(version, file.getKey(), file.getValue()));
                }
                if (!files.plugin().isEmpty()) {
                    zip.putNextEntry(entry(files.pluginFolder() + "/.claude-plugin/plugin.json", version));
                    zip.write(Json.write(Map.of("name", files.plugin())).getBytes(UTF_8));
                }
            }
            return Files.newInputStream(copy);
        } catch (IOException e) {
            throw new SkillException("The zip cannot be written (" + Text.reason(e) + "). Check java.io.tmpdir.", e);
        }
    }

    private static ZipEntry entry(String path, SkillVersion version) {
        ZipEntry entry = new ZipEntry(path);
        entry.setTime(version.steps().get(0).time().toEpochMilli());
        return entry;
    }

    /** Adds one of any number of listeners. On one tenant's repository, it hears only of that tenant. */
    public Subscription addListener(Listener listener) {
        Listener own = (version, remote) -> {
            if (version.tenant().equals(Optional.of(tenant))) {
                listener.onStep(version, remote);
            }
        };
        return replica.listeners.add(tenant.isEmpty() ? listener : own);
    }

    private Histories histories() {
        return replica.log.latest(tenant);
    }

    private Review review() {
        return new Review(replica.caller(tenant));
    }

    /** Returns the pending and staged versions of a commit. */
    private List<SkillVersion> undecided(SkillVersion.Origin commit) {
        List<SkillVersion> all = versions().stream()
                .filter(version -> version.origin().equals(Optional.of(commit)))
                .toList();
        if (all.isEmpty()) {
            throw new IllegalArgumentException("No version came from the commit " + Text.quote(commit.commit())
                    + " of the source " + Text.quote(commit.source()) + ".");
        }
        return all.stream()
                .filter(version -> version.status() == Status.PENDING || version.status() == Status.STAGED)
                .toList();
    }
}
