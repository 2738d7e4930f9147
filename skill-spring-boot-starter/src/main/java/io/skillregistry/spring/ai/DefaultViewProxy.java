package io.skillregistry.spring.ai;

import io.skillregistry.SkillView;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.AdvisorSpec;
import org.springframework.ai.chat.client.DefaultChatClient.DefaultAdvisorSpec;
import org.springframework.util.ReflectionUtils;

/**
 * Makes the {@link SkillsAdvisor#VIEW} of a builder hold for its clients' requests. Spring AI keeps one value for each
 * parameter, so a request's view would replace it before any advisor could see it. This proxy gives each view of a
 * builder a second key of its own, which Spring AI then hands on to every request and every copy of the builder.
 */
final class DefaultViewProxy implements InvocationHandler {

    private static final AtomicLong KEYS = new AtomicLong();

    private final Object target;

    private DefaultViewProxy(Object target) {
        this.target = target;
    }

    static Object around(Object target, Class<?> type) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new DefaultViewProxy(target));
    }

    /** Returns a new key for a view, which sorts after the earlier ones. */
    static String newKey() {
        return SkillsAdvisor.VIEW + "." + HexFormat.of().toHexDigits(KEYS.incrementAndGet());
    }

    @Override
    @SuppressWarnings("unchecked") // This is the only overload of that name with a consumer.
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) {
        Object[] arguments = given == null ? new Object[0] : given;
        if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0];
        }
        if (method.getName().equals("defaultAdvisors") && arguments[0] instanceof Consumer<?> settings) {
            arguments[0] = ((Consumer<AdvisorSpec>) settings).andThen(spec -> {
                if (spec instanceof DefaultAdvisorSpec set
                        && set.getParams().get(SkillsAdvisor.VIEW) instanceof SkillView view) {
                    spec.param(newKey(), view);
                }
            });
        }
        Object result = ReflectionUtils.invokeMethod(method, target, arguments);
        Class<?> type = method.getReturnType();
        if (result == null || (type != ChatClient.class && type != ChatClient.Builder.class)) {
            return result;
        }
        return result == target ? proxy : around(result, type);
    }
}
