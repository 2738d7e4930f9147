package io.skillregistry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.skillregistry.internal.prompt.Invocation;
import io.skillregistry.internal.registry.PinnedView;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A skill's content: its digest and version, when it counts as changed, and its unpacked folder. */
class ContentTest extends Fixture {

    /** A source that keeps old content readable, as git does. */
    static final class Commits implements SkillSource {

        final Map<String, String> files = new HashMap<>();
        final List<String> opened = new CopyOnWriteArrayList<>();
        final List<WeakReference<SkillSource>> snapshots = new ArrayList<>();
        int listings;
        private int commit;

        void commit(String path, String text) {
            files.put(path, text);
            commit++;
        }

        @Override
        public SkillSource snapshot() {
            SkillSource fixed = SkillSource.of(SkillScope.PROJECT, Map.copyOf(files));
            String id = "c" + commit;
            SkillSource snapshot = new SkillSource() {
                @Override
                public Map<String, String> list() throws IOException {
                    listings++;
                    return fixed.list();
                }

                @Override
                public InputStream open(String path) throws IOException {
                    opened.add(path);
                    return fixed.open(path);
                }

                @Override
                public Optional<String> changeToken() {
                    return Optional.of(id);
                }

                @Override
                public String versionOf(String skillFile) {
                    return id;
                }
            };
            snapshots.add(new WeakReference<>(snapshot));
            return snapshot;
        }

        @Override
        public Map<String, String> list() {
            throw new AssertionError("Only a snapshot is listed");
        }

        @Override
        public InputStream open(String path) {
            throw new AssertionError("Only a snapshot is read");
        }
    }

    private final List<String> changed = new ArrayList<>();

    private Registry listened(RegistryBuilder builder) {
        Registry registry = open(builder);
        registry.addListener(new RegistryListener() {
            @Override
            public void onStateChange(StateChange change) {}

            @Override
            public void onReload(CatalogChange change) {
                changed.addAll(change.changed());
            }
        });
        return registry;
    }

    private List<String> changedByReload(Registry registry) {
        changed.clear();
        registry.reload();
        return List.copyOf(changed);
    }

    private static String sha256(String text) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    }

    private void age(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, FileTime.fromMillis(0));
            }
        }
    }

    private static long foldersBeside(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder.getParent())) {
            return all.count();
        }
    }

    @Test
    void theDigestIsOverOneLineForEachFileInByteOrderFromAFolderAndASourceAlike() throws Exception {
        // In UTF-16 the emoji sorts before the full-width letter, and in UTF-8 after it.
        Map<String, String> files =
                Map.of("SKILL.md", text("a", "D."), "LICENSE", "1", "x/y", "2", "\uFF21", "3", "😀", "4", ".env", "5");
        StringBuilder lines = new StringBuilder();
        for (String path : List.of("LICENSE", "SKILL.md", "x/y", "\uFF21", "😀")) {
            lines.append(sha256(files.get(path))).append("  ").append(path).append('\n');
        }
        try (FileSystem disk = Jimfs.newFileSystem(Configuration.unix())) {
            files.forEach((path, text) -> write(disk.getPath("/a", path), text));
            Skill onDisk = open(builder().addRoot(SkillScope.PROJECT, disk.getPath("/a")))
                    .require("a");
            Skill inSource = open(builder().addSource(SkillSource.of(SkillScope.PROJECT, files)))
                    .require("a");

            assertThat(List.of(onDisk.digest(), inSource.digest())).containsOnly("sha256:" + sha256(lines.toString()));
            assertThat(List.of(onDisk.version(), inSource.version())).containsOnly("");
        }
    }

    @Test
    void aFoldersDigestFollowsEditsAndOneForAUseCoversWhatWasSent() throws IOException {
        Path script = write(skill("a").resolve("scripts/run"), "one");
        age(root());
        Skill skill = open().require("a");
        String first = skill.digest();
        Invocation sent = Invocation.of(skill.definition(), "");

        skill("a", "description: Does a.", "Edited.");
        String second = skill.digest();
        assertThat(sent.digest()).isEqualTo(first).isNotEqualTo(second);
        write(script, "two");
        assertThat(skill.digest()).isNotIn(first, second);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onDiskAnEditToAnyFileIsAChangeAndTheSameTextIsNone(boolean old) throws IOException {
        Path file = skill("a").resolve("SKILL.md");
        Path script = write(file.resolveSibling("scripts/lib/run"), "one");
        write(skill("b").resolve("references/r.md"), "r");
        if (old) {
            age(root());
        }
        Registry registry = listened(builder());

        write(file, Files.readString(file));
        write(root().resolve("b/references/r.md"), "s");
        assertThat(changedByReload(registry)).containsExactly("b");
        write(script, "one");
        assertThat(changedByReload(registry)).isEmpty();
        write(script, "two");
        assertThat(changedByReload(registry)).containsExactly("a");
        write(file, Files.readString(file).replace("Body", "Text"));
        assertThat(changedByReload(registry)).containsExactly("a");
        Files.delete(script);
        assertThat(changedByReload(registry)).containsExactly("a");
        assertThat(changedByReload(registry)).isEmpty();
    }

    @Test
    void aLinkSwapChangesOnlyTheSkillsThatDiffer() throws IOException {
        for (String version : List.of("v1", "v2")) {
            write(skill(dir.resolve(version + "/a"), "a", "D.").resolve("scripts/run"), "same");
            write(skill(dir.resolve(version + "/b"), "b", "D.").resolve("scripts/run"), version);
            age(dir.resolve(version));
        }
        Path current = link(dir.resolve("current"), "v1");
        Registry registry = listened(builder().addRoot(SkillScope.PROJECT, current));
        registry.reload();

        Files.move(link(dir.resolve("next"), "v2"), current, StandardCopyOption.ATOMIC_MOVE);

        assertThat(changedByReload(registry)).containsExactly("b");
    }

    @Test
    void aSourcesNewVersionOfTheSameTextIsNoChange() {
        AtomicInteger version = new AtomicInteger();
        Registry registry = listened(builder().addSource(new SkillSource() {
            @Override
            public Map<String, String> list() {
                return Map.of("a/SKILL.md", "v" + version.incrementAndGet());
            }

            @Override
            public InputStream open(String path) {
                return new ByteArrayInputStream(text("a", "D.").getBytes(UTF_8));
            }
        }));

        assertThat(changedByReload(registry)).isEmpty();
    }

    @Test
    void aSourceIsListedOnlyWhenItsTokenChangesAndOnlyWhatChangedIsRead() {
        Commits source = new Commits();
        source.commit("a/SKILL.md", text("a", "D."));
        source.commit("a/scripts/run", "one");
        source.commit("b/SKILL.md", text("b", "D."));
        Registry registry = listened(builder().addSource(source));
        assertThat(source.opened).containsExactlyInAnyOrder("a/SKILL.md", "b/SKILL.md");
        source.opened.clear();

        registry.reload();
        assertThat(source.listings).isOne();
        source.commit("a/scripts/run", "two");

        assertThat(changedByReload(registry)).containsExactly("a");
        assertThat(source.opened).containsExactly("a/scripts/run", "a/SKILL.md");
        assertThat(registry.list()).extracting(Skill::version).containsExactly("c4", "c4");
    }

    @Test
    void aRequestKeepsItsVersionButNotASkillThatIsSwitchedOff() {
        Commits source = new Commits();
        source.commit("a/SKILL.md", "One.");
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).addSource(source));

        try (PinnedView request = PinnedView.of(registry.forModel())) {
            source.commit("a/SKILL.md", "Two.");
            registry.reload();
            assertThat(request.require("a").instructions()).isEqualTo("One.");
            assertThat(registry.require("a").instructions()).isEqualTo("Two.");
            registry.setEnabled("a", false, StateScope.PROJECT);
            assertThat(request.list()).isEmpty();
        }
    }

    @Test
    void skillsKeepNoOldListingOfTheirSourceAlive() {
        Commits source = new Commits();
        Registry registry = open(builder().defaultState(SkillState.ACTIVE).addSource(source));
        for (int i = 0; i < 50; i++) {
            source.commit("s" + i + "/SKILL.md", "Text.");
            registry.reload();
            assertThat(registry.search("text", 100)).hasSize(i + 1);
        }

        await().untilAsserted(() -> {
            System.gc();
            assertThat(source.snapshots)
                    .filteredOn(snapshot -> snapshot.get() != null)
                    .hasSize(1);
        });
    }

    @Test
    void aPluginsSkillsShareOneFolderThatFollowsItsScripts() {
        Map<String, String> files = new HashMap<>(Map.of(
                "p/skills/a/SKILL.md",
                text("a", "D."),
                "p/skills/b/SKILL.md",
                text("b", "D."),
                "p/scripts/run",
                "one"));
        Registry registry = open(builder().addSource(SkillSource.of(SkillScope.PROJECT_PLUGIN, files)));
        Path a = registry.require("a").directory().orElseThrow();

        assertThat(registry.require("b").directory()).contains(a.resolveSibling("b"));

        files.put("p/skills/b/SKILL.md", text("b", "New."));
        registry.reload();
        Path b = registry.require("b").directory().orElseThrow();
        assertThat(registry.require("a").directory()).contains(b.resolveSibling("a"));
        assertThat(b).isDirectory();

        files.put("p/scripts/run", "two");
        registry.reload();
        assertThat(registry.require("a").directory().orElseThrow().resolve("../../scripts/run"))
                .hasContent("two");
    }

    @Test
    void replacedContentIsCleanedUpOnceNoRequestUsesIt() throws IOException {
        Commits source = new Commits();
        source.commit("steady/SKILL.md", "Steady.");
        source.commit("a/SKILL.md", "First.");
        Registry registry = open(builder().addSource(source));
        Path steady = registry.require("steady").directory().orElseThrow();
        PinnedView request = PinnedView.of(registry);
        Path inUse = request.require("a").directory().orElseThrow();

        for (int i = 0; i < 40; i++) {
            source.commit("a/SKILL.md", "Edit " + i);
            registry.reload();
            assertThat(registry.require("a").directory()).isPresent();
        }

        assertThat(foldersBeside(steady)).isEqualTo(3);
        assertThat(inUse.resolve("SKILL.md")).hasContent("First.");
        request.close();
        assertThat(inUse).doesNotExist();
        assertThat(steady.resolve("SKILL.md")).hasContent("Steady.");
    }

    @Test
    void tenantsShareEqualContentAndLeaveNothingWhenTheyAreEvicted() throws IOException {
        Registry registry = open(builder().tenantCacheSize(2).addSource(new ForwardingSource() {
            @Override
            public SkillScope scope() {
                return SkillScope.TENANT;
            }

            @Override
            public Optional<SkillSource> forTenant(String tenant) {
                return Optional.of(SkillSource.of(scope(), Map.of("same/SKILL.md", "Same.", "own/SKILL.md", tenant)));
            }
        }));
        Set<Path> shared = new HashSet<>();

        for (int i = 0; i < 40; i++) {
            SkillView tenant = registry.forTenant("t" + i);
            shared.add(tenant.require("same").directory().orElseThrow());
            assertThat(tenant.require("own").directory().orElseThrow().resolve("SKILL.md"))
                    .hasContent("t" + i);
        }

        assertThat(shared).hasSize(1);
        assertThat(foldersBeside(shared.iterator().next())).isEqualTo(3);
    }

    @Test
    void aSkillFileFromASourceIsHeldToTheSizeLimit() {
        Registry registry = alone(text("a", "D.") + "x".repeat(3_200_000));

        assertThat(registry.count()).isZero();
        assertThat(errors(registry)).singleElement().asString().contains("skills.limits.file-size");
    }
}
