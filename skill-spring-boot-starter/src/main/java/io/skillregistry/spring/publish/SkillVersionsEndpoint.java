package io.skillregistry.spring.publish;

import io.skillregistry.spring.internal.Actors;
import io.skillregistry.spring.internal.EndpointResponses;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * The {@code skillversions} web endpoint: read-only, and not exposed, until the application says otherwise. Safe for any
 * number of threads. An unknown name is a 404, a bad value a 400, a step that is not allowed a 409, and a store that
 * fails a 503.
 */
@WebEndpoint(id = "skillversions", defaultAccess = Access.READ_ONLY)
final class SkillVersionsEndpoint {

    private final VersionOperations operations;

    SkillVersionsEndpoint(VersionOperations operations) {
        this.operations = operations;
    }

    @ReadOperation
    WebEndpointResponse<Map<String, Object>> list(@Nullable String tenant) {
        return respond(() -> operations.list(tenant));
    }

    @ReadOperation
    WebEndpointResponse<Map<String, Object>> history(@Selector String name, @Nullable String tenant) {
        return respond(() -> operations.history(tenant, name));
    }

    @ReadOperation
    WebEndpointResponse<Map<String, Object>> version(
            @Selector String name, @Selector int number, @Nullable String tenant) {
        return respond(() -> operations.detail(tenant, name, number));
    }

    @WriteOperation
    WebEndpointResponse<Map<String, Object>> act(
            SecurityContext security,
            @Selector String name,
            @Selector int number,
            String action,
            @Nullable String reason,
            @Nullable String tenant,
            @Nullable String tenants,
            @Nullable Integer percent) {
        return respond(() -> Actors.as(
                security.getPrincipal(), () -> operations.act(tenant, name, number, action, reason, tenants, percent)));
    }

    @DeleteOperation
    WebEndpointResponse<Map<String, Object>> withdraw(
            SecurityContext security, @Selector String name, @Nullable String tenant) {
        return respond(() -> Actors.as(security.getPrincipal(), () -> operations.withdraw(tenant, name)));
    }

    private static WebEndpointResponse<Map<String, Object>> respond(Supplier<Map<String, Object>> answer) {
        return EndpointResponses.respond(409, answer);
    }
}
