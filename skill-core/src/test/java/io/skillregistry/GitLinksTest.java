package io.skillregistry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What is read of a commit whose root has links to the rest. */
class GitLinksTest extends GitFixture {

    @Test
    void aLinkIsFollowedAsItsTargetComesChangesAndGoes() throws Exception {
        write(repo.resolve("lib/one/r.md"), "One");
        write(repo.resolve("lib/two/r.md"), "Two");
        write(repo.resolve("lib/passed/other.md"), "Other");
        write(repo.resolve("skills/a/own.md"), "Own");
        commit("skills/a", "Has links.");
        Registry registry = open(remote().path("skills"));
        link(repo.resolve("skills/a/r.md"), "../../lib/current");

        for (Map.Entry<String, String> target : List.of(
                Map.entry("one/r.md", "One"),
                Map.entry("passed/./../two/r.md", "Two"),
                Map.entry("../skills/a/own.md", "Own"))) {
            Files.deleteIfExists(repo.resolve("lib/current"));
            link(repo.resolve("lib/current"), target.getKey());
            commit();
            registry.reload();
            assertThat(read(registry.require("a"), "r.md")).isEqualTo(target.getValue());
        }
        Files.delete(repo.resolve("lib/current"));
        commit();
        registry.reload();

        assertThat(registry.require("a").files()).containsExactly("own.md");
    }

    @Test
    void whatLiesAroundATargetOutsideTheRootStillDecidesWhoseItIs() throws Exception {
        skill(repo.resolve("other"), "other", "Not in the root.");
        for (String file : List.of(
                "other/docs/r.md", "venv/pyvenv.cfg", "venv/lib/x.py", "conda/conda-meta/history", "conda/lib/y.py")) {
            write(repo.resolve(file), "Text");
        }
        link(repo.resolve("skills/a/r.md"), "../../other/docs/r.md");
        link(repo.resolve("skills/a/x.py"), "../../venv/lib/x.py");
        link(repo.resolve("skills/a/y.py"), "../../conda/lib/y.py");
        commit("skills/a", "Has links.");

        Registry registry = open(remote().path("skills"));

        assertThat(registry.require("a").files()).isEmpty();
        assertThat(warnings(registry))
                .hasSize(3)
                .allMatch(text -> text.matches(".*(another skill|installed packages).*"));
    }

    @Test
    void aTenantsFileIsNotSharedThroughALinkInAMirrorAtAnotherCommit() throws Exception {
        write(repo.resolve("tenants/acme/prices.md"), "Secret");
        skill(repo.resolve("tenants/acme/own"), "own", "Of acme.");
        link(repo.resolve("skills/a/prices.md"), "../../tenants/acme/prices.md");
        commit("skills/a", "Has a link.");
        git("tag", "v1");
        commit();

        Registry registry = open(builder()
                .inMemory()
                .addSource(remote().ref("v1").path("skills").build())
                .addSource(GitSource.builder(repo.toString())
                        .path("tenants")
                        .scope(SkillScope.TENANT)
                        .build()));

        assertThat(registry.require("a").files()).isEmpty();
    }

    @Test
    void theCacheHoldsNoFileThatTheRootDoesNotReach() throws Exception {
        write(repo.resolve("lib/style.md"), "Reached");
        write(repo.resolve("lib/password.txt"), "hunter2");
        link(repo.resolve("skills/a/style.md"), "../../lib/style.md");
        commit("skills/a", "Has a link.");

        open(cached().path("skills")).close();
        server.goDown();

        assertThat(Files.readString(cacheFiles().get(0), ISO_8859_1)).doesNotContain("hunter2");
        assertThat(read(open(cached().path("skills")).require("a"), "style.md")).isEqualTo("Reached");
    }
}
