package io.skillregistry.publish;

import io.skillregistry.internal.upload.UploadLimits;
import java.time.Duration;
import java.util.List;

/** What a {@link SkillRepository.Builder} decided. */
record Options(
        RepositoryStore store,
        boolean review,
        boolean separateReleaser,
        boolean overrideDeployed,
        Duration pollInterval,
        List<SkillGate> gates,
        Duration gateTimeout,
        UploadLimits limits,
        long tenantQuota) {}
