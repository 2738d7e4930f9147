package io.skillregistry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest extends Fixture {

    /** A source that says which files were opened, and can be made to fail. */
    static final class Counting implements SkillSource {
        private final SkillSource files;
        private final List<String> opened = new CopyOnWriteArrayList<>();
        volatile boolean down;
        volatile boolean readsFail;

        Counting(Map<String, String> files) {
            this.files = SkillSource.of(SkillScope.PROJECT, files);
        }

        @Override
        public Map<String, String> list() throws IOException {
            check();
            return files.list();
        }

        @Override
        public InputStream open(String path) throws IOException {
            check();
            if (readsFail) {
                throw new IOException("timed out");
            }
            opened.add(path);
            return files.open(path);
        }

        private void check() {
            if (down) {
                throw new IllegalStateException("storage is down");
            }
        }

        List<String> take() {
            List<String> taken = List.copyOf(opened);
            opened.clear();
            return taken;
        }
    }

    private final List<String> heard = new CopyOnWriteArrayList<>();

    private Registry listened(RegistryBuilder builder) {
        Registry registry = open(builder);
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {
                heard.add(change.toString());
            }

            @Override
            public void onReload(CatalogChange change) {
                heard.add("+" + change.added() + " ~" + change.changed() + " -" + change.removed());
            }
        });
        return registry;
    }

    @Test
    void eachKindOfChangeIsOneEventAndNoChangeIsNone() throws IOException {
        Registry registry = listened(builder());
        Path a = skill("a");
        write(a.resolve("scripts/one"), "");
        registry.reload();
        List<Skill> before = registry.list();
        registry.reload();
        assertThat(registry.list()).isSameAs(before);
        skill(a, "a", "Edited.");
        registry.reload();
        write(a.resolve("new.md"), "");
        registry.reload();
        assertThat(registry.require("a").scripts()).hasSize(1);
        write(a.resolve("scripts/two"), "");
        registry.reload();
        assertThat(registry.require("a").scripts()).hasSize(2);
        skill(a, "b", "Renamed.");
        registry.reload();
        Files.delete(a.resolve("SKILL.md"));
        registry.reload();
        assertThat(heard)
                .containsExactly(
                        "+[a] ~[] -[]",
                        "+[] ~[a] -[]",
                        "+[] ~[a] -[]",
                        "+[] ~[a] -[]",
                        "+[b] ~[] -[a]",
                        "+[] ~[] -[b]");
        assertThat(registry.status().reloadCount()).isEqualTo(8);
    }

    @Test
    void anEditWithinOneTickOfTheClockIsSeenButAnOldFileIsNotReadAgain() throws IOException {
        Path fresh = skill(root().resolve("fresh"), "fresh", "One.").resolve("SKILL.md");
        Path old = skill(root().resolve("old"), "old", "One.").resolve("SKILL.md");
        Files.setLastModifiedTime(old, FileTime.fromMillis(0));
        Instant now = Instant.now();
        Files.setLastModifiedTime(fresh, FileTime.from(now.plusSeconds(1)));
        Registry registry = open();
        for (Path file : List.of(fresh, old)) {
            FileTime time = Files.getLastModifiedTime(file);
            Files.setLastModifiedTime(write(file, Files.readString(file).replace("One", "Two")), time);
        }
        registry.reload();
        assertThat(registry.list()).extracting(Skill::description).containsExactly("Two.", "One.");
    }

    @Test
    void aNewFileDeepInAnOldSkillIsSeen() throws IOException {
        Path deep = write(skill("a").resolve("scripts/lib/one"), "").getParent();
        try (Stream<Path> paths = Files.walk(root())) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, FileTime.fromMillis(0));
            }
        }
        Registry registry = listened(builder());
        assertThat(registry.require("a").files()).hasSize(1);
        registry.reload();
        write(deep.resolve(".swap"), "");
        registry.reload();
        assertThat(heard).isEmpty();
        write(deep.resolve("two"), "");
        registry.reload();
        assertThat(registry.require("a").files()).hasSize(2);
        assertThat(heard).hasSize(1);
    }

    @Test
    void aSkillIsEqualToItselfUntilItsFileOrStateChanges() throws IOException {
        Path file = Files.setLastModifiedTime(skill("a").resolve("SKILL.md"), FileTime.fromMillis(0));
        Registry registry = open();
        Skill first = registry.require("a");
        registry.reload();
        assertThat(registry.require("a"))
                .isEqualTo(first)
                .hasSameHashCodeAs(first)
                .hasToString("a (PROJECT, ENABLE)");
        Skill active = registry.setState("a", SkillState.ACTIVE, StateScope.USER);
        assertThat(active).isNotEqualTo(first);

        // As an image build or rsync leaves it: another file, of the same size and time.
        Path copy = Files.setLastModifiedTime(write(dir.resolve("copy"), text("a", "Does A.")), FileTime.fromMillis(0));
        Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING);
        registry.reload();
        assertThat(registry.require("a"))
                .isNotEqualTo(active)
                .extracting(Skill::description)
                .isEqualTo("Does A.");
    }

    @Test
    void aBrokenEditKeepsTheLastGoodSkillButCannotBeUsed() {
        Path file = skill("a").resolve("SKILL.md");
        Registry registry = listened(builder());
        write(file, "---\n- broken\n---\n");
        registry.reload();
        registry.reload();
        assertThat(registry.require("a").description()).isEqualTo("Does a.");
        assertThat(errors(registry)).singleElement().asString().contains("SKILL.md:2");
        assertThat(registry.filter(skill -> true).problems()).hasSize(1);
        assertThat(registry.forModel().problems()).isEmpty();
        assertThatThrownBy(() -> registry.skillInvocationPrompt("a"))
                .hasMessageContaining("cannot be used", "SKILL.md:2");
        assertThat(heard).isEmpty();
        skill("a");
        registry.reload();
        assertThat(registry.problems()).isEmpty();
    }

    @Test
    void aSourceThatFailsKeepsItsSkillsAndOnlyChangesAreParsedAgain() {
        Map<String, String> files = new HashMap<>(Map.of("a/SKILL.md", text("a", "D."), "b/SKILL.md", text("b", "D.")));
        Counting source = new Counting(files);
        Registry registry = listened(builder().addSource(source));
        source.take();
        source.down = true;
        registry.reload();
        assertThat(registry.count()).isEqualTo(2);
        assertThat(errors(registry)).singleElement().asString().contains("storage is down");
        assertThatThrownBy(() -> registry.skillInvocationPrompt("a"))
                .isInstanceOf(SkillException.class)
                .hasMessageContaining("storage is down");
        source.down = false;
        files.put("b/SKILL.md", text("b", "New."));
        registry.reload();
        assertThat(source.take()).containsExactly("b/SKILL.md");
        assertThat(registry.problems()).isEmpty();
        assertThat(heard).containsExactly("+[] ~[b] -[]");
    }

    @Test
    void aChangeWhoseFirstReadFailedIsStillTakenUp() {
        Map<String, String> files = new HashMap<>(Map.of("a/SKILL.md", text("a", "D.")));
        Counting source = new Counting(files);
        Registry registry = open(builder().addSource(source));
        files.put("a/new.md", "");
        source.readsFail = true;
        registry.reload();
        assertThat(errors(registry)).singleElement().asString().contains("timed out");
        source.readsFail = false;
        registry.reload();
        assertThat(registry.require("a").files()).containsExactly("new.md");
    }

    private static void swap(Path link, String target) throws IOException {
        Files.move(link(link.resolveSibling("..tmp"), target), link, StandardCopyOption.ATOMIC_MOVE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void watchingFollowsLinkSwapsWithoutEverMixingVersions(boolean configMap) throws IOException {
        Registry registry = open(builder().watch(Duration.ofMillis(1)));
        Path mount = configMap ? root() : root().getParent();
        List<String> names = IntStream.range(0, 40).mapToObj(i -> "s" + i).toList();
        for (int version = 0; version < 4; version++) {
            String label = "v" + version;
            for (String name : names) {
                skill(mount.resolve(".." + label + "/" + name), name, label);
            }
            swap(configMap ? root().resolve("..data") : root(), ".." + label);
            for (String name : configMap && version == 0 ? names : List.<String>of()) {
                link(root().resolve(name), "..data/" + name);
            }
            await().pollInterval(Duration.ofMillis(1)).until(() -> {
                List<String> seen =
                        registry.list().stream().map(Skill::description).toList();
                assertThat(Set.copyOf(seen)).hasSizeLessThan(2);
                return seen.equals(Collections.nCopies(names.size(), label));
            });
            assertThat(registry.require("s0").instructions()).isEqualTo("Body of s0.");
        }
    }

    @Test
    void watchingSeesAHandEditedStateFileAndEndsOnClose() {
        skill("a");
        Registry registry = listened(builder().watch(Duration.ofMillis(10)));
        write(stateFile(), "{\"skills\": {\"a\": \"active\", \"absent\": \"active\"}}");
        await().untilAsserted(() -> assertThat(heard).containsExactly("a: ENABLE -> ACTIVE (project, remote)"));
        registry.close();
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("skills-watch"));
    }
}
