package io.skillregistry.spring.ai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.client.advisor.api.BaseChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;
import org.springframework.ai.rag.preretrieval.query.transformation.RewriteQueryTransformer;

/** What one client, tenant or turn must not pass on to another. */
class AdvisorIsolationTest extends AgentFixture {

    private ChatClient.ChatClientRequestSpec as(String tenant, String text) {
        return in("1").user(text).advisors(a -> a.param(SkillsAdvisor.TENANT, tenant));
    }

    @Test
    void theMemoryShowsItsOwnerToAnAdvisorThatHasNoRecord() {
        run(() -> {
            send(as("acme", "ACME-SECRET"));
            SkillsAdvisor restarted = SkillsAdvisor.builder(registry).build();
            assertThatThrownBy(() -> send(as("globex", "Hello").advisors(restarted)))
                    .hasStackTraceContaining("another tenant");
            assertThatThrownBy(() -> send(in("1").user("Hello").advisors(restarted)))
                    .hasStackTraceContaining("another tenant");
            assertThat(model.sent).hasSize(1);
            assertThat(memory.get("1"))
                    .extracting(Message::getText)
                    .containsExactly("ACME-SECRET", ScriptedModel.ANSWER);
            assertThat(send(as("acme", "Go on").advisors(restarted)).body()).contains("ACME-SECRET");
        });
    }

    @Test
    void aMessageThatGotNoReplyShowsItsOwnerToo() {
        run(() -> {
            model.calls("launch_rocket", Map.of());
            assertThatThrownBy(() -> send(as("acme", "ACME-SECRET"))).hasStackTraceContaining("launch_rocket");

            assertThatThrownBy(() -> send(as("globex", "Hello")
                            .advisors(SkillsAdvisor.builder(registry).build())))
                    .hasStackTraceContaining("another tenant");
        });
    }

    /** Like Spring AI's session memory, it holds no {@code ChatMemory} that could be read first. */
    private record OtherMemory(BaseAdvisor inner) implements BaseChatMemoryAdvisor {
        @Override
        public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
            return inner.before(request, chain);
        }

        @Override
        public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
            return inner.after(response, chain);
        }

        @Override
        public int getOrder() {
            return inner.getOrder();
        }
    }

    @Test
    void aRefusedMessageThatAnotherKindOfMemoryHasStoredNeverReachesTheOwnersModel() {
        run(() -> {
            BiConsumer<String, String> onANewReplica = (tenant, text) -> client.prompt(text)
                    .advisors(
                            SkillsAdvisor.builder(registry).build(),
                            new OtherMemory(
                                    MessageChatMemoryAdvisor.builder(memory).build()))
                    .advisors(a -> a.param(SkillsAdvisor.TENANT, tenant).param(ChatMemory.CONVERSATION_ID, "1"))
                    .call()
                    .content();
            onANewReplica.accept("acme", "ACME-SECRET");

            assertThatThrownBy(() -> onANewReplica.accept("globex", "INTRUDER"))
                    .hasStackTraceContaining("another tenant");
            onANewReplica.accept("acme", "Go on");

            assertThat(model.sent).hasSize(2);
            assertThat(model.last().body()).contains("ACME-SECRET").doesNotContain("INTRUDER", SkillsAdvisor.TENANT);
        });
    }

    @Test
    void anIdThatAnAdvisorSetsIsGuardedToo() {
        run(() -> {
            send(as("acme", "Hello"));
            Rewrite setsId = new Rewrite(
                    SkillsAdvisor.ORDER + 10,
                    request -> request.mutate()
                            .context(ChatMemory.CONVERSATION_ID, "1")
                            .build());
            assertThatThrownBy(() -> send(in("2").user("Hello")
                            .advisors(setsId)
                            .advisors(a -> a.param(SkillsAdvisor.TENANT, "globex"))))
                    .hasStackTraceContaining("another tenant");
            assertThat(memory.get("1")).hasSize(2);
        });
    }

    @Test
    void tenantsWithAMemoryEachMayShareAnId() {
        run(runner.withPropertyValues("skills.ai.memory-per-tenant=true"), () -> {
            send(as("acme", "/pdf"));
            memory = MessageWindowChatMemory.builder().build();
            assertThat(send(as("globex", "Hello")).count("PDF-STEPS")).isZero();
        });
    }

    @Test
    void aViewOnARequestOnlyNarrowsThoseOfItsClient() {
        run(() -> {
            set("git:commit", SkillState.ACTIVE);
            SkillView git = registry.filter(skill -> skill.namespace().equals("git"));
            ChatClient narrow = builder()
                    .clone()
                    .defaultAdvisors(a -> a.param(SkillsAdvisor.VIEW, git))
                    .build();
            ChatClient copy = narrow.mutate()
                    .defaultAdvisors(a -> a.param(SkillsAdvisor.VIEW, registry))
                    .build();
            ChatClient byHand = ChatClient.builder(context.getBean(ChatModel.class))
                    .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                    .defaultAdvisors(SkillsAdvisor.within(git))
                    .build();
            for (ChatClient each : List.of(narrow, copy, byHand)) {
                assertThat(send(each.prompt("/pdf").advisors(a -> a.param(SkillsAdvisor.VIEW, registry)))
                                .body())
                        .contains("git:commit")
                        .doesNotContain("PDF-STEPS", "forms");
            }
            assertThat(ask("/pdf").body()).contains("PDF-STEPS");
        });
    }

    @Test
    void aTurnThatIsFilteredOrEndsEmptyAfterALoadCarriesNothingOver() {
        Map<String, String> load = Map.of("skill", "pdf", "args", "BAD-WORDS");
        run(() -> {
            say("c", "Hello");
            model.calls("Skill", load).isFiltered();
            say("c", "Fill it in");
            assertThat(say("c", "Go on").body()).doesNotContain("BAD-WORDS");

            model.calls("Skill", load).saysNothing();
            in("c").user("Fill it in").call().content();
            assertThat(say("c", "Go on").body()).doesNotContain("BAD-WORDS");

            model.calls("Skill", load);
            Advisor stopsSecondRound = new CallAdvisor() {
                @Override
                public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
                    return request.prompt().getLastUserOrToolResponseMessage() instanceof UserMessage
                            ? chain.nextCall(request)
                            : new ChatClientResponse(
                                    new ChatResponse(List.of(new Generation(new AssistantMessage("No.")))),
                                    request.context());
                }

                @Override
                public String getName() {
                    return "filter";
                }

                @Override
                public int getOrder() {
                    return 0;
                }
            };
            assertThat(in("c").user("Fill it in")
                            .advisors(stopsSecondRound)
                            .call()
                            .content())
                    .isEqualTo("No.");
            assertThat(say("c", "Go on").body()).doesNotContain("BAD-WORDS");
        });
    }

    @Test
    void theUsualRetrievalRecipeGivesItsInnerCallNoSkillsAndAsksNoResolver() {
        AtomicInteger resolved = new AtomicInteger();
        SkillAudienceResolver once = request -> resolved.incrementAndGet() == 1 ? SkillAudience.shared() : null;
        run(runner.withBean(SkillAudienceResolver.class, () -> once), () -> {
            Advisor retrieval = RetrievalAugmentationAdvisor.builder()
                    .queryTransformers(RewriteQueryTransformer.builder()
                            .chatClientBuilder(builder().build().mutate())
                            .build())
                    .documentRetriever(query -> List.of(new Document("A-DOCUMENT")))
                    .build();
            assertThat(send(client.prompt("Hello").advisors(retrieval)).user()).contains("A-DOCUMENT", DIRECTORY);
            assertThat(model.sent.get(0).body())
                    .contains("rewrite")
                    .doesNotContain("skills-directory", "ReadSkillFile");
        });
    }

    @Test
    void theSkillThatDirectsTheOthersIsTheLastToLeaveTheCarryOver() throws IOException {
        String filler = " Go step by step.".repeat(60);
        skill("skills/lead", "description: Leads.", "LEAD-STEPS: use plan, build and ship." + filler);
        for (String name : List.of("plan", "build", "ship")) {
            skill("skills/" + name, "description: Helps.", name + "-STEPS" + filler);
        }
        run(runner.withPropertyValues("skills.defaults.active=*", "skills.ai.carry-over-budget=2800"), () -> {
            List.of("lead", "plan", "build", "ship").forEach(name -> model.calls("Skill", Map.of("skill", name)));
            say("c", "Begin");
            assertThat(say("c", "Go on").body())
                    .contains("LEAD-STEPS", "ship-STEPS")
                    .doesNotContain("plan-STEPS");
        });
    }

    @Test
    void aRequestThatOptsOutIsStillKeptOutOfAnotherTenantsMemory() {
        SkillAudienceResolver globex = request -> SkillAudience.tenant("globex");
        run(runner.withBean(SkillAudienceResolver.class, () -> globex), () -> {
            send(as("acme", "Hello"));
            assertThatThrownBy(() -> send(in("1").user("Hello").advisors(a -> a.param(SkillsAdvisor.ENABLED, false))))
                    .hasStackTraceContaining("another tenant");
        });
    }

    @Test
    void aTenantThatOnlyAViewNamesIsKeptOutEvenIfTheRequestOptsOut() {
        run(() -> {
            send(as("acme", "Hello"));

            assertThatThrownBy(() -> send(in("1").user("Hello")
                            .advisors(a -> a.param(SkillsAdvisor.ENABLED, false)
                                    .param(SkillsAdvisor.VIEW, registry.forTenant("globex")))))
                    .hasStackTraceContaining("another tenant");
        });
    }
}
