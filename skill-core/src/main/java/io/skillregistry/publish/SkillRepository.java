package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.SkillException;
import io.skillregistry.SkillNotFoundException;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import io.skillregistry.Subscription;
import io.skillregistry.internal.registry.ApiAccess;
import io.skillregistry.internal.text.Text;
import io.skillregistry.internal.upload.FileInfo;
import io.skillregistry.internal.upload.Upload;
import io.skillregistry.internal.upload.UploadLimits;
import io.skillregistry.publish.LogEntry.Change;
import io.skillregistry.publish.SkillVersion.Action;
import io.skillregistry.publish.SkillVersion.Status;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Takes uploaded skills as numbered versions that never change, and decides which version of each name is served.
 *
 * <p>Safe for any number of threads and replicas. Each call first reads what other replicas have written. A change is
 * durable, and this replica's registry serves it, before the call returns. Who made it and when comes from the
 * registry's actor and clock. A {@code name} is a full name, spelled exactly.
 *
 * <p>An unknown name throws {@link SkillNotFoundException}, an unknown number or path {@link IllegalArgumentException},
 * a step that is not allowed {@link SkillException}, and a store that fails {@link StateStoreException}.
 */
public final class SkillRepository {

    /** Hears of each step, for every tenant. What it throws is logged, and the step stands. */
    @FunctionalInterface
    public interface Listener {

        /**
         * Is told of the step that is the version's {@link SkillVersion#lastStep() last}. A step of this replica is told
         * on the thread that took it, once it has taken effect. Other replicas' steps are {@code remote}, and are told in
         * order on a background thread as they are read.
         */
        void onStep(SkillVersion version, boolean remote);
    }

    private static final int MAX_REASON = 2000;

    private final Serving serving;
    private final String tenant;

    private SkillRepository(Serving serving, String tenant) {
        this.serving = serving;
        this.tenant = tenant;
    }

    /** Starts a repository that reviews each upload, in the folder {@code .san/repository}. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the released skills that all share, in the project scope. Add it to one registry. */
    public SkillSource source() {
        return new ReleasedSource(serving, SkillScope.PROJECT, "");
    }

    /** Returns each tenant's released skills. Add it to the same registry as {@link #source()}. */
    public SkillSource tenantSource() {
        return new ReleasedSource(serving, SkillScope.TENANT, "");
    }

    /**
     * Returns the same calls on one tenant's own skills.
     *
     * @throws IllegalArgumentException if {@link StateScope#tenant} refuses the id
     */
    public SkillRepository forTenant(String tenant) {
        return new SkillRepository(serving, StateScope.tenant(tenant).tenantId().orElseThrow());
    }

    /**
     * Stores every skill of a zip as a new version, or none of them, and returns the versions by name. A skill whose
     * newest version has the same content gives that version. The stream is left open.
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
        Rules rules = rules();
        try (Upload upload = new Upload(serving.options().limits())) {
            reading.into(upload);
            return new Publication(serving, rules, upload, actor()).publish();
        } catch (IOException e) {
            throw new SkillException("The upload cannot be read (" + Text.reason(e) + "), so nothing was stored.", e);
        }
    }

    /** Serves a version, and retires the one that was served. Releasing an older number is the roll-back. */
    public SkillVersion release(String name, int number) {
        Rules rules = rules();
        String actor = actor();
        Optional<String> taken = rules.checkName(name);
        serving.files().verify(version(name, number));
        return change(name, number, true, histories -> {
            SkillVersion version = find(histories, name, number);
            if (version.status() == Status.RELEASED) {
                return List.of();
            }
            taken.or(() -> rules.checkRelease(version, actor))
                    .or(() -> rules.checkCount(histories, List.of(name)))
                    .ifPresent(why -> refuse("release", version, why));
            return List.of(Change.of(Action.RELEASED, version, ""));
        });
    }

    /** Marks a pending or retired version as one that may never be released. The reason is cut at 2,000 characters. */
    public SkillVersion reject(String name, int number, String reason) {
        String why = Text.cutWithNote(reason, MAX_REASON);
        return change(name, number, false, histories -> {
            SkillVersion version = find(histories, name, number);
            if (version.status() == Status.RELEASED) {
                refuse("reject", version, "It is released. First withdraw the skill, or release another version.");
            }
            return version.status() == Status.REJECTED ? List.of() : List.of(Change.of(Action.REJECTED, version, why));
        });
    }

    /** Serves no version of a name. Its history stays, and any version that was not rejected can be released again. */
    public void withdraw(String name) {
        change(
                name,
                1,
                true,
                histories -> histories.released(name).stream()
                        .map(version -> Change.of(Action.WITHDRAWN, version, ""))
                        .toList());
    }

    private SkillVersion change(String name, int number, boolean served, Function<Histories, List<Change>> decide) {
        RepositoryLog.Written<SkillVersion> written = serving.log()
                .write(
                        tenant,
                        actor(),
                        serving.registry(tenant).settings().clock().instant(),
                        decide,
                        histories -> find(histories, name, number));
        serving.afterWrite(tenant, written.steps(), served);
        return written.result();
    }

    private static void refuse(String verb, SkillVersion version, String why) {
        throw new SkillException(
                "Cannot " + verb + " version " + version.number() + " of " + Text.quote(version.name()) + ". " + why);
    }

    /** Returns the names that have a history, in order. */
    public List<String> names() {
        return histories().all().stream().map(SkillVersion::name).distinct().toList();
    }

    /** Returns the versions that await review, by name and number. */
    public List<SkillVersion> pending() {
        return histories().withStatus(Status.PENDING);
    }

    /** Returns the ids of the tenants that have a history, in order. On one tenant's repository, it names no other. */
    public List<String> tenants() {
        serving.log().catchUp();
        return serving.log().tenants().stream()
                .filter(id -> !id.isEmpty() && (tenant.isEmpty() || id.equals(tenant)))
                .sorted()
                .toList();
    }

    /** Returns a name's versions, oldest first; none if it was never published. */
    public List<SkillVersion> history(String name) {
        return histories().of(name);
    }

    /** Returns one version. */
    public SkillVersion version(String name, int number) {
        return find(histories(), name, number);
    }

    /** Opens one of a version's {@link SkillVersion#files() files}, whatever its status. */
    public InputStream open(String name, int number, String path) {
        return new ByteArrayInputStream(serving.files().read(version(name, number), path));
    }

    /**
     * Returns the files in which a version differs from the released one, each path with {@code added}, {@code changed}
     * or {@code removed}. If none is released, every file is added.
     */
    public SortedMap<String, String> diff(String name, int number) {
        Histories histories = histories();
        Map<String, FileInfo> before = histories
                .released(name)
                .<Map<String, FileInfo>>map(released -> released.content().files())
                .orElse(Map.of());
        SortedMap<String, String> differences = new TreeMap<>();
        before.keySet().forEach(path -> differences.put(path, "removed"));
        find(histories, name, number)
                .content()
                .files()
                .forEach((path, file) -> differences.compute(
                        path, (key, old) -> old == null ? "added" : file.equals(before.get(path)) ? null : "changed"));
        return Collections.unmodifiableSortedMap(differences);
    }

    /** Returns a zip of a version, with its folder at the top. Publishing it gives the same digest. */
    public InputStream export(String name, int number) {
        SkillVersion version = version(name, number);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (String path : version.files()) {
                ZipEntry entry = new ZipEntry(version.content().folder() + "/" + path);
                entry.setTime(version.steps().get(0).time().toEpochMilli());
                zip.putNextEntry(entry);
                zip.write(serving.files().read(version, path));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    /** Adds one of any number of listeners. On one tenant's repository, it hears only of that tenant. */
    public Subscription addListener(Listener listener) {
        return serving.addListener((version, remote) -> {
            if (tenant.isEmpty() || version.tenant().equals(Optional.of(tenant))) {
                listener.onStep(version, remote);
            }
        });
    }

    private Histories histories() {
        serving.log().catchUp();
        return serving.log().histories(tenant);
    }

    private static SkillVersion find(Histories histories, String name, int number) {
        List<SkillVersion> history = histories.of(name);
        if (history.isEmpty()) {
            throw ApiAccess.get().notFound(name, List.of());
        }
        if (number < 1 || number > history.size()) {
            throw new IllegalArgumentException(
                    Text.quote(name) + " has the versions 1 to " + history.size() + ", and no version " + number + ".");
        }
        return history.get(number - 1);
    }

    private Rules rules() {
        return new Rules(serving.options(), serving.registry(tenant), tenant);
    }

    private String actor() {
        return Objects.requireNonNullElse(
                serving.registry(tenant).settings().actor().get(), "");
    }

    /** Sets up a repository. For one thread. A value out of range throws {@link IllegalArgumentException} at once. */
    public static final class Builder {

        private final List<SkillGate> gates = new ArrayList<>();
        private RepositoryStore store = new FolderStore(Path.of(".san/repository"));
        private boolean review = true;
        private boolean separateReleaser;
        private boolean overrideDeployed;
        private Duration pollInterval = Duration.ofSeconds(1);
        private Duration gateTimeout = Duration.ofSeconds(60);
        private UploadLimits limits = UploadLimits.DEFAULT;
        private long tenantQuota = 256 << 20;

        private Builder() {
            // This installs ApiAccess, which a repository needs even if no registry has been built yet.
            Registry.builder();
        }

        /** Keeps the versions in a folder, which the first upload creates. A relative path starts at the working directory. */
        public Builder directory(Path folder) {
            return store(new FolderStore(folder));
        }

        /** Keeps the versions somewhere other than in a folder. */
        public Builder store(RepositoryStore store) {
            this.store = requireNonNull(store);
            return this;
        }

        /** Sets whether an upload waits to be released, as by default, or is released at once. */
        public Builder review(boolean review) {
            this.review = review;
            return this;
        }

        /** Sets whether a version's releaser must be someone other than its publisher. Both must then be known. */
        public Builder separateReleaser(boolean separate) {
            this.separateReleaser = separate;
            return this;
        }

        /** Sets whether an upload may take the name of a skill from another root or source, and be served in its place. */
        public Builder overrideDeployed(boolean override) {
            this.overrideDeployed = override;
            return this;
        }

        /** Sets the time between two looks for other replicas' steps; by default one second. */
        public Builder pollInterval(Duration interval) {
            positive("repository.poll-interval", interval.toMillis());
            this.pollInterval = interval;
            return this;
        }

        /** Adds a gate. Gates are asked in the order in which they were added. */
        public Builder addGate(SkillGate gate) {
            gates.add(requireNonNull(gate));
            return this;
        }

        /** Sets how long one gate may take over one skill; by default one minute. */
        public Builder gateTimeout(Duration timeout) {
            positive("repository.gate-timeout", timeout.toMillis());
            this.gateTimeout = timeout;
            return this;
        }

        /** Sets the largest zip, and the most bytes and files that it may unpack to; by default 30 MiB, 30 MiB and 1,000. */
        public Builder uploadLimits(long zipBytes, long unpackedBytes, int files) {
            positive("limits.upload.size", zipBytes);
            positive("limits.upload.unpacked-size", unpackedBytes);
            positive("limits.upload.files", files);
            this.limits = new UploadLimits(zipBytes, unpackedBytes, files);
            return this;
        }

        /** Sets how many bytes all of one tenant's versions may take; by default 256 MiB. */
        public Builder tenantQuota(long bytes) {
            positive("repository.tenant-quota", bytes);
            this.tenantQuota = bytes;
            return this;
        }

        private static void positive(String setting, long value) {
            if (value <= 0) {
                throw new IllegalArgumentException("skills." + setting + " must be above zero");
            }
        }

        /**
         * Reads the histories. It creates no file, and its threads start and end with the registry that serves it.
         *
         * @throws StateStoreException if the store cannot be read
         */
        public SkillRepository build() {
            if (separateReleaser && !review) {
                throw new IllegalArgumentException(
                        "skills.repository.separate-releaser needs skills.repository.review=true");
            }
            return new SkillRepository(
                    new Serving(new Options(
                            store,
                            review,
                            separateReleaser,
                            overrideDeployed,
                            pollInterval,
                            List.copyOf(gates),
                            gateTimeout,
                            limits,
                            tenantQuota)),
                    "");
        }
    }
}
