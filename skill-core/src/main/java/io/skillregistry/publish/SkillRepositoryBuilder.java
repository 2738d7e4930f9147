package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.StateStoreException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Sets up a {@link SkillRepository}. For one thread. A value out of range throws {@link IllegalArgumentException} at once. */
public final class SkillRepositoryBuilder {

    private final List<SkillGate> gates = new ArrayList<>();
    private RepositoryStore store = new FolderStore(Path.of(".san/repository"));
    private boolean review = true;
    private boolean requireEvaluation;
    private boolean separateReleaser;
    private boolean overrideDeployed;
    private Duration pollInterval = Duration.ofSeconds(1);
    private Duration gateTimeout = Duration.ofSeconds(60);
    private UploadLimits limits = UploadLimits.DEFAULT;
    private long tenantQuota = 256 << 20;

    SkillRepositoryBuilder() {}

    /**
     * Keeps the versions in a folder, which the first upload creates. A relative path starts at the working directory.
     * Replicas may share the folder if its mount supports file locks.
     */
    public SkillRepositoryBuilder directory(Path folder) {
        return store(new FolderStore(folder));
    }

    /** Keeps the versions somewhere other than in a folder. */
    public SkillRepositoryBuilder store(RepositoryStore store) {
        this.store = requireNonNull(store);
        return this;
    }

    /** Sets whether an upload waits to be released, as by default, or is released at once. */
    public SkillRepositoryBuilder review(boolean review) {
        this.review = review;
        return this;
    }

    /** Sets whether a version's releaser must be someone other than its publisher. Both must then be known. */
    public SkillRepositoryBuilder separateReleaser(boolean separate) {
        this.separateReleaser = separate;
        return this;
    }

    /** Sets whether staging or a first release needs a passing evaluation by a model, beside the released version. */
    public SkillRepositoryBuilder requireEvaluation(boolean required) {
        this.requireEvaluation = required;
        return this;
    }

    /**
     * Sets whether an upload may take the name of a skill from another root or source, and be served in its place. If not,
     * a skill that is deployed later wins too, whatever its scope, except that a tenant keeps its own upload.
     */
    public SkillRepositoryBuilder overrideDeployed(boolean override) {
        this.overrideDeployed = override;
        return this;
    }

    /** Sets the time between two looks for other replicas' steps; by default one second. */
    public SkillRepositoryBuilder pollInterval(Duration interval) {
        positive("repository.poll-interval", interval.toMillis());
        this.pollInterval = interval;
        return this;
    }

    /** Adds a gate. Gates are asked in the order in which they were added. */
    public SkillRepositoryBuilder addGate(SkillGate gate) {
        gates.add(requireNonNull(gate));
        return this;
    }

    /** Sets how long one gate may take over one skill; by default one minute. */
    public SkillRepositoryBuilder gateTimeout(Duration timeout) {
        positive("repository.gate-timeout", timeout.toMillis());
        this.gateTimeout = timeout;
        return this;
    }

    /** Sets the largest zip, and the most bytes and files that it may unpack to; by default 30 MiB, 30 MiB and 1,000. */
    public SkillRepositoryBuilder uploadLimits(long zipBytes, long unpackedBytes, int files) {
        positive("limits.upload.size", zipBytes);
        positive("limits.upload.unpacked-size", unpackedBytes);
        positive("limits.upload.files", files);
        this.limits = new UploadLimits(zipBytes, unpackedBytes, files, limits.zipCharset());
        return this;
    }

    /** Sets the code page of the file names in a zip that states none, as Explorer's do. By default such a zip is refused. */
    public SkillRepositoryBuilder zipCharset(Charset charset) {
        this.limits =
                new UploadLimits(limits.zipBytes(), limits.unpackedBytes(), limits.files(), requireNonNull(charset));
        return this;
    }

    /**
     * Sets how many bytes all of one tenant's versions may take; by default 256 MiB. Its distinct files count, and 1 KiB
     * for each file of each version. Only a purge frees any.
     */
    public SkillRepositoryBuilder tenantQuota(long bytes) {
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
        if (requireEvaluation && !review) {
            throw new IllegalArgumentException(
                    "skills.repository.require-evaluation needs skills.repository.review=true");
        }
        RepositorySettings settings = new RepositorySettings(
                store,
                review,
                separateReleaser,
                requireEvaluation,
                overrideDeployed,
                pollInterval,
                List.copyOf(gates),
                gateTimeout,
                limits,
                tenantQuota);
        return new SkillRepository(new Replica(settings), "");
    }
}
