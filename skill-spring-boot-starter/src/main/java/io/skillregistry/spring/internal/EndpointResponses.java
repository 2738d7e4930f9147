package io.skillregistry.spring.internal;

import io.skillregistry.SkillException;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;

/** Turns the registry's exceptions into the statuses of an Actuator endpoint. */
public final class EndpointResponses {

    private EndpointResponses() {}

    /** An unknown name is a 404, a bad value a 400, and a store or a tenant that cannot be read a 503. */
    public static WebEndpointResponse<Map<String, Object>> respond(Supplier<Map<String, Object>> answer) {
        return respond(503, answer);
    }

    /** Gives another status to a failure that is none of those and not a store's. */
    public static WebEndpointResponse<Map<String, Object>> respond(
            int otherwise, Supplier<Map<String, Object>> answer) {
        try {
            return new WebEndpointResponse<>(answer.get());
        } catch (SkillException | IllegalArgumentException e) {
            return new WebEndpointResponse<>(
                    Map.of("error", String.valueOf(e.getMessage())), SkillOperations.status(e, otherwise));
        }
    }
}
