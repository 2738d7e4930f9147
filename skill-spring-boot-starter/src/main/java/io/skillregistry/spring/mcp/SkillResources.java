package io.skillregistry.spring.mcp;

import static io.skillregistry.spring.mcp.SkillUri.SKILL_FILE;
import static java.util.stream.Collectors.toSet;

import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceResult;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One caller's active skills as resources and in the skills extension, for one call. */
final class SkillResources {

    private final SkillView skills;
    private final NestedSkills nested;
    private final Manifests manifests;
    private final List<Resource> own;
    private final Set<String> taken;

    /** The application's own resources keep their URIs. */
    SkillResources(SkillView view, Manifests manifests, List<Resource> own) {
        this.skills = view.forModel();
        this.nested = new NestedSkills(skills);
        this.manifests = manifests;
        this.own = own;
        this.taken = own.stream().map(Resource::uri).collect(toSet());
    }

    Map<String, Object> list(Page page) {
        return page.of(
                "resources",
                own,
                skills.list(),
                Skill::fullName,
                skill -> Optional.of(skill)
                        .filter(each -> SkillUri.isAddressable(skills, each))
                        .map(this::describe)
                        .filter(resource -> !taken.contains(resource.uri())));
    }

    private Resource describe(Skill skill) {
        List<String> segments = SkillUri.segments(skills, skill);
        return Resource.builder(
                        SkillUri.child(SkillUri.root(skills, skill), SKILL_FILE), segments.get(segments.size() - 1))
                .title(segments.size() > 1 ? skill.commandName() : null)
                .description(SkillAgent.summary(skill.description()))
                .mimeType(FileContents.MARKDOWN)
                .build();
    }

    /** Returns a file, or nothing if the URI is not under one of the skills. */
    Optional<ReadResourceResult> read(String uri) {
        return SkillUri.parse(skills, uri).map(named -> {
            try {
                return read(uri, nested.owner(named));
            } catch (SkillException e) {
                throw McpError.RESOURCE_NOT_FOUND.apply(uri);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private ReadResourceResult read(String uri, SkillUri file) throws IOException {
        int limit = manifests.maxResourceBytes;
        try (InputStream in = file.skill().open(file.path())) {
            byte[] bytes = in.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw McpSkills.invalid("The file is larger than skills.mcp.max-resource-size (" + limit
                        + " bytes). Raise that, or read text in parts with the ReadSkillFile tool.");
            }
            return ReadResourceResult.builder(List.of(
                            FileContents.of(uri, file.path(), SkillAgent.visible(bytes, file.skill(), file.path()))))
                    .build();
        }
    }

    Map<String, Object> entries(Page page) {
        return complete(page.of("skills", List.of(), skills.list(), Skill::fullName, skill -> {
            try {
                return Optional.of(manifests.entry(skills, skill, nested, taken));
            } catch (UnfitSkill alreadyReported) {
                return Optional.empty();
            }
        }));
    }

    Map<String, Object> entry(String uri) {
        SkillUri file = SkillUri.parse(skills, uri)
                .map(nested::owner)
                .filter(found -> found.path().equals(SKILL_FILE))
                .orElseThrow(() -> McpSkills.invalid("No skill has its SKILL.md at this URI."));
        try {
            return complete(Map.of("skill", manifests.entry(skills, file.skill(), nested, taken)));
        } catch (UnfitSkill e) {
            throw McpSkills.invalid("The skills extension cannot serve this skill. " + e.getMessage());
        }
    }

    Map<String, Object> directory(String uri, Page page) {
        Map<String, Resource> children = new HashMap<>();
        SkillUri.parse(skills, uri).ifPresent(folder -> {
            String prefix = folder.path().isEmpty() ? "" : folder.path() + "/";
            nested.parts(folder.skill()).entrySet().stream()
                    .flatMap(
                            part -> NestedSkills.paths(part.getValue()).stream().map(part.getKey()::concat))
                    .filter(path -> path.startsWith(prefix))
                    .map(path -> path.substring(prefix.length()).split("/", 2))
                    .forEach(steps -> children.put(
                            steps[0],
                            Resource.builder(SkillUri.child(uri, steps[0]), steps[0])
                                    .mimeType(steps.length > 1 ? "inode/directory" : FileContents.type(steps[0]))
                                    .build()));
        });
        if (children.isEmpty()) {
            throw McpSkills.invalid("No skill has a directory at this URI.");
        }
        return complete(page.of("resources", List.of(), children.values(), Resource::name, Optional::of));
    }

    /** Adds what protocol 2026-07-28 asks of a result. It depends on the caller and on live states, so none may keep it. */
    static Map<String, Object> complete(Map<String, Object> result) {
        Map<String, Object> all = new HashMap<>(result);
        all.putAll(Map.of("resultType", "complete", "ttlMs", 0, "cacheScope", "private"));
        return all;
    }
}
