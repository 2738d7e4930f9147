package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.ai.mcp.server.common.autoconfigure.properties.McpServerProperties;
import org.springframework.ai.mcp.server.common.autoconfigure.properties.McpServerStreamableHttpProperties;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.WebFilter;
import org.springframework.web.servlet.function.RequestPredicate;
import org.springframework.web.servlet.function.RequestPredicates;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import tools.jackson.databind.json.JsonMapper;

/** What stands in front of Spring AI's HTTP endpoint: the check of origins, then the route for the newer protocol. */
final class HttpSetup {

    private static final String STDIO = "spring.ai.mcp.server.stdio";

    private HttpSetup() {}

    @ConditionalOnClass(name = "org.springframework.web.servlet.function.RouterFunction")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnBean(ServerCapabilities.Builder.class)
    @ConditionalOnBooleanProperty(name = STDIO, havingValue = false, matchIfMissing = true)
    static class Mvc {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        RouterFunction<ServerResponse> skillsMcpOriginRoute(Environment environment, SkillsMcpProperties properties) {
            Origins origins = new Origins(environment, properties.allowedOrigins());
            RequestPredicate endpoint = origins.endpoints.stream()
                    .map(RequestPredicates::path)
                    .reduce(RequestPredicate::or)
                    .orElseThrow();
            return RouterFunctions.route(
                    endpoint.and(request -> origins.refuses(request.headers().asHttpHeaders(), request::uri)),
                    request -> ServerResponse.status(HttpStatus.FORBIDDEN)
                            .contentType(MediaType.TEXT_PLAIN)
                            .body(Origins.REFUSAL));
        }
    }

    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBean(ServerCapabilities.Builder.class)
    @ConditionalOnBooleanProperty(name = STDIO, havingValue = false, matchIfMissing = true)
    static class Flux {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        WebFilter skillsMcpOriginFilter(Environment environment, SkillsMcpProperties properties) {
            Origins origins = new Origins(environment, properties.allowedOrigins());
            PathPatternParser parser = PathPatternParser.defaultInstance;
            List<PathPattern> endpoints = origins.endpoints.stream()
                    .map(path -> parser.parse(parser.initFullPathPattern(path)))
                    .toList();
            return (exchange, chain) -> {
                ServerHttpRequest request = exchange.getRequest();
                if (endpoints.stream()
                                .anyMatch(path -> path.matches(request.getPath().pathWithinApplication()))
                        && origins.refuses(request.getHeaders(), request::getURI)) {
                    exchange.getResponse().setStatusCode(HttpStatus.FORBIDDEN);
                    return exchange.getResponse().setComplete();
                }
                return chain.filter(exchange);
            };
        }
    }

    @ConditionalOnClass(name = "io.modelcontextprotocol.modern.server.McpServer")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @Conditional(OnSpringAisEndpoint.class)
    static class Modern {

        @Bean
        ModernServer skillsMcpModernServer(
                ServerHooks hooks,
                ListChanges changes,
                McpServerProperties properties,
                McpServerStreamableHttpProperties http,
                @Qualifier("mcpServerJsonMapper") JsonMapper json,
                ApplicationContext context) {
            return new ModernServer(hooks, changes, properties, http.getMcpEndpoint(), json, context);
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE + 1)
        RouterFunction<ServerResponse> skillsMcpModernRoute(ModernServer server) {
            return server.route();
        }
    }

    /** An application's own transport or route may check its callers, and a second route would go around that. */
    static class OnSpringAisEndpoint implements ConfigurationCondition {

        @Override
        public ConfigurationPhase getConfigurationPhase() {
            return ConfigurationPhase.REGISTER_BEAN;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            BeanDefinitionRegistry beans = context.getRegistry();
            return areSpringAis(
                            beans, "webMvcStreamableServerTransportProvider", "webMvcStreamableServerRouterFunction")
                    || areSpringAis(beans, "webMvcStatelessServerTransport", "webMvcStatelessServerRouterFunction");
        }

        private static boolean areSpringAis(BeanDefinitionRegistry beans, String... names) {
            return Stream.of(names)
                    .allMatch(name -> beans.containsBeanDefinition(name)
                            && String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
                                    .startsWith("org.springframework.ai."));
        }
    }
}
