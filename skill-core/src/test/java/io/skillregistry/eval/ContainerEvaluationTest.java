package io.skillregistry.eval;

import io.skillregistry.shell.Programs;
import io.skillregistry.shell.SkillShell;

class ContainerEvaluationTest extends SandboxEvaluationTest {

    @Override
    SkillShell.Builder sandbox() {
        return SkillShell.builder().sandbox(Programs.container());
    }
}
