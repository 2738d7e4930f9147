package io.skillregistry.sample;

import io.skillregistry.Problem;
import io.skillregistry.Registry;
import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillView;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.shell.SkillShell;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** How the registry is doing: its counts, its problems and its sources. */
@RestController
@RequestMapping("/api")
class StatusController {

    /** The problems are the errors and warnings, and the pending are the uploads that await review. */
    record Status(
            int skills, int active, int enabled, int problems, int pending, List<String> tenants, boolean shell) {}

    record Sources(String lastScan, Map<String, Map<String, String>> sources, Map<String, String> failures) {}

    private final Registry registry;
    private final Tenants tenants;
    private final SkillRepository repository;
    private final boolean shell;

    StatusController(Registry registry, Tenants tenants, SkillRepository repository, ObjectProvider<SkillShell> shell) {
        this.registry = registry;
        this.tenants = tenants;
        this.repository = repository;
        this.shell = shell.getIfAvailable() != null;
    }

    @GetMapping("/status")
    Status status(@RequestParam @Nullable String tenant) {
        SkillView view = tenants.view(tenant);
        int active = view.listActive().size();
        return new Status(
                view.count(),
                active,
                view.listEnabled().size() - active,
                problemsOf(view, false).size(),
                tenants.repository(tenant).pending().size(),
                repository.tenants(),
                shell);
    }

    @GetMapping("/problems")
    List<Trouble> problems(@RequestParam @Nullable String tenant) {
        return tenants.view(tenant).problems().stream().map(Trouble::of).toList();
    }

    @GetMapping("/problems/page")
    Page<Trouble> problemPage(
            @RequestParam(defaultValue = "false") boolean notes,
            @RequestParam(defaultValue = "50") int limit,
            @RequestParam @Nullable String tenant) {
        return Page.of(problemsOf(tenants.view(tenant), notes), limit, Trouble::of);
    }

    private static List<Problem> problemsOf(SkillView view, boolean notes) {
        return view.problems().stream()
                .filter(problem -> notes || problem.severity() != Problem.Severity.INFO)
                .toList();
    }

    @GetMapping("/sources")
    Sources sources() {
        RegistryStatus status = registry.status();
        return new Sources(status.lastReload().toString(), status.sources(), status.failures());
    }

    @PostMapping("/reload")
    Sources reload() {
        registry.reload();
        return sources();
    }
}
