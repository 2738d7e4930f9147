package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skillregistry.agent.SkillAgent;
import io.skillregistry.agent.Tool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.BoundPropertiesTrackingBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the manual of version 0.2.0 shows keeps working: its Java examples, its properties and its tools. */
class ReleasedDocsTest {

    private static final JsonMapper JSON = JsonMapper.shared();

    @Test
    void everyReleasedPropertyKeepsItsTypeAndDefault() {
        JsonNode released = JSON.readTree(Path.of("src/test/resources/released/properties.json"));
        Map<String, JsonNode> present = JSON.readTree(
                        Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("properties")
                .valueStream()
                .collect(Collectors.toMap(property -> property.get("name").asString(), property -> property));

        assertThat(released.values()).isNotEmpty().allSatisfy(old -> {
            String name = old.get("name").asString();
            assertThat(present).containsKey(name);
            assertThat(present.get(name).get("type").asString())
                    .as(name)
                    .isEqualTo(old.get("type").asString());
            // A list of default roots may grow. The changelog has the one default that has changed.
            assertThat(defaults(present.get(name)))
                    .as(name)
                    .containsAll(name.equals("skills.limits.name-length") ? List.of("255") : defaults(old));
        });
    }

    private static List<String> blocks(String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(Path.of("src/test/resources/released/examples.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** A whole file is compiled. A fragment must stand in a test, which compiles it and runs it. */
    @Test
    void everyJavaExampleCompiles(@TempDir Path dir) throws IOException {
        List<String> command = new ArrayList<>(
                List.of("-proc:none", "-d", dir.toString(), "-cp", System.getProperty("java.class.path")));
        String tests = DocsTest.read(Path.of("src/test/java")).replaceAll("\\s+", "");
        for (String example : blocks("java")) {
            if (example.startsWith("package ") || example.startsWith("@RestController")) {
                Matcher type = Pattern.compile("(?m)^(?:public )?class (\\w+)").matcher(example);
                assertThat(type.find()).isTrue();
                String imports = example.startsWith("package ")
                        ? ""
                        : "import org.springframework.web.bind.annotation.*; import org.springframework.ai.chat.client.*;\n";
                command.add(Files.writeString(dir.resolve(type.group(1) + ".java"), imports + example)
                        .toString());
            } else {
                assertThat(DocsTest.fragments(example)
                                .filter(fragment -> !tests.contains(fragment.replaceAll("\\s+", ""))))
                        .isEmpty();
            }
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, errors, errors, command.toArray(String[]::new)))
                .as(() -> errors.toString(UTF_8))
                .isZero();
    }

    @Test
    void everyPropertyOfAnExampleBinds() throws Exception {
        JsonNode groups = JSON.readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                .get("groups");
        assertThat(blocks("yaml")).isNotEmpty();
        for (String example : blocks("yaml")) {
            for (PropertySource<?> values :
                    new YamlPropertySourceLoader().load("example", new ByteArrayResource(example.getBytes(UTF_8)))) {
                Set<ConfigurationPropertyName> bound = new HashSet<>();
                IterableConfigurationPropertySource source =
                        (IterableConfigurationPropertySource) ConfigurationPropertySource.from(values);
                for (JsonNode group : groups) {
                    if (group.get("type").equals(group.get("sourceType"))) {
                        new Binder(source)
                                .bind(
                                        group.get("name").asString(),
                                        Bindable.of(
                                                Class.forName(group.get("type").asString())),
                                        new BoundPropertiesTrackingBindHandler(
                                                property -> bound.add(property.getName())));
                    }
                }
                assertThat(source.stream().filter(ConfigurationPropertyName.of("skills")::isAncestorOf))
                        .as(example)
                        .allMatch(bound::contains);
            }
        }
    }

    private static List<String> defaults(JsonNode property) {
        JsonNode value = property.path("defaultValue");
        return value.isArray() ? value.valueStream().map(JsonNode::asString).toList() : List.of(value.asString(""));
    }

    @ParameterizedTest
    @CsvSource({
        "Skill, skill:string args:string, skill",
        "ReadSkillFile, skill:string path:string offset:integer, skill path",
        "SearchSkills, query:string, query"
    })
    void everyReleasedToolTakesItsArgumentsAndNeedsNoOthers(String name, String arguments, String required) {
        Tool tool = SkillAgent.tools().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        JsonNode schema = JSON.readTree(tool.schema());

        assertThat(schema.get("properties")
                        .propertyStream()
                        .map(argument -> argument.getKey() + ":"
                                + argument.getValue().get("type").asString()))
                .contains(arguments.split(" ", -1));
        assertThat(schema.get("required").valueStream().map(JsonNode::asString)).isSubsetOf(required.split(" ", -1));
    }
}
