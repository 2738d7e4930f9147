package io.skillregistry.spring.console;

import io.skillregistry.Problem;
import io.skillregistry.RegistryStatus;
import io.skillregistry.SkillView;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.publish.SkillVersion;
import io.skillregistry.spring.internal.Descriptions;
import io.skillregistry.spring.internal.SkillOperations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** How the registry is doing: its counts, its problems and its sources. */
record StatusRoutes(SkillOperations skills, @Nullable SkillRepository repository) {

    void addTo(RouterFunctions.Builder api) {
        api.GET("/status", this::status);
        api.GET(
                "/problems",
                request -> Http.json(problems(request, true).stream()
                        .map(Descriptions::problem)
                        .toList()));
        api.GET(
                "/problems/page",
                request -> Http.page(
                        request, problems(request, Http.text(request, "notes").equals("true")), Descriptions::problem));
        api.GET("/sources", request -> sources());
        api.POST("/reload", request -> {
            skills.registry().reload();
            return sources();
        });
    }

    /** The problems are the errors and warnings. */
    private ServerResponse status(ServerRequest request) {
        SkillView view = skills.view(Http.tenant(request));
        int active = view.listActive().size();
        Optional<String> tenant = Optional.ofNullable(Http.tenant(request));
        List<SkillVersion> waiting = repository == null ? List.of() : VersionRoutes.queue(repository.allVersions());
        long pending = waiting.stream()
                .filter(version -> version.status() == SkillVersion.Status.PENDING
                        && version.tenant().equals(tenant))
                .count();

        return Http.json(Map.of(
                "skills",
                view.count(),
                "active",
                active,
                "enabled",
                view.listEnabled().size() - active,
                "problems",
                problems(request, false).size(),
                "pending",
                pending,
                "waiting",
                waiting.size(),
                "tenants",
                repository == null ? List.of() : repository.tenants()));
    }

    private List<Problem> problems(ServerRequest request, boolean notes) {
        return skills.view(Http.tenant(request)).problems().stream()
                .filter(problem -> notes || problem.severity() != Problem.Severity.INFO)
                .toList();
    }

    private ServerResponse sources() {
        RegistryStatus status = skills.registry().status();
        return Http.json(Map.of(
                "lastScan",
                status.lastReload().toString(),
                "sources",
                status.sources(),
                "failures",
                status.failures()));
    }
}
