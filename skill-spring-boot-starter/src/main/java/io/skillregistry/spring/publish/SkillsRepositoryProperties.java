package io.skillregistry.spring.publish;

import java.nio.charset.Charset;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code skills.repository.*} properties. They are read once, and a value out of range fails start-up.
 *
 * @param type Where published versions are kept. With none, the application has no SkillRepository.
 * @param directory Folder of the file repository, from the project folder.
 * @param review Whether an upload waits to be released. If not, it is released at once.
 * @param separateReleaser Whether a version must be released by someone other than its publisher.
 * @param requireEvaluation Whether a version must pass an evaluation with a model before it is staged or first released.
 * @param overrideDeployed Whether an upload may take the name of a skill that came with the deployment, and be served in
 *     its place.
 * @param pollInterval Time between two looks for other replicas' releases.
 * @param gateTimeout Longest time that one SkillGate may take over one skill, after which the upload is refused.
 * @param tenantQuota Most that all of one tenant's versions may take together.
 * @param zipCharset Code page of the file names in a zip that states none. By default such a zip is refused.
 */
@ConfigurationProperties("skills.repository")
record SkillsRepositoryProperties(
        @DefaultValue("none") Type type,
        @DefaultValue(".san/repository") String directory,
        @DefaultValue("true") boolean review,
        boolean separateReleaser,
        boolean requireEvaluation,
        boolean overrideDeployed,
        @DefaultValue("1s") Duration pollInterval,
        @DefaultValue("60s") Duration gateTimeout,
        @DefaultValue("256MB") DataSize tenantQuota,
        @Nullable Charset zipCharset) {

    /** Where published versions are kept. */
    enum Type {
        /** There is no repository. */
        NONE,
        /** In a folder. */
        FILE,
        /** In the application's database. */
        JDBC
    }
}
