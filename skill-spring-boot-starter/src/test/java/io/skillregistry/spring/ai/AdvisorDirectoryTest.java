package io.skillregistry.spring.ai;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillInvokedEvent.Trigger;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.AdvisorParams;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.content.Media;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeTypeUtils;

class AdvisorDirectoryTest extends AgentFixture {

    @Test
    void theDirectoryRidesOnTheLatestUserMessageOnceInEveryRoundAndStaysOutOfMemory() {
        run(() -> {
            say("c", "Hello");
            model.calls("Skill", Map.of("skill", "pdf", "args", "tax.pdf"))
                    .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "references/forms.md"));
            Sent last = send(in("c").system("Be brief.").user("Fill it in"));

            assertThat(model.sent.subList(1, 4)).allSatisfy(sent -> {
                assertThat(sent.system()).isEqualTo("Be brief.");
                assertThat(sent.users())
                        .containsExactly(
                                "Hello",
                                "Fill it in\n\n" + DIRECTORY + "\n" + registry.promptSection()
                                        + "\n</system-reminder>");
                assertThat(sent.tools()).containsExactly("Skill", "ReadSkillFile");
            });
            assertThat(last.results()).containsExactly(registry.skillInvocationPrompt("pdf", "tax.pdf"), "FORM-NOTES");
            assertThat(memory.get("c"))
                    .extracting(Message::getText)
                    .containsExactly("Hello", "Done.", "Fill it in", "Done.");
            assertThat(events)
                    .extracting(event -> event.getSkill().fullName(), SkillInvokedEvent::getTrigger)
                    .containsExactly(tuple("pdf", Trigger.MODEL));
        });
    }

    @Test
    void aStateChangeShowsInTheNextRequestAndNoActiveSkillAddsNothing() {
        run(() -> {
            set("pdf", ENABLE);
            assertThat(ask("Hello").user()).isEqualTo("Hello");
            assertThat(model.last().body()).doesNotContain("\"tools\"");
            set("git:commit", ACTIVE);
            assertThat(ask("Hello").user()).contains("- git:commit: Commits.").doesNotContain("pdf");
        });
    }

    @Test
    void mediaAndMetadataSurvive() {
        run(() -> {
            List<UserMessage> seen = new CopyOnWriteArrayList<>();
            Sent sent = send(client.prompt()
                    .advisors(new Rewrite(SkillsAdvisor.PROMPT_ORDER + 1, request -> {
                        seen.add(request.prompt().getUserMessage());
                        return request;
                    }))
                    .user(user -> user.text("Look")
                            .metadata("trace", "t1")
                            .media(new Media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[] {1, 2, 3})))));

            assertThat(sent.body()).contains("AQID", "skills-directory");
            assertThat(seen.get(0).getText()).contains(DIRECTORY);
            assertThat(seen.get(0).getMetadata()).containsEntry("trace", "t1");
        });
    }

    @Test
    void aModelsMistakesAreAnsweredAndDoNotFailTheRequest() {
        run(() -> {
            model.calls("Skill", Map.of("skill", "pfd"))
                    .calls("Skill", Map.of("skill", "git:commit"))
                    .calls("ReadSkillFile", Map.of("skill", "git:commit", "path", "style.md"))
                    .calls("Skill", Map.of("name", "pdf"))
                    .calls("SearchSkills", Map.of("query", "commits"))
                    .calls("Skill", "{\"skill\":\"pdf\"}", () -> set("pdf", DISABLE));

            assertThat(ask("Go").results())
                    .satisfiesExactly(
                            typo -> assertThat(typo).contains("Did you mean pdf?"),
                            enabled -> assertThat(enabled)
                                    .startsWith("No skill is named")
                                    .doesNotContain("Did you"),
                            itsFile -> assertThat(itsFile).startsWith("No skill is named"),
                            wrongKey -> assertThat(wrongKey).startsWith("\"skill\" is missing"),
                            notOffered -> assertThat(notOffered).startsWith("No skill matches"),
                            turnedOff -> assertThat(turnedOff).startsWith("No skill is named"));
            assertThat(events).isEmpty();
        });
    }

    @Test
    void overTheBudgetTheListIsRankedAndSearchIsOffered() throws IOException {
        for (int i = 0; i < 60; i++) {
            skill("skills/filler-" + i, "description: Looks after ledger number " + i + ".", "Ledgers.");
        }
        skill("skills/zoo", "description: Feeds zebras.", "Hay.");
        skill("skills/yard", "description: Prunes roses.", "Shears.");
        run(runner.withPropertyValues("skills.default-state=active", "skills.prompt.budget=500"), () -> {
            model.calls("SearchSkills", Map.of("query", "roses"));
            Sent first = say("c", "The zebras are hungry");
            assertThat(first.user()).contains("returns.\n- zoo: Feeds zebras.").doesNotContain("yard");
            assertThat(first.tools()).containsExactly("Skill", "ReadSkillFile", "SearchSkills");
            assertThat(first.result()).endsWith("\n- yard: Prunes roses.");

            assertThat(say("c", "yes, do it").user()).contains("returns.\n- zoo: Feeds zebras.");
            assertThat(say("c", "now the roses").user()).contains("returns.\n- yard: Prunes roses.");
            assertThat(say("c", "Forget all of that, and tell me only how one should prune roses")
                            .user())
                    .doesNotContain("zoo");
        });
    }

    @Test
    void aClientOrARequestOptsOut() {
        run(() -> {
            Sent request = send(client.prompt().user("/pdf").advisors(a -> a.param(SkillsAdvisor.ENABLED, false)));
            client = builder()
                    .defaultAdvisors(a -> a.param(SkillsAdvisor.ENABLED, false))
                    .build();

            assertThat(List.of(request, ask("/pdf"))).allSatisfy(sent -> {
                assertThat(sent.user()).isEqualTo("/pdf");
                assertThat(sent.tools()).isEmpty();
            });
        });
    }

    @Test
    void withTheAutomaticPartOffTheAdvisorIsAddedByHand() {
        run(runner.withPropertyValues("skills.ai.enabled=false"), () -> {
            assertThat(ask("Hello").user()).isEqualTo("Hello");

            client = builder()
                    .defaultAdvisors(context.getBean(SkillsAdvisor.class))
                    .build();
            assertThat(ask("Hello").user()).contains(DIRECTORY);

            client = ChatClient.builder(context.getBean(ChatModel.class))
                    .defaultAdvisors(SkillsAdvisor.builder(registry).build())
                    .build();
            model.calls("Skill", Map.of("skill", "pdf"));
            assertThat(ask("Hello").result()).contains("PDF-STEPS");
        });
    }

    @Test
    void anAdvisorAddedByHandTakesThePlaceOfTheAutomaticOne() {
        run(() -> {
            client = builder()
                    .defaultAdvisors(context.getBean(SkillsAdvisor.Builder.class)
                            .agent(agent -> agent.slashCommands(false))
                            .build())
                    .build();
            Sent sent = ask("/pdf");

            assertThat(sent.count("skills-directory")).isOne();
            assertThat(sent.body()).doesNotContain("PDF-STEPS");
        });
    }

    @Test
    void anApplicationThatRunsToolsItselfIsOfferedNoneOfOurs() {
        run(() -> {
            Sent sent =
                    send(client.prompt().user("/pdf").advisors(AdvisorParams.toolCallingAdvisorAutoRegister(false)));

            assertThat(sent.tools()).isEmpty();
            assertThat(sent.user()).contains("PDF-STEPS");
        });
    }
}
