package io.skillregistry.spring.ai;

import java.util.function.Supplier;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;

/**
 * Stands for the {@link SkillsAdvisor} bean in every injected builder. It looks the bean up at the first request,
 * because a tool that the bean holds may itself inject a builder. It comes later than an advisor added by hand, and so
 * yields to it.
 */
final class DefaultAdvisor implements CallAdvisor, StreamAdvisor {

    private final SingletonSupplier<SkillsAdvisor> advisor;

    DefaultAdvisor(ObjectProvider<SkillsAdvisor> bean) {
        Supplier<SkillsAdvisor> lookUp = bean::getObject;
        this.advisor = SingletonSupplier.of(lookUp);
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return advisor.obtain().call(this, request, chain);
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return advisor.obtain().stream(this, request, chain);
    }

    @Override
    public String getName() {
        return "SkillsAdvisor";
    }

    @Override
    public int getOrder() {
        return SkillsAdvisor.ORDER + 1;
    }
}
