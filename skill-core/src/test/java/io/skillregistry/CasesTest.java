package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Small skill trees with the right result, from cases.json and layouts.json. */
class CasesTest extends Fixture {

    @TestFactory
    Stream<DynamicTest> eachTreeLoadsAsExpected() {
        return Stream.of("/cases.json", "/layouts.json")
                .flatMap(file -> new JsonMapper()
                        .readTree(getClass().getResourceAsStream(file))
                        .valueStream())
                .map(each -> DynamicTest.dynamicTest(each.get("case").asString(), () -> check(each)));
    }

    private void check(JsonNode expected) throws IOException {
        Path root =
                Files.createDirectories(Files.createTempDirectory(dir, "case").resolve("root"));
        Charset charset = Charset.forName(expected.path("charset").asString("UTF-8"));
        for (var file : expected.get("files").properties()) {
            write(
                    root.resolve(file.getKey()).normalize(),
                    file.getValue().asString().getBytes(charset));
        }
        for (var link : expected.path("links").properties()) {
            link(root.resolve(link.getKey()), link.getValue().asString());
        }
        Registry registry = open(builder()
                .roots(SkillScope.valueOf(expected.path("scope").asString("PROJECT")), root)
                .defaultState(SkillState.valueOf(expected.path("defaultState").asString("ENABLE"))));

        assertThat(names(registry.list()))
                .containsExactlyInAnyOrderElementsOf(expected.get("skills").propertyNames());
        for (Skill skill : registry.list()) {
            JsonNode actual = new JsonMapper()
                    .valueToTree(Map.of(
                            "description",
                            skill.description(),
                            "instructions",
                            skill.instructions(),
                            "allowedTools",
                            skill.allowedTools(),
                            "argumentHint",
                            skill.argumentHint(),
                            "state",
                            skill.state(),
                            "files",
                            skill.files()));
            expected.get("skills")
                    .get(skill.fullName())
                    .properties()
                    .forEach(value ->
                            assertThat((Object) actual.get(value.getKey())).isEqualTo(value.getValue()));
        }
        String worst =
                !errors(registry).isEmpty() ? "error" : !warnings(registry).isEmpty() ? "warning" : "none";
        assertThat(worst)
                .as("%s", registry.problems())
                .isEqualTo(expected.get("problem").asString());
    }
}
