package io.skillregistry.sample;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.spring.SkillInvokedEvent;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Completes and runs slash commands. */
@RestController
@RequestMapping("/api")
class CommandController {

    record Choice(String command, String hint) {}

    record Command(@Nullable String text) {}

    record Invoked(String skill, String prompt) {}

    private final Registry registry;
    private final ApplicationEventPublisher events;

    CommandController(Registry registry, ApplicationEventPublisher events) {
        this.registry = registry;
        this.events = events;
    }

    /** The sample believes the tenant that a request names. A real service takes it from the signed-in user. */
    @GetMapping("/commands")
    List<Choice> complete(@RequestParam(defaultValue = "") String typed, @RequestParam @Nullable String tenant) {
        String part = typed.toLowerCase(Locale.ROOT);
        return (tenant == null ? registry : registry.forTenant(tenant))
                .commands().stream()
                        .filter(skill -> skill.commandName().contains(part))
                        .sorted(Comparator.comparing(
                                skill -> !skill.commandName().startsWith(part)))
                        .limit(8)
                        .map(skill -> new Choice(skill.commandName(), skill.argumentHint()))
                        .toList();
    }

    @PostMapping("/command")
    Invoked run(@RequestBody Command command) {
        String[] words = Errors.required(command.text(), "text").strip().split("\\s+", 2);
        Skill skill = registry.filter(Skill::userInvocable).require(words[0].replaceFirst("^/", ""));
        String prompt = registry.skillInvocationPrompt(skill.fullName(), words.length > 1 ? words[1] : "");
        events.publishEvent(new SkillInvokedEvent(this, skill, null, SkillInvokedEvent.Trigger.USER));
        return new Invoked(skill.fullName(), prompt);
    }
}
