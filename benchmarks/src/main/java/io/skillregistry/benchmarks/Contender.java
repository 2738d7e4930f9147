package io.skillregistry.benchmarks;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Each way to load a tree. A peer is called by reflection, in a JVM that has only its own jars, so this class must load
 * without any other library.
 */
enum Contender {
    OURS("Skill Registry", "name", "description"),
    AGENT_UTILS("Spring AI Agent Utils", "name", "frontMatter"),
    LANGCHAIN4J("LangChain4j", "name", "description"),
    AGENTSCOPE("AgentScope (lazy)", "getName", "getDescription"),
    ALIBABA("Spring AI Alibaba", "getName", "getDescription"),
    ADK("Google ADK", "name", "description"),
    FLOOR("Only reading 4 KiB of each file and parsing it with SnakeYAML", "name", "description");

    /** What an application would keep after loading: the library's own object, and its skills. */
    record Loaded(Object owner, Collection<?> skills) {}

    final String title;
    private final String nameMethod;
    private final String descriptionMethod;

    Contender(String title, String nameMethod, String descriptionMethod) {
        this.title = title;
        this.nameMethod = nameMethod;
        this.descriptionMethod = descriptionMethod;
    }

    boolean isPeer() {
        return this != OURS && this != FLOOR;
    }

    /** Returns a peer's profile in peers/pom.xml. */
    String profile() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Loaded load(Path root) throws Exception {
        return switch (this) {
            case OURS -> Ours.load(root);
            // All that SkillsTool.Builder.addSkillsDirectory does; building the tool itself is not loading.
            case AGENT_UTILS ->
                listed(Class.forName("org.springaicommunity.agent.utils.Skills")
                        .getMethod("loadDirectory", String.class)
                        .invoke(null, root.toString()));
            case LANGCHAIN4J ->
                listed(Class.forName("dev.langchain4j.skills.FileSystemSkillLoader")
                        .getMethod("loadSkills", Path.class)
                        .invoke(null, root));
            case AGENTSCOPE -> {
                Object repository = Class.forName("io.agentscope.core.skill.repository.FileSystemSkillRepository")
                        .getConstructor(Path.class, boolean.class, String.class, boolean.class)
                        .newInstance(root, /* writeable */ false, "benchmark", /* lazy */ true);
                yield new Loaded(repository, (Collection<?>) call(repository, "getAllSkills"));
            }
            case ALIBABA -> {
                Object builder = Class.forName(
                                "com.alibaba.cloud.ai.graph.skills.registry.filesystem.FileSystemSkillRegistry")
                        .getMethod("builder")
                        .invoke(null);
                builder.getClass()
                        .getMethod("projectSkillsDirectory", String.class)
                        .invoke(builder, root.toString());
                Object registry = call(builder, "build");
                yield new Loaded(registry, (Collection<?>) call(registry, "listAll"));
            }
            case ADK -> {
                Object source = Class.forName("com.google.adk.skills.LocalSkillSource")
                        .getConstructor(Path.class)
                        .newInstance(root);
                yield new Loaded(source, ((Map<?, ?>) call(call(source, "listFrontmatters"), "blockingGet")).values());
            }

            case FLOOR -> listed(Floors.parse(root));
        };
    }

    private static Loaded listed(Object skills) {
        return new Loaded(skills, (Collection<?>) skills);
    }

    String description(Object skill) throws ReflectiveOperationException {
        Object value = call(skill, descriptionMethod);
        return String.valueOf(value instanceof Map<?, ?> frontmatter ? frontmatter.get("description") : value);
    }

    /** Fails unless it loaded each skill of the tree once, under the right name, and nothing else. */
    void check(Loaded loaded, Path root) throws ReflectiveOperationException, IOException {
        Set<String> missing = new TreeSet<>();
        for (Path folder : Floors.list(root)) {
            missing.add(folder.getFileName().toString());
        }
        List<Object> extra = new ArrayList<>();
        for (Object skill : loaded.skills()) {
            String name = String.valueOf(call(skill, nameMethod));
            if (!missing.remove(name)) {
                extra.add(name);
            }
        }
        if (!missing.isEmpty() || !extra.isEmpty()) {
            throw new IllegalStateException(title + " did not load the skills of " + root + ". It lacks "
                    + missing.size()
                    + ", such as " + missing.stream().limit(5).toList() + ", and adds " + extra.size() + ", such as "
                    + extra.stream().limit(5).toList());
        }
    }

    private static Object call(Object target, String name) throws ReflectiveOperationException {
        Method method = target.getClass().getMethod(name);
        method.setAccessible(true);
        return method.invoke(target);
    }
}
