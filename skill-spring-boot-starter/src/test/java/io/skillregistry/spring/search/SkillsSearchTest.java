package io.skillregistry.spring.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.output.Response;
import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillMatch;
import io.skillregistry.SkillRanker;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.spring.SkillsAutoConfiguration;
import io.skillregistry.spring.actuate.SkillsActuatorAutoConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.vectorstore.SearchRequest;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.VectorStore;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.servlet.autoconfigure.actuate.web.ServletManagementContextAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class SkillsSearchTest {

    @TempDir
    Path dir;

    private volatile boolean down;

    private final EmbeddingModel springAi = new EmbeddingModel() {
        @Override
        public EmbeddingResponse call(EmbeddingRequest request) {
            return new EmbeddingResponse(request.getInstructions().stream()
                    .map(text -> new Embedding(vector(text), 0))
                    .toList());
        }

        @Override
        public float[] embed(Document document) {
            return vector(document.getText());
        }
    };

    private final dev.langchain4j.model.embedding.EmbeddingModel langChain4j =
            new dev.langchain4j.model.embedding.EmbeddingModel() {
                @Override
                public Response<List<dev.langchain4j.data.embedding.Embedding>> embedAll(List<TextSegment> texts) {
                    return Response.from(texts.stream()
                            .map(text -> dev.langchain4j.data.embedding.Embedding.from(vector(text.text())))
                            .toList());
                }
            };

    /** This model knows one thing: that a car is an automobile. */
    private float[] vector(String text) {
        if (down) {
            throw new IllegalStateException("HTTP 503");
        }
        return text.matches(".*(car|automobile).*") ? new float[] {1, 0} : new float[] {0, 1};
    }

    @BeforeEach
    void writeSkills() throws IOException {
        for (int i = 10; i < 60; i++) {
            write(".san/skills/s" + i, "Does other work.");
        }
        write(".san/skills/workshop", "Repairs an automobile.");
        write(".san/skills/vertrag", "Prüft Verträge.");
    }

    private void write(String folder, String description) throws IOException {
        Files.writeString(
                Files.createDirectories(dir.resolve(folder)).resolve("SKILL.md"),
                "---\ndescription: " + description + "\n---\nBody.");
    }

    private WebApplicationContextRunner runner(String... properties) {
        return new WebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SkillsAutoConfiguration.class,
                        SkillsSearchAutoConfiguration.class,
                        SkillsActuatorAutoConfiguration.class))
                .withPropertyValues(
                        "skills.project-dir=" + dir,
                        "skills.user-home=" + dir.resolve("home"),
                        "skills.default-state=active",
                        "skills.prompt.budget=400",
                        "skills.search.timeout=30s")
                .withPropertyValues(properties);
    }

    private static void awaitMeaning(Registry registry) {
        await().until(() -> registry.promptSection("my car broke down").contains("returns.\n- workshop: "));
    }

    private static String health(ApplicationContext context) {
        return context.getBean("skillsHealthIndicator", HealthIndicator.class)
                .health()
                .toString();
    }

    @Test
    void springAisModelRanksAndHealthSaysWhenItFails() {
        runner("skills.search.embeddings=true")
                .withClassLoader(new FilteredClassLoader("dev.langchain4j"))
                .withBean(EmbeddingModel.class, () -> springAi)
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    awaitMeaning(registry);
                    assertThat(dir.resolve(".san/cache/embeddings")).isNotEmptyDirectory();
                    assertThat(health(context)).startsWith("UP");

                    down = true;
                    assertThat(registry.promptSection("an automobile")).contains("returns.\n- workshop: ");
                    assertThat(health(context)).startsWith("DEGRADED").contains("HTTP 503");
                });
    }

    @Test
    void langChain4jsModelRanks() {
        runner("skills.search.embeddings=true", "skills.search.cache-dir=vectors")
                .withBean(dev.langchain4j.model.embedding.EmbeddingModel.class, () -> langChain4j)
                .run(context -> {
                    awaitMeaning(context.getBean(Registry.class));
                    assertThat(dir.resolve("vectors")).isNotEmptyDirectory();
                });
    }

    @Test
    void aModelIsNotUsedUnlessAskedForAndLanguagesAndPinsApply() {
        runner("skills.search.languages=en,de", "skills.search.pinned=s59")
                .withBean(EmbeddingModel.class, () -> springAi)
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    assertThat(context).doesNotHaveBean(SkillRanker.class);
                    assertThat(registry.search("Verträgen", 5))
                            .extracting(Skill::name)
                            .containsExactly("vertrag");
                    assertThat(registry.promptSection("automobile"))
                            .containsPattern("returns.\n- s59: .*\n- workshop: ");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "skills.search.embeddings,true,needs an EmbeddingModel bean",
        "skills.search.languages,klingon,takes only",
        "skills.search.timeout,0s,above zero"
    })
    void aBadPropertyFailsWithTheFix(String property, String value, String fix) {
        runner(property + "=" + value)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContainingAll(property, fix));
    }

    @Test
    void theEndpointSaysWhyASkillWasOrWasNotOffered() throws IOException {
        write("tenants/acme/tyres", "Changes the tyres of an automobile.");
        runner("management.endpoints.web.exposure.include=skillranking", "skills.roots.tenant=tenants/{tenant}")
                .withConfiguration(AutoConfigurations.of(
                        EndpointAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class,
                        DispatcherServletAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class,
                        ServletManagementContextAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        HttpMessageConvertersAutoConfiguration.class,
                        WebMvcAutoConfiguration.class))
                .run(context -> {
                    MockMvc mvc = MockMvcBuilders.webAppContextSetup(context).build();
                    Registry registry = context.getBean(Registry.class);
                    registry.setState("s11", SkillState.ENABLE, StateScope.USER);
                    registry.forTenant("acme").search("", 1);

                    JsonNode answer = ask(mvc, "query=automobile work&skill=s59&limit=2");
                    assertThat(answer.at("/ranking")).hasSize(2);
                    assertThat(answer.at("/ranking/0").toString())
                            .matches(".*workshop.*\"rank\":1,\"score\":\\d.*described.*");
                    assertThat(answer.at("/skill").toString()).contains("\"rank\":50", "\"listed\":\"no\"");
                    assertThat(ask(mvc, "query=work&skill=s11").at("/skill").toString())
                            .isEqualTo("{\"name\":\"s11\",\"state\":\"enable\",\"listed\":\"no\"}");
                    assertThat(ask(mvc, "query=work").toString()).contains("\"named\"");
                    assertThat(ask(mvc, "query=tyres").at("/ranking")).isEmpty();
                    assertThat(ask(mvc, "query=tyres&tenant=acme").at("/ranking"))
                            .hasSize(1);
                    mvc.perform(get("/actuator/skillranking?query=a&skill=tyres"))
                            .andExpect(status().isNotFound());
                    mvc.perform(get("/actuator/skillranking?query=a&limit=-1")).andExpect(status().isBadRequest());
                });
    }

    private static JsonNode ask(MockMvc mvc, String parameters) throws Exception {
        return JsonMapper.shared()
                .readTree(mvc.perform(get("/actuator/skillranking?" + parameters))
                        .andExpect(status().isOk())
                        .andReturn()
                        .getResponse()
                        .getContentAsString());
    }

    @Test
    void embeddingsWorkFromPlainJava() {
        EmbeddingModel model = springAi;
        Path skills = dir.resolve(".san/skills");
        Path cache = dir.resolve("cache");
        try (Registry registry = Registry.builder()
                .inMemory()
                .addRoot(SkillScope.PROJECT, skills)
                .defaultState(SkillState.ACTIVE)
                .promptBudget(400)
                .ranker(SkillRanker.embeddings(model::embed, cache))
                .build()) {
            awaitMeaning(registry);
        }
    }

    @Test
    void aRankerBeanCanUseAVectorStore() {
        VectorStore store = SimpleVectorStore.builder(springAi).build();
        runner().withBean(SkillRanker.class, () -> new VectorStoreRanker(store))
                .run(context -> awaitMeaning(context.getBean(Registry.class)));
    }

    record VectorStoreRanker(VectorStore store) implements SkillRanker {

        @Override
        public void prepare(List<Skill> skills) {
            store.add(skills.stream()
                    .map(skill -> new Document(id(skill), text(skill), Map.of()))
                    .toList());
        }

        @Override
        public List<SkillMatch> rank(String query, List<SkillMatch> candidates) {
            Map<String, Skill> byId =
                    candidates.stream().map(SkillMatch::skill).collect(Collectors.toMap(s -> id(s), s -> s));
            return store
                    .similaritySearch(
                            SearchRequest.builder().query(query).topK(20).build())
                    .stream()
                    .filter(found -> byId.containsKey(found.getId()))
                    .map(found -> new SkillMatch(byId.get(found.getId()), found.getScore()))
                    .toList();
        }

        private static String text(Skill skill) {
            return skill.fullName() + ": " + skill.description();
        }

        private static String id(Skill skill) {
            return UUID.nameUUIDFromBytes(text(skill).getBytes(UTF_8)).toString();
        }
    }
}
