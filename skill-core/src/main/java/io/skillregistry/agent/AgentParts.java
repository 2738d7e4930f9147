package io.skillregistry.agent;

import io.skillregistry.Skill;
import io.skillregistry.TenantEraser;
import io.skillregistry.shell.SkillShell;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an agent attaches to its registry, so that an eraser and a reviewer find it without being handed every agent. */
final class AgentParts implements TenantEraser.Part {

    private final LoadedSkills store;
    private final @Nullable SkillShell shell;
    private final List<TiedTool> tiedTools;

    AgentParts(LoadedSkills store, @Nullable SkillShell shell, List<TiedTool> tiedTools) {
        this.store = store;
        this.shell = shell;
        this.tiedTools = tiedTools;
    }

    @Override
    public List<String> erase(String tenant) {
        if (shell != null) {
            shell.deleteTenant(tenant);
        }
        return store.eraseTenant(tenant)
                ? List.of()
                : List.of("Its conversations in the LoadedSkills store, which does not implement eraseTenant.");
    }

    Stream<String> toolsOf(Skill skill) {
        return Stream.concat(
                tiedTools.stream()
                        .filter(tied -> TiedTool.fits(tied.pattern(), skill))
                        .map(tied -> tied.tool().name()),
                shell != null && shell.allows(skill) ? Stream.of("Bash") : Stream.empty());
    }
}
