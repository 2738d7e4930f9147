package io.skillregistry.spring.ai;

import io.skillregistry.Registry;
import io.skillregistry.spring.internal.LoadedSkills;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;

/** What every request of one advisor shares. */
record Setup(
        Registry registry,
        @Nullable SkillAudienceResolver resolver,
        List<TurnTool.Tie> ties,
        LoadedSkills store,
        ApplicationEventPublisher events,
        boolean slashCommands,
        int carryOverBudget) {}
