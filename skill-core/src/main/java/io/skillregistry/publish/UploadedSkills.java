package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the skills of an upload by loading it as a source, so that the rules are those of any root. */
final class UploadedSkills {

    /** One skill that was found. */
    record Found(SkillContent content, URI location) {}

    private static final int MAX_PROBLEMS = 100;

    private UploadedSkills() {}

    /** Returns the skills that load. Each reason to refuse the upload is added to its problems. */
    static List<Found> find(Upload upload, LoadSettings settings) throws IOException {
        if (!upload.isWhole()) {
            return List.of();
        }
        upload.refuseLinksOut();
        Map<String, Manifest.Entry> files = upload.files();
        Catalog catalog = load(upload, files, settings);
        for (Definition skill : catalog.all()) {
            // A SKILL.md at the top of the upload has no folder, so it is given one and the upload is loaded again.
            if (skill.folder().steps().isEmpty()) {
                files = inAFolder(upload, skill);
                catalog = load(upload, files, settings);
            }
        }
        // A warning stays with its skill. An error, or a problem of no skill, belongs to the whole upload.
        Map<URI, List<Problem>> problems = new HashMap<>();
        catalog.all().forEach(skill -> problems.put(skill.folder().location(), new ArrayList<>()));
        for (Problem problem : catalog.problems(null)) {
            boolean isError = problem.severity() == Problem.Severity.ERROR;
            (isError ? upload.problems() : problems.getOrDefault(problem.location(), upload.problems())).add(problem);
        }
        Set<String> unused = new TreeSet<>(files.keySet());
        unused.removeAll(Manifest.EMPTY.with(files).all(Manifest.Link.class).keySet());
        List<Manifest> ownFiles = new ArrayList<>();
        for (Definition skill : catalog.all()) {
            ownFiles.add(filesOf(skill, unused));
            for (Definition twin : catalog.overridden(skill.fullName())) {
                upload.refuse(
                        pathOf(twin, twin.folder().skillFileName()),
                        "Two skills of the upload are named " + Text.quote(twin.fullName()) + ". Keep one of them.");
            }
        }
        noteUnused(upload, unused, catalog.all().isEmpty());
        List<Found> found = new ArrayList<>();
        for (Definition skill : catalog.all()) {
            URI location = skill.folder().location();
            List<Problem> own = Stream.concat(
                            requireNonNull(problems.get(location)).stream(), upload.problems().stream())
                    .limit(MAX_PROBLEMS)
                    .toList();
            found.add(new Found(
                    new SkillContent(skill.fullName(), skill.folder().name(), ownFiles.get(found.size()), own),
                    location));
        }
        return found;
    }

    /** Returns all files of the upload under a folder that is named for the uploaded folder, or else for the skill. */
    private static Map<String, Manifest.Entry> inAFolder(Upload upload, Definition skill) {
        String named = skill.header().name();
        String folder = Stream.of(upload.folderName(), named)
                .filter(name -> UploadPaths.steps(name).equals(List.of(name))
                        && FileNames.isScanned(skill.folder().node(), name, false)
                        && UploadPaths.fitsAFileName(name))
                .findFirst()
                .orElse("");
        if (folder.isEmpty() && named.isEmpty()) {
            upload.refuse(
                    skill.folder().skillFileName(),
                    "The skill has no name. Add 'name' to its frontmatter, or zip its folder rather than its files.");
        }
        Map<String, Manifest.Entry> moved = new HashMap<>();
        upload.files().forEach((path, file) -> moved.put((folder.isEmpty() ? "skill" : folder) + "/" + path, file));
        return moved;
    }

    /** Returns a skill's files, with what each link leads to in the link's place. */
    private static Manifest filesOf(Definition skill, Set<String> unused) throws IOException {
        Map<String, Node> nodes =
                new HashMap<>(Map.of(FileNames.SKILL_FILE, skill.folder().skillFile()));
        skill.folder().list().files().forEach((path, file) -> nodes.put(path, file.node()));
        Map<String, Manifest.File> own = new HashMap<>();
        for (Map.Entry<String, Node> each : nodes.entrySet()) {
            SourceNode real = ((SourceNode) each.getValue()).real();
            Manifest.File file =
                    (Manifest.File) requireNonNull(real.listing().manifest().get(real.path()));
            unused.remove(real.path());
            own.put(
                    each.getKey(),
                    new Manifest.File(
                            file.id(), file.size(), file.executable() || ("/" + each.getKey()).contains("/scripts/")));
        }
        return Manifest.EMPTY.with(own);
    }

    private static String pathOf(Definition skill, String file) {
        return String.join("/", skill.folder().steps()) + "/" + file;
    }

    private static void noteUnused(Upload upload, Set<String> unused, boolean noSkill) {
        unused.addAll(upload.leftOut());
        if (noSkill && upload.problems().stream().noneMatch(problem -> problem.severity() == Problem.Severity.ERROR)) {
            upload.refuse(
                    "",
                    "The upload holds no skill. It needs a SKILL.md, at the top or in a folder that is not hidden.");
        } else if (!unused.isEmpty()) {
            upload.problems()
                    .add(Problem.of(
                            Problem.Severity.INFO,
                            Upload.location(""),
                            0,
                            "What is hidden, installed or in no skill's folder was left out: "
                                    + Text.cutWithNote(String.join(", ", unused), 300)));
        }
    }

    private static Catalog load(Upload upload, Map<String, Manifest.Entry> files, LoadSettings settings) {
        return Loader.once(
                new SkillSource() {
                    @Override
                    public Optional<Manifest> manifest() {
                        return Optional.of(Manifest.EMPTY.with(files));
                    }

                    @Override
                    public Map<String, String> list() {
                        return ReleasedSnapshot.flat(Manifest.EMPTY.with(files));
                    }

                    @Override
                    public InputStream open(String path) throws IOException {
                        return upload.blobs.open(((Manifest.File) requireNonNull(files.get(path))).id());
                    }

                    @Override
                    public URI location() {
                        return Upload.location("");
                    }
                },
                settings);
    }
}
