package io.skillregistry.publish;

import io.skillregistry.SkillSource;
import java.time.Duration;
import java.util.List;

/** The values that a {@link SkillRepositoryBuilder} was given. */
record RepositorySettings(
        RepositoryStore store,
        boolean review,
        boolean separateReleaser,
        boolean requireEvaluation,
        boolean overrideDeployed,
        Duration pollInterval,
        List<SkillGate> gates,
        Duration gateTimeout,
        UploadLimits limits,
        long tenantQuota) {

    /** Returns where released versions stand among the registry's roots. */
    SkillSource.Precedence precedence() {
        return overrideDeployed ? SkillSource.Precedence.FIRST : SkillSource.Precedence.LAST;
    }
}
