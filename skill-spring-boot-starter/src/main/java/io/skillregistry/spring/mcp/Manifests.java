package io.skillregistry.spring.mcp;

import static io.skillregistry.spring.mcp.SkillUri.SKILL_FILE;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.skillregistry.Problem;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillView;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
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

    /** These entries have paths in place of URIs. Both maps let go of their values when memory runs short. */
    private final Map<String, Entry> byDigest = new ConcurrentReferenceHashMap<>();

    private final Map<URI, Problem> problems = new ConcurrentReferenceHashMap<>();

    Manifests(int maxResourceBytes) {
        this.maxResourceBytes = maxResourceBytes;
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
    Entry entry(SkillView skills, Skill skill, Set<String> taken) throws UnfitSkill {
        try {
            Entry content = content(skill);
            String root = SkillUri.root(skills, skill);
            List<File> files = content.resources().stream()
                    .map(file -> new File(SkillUri.child(root, file.uri()), file.digest(), file.size()))
                    .toList();
            if (!root.endsWith("/" + content.frontmatter().get("name"))
                    || !SkillUri.isAddressable(skills, skill)
                    || files.stream().map(File::uri).anyMatch(taken::contains)) {
                throw new UnfitSkill(0, "Its URI belongs to another skill or resource. Change its name or namespace.");
            }
            problems.remove(skill.location());
            return new Entry(SkillUri.child(root, SKILL_FILE), content.frontmatter(), files);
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

    /** The digest reads a file again only after it has changed, so it is much cheaper than the entry. */
    private Entry content(Skill skill) throws UnfitSkill, IOException {
        String digest = skill.digest();
        Entry content = byDigest.get(digest);
        if (content == null) {
            content = read(skill);
            if (digest.equals(skill.digest())) {
                byDigest.put(digest, content);
            }
        }
        return content;
    }

    private Entry read(Skill skill) throws UnfitSkill, IOException {
        byte[] skillFile = bytes(skill, SKILL_FILE, MAX_BYTES);
        Map<String, @Nullable Object> frontmatter = Frontmatter.of(skillFile);
        if (!(frontmatter.get("name") instanceof String name
                && NAME.matcher(name).matches())) {
            throw new UnfitSkill(
                    0,
                    "It has no valid name. Set 'name:' to at most 64 lower-case letters, digits and single hyphens.");
        }
        if (!(frontmatter.get("description") instanceof String description) || description.isBlank()) {
            throw new UnfitSkill(0, "It has no description. Set 'description:' to a text.");
        }
        List<String> paths = skill.files();
        if (paths.size() >= MAX_FILES) {
            throw new UnfitSkill(0, "It has more than " + MAX_FILES + " files. Remove some, or split the skill.");
        }
        List<File> files = new ArrayList<>(List.of(file(SKILL_FILE, skillFile)));
        int room = MAX_BYTES - skillFile.length;
        for (String path : paths) {
            byte[] bytes = bytes(skill, path, room);
            files.add(file(path, bytes));
            room -= bytes.length;
        }
        return new Entry(SKILL_FILE, frontmatter, files);
    }

    private byte[] bytes(Skill skill, String path, int room) throws UnfitSkill, IOException {
        try (InputStream in = skill.open(path)) {
            byte[] bytes = in.readNBytes(Math.min(room, maxResourceBytes) + 1);
            if (bytes.length > maxResourceBytes) {
                throw new UnfitSkill(0, path + " is larger than skills.mcp.max-resource-size. Raise that.");
            }
            if (bytes.length > room) {
                throw new UnfitSkill(0, "Its files are larger than 16 MiB together. Remove some, or split the skill.");
            }
            return bytes;
        }
    }

    private static File file(String path, byte[] bytes) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(bytes);
            return new File(path, "sha256:" + HexFormat.of().formatHex(hash), bytes.length);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
