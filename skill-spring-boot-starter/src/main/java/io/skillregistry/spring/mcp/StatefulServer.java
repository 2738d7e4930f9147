package io.skillregistry.spring.mcp;

import io.modelcontextprotocol.server.McpAsyncServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.skillregistry.Registry;
import io.skillregistry.Subscription;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Starts and ends the {@link Mirror} on Spring AI's server, synchronous or not, with lazy initialization too. */
final class StatefulServer implements SmartInitializingSingleton, DisposableBean {

    private final BeanFactory beans;
    private @Nullable Subscription subscription;

    StatefulServer(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
        McpSyncServer sync = beans.getBeanProvider(McpSyncServer.class).getIfAvailable();
        CoalescingTransport transport = beans.getBean(CoalescingTransport.class);
        Mirror mirror = new Mirror(
                beans.getBean(McpSkills.class),
                sync != null ? sync.getAsyncServer() : beans.getBean(McpAsyncServer.class),
                transport);
        subscription = beans.getBean(Registry.class).addListener(mirror);
        mirror.update();
        transport.open();
    }

    @Override
    public void destroy() {
        if (subscription != null) {
            subscription.close();
        }
    }
}
