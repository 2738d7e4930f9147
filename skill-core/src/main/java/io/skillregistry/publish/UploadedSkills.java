package io.skillregistry.publish;

import static java.util.Objects.requireNonNull;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.FileNames;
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
import java.util.LinkedHashSet;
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
        Catalog catalog = load(upload, "", "", settings);
        // "Download ZIP" puts a repository in one folder, and agents' folders are looked for only at a root's top.
        List<String> tops = upload.manifest().names();
        if (catalog.isEmpty()
                && tops.size() == 1
                && !tops.get(0).startsWith(".")
                && upload.manifest().get(tops.get(0)) instanceof Manifest.Folder top
                && top.content().names().stream().noneMatch(FileNames::isSkillFile)) {
            catalog = load(upload, "", tops.get(0), settings);
        }
        String wrapper = "";
        for (Definition skill : catalog.all()) {
            // A SKILL.md at the top of the upload has no folder, so it is given one and the upload is loaded again.
            if (skill.folder().steps().isEmpty()) {
                wrapper = folderFor(upload, skill) + "/";
                catalog = load(upload, wrapper, "", settings);
            }
        }
        // A warning stays with its skill. An error, or a problem of no skill, belongs to the whole upload.
        Map<URI, List<Problem>> problems = new HashMap<>();
        for (Definition skill : catalog.all()) {
            List<Problem> own = new ArrayList<>();
            problems.put(skill.folder().location(), own);
            catalog.overridden(skill.fullName())
                    .forEach(twin -> problems.put(twin.folder().location(), own));
        }
        for (Problem problem : catalog.problems(null)) {
            boolean isError = problem.severity() == Problem.Severity.ERROR;
            (isError ? upload.problems() : problems.getOrDefault(problem.location(), upload.problems())).add(problem);
        }
        Map<String, Manifest.File> stored = new HashMap<>();
        List<SkillContent> contents = new ArrayList<>();
        Set<Problem> refusals = new LinkedHashSet<>();
        long listed = 0;
        for (Definition skill : catalog.all()) {
            SkillContent content = SkillFiles.of(
                    skill,
                    catalog,
                    real -> stored.computeIfAbsent(real.path(), path -> (Manifest.File)
                            requireNonNull(real.listing().manifest().get(path))));
            // Each version lists the files that it shares, so a few links or skills could multiply them.
            listed += content.tree().count();
            Optional<String> tooLarge = upload.limits()
                    .check(stored.values())
                    .or(() -> upload.limits().check(content.files().values()));
            if (tooLarge.isPresent() || listed > upload.limits().readEntries()) {
                upload.refuse(
                        "",
                        tooLarge.orElse(Upload.Unusable.message(
                                "skills that together list far more than "
                                        + upload.limits().files() + " files",
                                "files")));
                return List.of();
            }
            contents.add(content);
            SkillFiles.check(content, settings, upload::refuse);
            refusals.addAll(skill.invisibleText(Problem.Severity.ERROR));
        }
        upload.problems().addAll(refusals);
        refuseUnusable(upload, wrapper, catalog);
        refuseTwins(upload, catalog);
        Set<String> unused = new TreeSet<>();
        for (String path : upload.manifest().all(Manifest.File.class).keySet()) {
            if (!stored.containsKey(wrapper + path)) {
                unused.add(path);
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
            found.add(new Found(contents.get(found.size()).withProblems(own), location));
        }
        return found;
    }

    /**
     * Two skills of one name in a plain bundle of skills are the sender's slip. A whole repository often has them, in translations or
     * in several plugins, and there the one is taken that a root would serve, with the load's warning.
     */
    private static void refuseTwins(Upload upload, Catalog catalog) throws IOException {
        boolean isRepository = upload.manifest().all(Manifest.File.class).keySet().stream()
                .anyMatch(path -> path.matches("(?i)([^/]+/)?README(\\.\\w+)?|(.+/)?skills/.+/SKILL\\.md"));
        for (Definition skill : isRepository ? List.<Definition>of() : catalog.all()) {
            for (Definition twin : catalog.overridden(skill.fullName())) {
                if (!twin.folder()
                        .skillFile()
                        .real()
                        .equals(skill.folder().skillFile().real())) {
                    upload.refuse(
                            pathOf(twin, twin.folder().skillFileName()),
                            "Two skills of the upload are named " + Text.quote(twin.fullName())
                                    + ". Keep one of them.");
                }
            }
        }
    }

    /** An entry that cannot be stored refuses the upload if it is a SKILL.md or lies in a skill's folder, and is otherwise left out. */
    private static void refuseUnusable(Upload upload, String wrapper, Catalog catalog) throws IOException {
        List<String> folders = new ArrayList<>();
        for (Definition skill : catalog.all()) {
            folders.add(skill.folder().node().real().path() + "/");
        }
        upload.unusable().forEach((path, why) -> {
            if (folders.isEmpty()
                    || FileNames.isSkillFile(path.substring(path.lastIndexOf('/') + 1))
                    || folders.stream().anyMatch(folder -> (wrapper + path).startsWith(folder))) {
                upload.refuse(path, why);
            }
        });
    }

    /** Returns a name for the upload's top: that of the uploaded folder, or else the skill's. */
    private static String folderFor(Upload upload, Definition skill) {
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
        return folder.isEmpty() ? "skill" : folder;
    }

    private static String pathOf(Definition skill, String file) {
        return skill.folder().node().path() + "/" + file;
    }

    private static void noteUnused(Upload upload, Set<String> unused, boolean noSkill) {
        unused.addAll(upload.leftOut());
        if (noSkill && upload.problems().stream().noneMatch(problem -> problem.severity() == Problem.Severity.ERROR)) {
            upload.refuse(
                    "",
                    "The upload holds no skill. It needs a SKILL.md, at the top, in a folder that is not hidden, or in an agent's folder such as .claude/skills.");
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

    private static Catalog load(Upload upload, String wrapper, String root, LoadSettings settings) {
        String prefix = root.isEmpty() ? "" : root + "/";
        Manifest files = wrapper.isEmpty()
                ? upload.manifest()
                : Manifest.EMPTY.with(
                        Map.of(wrapper.substring(0, wrapper.length() - 1), new Manifest.Folder(upload.manifest())));
        return Loader.once(
                new SkillSource() {
                    @Override
                    public Optional<Manifest> manifest() {
                        return Optional.of(files);
                    }

                    @Override
                    public Map<String, String> list() {
                        return ReleasedSnapshot.flat(files);
                    }

                    @Override
                    public InputStream open(String path) throws IOException {
                        return upload.blobs.open(((Manifest.File) requireNonNull(files.get(prefix + path))).id());
                    }

                    @Override
                    public URI location() {
                        return Upload.location(prefix);
                    }

                    @Override
                    public String rootPath() {
                        return root;
                    }
                },
                settings);
    }
}
