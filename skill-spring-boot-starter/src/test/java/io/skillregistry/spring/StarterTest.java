package io.skillregistry.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStore;
import io.skillregistry.spring.actuate.SkillsActuatorAutoConfiguration;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.ConfigDataApplicationContextInitializer;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.event.EventListener;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

@ExtendWith(OutputCaptureExtension.class)
class StarterTest {

    @TempDir
    Path dir;

    private ApplicationContextRunner runner(String... properties) {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(SkillsAutoConfiguration.class, SkillsActuatorAutoConfiguration.class))
                .withPropertyValues("skills.project-dir=" + dir, "skills.user-home=" + dir.resolve("home"))
                .withPropertyValues(properties);
    }

    private static String text(String name) {
        return "---\nname: " + name + "\ndescription: Does it.\n---\nBody.";
    }

    private Path write(String path, String text) throws IOException {
        Files.createDirectories(dir.resolve(path).getParent());
        return Files.writeString(dir.resolve(path), text);
    }

    private static FailureAnalysis analysis(AssertableApplicationContext context) {
        return new SkillsFailureAnalyzer().analyze(context.getStartupFailure());
    }

    @Test
    void theDependencyAloneGivesARegistryAndSaysHowToActivateSkills(CapturedOutput log) throws IOException {
        write(".san/skills/a/SKILL.md", text("a"));
        runner().withClassLoader(new FilteredClassLoader(
                        "org.springframework.boot.actuate", "org.springframework.boot.health", "io.micrometer"))
                .run(context -> {
                    assertThat(context.getBean(Registry.class).isEnabled("a")).isTrue();
                    assertThat(context).doesNotHaveBean("skillsHealthIndicator").doesNotHaveBean("skillsMetrics");
                });
        assertThat(log)
                .contains(
                        "Skills: 1 (0 active, 1 enabled, 0 disabled); problems: 0 errors",
                        "skills.default-state=active",
                        dir.resolve(".san/skills.json").toString());
        runner("skills.enabled=false").run(context -> assertThat(context).doesNotHaveBean(Registry.class));
    }

    @Test
    void rootsTakeEveryFormAndAnEmptyListTurnsAScopeOff() throws IOException {
        for (String path : List.of("relative/a", "home/mine/b", "with space/c", ".claude/skills/off")) {
            write(path + "/SKILL.md", text(Path.of(path).getFileName().toString()));
        }
        Path yaml =
                write("application.yml", """
                skills:
                  roots:
                    project: [./relative, ~/mine, "%s", classpath:nowhere]
                    claude-project: []
                  defaults:
                    active: ["*"]
                    disable: [b]
                """.formatted(dir.resolve("with space").toUri()));
        runner("spring.config.location=" + yaml)
                .withInitializer(new ConfigDataApplicationContextInitializer())
                .run(context -> {
                    Registry registry = context.getBean(Registry.class);
                    assertThat(registry.list())
                            .extracting(Skill::name, Skill::state)
                            .containsExactly(
                                    tuple("a", SkillState.ACTIVE),
                                    tuple("b", SkillState.DISABLE),
                                    tuple("c", SkillState.ACTIVE));
                    assertThat(registry.problems())
                            .singleElement()
                            .asString()
                            .contains("WARNING classpath:/nowhere: The root is missing");
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            skills.roots.projct=x | bundled, claude-user, user-plugin, user, claude-project, project-plugin, project, tenant
            skills.defaults.disabled=x | disable, enable, active
            skills.roots.tenant=tenants | must hold {tenant}
            skills.roots.project=https://example.org/skills | Give a path
            skills.roots.project=classpath:/ | must name one folder
            skills.prompt.budget=-1 | at least 300
            skills.limits.file-size=0 | must be from 1
            skills.store.type=jdbc | needs a DataSource
            """)
    void aBadPropertyFailsWithTheFix(String property, String fix) {
        runner(property)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining(property.substring(0, property.indexOf('=')))
                        .hasMessageContaining(fix));
    }

    @Test
    void failOnListsEveryProblemWhileTheLogStaysShort(CapturedOutput log) throws IOException {
        for (int i = 0; i < 50; i++) {
            write(".san/skills/s" + i + "/SKILL.md", "No frontmatter.");
        }
        runner("skills.fail-on=error").run(context -> assertThat(context).hasNotFailed());
        assertThat(log.getAll().lines().filter(line -> line.contains("SKILL.md")))
                .hasSize(10);
        assertThat(log).contains("40 more errors and warnings");
        write(".san/skills/empty/SKILL.md", "");
        runner("skills.fail-on=error")
                .run(context -> assertThat(analysis(context).getDescription()).containsOnlyOnce("SKILL.md:1"));
        runner("skills.fail-on=warning")
                .run(context -> assertThat(
                                analysis(context).getDescription().lines().filter(line -> line.contains("SKILL.md:1")))
                        .hasSize(51));
    }

    @Test
    void aDamagedStateFileFailsStartUpWithItsLine() throws IOException {
        write("states.json", "{\n\"skills\": {\"a\": \"of\"}}");
        runner("skills.store.file.project=states.json")
                .run(context -> assertThat(analysis(context).getDescription()).contains("states.json:2"));
    }

    static class EarlyWriter {
        EarlyWriter(Registry registry) {
            registry.setState("a", SkillState.ACTIVE, StateScope.USER);
        }
    }

    static class Recorder {
        final List<String> heard = new ArrayList<>();

        @EventListener
        void changed(SkillStateChangedEvent event) {
            heard.add(event.getChange().current() + " by " + event.getChange().actor());
        }

        @EventListener
        void reloaded(SkillsReloadedEvent event) {
            heard.add("added " + event.getAdded());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noEventIsLostDuringStartUpWhoeverMadeTheRegistry(boolean own) {
        Map<String, String> files = new HashMap<>(Map.of("a/SKILL.md", text("a")));
        SkillSource source = SkillSource.of(SkillScope.PROJECT, files);
        ApplicationContextRunner runner = own
                ? runner().withBean(
                                Registry.class,
                                () -> Registry.builder()
                                        .inMemory()
                                        .addSource(source)
                                        .build())
                : runner().withBean(SkillSource.class, () -> source).withBean(StateStore.class, StateStore::inMemory);
        runner.withBean(EarlyWriter.class).withBean(Recorder.class).run(context -> {
            assertThat(context.getBean(Recorder.class).heard).containsExactly("ACTIVE by ");
            files.put("b/SKILL.md", text("b"));
            context.getBean(Registry.class).reload();
            assertThat(context.getBean(Recorder.class).heard).containsExactly("ACTIVE by ", "added [b]");
            assertThat(dir).isEmptyDirectory();
        });
    }

    record Factory(Registry registry) implements FactoryBean<Registry> {
        @Override
        public Registry getObject() {
            return registry;
        }

        @Override
        public Class<?> getObjectType() {
            return Registry.class;
        }
    }

    @Test
    void aRegistryFromAFactoryBeanIsHeardToo() {
        Registry registry = Registry.builder()
                .inMemory()
                .addSource(SkillSource.of(SkillScope.USER, Map.of("a/SKILL.md", text("a"))))
                .build();
        runner().withBean(Factory.class, () -> new Factory(registry))
                .withBean(EarlyWriter.class)
                .withBean(Recorder.class)
                .run(context ->
                        assertThat(context.getBean(Recorder.class).heard).containsExactly("ACTIVE by "));
    }

    @Test
    void theActorIsTheAuthenticatedPrincipal() throws IOException {
        write(".san/skills/a/SKILL.md", text("a"));
        runner("skills.store.type=memory").withBean(Recorder.class).run(context -> {
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ada", "", "ADMIN"));
            try {
                context.getBean(Registry.class).setEnabled("a", false, StateScope.PROJECT);
            } finally {
                SecurityContextHolder.clearContext();
            }
            assertThat(context.getBean(Recorder.class).heard).containsExactly("DISABLE by ada");
        });
    }

    @Test
    void watchingFindsARootThatAppearsLaterAndEndsWithTheContext() {
        runner("skills.watch.enabled=true", "skills.watch.interval=20ms").run(context -> {
            write(".san/skills/a/SKILL.md", text("a"));
            await().until(() -> context.getBean(Registry.class).isEnabled("a"));
        });
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("skills-watch"));
    }

    @Test
    void theIndexIsWarmedOnceTheBudgetIsExceeded() {
        Set<String> readers = ConcurrentHashMap.newKeySet();
        SkillSource source = new SkillSource() {
            @Override
            public Map<String, String> list() {
                return Map.of("a/SKILL.md", "");
            }

            @Override
            public InputStream open(String path) {
                readers.add(Thread.currentThread().getName());
                return new ByteArrayInputStream("word ".repeat(100).getBytes(UTF_8));
            }
        };
        runner("skills.prompt.budget=300", "skills.default-state=active")
                .withBean(SkillSource.class, () -> source)
                .run(context -> await().until(() -> readers.contains("skills-index")));
    }

    private URL jar(String name, Map<String, String> entries) throws IOException {
        Path file = write("my libs/" + name, "");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (var each : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(each.getKey()));
                zip.write(each.getValue().getBytes(UTF_8));
            }
        }
        return file.toUri().toURL();
    }

    @Test
    void aJarLaunchedThroughALinkFindsTheSkillsOfItsLibraries() throws IOException {
        jar("app.jar", Map.of("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nClass-Path: lib/one.jar\n"));
        jar("lib/one.jar", Map.of("skills/a/SKILL.md", text("a")));
        Path link = Files.createSymbolicLink(dir.resolve("current.jar"), dir.resolve("my libs/app.jar"));
        runner().withSystemProperties("java.class.path=" + link)
                .run(context -> assertThat(context.getBean(Registry.class).list())
                        .extracting(Skill::name)
                        .containsExactly("a"));
    }

    @Test
    void aClassLoadersRelativeUrlsAreTakenFromTheWorkingDirectory() throws Exception {
        jar("lib/skills.jar", Map.of("skills/a/SKILL.md", text("a")));
        write("classes/skills/b/SKILL.md", text("b"));
        String relative = "file:"
                + Path.of("").toAbsolutePath().relativize(dir).toString().replace('\\', '/');
        URL[] urls = {
            URI.create(relative + "/my%20libs/lib/skills.jar").toURL(),
            URI.create(relative + "/classes/").toURL()
        };
        try (URLClassLoader loader = new URLClassLoader(urls, getClass().getClassLoader())) {
            runner().withClassLoader(loader)
                    .run(context -> assertThat(context.getBean(Registry.class).list())
                            .extracting(
                                    Skill::name, skill -> skill.instructions().isEmpty())
                            .containsExactly(tuple("a", false), tuple("b", false)));
        }
    }

    @Test
    void foldersAndJarsWithNoDirectoryEntriesShareARootInClasspathOrder() throws IOException {
        write("classes/skills/a/SKILL.md", text("a"));
        URL[] urls = {
            dir.resolve("classes").toUri().toURL(),
            jar(
                    "one+1.jar",
                    Map.of(
                            "skills/a/SKILL.md",
                            text("a"),
                            "skills/b/SKILL.md",
                            text("b"),
                            "skills/b/odd #%+: 文.md",
                            "odd",
                            "META-INF/MANIFEST.MF",
                            "Manifest-Version: 1.0\nClass-Path: two.jar\n"))
        };
        jar("two.jar", Map.of("META-INF/resources/skills/org/c/SKILL.md", text("c"), "team/d/SKILL.md", text("d")));
        try (URLClassLoader loader = new URLClassLoader(urls, getClass().getClassLoader())) {
            runner("skills.roots.project=classpath:/team/")
                    .withClassLoader(loader)
                    .run(context -> {
                        Registry registry = context.getBean(Registry.class);
                        assertThat(registry.list())
                                .extracting(
                                        Skill::name,
                                        Skill::scope,
                                        skill -> skill.location().getScheme())
                                .containsExactly(
                                        tuple("a", SkillScope.BUNDLED, "file"),
                                        tuple("b", SkillScope.BUNDLED, "jar"),
                                        tuple("c", SkillScope.BUNDLED, "jar"),
                                        tuple("d", SkillScope.PROJECT, "jar"));
                        assertThat(registry.require("b")
                                        .open(registry.require("b").files().get(0)))
                                .hasContent("odd");
                        assertThat(registry.problems())
                                .singleElement()
                                .asString()
                                .contains("same name");
                    });
            runner("skills.roots.bundled=")
                    .withClassLoader(loader)
                    .run(context ->
                            assertThat(context.getBean(Registry.class).count()).isZero());
        }
    }
}
