package demo;

import io.skillregistry.Registry;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillStateChangedEvent;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.event.EventListener;
import org.springframework.util.Assert;

/** Checks from the inside that the README's skill loads, and that turning it off is heard and obeyed. */
@SpringBootApplication
public class Demo {

    private static final List<String> HEARD = new ArrayList<>();

    @EventListener
    void heard(SkillStateChangedEvent event) {
        HEARD.add(event.getChange().name());
    }

    public static void main(String[] args) {
        try (var context = SpringApplication.run(Demo.class, args)) {
            Registry registry = context.getBean(Registry.class);
            Assert.state(registry.promptSection("hello").contains("- greet: "), "the skill is listed");
            Assert.state(registry.skillInvocationPrompt("greet", "Ada").contains("Ada"), "it takes arguments");
            HEARD.clear();
            registry.setEnabled("greet", false, StateScope.PROJECT);
            Assert.state(registry.filter(skill -> skill.name().equals("greet")).promptSection().isEmpty(), "a disabled skill is not listed");
            Assert.state(HEARD.equals(List.of("greet")), "the change is heard once");
        }
        System.out.println("adopted");
    }
}
