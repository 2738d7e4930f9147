package io.skillregistry.spring.console;

import io.skillregistry.Registry;
import io.skillregistry.SkillSource;
import io.skillregistry.publish.SkillRepository;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.internal.ConditionalOnFlag;
import io.skillregistry.spring.internal.ConditionalOnSkills;
import io.skillregistry.spring.internal.SkillOperations;
import io.skillregistry.spring.publish.VersionOperations;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.web.context.reactive.ReactiveWebApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * Serves the console when {@code skills.console.enabled} is true. Its routes are functions behind one filter, so that no
 * spelling of a path gets around the guard, and no controller advice of the application rewrites an answer. Advice that handles every exception does catch the one that asks for a login, as it does for method security.
 */
@AutoConfiguration(after = SkillsAutoConfiguration.class)
@ConditionalOnSkills
@ConditionalOnFlag(name = "skills.console.enabled")
@EnableConfigurationProperties(SkillsConsoleProperties.class)
public final class SkillsConsoleAutoConfiguration {

    SkillsConsoleAutoConfiguration() {}

    /** An application that has Spring MVC but starts no server, as in a test, simply has no console. */
    @Bean
    SmartInitializingSingleton skillsConsoleCheck(ApplicationContext context) {
        return () -> {
            if (context instanceof ReactiveWebApplicationContext
                    || !ClassUtils.isPresent(
                            "org.springframework.web.servlet.DispatcherServlet", context.getClassLoader())) {
                throw new InvalidConfigurationPropertyValueException(
                        "skills.console.enabled",
                        true,
                        "It needs Spring MVC. Add org.springframework.boot:spring-boot-starter-webmvc.");
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RouterFunction.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ImportRuntimeHints(Pages.Hints.class)
    static class Routes {

        @Bean
        RouterFunction<ServerResponse> skillsConsole(
                SkillsConsoleProperties properties,
                Registry registry,
                ListableBeanFactory beans,
                Environment environment) {
            Guard guard = beans.containsBean("springSecurityFilterChain")
                    ? new RoleGuard(properties.role(), beans)
                    : new LoopbackGuard(environment);
            SkillOperations skills = new SkillOperations(registry);
            SkillRepository repository =
                    beans.getBeanProvider(SkillRepository.class).getIfAvailable();
            VersionRoutes versions = repository == null
                    ? null
                    : new VersionRoutes(repository, beans.getBean(VersionOperations.class), skills);
            RouterFunctions.Builder routes = RouterFunctions.route();
            Pages.addTo(routes, properties.path());
            routes.path(properties.path() + "/api", api -> {
                api.GET(
                        "/session",
                        request -> Http.json(Map.of(
                                "user",
                                        request.principal()
                                                .map(Principal::getName)
                                                .orElse(""),
                                "csrf", guard.csrfHeader(request),
                                "links", properties.links(),
                                "actions",
                                        versions == null
                                                ? List.of()
                                                : versions.operations().actions())));
                new SkillRoutes(skills, beans.getBeanProvider(SkillSource.class)).addTo(api);
                new SearchRoutes(skills).addTo(api);
                new StateRoutes(skills).addTo(api);
                new StatusRoutes(skills, repository).addTo(api);
                if (versions != null) {
                    api.path("/versions", versions::addTo);
                }
            });
            return routes.filter(guard::filter).build();
        }
    }
}
