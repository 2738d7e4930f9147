package io.skillregistry.publish;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.ContentDigest;
import io.skillregistry.internal.content.FolderWriter;
import io.skillregistry.internal.runtime.RegistryLog;
import io.skillregistry.internal.runtime.Scratch;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.text.Text;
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
import java.util.stream.Stream;

/** Shows one skill of an upload to each gate, in a copy of its own and for a limited time. */
final class Gates {

    /** A gate gave no verdict, which refuses the upload without asking further. */
    static final class NoVerdict extends Exception {
        NoVerdict(String why) {
            super("A gate " + why + ", so the skill could not be checked. Try again, or ask the operator.");
        }
    }

    private static final int MAX_PROBLEMS = 100;

    private Gates() {}

    /** Returns the skill with what the gates said of it, which is also added to {@code said}. The upload holds its bytes. */
    static SkillContent check(SkillContent skill, Rules rules, Upload upload, List<Problem> said)
            throws IOException, NoVerdict {
        RepositorySettings settings = rules.settings();
        Workers workers = rules.registry().settings().workers();
        SkillVersion version = new SkillVersion(
                rules.tenant(),
                0,
                skill,
                SkillVersion.Status.PENDING,
                List.of(new SkillVersion.Step(
                        SkillVersion.Action.PUBLISHED,
                        rules.actor(),
                        rules.registry().settings().clock().instant(),
                        "")));
        List<Problem> problems = new ArrayList<>();
        for (SkillGate gate : settings.gates()) {
            try (Scratch copy = new Scratch()) {
                URI top = copy.folder().toUri();
                Path folder = unpack(version.content(), upload, copy.folder());
                for (Problem problem : ask(
                        workers.submit("skills-gate", () -> List.copyOf(gate.check(version, folder))),
                        settings.gateTimeout())) {
                    // A location in the temporary copy means nothing to the sender, so it becomes one in the upload.
                    URI inside = top.relativize(problem.location());
                    problems.add(Problem.of(
                            problem.severity(),
                            inside.isAbsolute() || inside.getPath() == null
                                    ? inside
                                    : Upload.location(inside.getPath()),
                            problem.line(),
                            Text.cutWithNote(problem.message(), 2000)));
                }
            }
        }
        said.addAll(problems);
        return skill.withProblems(
                Stream.concat(skill.problems().stream(), problems.stream().limit(MAX_PROBLEMS))
                        .toList());
    }

    private static Path unpack(SkillContent content, Upload upload, Path into) throws IOException {
        FolderWriter writer = new FolderWriter(into).writable();
        SortedMap<String, Manifest.File> files = content.tree().all(Manifest.File.class);
        // A gate that only walks the skill's folder must see the plugin's files too. No author can know this name and
        // take it.
        String copies =
                content.folder() + "/shared-" + content.contentHash().substring(ContentDigest.PREFIX.length()) + "/";
        content.shared().all(Manifest.File.class).forEach((path, file) -> {
            if (!path.startsWith(content.folder() + "/")) {
                files.put(copies + path, file);
            }
        });
        for (Map.Entry<String, Manifest.File> file : files.entrySet()) {
            String path = file.getKey();
            writer.write(
                    path,
                    upload.blobs.open(file.getValue().id()),
                    file.getValue().executable());
            if (!writer.written().contains(path)) {
                throw new IOException(
                        "a gate cannot be shown " + Text.quote(path) + ", which is not a path on this system");
            }
        }
        return into.resolve(content.folder());
    }

    private static List<Problem> ask(Future<List<Problem>> verdict, Duration timeout) throws NoVerdict {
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
