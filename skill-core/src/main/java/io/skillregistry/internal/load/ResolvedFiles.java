package io.skillregistry.internal.load;

import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.parse.Unreadable;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Lists a folder of a source as plain files, for a checkout or a flat list. A link counts where a skill could follow it. */
public final class ResolvedFiles {

    private final Tree tree;
    private final int depth;
    private final ParseLimits limits;
    private final Map<String, Node> files = new TreeMap<>();
    private final Set<Node> linkedFolders = new HashSet<>();

    private ResolvedFiles(Tree tree, int depth, ParseLimits limits) {
        this.tree = tree;
        this.depth = depth;
        this.limits = limits;
    }

    /** Returns the files that are not hidden, by their paths from the folder. */
    public static Map<String, Node> below(Node folder, Tree tree, int depth, ParseLimits limits) throws IOException {
        ResolvedFiles resolved = new ResolvedFiles(tree, depth, limits);
        resolved.walk(folder, "", false);
        return resolved.files;
    }

    private void walk(Node folder, String prefix, boolean inSkill) throws IOException {
        Node skillFile = FolderBounds.skillFileAmong(folder.entries());
        for (Node entry : folder.entries()) {
            Node.Kind kind = FileNames.isHidden(entry.name()) ? null : entry.kind();
            if (kind != null
                    && entry.attributes().kind() == Node.Kind.LINK
                    && (inSkill || skillFile != null || !isOpen(entry, folder))) {
                continue;
            }
            if (kind == Node.Kind.FILE) {
                files.put(prefix + entry.name(), entry);
            } else if (kind == Node.Kind.FOLDER) {
                walk(entry, prefix + entry.name() + "/", inSkill || skillFile != null);
            }
        }
        if (skillFile != null
                && skillFile.kind() != null
                && ((SourceNode) folder).content().hasLinks()) {
            SkillFolder skill = new SkillFolder(tree, folder, skillFile.name(), depth);
            try (InputStream in = skill.openSkillFile()) {
                skill.list().files().forEach((path, file) -> files.put(prefix + path, file.node()));
                if (skill.hasLinkedSkillFile()) {
                    SkillReader.followLink(skill, in.readNBytes(limits.fileBytes() + 1), limits, List.of());
                }
                files.put(prefix + skillFile.name(), skillFile);
            } catch (Unreadable ignored) {
                // The load reports it, and a link to a file that is no skill's must not show that file.
            }
        }
    }

    /** A link that is in no skill may lead to a whole skill, or to what is neither hidden nor in one. */
    private boolean isOpen(Node link, Node folder) throws IOException {
        Node real = link.real();
        boolean open = FolderBounds.skillFileAmong(real.entries()) != null
                || FolderBounds.isCommon(real, FolderBounds.start(folder.real(), real));
        return open && (real.kind() == Node.Kind.FILE || (!folder.real().isWithin(real) && linkedFolders.add(real)));
    }
}
