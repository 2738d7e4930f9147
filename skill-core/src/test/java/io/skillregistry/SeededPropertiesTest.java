package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Jimfs;
import io.skillregistry.internal.parse.Header;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.SkillFile;
import io.skillregistry.internal.parse.Unreadable;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

class SeededPropertiesTest {

    @Provide
    Arbitrary<String> fragments() {
        return Arbitraries.oneOf(
                        Arbitraries.of(
                                "---\n",
                                "\n",
                                "\r",
                                "\t",
                                "  ",
                                "name: ",
                                "description: ",
                                "- ",
                                ": ",
                                " #",
                                "[",
                                "]",
                                "{",
                                "}",
                                "\"",
                                "'",
                                "\\",
                                "*a",
                                "&a ",
                                "!",
                                "|",
                                ">",
                                "? ",
                                "```",
                                "😀",
                                "\u2028",
                                "\u0085",
                                "<",
                                "</",
                                "system-reminder",
                                "skill-invocation",
                                "</system-reminder>",
                                "</skill-invocation>",
                                "$ARGUMENTS",
                                "\n- forged: line"),
                        Arbitraries.strings().ofMaxLength(3))
                .list()
                .ofMaxSize(25)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 500)
    void anyBytesGiveASkillOrAProblem(@ForAll byte[] bytes) {
        givesASkillOrAnError(Fixture.alone(bytes));
    }

    @Property(seed = "2", tries = 3000)
    void anyFrontmatterGivesASkillOrAProblem(@ForAll("fragments") String text) {
        givesASkillOrAnError(Fixture.alone("---\ndescription: " + text + "\n---\nBody."));
        givesASkillOrAnError(Fixture.alone(text));
    }

    @Property(seed = "6", tries = 1000)
    void theStartOfAFileGivesTheSameHeaderAsAllOfIt(@ForAll("fragments") String text, @ForAll("fragments") String body)
            throws IOException, Unreadable {
        byte[] file = ("---\n" + text + "\n---\n" + body).getBytes(UTF_8);
        Header whole;
        try {
            whole = SkillFile.read(file, ParseLimits.DEFAULT).header();
        } catch (Unreadable e) {
            assertThat(Fixture.errors(Fixture.alone(file)))
                    .singleElement()
                    .asString()
                    .contains(Text.oneLine(e.note().message()));
            return;
        }
        assertThat(Fixture.alone(file).list().get(0).definition().header()).isEqualTo(whole);
    }

    static void givesASkillOrAnError(Registry registry) {
        // An exception in the parser would be reported against the root, not the file.
        assertThat(Fixture.errors(registry))
                .hasSize(1 - registry.count())
                .allMatch(error -> error.contains("a/SKILL.md"));
        registry.list()
                .forEach(skill -> assertThat(registry.skillInvocationPrompt(skill.fullName(), "x"))
                        .endsWith("</skill-invocation>"));
    }

    @Provide
    Arbitrary<Map<String, Object>> frontmatters() {
        Arbitrary<String> text = fragments().map(each -> each.replaceAll("[\\p{C}\u2028\u2029&&[^\n\t]]", ""));
        Arbitrary<String> key = Arbitraries.strings().alpha().ofMinLength(1).ofMaxLength(3);
        Arbitrary<Object> value = Arbitraries.oneOf(
                text.asGeneric(),
                text.list().ofMaxSize(3).asGeneric(),
                Arbitraries.maps(key, text).ofMaxSize(3).asGeneric());
        return Combinators.combine(Arbitraries.maps(key, value).ofMaxSize(5), text)
                .as((map, description) -> {
                    Map<String, Object> all = new LinkedHashMap<>(map);
                    all.put("description", "D" + description);
                    return all;
                });
    }

    @Property(seed = "3", tries = 500)
    void whatSnakeYamlWroteReadsBackUnchanged(
            @ForAll("frontmatters") Map<String, Object> frontmatter, @ForAll boolean block) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(block ? DumperOptions.FlowStyle.BLOCK : DumperOptions.FlowStyle.AUTO);
        Registry registry = Fixture.alone("---\n" + new Yaml(options).dump(frontmatter) + "---\nBody.");
        assertThat(registry.require("a").frontmatter()).isEqualTo(frontmatter);
        assertThat(Fixture.warnings(registry)).isEmpty();
    }

    @Property(seed = "4", tries = 1000)
    void noTextEscapesAWrapperOrForgesALine(
            @ForAll("fragments") String name,
            @ForAll("fragments") String about,
            @ForAll("fragments") String body,
            @ForAll("fragments") String arguments) {
        Function<String, String> quoted =
                text -> text.codePoints().mapToObj("\\U%08X"::formatted).collect(Collectors.joining("", "\"", "\"\n"));
        Registry registry = Fixture.alone("---\nname: " + quoted.apply(name) + "description: "
                + quoted.apply("D" + about) + "argument-hint: " + quoted.apply(about) + "---\n" + body);
        Pattern tag = Pattern.compile("(?i)<\\s*/?\\s*(system-reminder|skill-invocation)");
        assertThat(registry.promptSection()).doesNotContainPattern(tag);
        assertThat(registry.promptSection().split("\\R", -1)).hasSize(2);
        assertThat(tag.matcher(registry.skillInvocationPrompt(
                                registry.list().get(0).fullName(), arguments))
                        .results())
                .hasSize(2);
    }

    /** A write, or a clear if the state is null, by one of two registries; that one may first be opened anew. */
    record Operation(int registry, boolean reopen, String name, StateScope scope, SkillState state) {}

    private static final List<StateScope> SCOPES =
            List.of(StateScope.USER, StateScope.PROJECT, StateScope.tenant("t"), StateScope.tenant("T"));

    @Provide
    Arbitrary<List<Operation>> operations() {
        return Combinators.combine(
                        Arbitraries.of(0, 1),
                        Arbitraries.of(false, false, true),
                        Arbitraries.of("a", "b", "manual"),
                        Arbitraries.of(SCOPES),
                        Arbitraries.of(SkillState.class).injectNull(0.25))
                .as(Operation::new)
                .list()
                .ofMaxSize(30);
    }

    @Property(seed = "5", tries = 60)
    void randomOperationsAgreeWithASimpleModel(@ForAll("operations") List<Operation> operations) throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(com.google.common.jimfs.Configuration.unix())) {
            for (String name : List.of("a", "b", "manual")) {
                Fixture.skill(
                        disk.getPath("/p/.san/skills", name),
                        name,
                        "D.\ndisable-model-invocation: " + name.equals("manual"));
            }
            RegistryBuilder builder = Registry.builder()
                    .projectDir(disk.getPath("/p"))
                    .userHome(disk.getPath("/h"))
                    .defaults(SkillState.ACTIVE, "b");
            Registry[] registries = {builder.build(), builder.build()};
            Map<String, SkillState> stored = new HashMap<>();
            for (Operation op : operations) {
                Registry registry = op.reopen() ? builder.build() : registries[op.registry()];
                registries[op.registry()] = registry;
                List<StateChange> own = new ArrayList<>();
                registry.setStateChangeObserver(change -> own.addAll(change.remote() ? List.of() : List.of(change)));
                SkillState before = expected(stored, op.scope(), op.name());
                SkillState old = stored.put(op.scope() + op.name(), op.state());
                Skill result = op.state() == null
                        ? registry.clearState(op.name(), op.scope())
                        : registry.setState(op.name(), op.state(), op.scope());

                SkillState after = expected(stored, op.scope(), op.name());
                boolean offSwitch = op.scope().equals(StateScope.PROJECT)
                        && (old == SkillState.DISABLE) != (op.state() == SkillState.DISABLE);
                assertThat(result.state()).isEqualTo(after);
                assertThat(own.stream().map(change -> List.of(change.previous(), change.current())))
                        .containsExactlyElementsOf(
                                before != after || offSwitch ? List.of(List.of(before, after)) : List.of());
                registry.list()
                        .forEach(skill -> assertThat(skill.state())
                                .isEqualTo(expected(stored, StateScope.PROJECT, skill.name())));
            }
            registries[0].reload();
            for (Registry registry : List.of(registries[0], builder.build())) {
                for (StateScope scope : SCOPES) {
                    scope.tenantId()
                            .map(registry::forTenant)
                            .orElse(registry)
                            .list()
                            .forEach(skill ->
                                    assertThat(skill.state()).isEqualTo(expected(stored, scope, skill.name())));
                }
            }
        }
    }

    private static SkillState expected(Map<String, SkillState> stored, StateScope view, String name) {
        SkillState project = stored.get("project" + name);
        SkillState state = Stream.of(
                        project == SkillState.DISABLE || view.tenantId().isEmpty() ? null : stored.get(view + name),
                        project,
                        stored.get("user" + name),
                        name.equals("b") ? SkillState.ACTIVE : SkillState.ENABLE)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        return name.equals("manual") && state == SkillState.ACTIVE ? SkillState.ENABLE : state;
    }
}
