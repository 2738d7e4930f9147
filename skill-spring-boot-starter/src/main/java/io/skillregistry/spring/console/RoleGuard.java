package io.skillregistry.spring.console;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.ResolvableType;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.authentication.InsufficientAuthenticationException;
import org.springframework.security.authorization.AuthorizationDeniedException;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.authorization.AuthorizationManagerFactory;
import org.springframework.security.authorization.AuthorizationResult;
import org.springframework.security.authorization.DefaultAuthorizationManagerFactory;
import org.springframework.security.authorization.FactorAuthorizationDecision;
import org.springframework.security.config.core.GrantedAuthorityDefaults;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.servletapi.SecurityContextHolderAwareRequestWrapper;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.util.WebUtils;

/**
 * With Spring Security, the console needs a role, also where the application's rules let everyone in. It decides as
 * {@code hasRole} in those rules would: with the application's role prefix, hierarchy and required factors.
 */
final class RoleGuard extends Guard {

    private static final AuthenticationTrustResolver TRUST = new AuthenticationTrustResolverImpl();

    private final String role;
    private final AuthorizationManager<RequestAuthorizationContext> hasRole;
    private final SecurityContextHolderStrategy contexts;

    RoleGuard(String role, BeanFactory beans) {
        this.role = role;
        this.hasRole = factory(beans).hasRole(role);
        this.contexts = beans.getBeanProvider(SecurityContextHolderStrategy.class)
                .getIfUnique(SecurityContextHolder::getContextHolderStrategy);
    }

    /** Chooses the factory as {@code authorizeHttpRequests} does. */
    private static AuthorizationManagerFactory<RequestAuthorizationContext> factory(BeanFactory beans) {
        for (Class<?> subject : List.of(RequestAuthorizationContext.class, Object.class)) {
            ObjectProvider<AuthorizationManagerFactory<RequestAuthorizationContext>> provider = beans.getBeanProvider(
                    ResolvableType.forClassWithGenerics(AuthorizationManagerFactory.class, subject));
            var own = provider.getIfAvailable();
            if (own != null) {
                return own;
            }
        }
        var standard = new DefaultAuthorizationManagerFactory<RequestAuthorizationContext>();
        beans.getBeanProvider(RoleHierarchy.class).ifAvailable(standard::setRoleHierarchy);
        beans.getBeanProvider(GrantedAuthorityDefaults.class)
                .ifAvailable(own -> standard.setRolePrefix(own.getRolePrefix()));
        return standard;
    }

    /** Where a login could help, it throws, and the application's filter chain answers with that login. */
    @Override
    Optional<String> refusal(ServerRequest request) {
        Authentication who = contexts.getContext().getAuthentication();
        if (who == null
                && WebUtils.getNativeRequest(request.servletRequest(), SecurityContextHolderAwareRequestWrapper.class)
                        == null) {
            return Optional.of("Nobody can sign in here. Have a SecurityFilterChain cover the console's path.");
        }
        if (!TRUST.isAuthenticated(who)) {
            throw new InsufficientAuthenticationException("The console needs a login.");
        }
        AuthorizationResult result =
                hasRole.authorize(() -> who, new RequestAuthorizationContext(request.servletRequest()));
        if (result != null && result.isGranted()) {
            return Optional.empty();
        }
        if (result != null && (result instanceof FactorAuthorizationDecision || TRUST.isRememberMe(who))) {
            throw new AuthorizationDeniedException("The console needs a full login.", result);
        }
        return Optional.of("The console needs the role " + role + ".");
    }

    @Override
    Map<String, String> csrfHeader(ServerRequest request) {
        return request.servletRequest().getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token
                ? Map.of(token.getHeaderName(), token.getToken())
                : Map.of();
    }
}
