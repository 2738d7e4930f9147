package io.skillregistry.spring.mcp;

import static io.skillregistry.spring.mcp.SkillUri.SKILL_FILE;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import io.skillregistry.agent.SkillAgent;
import io.skillregistry.spring.internal.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;

/** Makes the entries of the skills extension (SEP-2640), and reports the skills that cannot have one. */
final class Manifests implements McpSkillProblems {

    /** Spring AI's mapper would drop the keys of the frontmatter that have no value. */
    record Entry(
            String uri,

            @JsonInclude(content = JsonInclude.Include.ALWAYS)
            Map<String, @Nullable Object> frontmatter,

            List<File> resources) {}

    record File(String uri, String digest, int size) {}

    private static final Log LOG = LogFactory.getLog(Manifests.class);
    private static final Pattern NAME = Pattern.compile("(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*");
    private static final int MAX_FILES = 512;
    private static final int MAX_BYTES = 16 << 20;

    final int maxResourceBytes;

    /** Each skill's own files by its digest, with paths for URIs. These maps let go of values when memory runs short. */
    private final Map<String, List<File>> files = new ConcurrentReferenceHashMap<>();

    private final Map<URI, Problem> problems = new ConcurrentReferenceHashMap<>();

    Manifests(SkillsMcpProperties properties) {
        this.maxResourceBytes = Math.toIntExact(properties.maxResourceSize().toBytes());
    }

    @Override
    public List<Problem> in(SkillView view) {
        return view.listActive().stream()
                .flatMap(skill -> Stream.ofNullable(problems.get(skill.location())))
                .toList();
    }

    /**
     * Returns a skill's entry, from its content as it is now.
     *
     * @param taken the URIs of the application's own resources, which a read would return in place of the skill's files
     */
    Entry entry(SkillView skills, Skill skill, NestedSkills nested, Set<String> taken) throws UnfitSkill {
        try {
            String root = SkillUri.root(skills, skill);
            List<File> all = files(root, nested.parts(skill));
            Map<String, @Nullable Object> frontmatter = frontmatter(skill);
            if (!root.endsWith("/" + frontmatter.get("name"))
                    || !SkillUri.isAddressable(skills, skill)
                    || all.stream().map(File::uri).anyMatch(taken::contains)) {
                throw new UnfitSkill(0, "Its URI belongs to another skill or resource. Change its name or namespace.");
            }
            problems.remove(skill.location());
            return new Entry(all.get(0).uri(), frontmatter, all);
        } catch (UnfitSkill e) {
            report(skill, e.line, e.getMessage());
            throw e;
        } catch (SkillException | IOException e) {
            report(skill, 0, e.getMessage());
            throw new UnfitSkill(0, "It cannot be read just now. The server's log says why.");
        }
    }

    private void report(Skill skill, int line, @Nullable String why) {
        Problem problem = Problem.of(
                Problem.Severity.WARNING,
                skill.location(),
                line,
                "MCP's skills/list leaves out " + skill.fullName() + ". " + why);
        if (!problem.equals(problems.put(skill.location(), problem))) {
            LOG.warn(problem);
        }
    }

    /** Returns the files of a skill and of the skills inside it, with the skill's own SKILL.md first. */
    private List<File> files(String root, Map<String, Skill> parts) throws UnfitSkill, IOException {
        Set<File> all = new LinkedHashSet<>();
        long bytes = 0;
        for (var part : parts.entrySet()) {
            for (File own : ownFiles(part.getValue())) {
                if (all.add(new File(SkillUri.child(root, part.getKey() + own.uri()), own.digest(), own.size()))) {
                    bytes += own.size();
                }
                checkLimits(all.size(), bytes);
            }
        }
        return List.copyOf(all);
    }

    /** Cached by {@link Skill#digest()}, which reads a file again only after it has changed. */
    private List<File> ownFiles(Skill skill) throws UnfitSkill, IOException {
        String digest = skill.digest();
        List<File> own = files.get(digest);
        if (own == null) {
            own = new ArrayList<>();
            List<String> paths = NestedSkills.paths(skill);
            long total = 0;
            for (String path : paths) {
                byte[] bytes = bytes(skill, path);
                total += bytes.length;
                checkLimits(paths.size(), total);
                own.add(new File(path, "sha256:" + Sha256.hex(bytes), bytes.length));
            }
            if (digest.equals(skill.digest())) {
                files.put(digest, own);
            }
        }
        return own;
    }

    private static void checkLimits(int count, long bytes) throws UnfitSkill {
        String fix = ", counting those of the skills inside it. Remove some, or split the skill.";
        if (count > MAX_FILES) {
            throw new UnfitSkill(0, "It has more than " + MAX_FILES + " files" + fix);
        }
        if (bytes > MAX_BYTES) {
            throw new UnfitSkill(0, "Its files are larger than 16 MiB together" + fix);
        }
    }

    private Map<String, @Nullable Object> frontmatter(Skill skill) throws UnfitSkill, IOException {
        Map<String, @Nullable Object> frontmatter = Frontmatter.of(bytes(skill, SKILL_FILE));
        if (!(frontmatter.get("name") instanceof String name
                && NAME.matcher(name).matches())) {
            throw new UnfitSkill(
                    0,
                    "It has no valid name. Set 'name:' to at most 64 lower-case letters, digits and single hyphens.");
        }
        if (!(frontmatter.get("description") instanceof String description) || description.isBlank()) {
            throw new UnfitSkill(0, "It has no description. Set 'description:' to a text.");
        }
        return frontmatter;
    }

    /** Reads a file, and stops just past the extension's limit on size. */
    private byte[] bytes(Skill skill, String path) throws UnfitSkill, IOException {
        try (InputStream in = skill.open(path)) {
            byte[] bytes = in.readNBytes(Math.min(MAX_BYTES, maxResourceBytes) + 1);
            if (bytes.length > maxResourceBytes) {
                throw new UnfitSkill(0, path + " is larger than skills.mcp.max-resource-size. Raise that.");
            }
            return SkillAgent.visible(bytes, skill, path);
        }
    }
}
