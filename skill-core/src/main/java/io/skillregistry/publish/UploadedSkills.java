package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.Blobs;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.load.SkillFolder;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the skills of an upload by loading it as a source, so that the rules are those of any root. It serves one call. */
final class UploadedSkills {

    private static final int MAX_PROBLEMS = 100;

    private final Upload upload;
    private final LoadSettings settings;
    private Catalog catalog = Catalog.EMPTY;

    /** The folder, with its slash, that is put around an upload whose SKILL.md is at the top; otherwise empty. */
    private String wrapper = "";

    /** The files that some skill needs, by path. */
    private final Map<String, Manifest.File> used = new HashMap<>();

    UploadedSkills(Upload upload, LoadSettings settings) {
        this.upload = upload;
        this.settings = settings;
    }

    /**
     * Returns the skills that load. Each reason to refuse the upload is added to its problems.
     *
     * @param checkName says why a skill may not have a name, if so
     */
    List<SkillContent> find(Function<String, Optional<String>> checkName) throws IOException {

        load();
        Map<URI, List<Problem>> notes = sortProblems();
        List<SkillFiles> files = new ArrayList<>();
        Set<Problem> invisible = new LinkedHashSet<>();
        long listed = 0;
        for (Definition skill : catalog.all()) {
            SkillFiles own = SkillFiles.of(skill, catalog, this::use);
            // Each version lists the files that it shares, so a few links or skills could multiply them.
            listed += own.tree().count();
            UploadLimits limits = upload.limits;
            Optional<String> tooLarge =
                    limits.check(used.values()).or(() -> limits.check(own.all().values()));
            if (tooLarge.isPresent() || listed > limits.readEntries()) {
                String many = "skills that together list far more than " + limits.files() + " files";
                upload.refuse("", tooLarge.orElse(UploadLimits.exceeded(many, "files")));
                return List.of();
            }
            files.add(own);
            own.check(settings, upload::refuse);
            invisible.addAll(skill.invisibleText(Problem.Severity.ERROR));
        }
        upload.problems.addAll(invisible);
        refuseUnusable();
        refuseDuplicates();
        noteUnused();
        List<Problem> ofAll = List.copyOf(upload.problems);
        List<SkillContent> found = new ArrayList<>();
        for (Definition skill : catalog.all()) {
            URI location = skill.folder().location();
            Stream<Problem> own = Stream.concat(requireNonNull(notes.get(location)).stream(), ofAll.stream());
            SkillFiles noted =
                    files.get(found.size()).plus(own.limit(MAX_PROBLEMS).toList());
            found.add(SkillContent.uploaded(skill.fullName(), noted));
            checkName
                    .apply(skill.fullName())
                    .ifPresent(why -> upload.problems.add(Problem.of(Problem.Severity.ERROR, location, 0, why)));
        }
        return found;
    }

    private Manifest.File use(SourceNode file) {
        return used.computeIfAbsent(file.path(), path ->
                (Manifest.File) requireNonNull(file.listing().manifest().get(path)));
    }

    private void load() {
        Manifest all = upload.manifest();
        catalog = Loader.once(new UploadSource(all, "", upload.blobs), settings);
        // "Download ZIP" puts a repository in one folder, and agents' folders are looked for only at a root's top.
        if (catalog.isEmpty()
                && all.names().size() == 1
                && !all.names().get(0).startsWith(".")
                && all.entries().get(0) instanceof Manifest.Folder top
                && top.content().names().stream().noneMatch(FileNames::isSkillFile)) {
            catalog = Loader.once(new UploadSource(all, all.names().get(0), upload.blobs), settings);
        }
        for (Definition skill : catalog.all()) {
            // A SKILL.md at the top of the upload has no folder, so it is given one and the upload is loaded again.
            if (skill.folder().steps().isEmpty()) {
                String folder = folderFor(skill);
                wrapper = folder + "/";
                Manifest wrapped = Manifest.EMPTY.with(Map.of(folder, new Manifest.Folder(all)));
                catalog = Loader.once(new UploadSource(wrapped, "", upload.blobs), settings);
            }
        }
    }

    /** Returns a name for the upload's top: that of the uploaded folder, or else the skill's. */
    private String folderFor(Definition skill) {
        String named = skill.header().name();
        for (String name : List.of(upload.folderName(), named)) {
            if (UploadPaths.steps(name).equals(List.of(name))
                    && FileNames.isScanned(skill.folder().node(), name, false)
                    && UploadPaths.fitsAFileName(name)) {
                return name;
            }
        }
        if (named.isEmpty()) {
            upload.refuse(
                    skill.folder().skillFileName(),
                    "The skill has no name. Add 'name' to its frontmatter, or zip its folder rather than its files.");
        }
        return "skill";
    }

    /** Returns each skill's warnings by its location. An error, or a problem of no skill, goes to the whole upload. */
    private Map<URI, List<Problem>> sortProblems() {
        Map<URI, List<Problem>> notes = new HashMap<>();
        for (Definition skill : catalog.all()) {
            List<Problem> own = new ArrayList<>();
            notes.put(skill.folder().location(), own);
            catalog.overridden(skill.fullName())
                    .forEach(other -> notes.put(other.folder().location(), own));
        }
        for (Problem problem : catalog.problems(null)) {
            boolean isError = problem.severity() == Problem.Severity.ERROR;
            (isError ? upload.problems : notes.getOrDefault(problem.location(), upload.problems)).add(problem);
        }
        return notes;
    }

    /**
     * Two skills of one name in a plain bundle of skills are the sender's slip. A whole repository often has them, in
     * translations or in several plugins, and there the one is taken that a root would serve, with the load's warning.
     */
    private void refuseDuplicates() throws IOException {
        boolean isRepository = upload.manifest().all(Manifest.File.class).keySet().stream()
                .anyMatch(path -> path.matches("(?i)([^/]+/)?README(\\.\\w+)?|(.+/)?skills/.+/SKILL\\.md"));
        for (Definition skill : isRepository ? List.<Definition>of() : catalog.all()) {
            for (Definition other : catalog.overridden(skill.fullName())) {
                SkillFolder folder = other.folder();
                if (!folder.skillFile().real().equals(skill.folder().skillFile().real())) {
                    upload.refuse(
                            folder.node().path() + "/" + folder.skillFileName(),
                            "Two skills of the upload are named " + Text.quote(other.fullName())
                                    + ". Keep one of them.");
                }
            }
        }
    }

    /** An entry that cannot be stored refuses the upload if it is a SKILL.md or lies in a skill's folder, and is otherwise left out. */
    private void refuseUnusable() throws IOException {
        List<String> folders = new ArrayList<>();
        for (Definition skill : catalog.all()) {
            folders.add(skill.folder().node().real().path() + "/");
        }
        upload.unusable.forEach((path, why) -> {
            if (folders.isEmpty()
                    || FileNames.isSkillFile(path.substring(path.lastIndexOf('/') + 1))
                    || folders.stream().anyMatch((wrapper + path)::startsWith)) {
                upload.refuse(path, why);
            }
        });
    }

    private void noteUnused() {
        Set<String> unused =
                new TreeSet<>(upload.manifest().all(Manifest.File.class).keySet());
        unused.removeIf(path -> used.containsKey(wrapper + path));
        unused.addAll(upload.leftOut);
        if (catalog.all().isEmpty()
                && UploadRefusedException.errors(upload.problems).isEmpty()) {
            upload.refuse(
                    "",
                    "The upload holds no skill. It needs a SKILL.md, at the top, in a folder that is not hidden, or in an agent's folder such as .claude/skills.");
        } else if (!unused.isEmpty()) {
            String note = "What is hidden, installed or in no skill's folder was left out: "
                    + Text.cutWithNote(String.join(", ", unused), 300);
            upload.problems.add(Problem.of(Problem.Severity.INFO, Upload.location(""), 0, note));
        }
    }

    private record UploadSource(Manifest files, String rootPath, Blobs blobs) implements SkillSource {

        @Override
        public Optional<Manifest> manifest() {
            return Optional.of(files);
        }

        @Override
        public InputStream open(String path) throws IOException {
            return blobs.open(((Manifest.File) requireNonNull(files.get(prefix() + path))).id());
        }

        @Override
        public URI location() {
            return Upload.location(prefix());
        }

        private String prefix() {
            return rootPath.isEmpty() ? "" : rootPath + "/";
        }
    }
}
