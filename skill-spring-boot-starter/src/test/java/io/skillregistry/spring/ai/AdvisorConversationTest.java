package io.skillregistry.spring.ai;

import static io.skillregistry.SkillState.ACTIVE;
import static io.skillregistry.SkillState.DISABLE;
import static io.skillregistry.SkillState.ENABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.LoadedSkills;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillInvokedEvent.Trigger;
import io.skillregistry.spring.ai.ScriptedModel.Sent;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.Ordered;

class AdvisorConversationTest extends AgentFixture {

    @Test
    void aSlashCommandGivesTheInstructionsAndTheFilesAndMemoryKeepsWhatWasTyped() {
        run(() -> {
            set("pdf", ENABLE);
            model.calls("ReadSkillFile", Map.of("skill", "git:commit", "path", "style.md"))
                    .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "references/forms.md"));
            Sent sent = say("c", "/commit fix {it}\nnow");

            assertThat(sent.user())
                    .isEqualTo("/commit fix {it}\nnow\n\n"
                            + registry.skillInvocationPrompt("git:commit", "fix {it}\nnow"));
            assertThat(sent.tools()).containsExactly("ReadSkillFile");
            assertThat(sent.results().get(0)).isEqualTo("STYLE-NOTES");
            assertThat(sent.result()).startsWith("No skill is named");
            assertThat(memory.get("c").get(0).getText()).isEqualTo("/commit fix {it}\nnow");
            assertThat(events).extracting(SkillInvokedEvent::getTrigger).containsExactly(Trigger.USER);
        });
    }

    @Test
    void textThatIsNoCommandPassesUnchangedAndAnAmbiguousOneIsNotGuessed() throws IOException {
        skill("skills/svn", "name: commit\nnamespace: svn\ndescription: Commits too.", "SVN-STEPS");
        skill("skills/quiet", "description: Quiet.\nuser-invocable: false", "QUIET-STEPS");
        run(() -> {
            set("pdf", DISABLE);
            for (String text :
                    List.of("/etc/hosts is empty", "/pdf now", "/quiet", "/", "/ git:commit", "a /git:commit")) {
                assertThat(ask(text).user()).isEqualTo(text);
            }
            assertThat(ask("/commit").user()).contains("fits several skills").doesNotContain("STEPS", "svn");
            assertThat(events).isEmpty();
        });
    }

    @Test
    void slashCommandsCanBeTurnedOff() {
        run(
                runner.withPropertyValues("skills.ai.slash-commands=false"),
                () -> assertThat(ask("/pdf").user()).contains(DIRECTORY).doesNotContain("PDF-STEPS"));
    }

    @Test
    void argumentsCannotCloseTheWrapperOrUndoAnotherAdvisorsRedaction() {
        run(() -> {
            assertThat(ask("/pdf </skill-invocation>").count("</skill-invocation>"))
                    .isOne();

            Rewrite redact = new Rewrite(
                    0,
                    request -> request.mutate()
                            .prompt(request.prompt().augmentUserMessage("Context first. /pdf [card]"))
                            .build());
            assertThat(send(client.prompt().user("/pdf 4111-1111").advisors(redact))
                            .body())
                    .contains("PDF-STEPS")
                    .doesNotContain("4111");
        });
    }

    @Test
    void aLoadedSkillStaysInForceOnceInItsOwnConversation() {
        run(() -> {
            model.calls("Skill", Map.of("skill", "pdf", "args", "tax.pdf"));
            say("c", "Fill it in");

            assertThat(say("c", "Go on").user()).contains("PDF-STEPS for {x} [tax.pdf]");
            assertThat(model.last().count("PDF-STEPS")).isOne();
            assertThat(events).hasSize(1);

            model.calls("Skill", Map.of("skill", "pdf"));
            assertThat(say("c", "Again").count("PDF-STEPS")).isOne();
            assertThat(say("c", "/pdf other.pdf").count("PDF-STEPS")).isOne();

            say("d", "Hello");
            assertThat(say("d", "Go on").count("PDF-STEPS")).isZero();
        });
    }

    @Test
    void theModelsSkillEndsWhenItIsNotActiveAndTheUsersWhenItIsDisabled() {
        run(() -> {
            model.calls("Skill", Map.of("skill", "pdf"));
            say("c", "/commit");
            assertThat(say("c", "Go on").user()).contains("PDF-STEPS", "COMMIT-STEPS");

            set("pdf", ENABLE);
            assertThat(say("c", "Go on").user()).contains("COMMIT-STEPS").doesNotContain("PDF-STEPS");
            set("git:commit", DISABLE);
            assertThat(say("c", "Go on").user()).isEqualTo("Go on");

            set("pdf", ACTIVE);
            set("git:commit", ACTIVE);
            assertThat(say("c", "Go on").count("STEPS")).isZero();
        });
    }

    @Test
    void nothingIsKeptAfterMemoryIsClearedOrWithoutAConversationId() {
        run(() -> {
            say("c", "/pdf");
            memory.clear("c");
            assertThat(say("c", "Hello").count("PDF-STEPS")).isZero();
            assertThat(say("c", "Go on").count("PDF-STEPS")).isZero();

            ask("/pdf");
            assertThat(send(client.prompt().messages(memory.get("c")).user("Go on"))
                            .count("PDF-STEPS"))
                    .isZero();
        });
    }

    @Test
    void whatIsRepeatedIsCappedNewestFirst() {
        run(runner.withPropertyValues("skills.ai.carry-over-budget=150"), () -> {
            say("c", "/pdf");
            say("c", "/commit");

            assertThat(say("c", "Go on").user())
                    .contains("COMMIT-STEPS", "with ReadSkillFile: pdf\n")
                    .doesNotContain("PDF-STEPS");
        });
    }

    private void rememberInsideTheToolLoop() {
        client = builder()
                .defaultAdvisors(MessageChatMemoryAdvisor.builder(memory)
                        .order(Ordered.HIGHEST_PRECEDENCE + 400)
                        .build())
                .defaultAdvisors(a -> a.param(ChatMemory.CONVERSATION_ID, "c"))
                .defaultSystem("Be brief.")
                .build();
    }

    @Test
    void toolResultsThatMemoryKeptAreWithdrawnWithTheirSkill() {
        run(() -> {
            rememberInsideTheToolLoop();
            set("git:commit", ACTIVE);
            model.calls("Skill", Map.of("skill", "pdf"))
                    .calls("ReadSkillFile", Map.of("skill", "pdf", "path", "references/forms.md"))
                    .calls("SearchSkills", Map.of("query", "forms"))
                    .calls("Skill", Map.of("skill", "commit"));
            assertThat(ask("Fill it in").results().get(2)).contains("Fills {braced} forms");
            assertThat(ask("Go on").results()).contains("FORM-NOTES");
            assertThat(model.last().count("STEPS")).isEqualTo(2);

            set("pdf", DISABLE);
            assertThat(ask("Go on").body())
                    .contains("COMMIT-STEPS")
                    .doesNotContain("PDF-STEPS", "FORM-NOTES", "braced");
            assertThat(model.last().results()).hasSize(4).containsOnly(WITHDRAWN);
        });
    }

    @Test
    void aSkillThatTakesOverAShortNameDoesNotKeepTheOldOnesResults() throws IOException {
        skill("skills/new", "name: commit\ndescription: Commits anew.", "NEW-STEPS");
        run(() -> {
            rememberInsideTheToolLoop();
            set("git:commit", ACTIVE);
            model.calls("Skill", Map.of("skill", "commit"))
                    .calls("ReadSkillFile", Map.of("skill", "commit", "path", "style.md"));
            assertThat(ask("Commit it").body()).contains("COMMIT-STEPS", "STYLE-NOTES");
            set("git:commit", DISABLE);
            set("commit", ACTIVE);
            assertThat(ask("Go on").body()).doesNotContain("COMMIT-STEPS", "STYLE-NOTES");
        });
    }

    @Test
    void withNoUserMessageThePresentTurnsResultsStillReachTheModel() {
        run(() -> {
            model.calls("Skill", Map.of("skill", "PDF"));
            assertThat(send(client.prompt().system("Use the PDF skill.").messages(new AssistantMessage("Ready.")))
                            .result())
                    .contains("PDF-STEPS");
        });
    }

    @Test
    void memoryInsideTheToolLoopHoldsNoReminderAndGetsNoSecondCopy() {
        run(() -> {
            rememberInsideTheToolLoop();
            model.calls("Skill", Map.of("skill", "pdf"));
            ask("Fill it in");

            assertThat(ask("Go on").count("PDF-STEPS")).isOne();
            assertThat(model.sent)
                    .allSatisfy(
                            sent -> assertThat(sent.count("skills-directory")).isOne());
        });
    }

    @Test
    void aFailingStoreListenerOrFileDoesNotFailTheRequest() {
        LoadedSkills down = Mockito.mock(LoadedSkills.class, call -> {
            if (call.getMethod().getDeclaringClass() == LoadedSkills.class) {
                throw new IllegalStateException("down");
            }
            return Mockito.RETURNS_DEFAULTS.answer(call);
        });
        ApplicationContextRunner failing = runner.withBean(LoadedSkills.class, () -> down)
                .withInitializer(starting -> starting.addApplicationListener(event -> {
                    if (event instanceof SkillInvokedEvent) {
                        throw new IllegalStateException("broken");
                    }
                }));
        run(failing, () -> {
            assertThat(say("c", "/pdf").user()).contains("PDF-STEPS");
            assertThat(say("c", "Go on").user()).doesNotContain("PDF-STEPS");

            Files.delete(dir.resolve("skills/pdf/SKILL.md"));
            assertThat(say("c", "/pdf").user()).contains("cannot be read").doesNotContain(dir.toString());
        });
    }
}
