package io.skillregistry.sample;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillView;
import io.skillregistry.spring.SkillInvokedEvent;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** What a model would see: the prompt section, and a slash command's instructions. */
@RestController
@RequestMapping("/api")
class PromptController {

    record Section(String text, int characters, int active, boolean overBudget) {}

    record Command(@Nullable String text) {}

    record Invoked(String skill, String prompt) {}

    private final Registry registry;
    private final Tenants tenants;
    private final ApplicationEventPublisher events;

    PromptController(Registry registry, Tenants tenants, ApplicationEventPublisher events) {
        this.registry = registry;
        this.tenants = tenants;
        this.events = events;
    }

    @GetMapping("/prompt")
    Section prompt(@RequestParam(defaultValue = "") String query, @RequestParam @Nullable String tenant) {
        SkillView view = tenants.view(tenant);
        String text = view.promptSection(query);
        return new Section(text, text.length(), view.listActive().size(), view.exceedsBudget());
    }

    @PostMapping("/command")
    Invoked command(@RequestBody Command command) {
        String[] words = Errors.required(command.text(), "text").strip().split("\\s+", 2);
        Skill skill = registry.filter(Skill::userInvocable).require(words[0].replaceFirst("^/", ""));
        String prompt = registry.skillInvocationPrompt(skill.fullName(), words.length > 1 ? words[1] : "");
        events.publishEvent(new SkillInvokedEvent(this, skill, null, SkillInvokedEvent.Trigger.USER));
        return new Invoked(skill.fullName(), prompt);
    }
}
