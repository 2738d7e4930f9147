package io.skillregistry.spring.publish;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code skills.repository.*} properties. Read once, at start-up, which a value out of range fails. */
@ConfigurationProperties("skills.repository")
public class SkillsRepositoryProperties {

    /** Where published versions are kept. */
    public enum Type {
        /** There is no repository. */
        NONE,
        /** In a folder. */
        FILE,
        /** In the application's database. */
        JDBC
    }

    /** Where published versions are kept. With none, the application has no SkillRepository. */
    private Type type = Type.NONE;

    /** Folder of the file repository, from the project folder. */
    private String directory = ".san/repository";

    /** Whether an upload waits to be released. If not, it is released at once. */
    private boolean review = true;

    /** Whether a version must be released by someone other than its publisher. */
    private boolean separateReleaser;

    /** Whether an upload may take the name of a skill that came with the deployment, and be served in its place. */
    private boolean overrideDeployed;

    /** Time between two looks for other replicas' releases. */
    private Duration pollInterval = Duration.ofSeconds(1);

    /** Longest time that one SkillGate may take over one skill, after which the upload is refused. */
    private Duration gateTimeout = Duration.ofSeconds(60);

    /** Most that all of one tenant's versions may take together. */
    private DataSize tenantQuota = DataSize.ofMegabytes(256);

    public Type getType() {
        return type;
    }

    public void setType(Type type) {
        this.type = type;
    }

    public String getDirectory() {
        return directory;
    }

    public void setDirectory(String directory) {
        this.directory = directory;
    }

    public boolean isReview() {
        return review;
    }

    public void setReview(boolean review) {
        this.review = review;
    }

    public boolean isSeparateReleaser() {
        return separateReleaser;
    }

    public void setSeparateReleaser(boolean separateReleaser) {
        this.separateReleaser = separateReleaser;
    }

    public boolean isOverrideDeployed() {
        return overrideDeployed;
    }

    public void setOverrideDeployed(boolean overrideDeployed) {
        this.overrideDeployed = overrideDeployed;
    }

    public Duration getPollInterval() {
        return pollInterval;
    }

    public void setPollInterval(Duration pollInterval) {
        this.pollInterval = pollInterval;
    }

    public Duration getGateTimeout() {
        return gateTimeout;
    }

    public void setGateTimeout(Duration gateTimeout) {
        this.gateTimeout = gateTimeout;
    }

    public DataSize getTenantQuota() {
        return tenantQuota;
    }

    public void setTenantQuota(DataSize tenantQuota) {
        this.tenantQuota = tenantQuota;
    }
}
