package io.skillregistry.spring.console;

import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authorization.AuthorityAuthorizationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.servlet.function.ServerRequest;

/** With Spring Security, the console needs a role, also where the application's rules let everyone in. */
final class RoleGuard extends Guard {

    private final String role;
    private final AuthorityAuthorizationManager<ServerRequest> hasRole;

    RoleGuard(String role, ListableBeanFactory beans) {
        this.role = role;
        this.hasRole = AuthorityAuthorizationManager.hasRole(role);
        beans.getBeanProvider(RoleHierarchy.class).ifUnique(hasRole::setRoleHierarchy);
    }

    @Override
    Optional<String> refusal(ServerRequest request) {
        Authentication who = SecurityContextHolder.getContext().getAuthentication();
        if (who instanceof AnonymousAuthenticationToken) {
            // The application's filter chain answers this with its login.
            throw new AccessDeniedException("The console needs a login.");
        }
        // The request knows the application's own prefix for roles, and the manager its hierarchy.
        boolean allowed = who != null
                && (request.servletRequest().isUserInRole(role)
                        || hasRole.authorize(() -> who, request).isGranted());
        return allowed ? Optional.empty() : Optional.of("The console needs the role " + role + ".");
    }

    @Override
    Map<String, String> csrfHeader(ServerRequest request) {
        return request.servletRequest().getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                ? Map.of(token.getHeaderName(), token.getToken())
                : Map.of();
    }
}
