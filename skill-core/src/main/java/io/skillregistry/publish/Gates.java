package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FolderWriter;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
import io.skillregistry.publish.SkillVersion.Status;
import io.skillregistry.publish.SkillVersion.Step;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** Shows one skill of an upload or a commit to each gate, in a copy of its own and for a limited time. */
final class Gates {

    /** A gate gave no verdict, which refuses the upload without asking further. */
    static final class NoVerdict extends Exception {
        NoVerdict(String why) {
            super("A gate " + why + ", so the skill could not be checked. Try again, or ask the operator.");
        }
    }

    private static final int MAX_PROBLEMS = 100;

    private Gates() {}

    /** Returns the skill with what the gates said of it, which is also added to {@code said}. */
    static SkillContent check(SkillContent skill, Caller caller, StoredFiles.Bytes bytes, List<Problem> said)
            throws IOException, NoVerdict {
        Workers workers = caller.registry().settings().workers();
        Step step = new Step(SkillVersion.Action.PUBLISHED, caller.actor(), caller.now(), "");
        SkillVersion version = new SkillVersion(null, caller.tenant(), 0, skill, Status.PENDING, List.of(step));
        List<Problem> problems = new ArrayList<>();
        for (SkillGate gate : caller.settings().gates()) {
            try (Scratch copy = new Scratch()) {
                URI top = copy.folder().toUri();
                Path folder = unpack(skill, bytes, copy.folder());
                Future<List<Problem>> verdict =
                        workers.submit("skills-gate", () -> List.copyOf(gate.check(version, folder)));
                for (Problem problem : await(verdict, caller.settings().gateTimeout())) {
                    problems.add(inUpload(problem, top));
                }
            }
        }
        said.addAll(problems);
        SkillFiles noted =
                skill.files().plus(problems.stream().limit(MAX_PROBLEMS).toList());
        return skill.withList(() -> noted);
    }

    /** A location in the temporary copy means nothing to the sender, so it becomes one in the upload. */
    private static Problem inUpload(Problem problem, URI copy) {
        URI inside = copy.relativize(problem.location());
        URI location = inside.isAbsolute() || inside.getPath() == null ? inside : Upload.location(inside.getPath());
        return Problem.of(problem.severity(), location, problem.line(), Text.cutWithNote(problem.message(), 2000));
    }

    private static Path unpack(SkillContent skill, StoredFiles.Bytes bytes, Path into) throws IOException {
        SkillFiles content = skill.files();
        FolderWriter writer = new FolderWriter(into).writable();
        SortedMap<String, Manifest.File> files = content.tree().all(Manifest.File.class);
        // A gate that only walks the skill's folder must see the plugin's files too. No author can know this name and
        // take it.
        String copies = content.folder() + "/shared-" + skill.hash().substring(ContentDigest.PREFIX.length()) + "/";
        content.shared().all(Manifest.File.class).forEach((path, file) -> {
            if (!path.startsWith(content.folder() + "/")) {
                files.put(copies + path, file);
            }
        });
        for (Map.Entry<String, Manifest.File> file : files.entrySet()) {
            String path = file.getKey();
            writer.write(path, bytes.open(file.getValue().id()), file.getValue().executable());
            if (!writer.written().contains(path)) {
                throw new IOException(
                        "a gate cannot be shown " + Text.quote(path) + ", which is not a path on this system");
            }
        }
        return into.resolve(content.folder());
    }

    private static List<Problem> await(Future<List<Problem>> verdict, Duration timeout) throws NoVerdict {
        try {
            return Workers.await(verdict, timeout);
        } catch (ExecutionException e) {
            // The sender may be a tenant, so the exception's text goes only to the log.
            RegistryLog.get()
                    .log(System.Logger.Level.WARNING, "A skill gate failed, so an upload was refused", e.getCause());
            throw new NoVerdict("failed");
        } catch (TimeoutException e) {
            throw new NoVerdict("did not answer within " + timeout.toMillis() + " ms");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new NoVerdict("was interrupted");
        }
    }
}
