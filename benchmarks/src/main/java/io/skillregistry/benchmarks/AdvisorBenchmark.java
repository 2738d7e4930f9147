package io.skillregistry.benchmarks;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.ai.SkillsAdvisor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;

/** A whole {@code ChatClient} call to a model that answers at once, without the advisor and with it. */
@SuppressWarnings("NullAway.Init")
public class AdvisorBenchmark extends Cases {

    static final int WITHOUT = 0;
    static final int WITH = 1;
    static final int IN_A_CONVERSATION = 2;
    static final int ACTIVE = 20;

    @Param("")
    String tree;

    private final InstantModel model = new InstantModel();
    private ChatClient bare;
    private ChatClient advised;

    @Setup
    public void start() throws IOException {
        Registry registry = Ours.builder(Path.of(tree), Ours.newProject()).build();
        for (Skill skill : registry.list().subList(0, ACTIVE)) {
            registry.setState(skill.fullName(), SkillState.ACTIVE, StateScope.PROJECT);
        }
        Ours.check(!registry.exceedsBudget(), "The active skills are over the budget");
        bare = ChatClient.create(model);
        advised = ChatClient.builder(model)
                .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                .build();
    }

    @Benchmark
    public @Nullable String request() {
        ChatClient.ChatClientRequestSpec request =
                (current == WITHOUT ? bare : advised).prompt().user("What changed in the last release?");
        if (current == IN_A_CONVERSATION) {
            request = request.advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, "conversation"));
        }
        return request.call().content();
    }

    @TearDown(Level.Iteration)
    public void theModelGotSkillsFromTheAdvisorAlone() {
        boolean listed = model.last.getContents().contains("<system-reminder");
        boolean tools = model.last.getOptions() instanceof ToolCallingChatOptions options
                && !Objects.requireNonNullElse(options.getToolCallbacks(), List.of())
                        .isEmpty();
        Ours.check(listed == (current != WITHOUT) && tools == listed, "The model got the wrong request: " + model.last);
    }

    private static final class InstantModel implements ChatModel {
        private final ChatResponse answer = new ChatResponse(List.of(new Generation(new AssistantMessage("Little."))));
        private final ChatOptions options = ToolCallingChatOptions.builder().build();
        private Prompt last = new Prompt("");

        @Override
        public ChatResponse call(Prompt prompt) {
            last = prompt;
            return answer;
        }

        @Override
        public ChatOptions getOptions() {
            return options;
        }
    }
}
