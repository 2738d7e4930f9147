package io.skillregistry.internal.load;

import static java.util.Objects.requireNonNull;

import io.skillregistry.SkillSource;
import io.skillregistry.internal.content.Node;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The plugin that a skill lies in, whatever scope it was read in. Outside the plugin scopes it is looked for only when
 * it is needed, so a load pays nothing for it.
 *
 * @param name empty for a folder that only holds a {@code _shared} beside or above the skill
 * @param common the folder whose files it shares
 * @param sharesAll whether it shares even the files that the skill does not name
 */
record EnclosingPlugin(String name, Node folder, Node common, boolean sharesAll) {
    static final String SHARED = "_shared";

    static @Nullable EnclosingPlugin of(SkillFolder skill) {
        try {
            return find(skill);
        } catch (IOException | JsonFile.Damaged unknown) {
            // The skill is then served alone, which shows a model less.
            return null;
        }
    }

    private static @Nullable EnclosingPlugin find(SkillFolder skill) throws IOException, JsonFile.Damaged {
        Tree tree = skill.tree();
        if (tree.plugin() != null) {
            Node common = requireNonNull(tree.common());
            return new EnclosingPlugin("", tree.plugin(), common, !tree.isRepository() && !isRepository(common));
        }
        SkillSource.WholeSkill whole = skill.whole();
        if (whole != null) {
            Node folder = whole.plugin().isEmpty()
                    ? withShared(skill, skill.top())
                    : skill.top().at(whole.pluginFolder());
            return folder == null ? null : new EnclosingPlugin(whole.plugin(), folder, folder, true);
        }

        EnclosingPlugin found = null;
        for (Node above = skill.node(); above != null && above.isWithin(tree.folder()); above = above.parent()) {
            EnclosingPlugin listed = listed(above, skill.node(), found);
            if (listed != null) {
                return listed;
            }
            if (found == null && PluginFormat.hasManifest(above)) {
                found = new EnclosingPlugin(PluginFolder.read(above, null).name(above.name()), above, above, false);
            }
        }
        Node holder = found == null ? withShared(skill, tree.folder()) : null;
        return holder != null && NamedFiles.of(skill, holder).contains(holder.child(SHARED))
                ? new EnclosingPlugin("", holder, holder, false)
                : found;
    }

    /** Returns the nearest folder above a skill that holds a {@code _shared}. */
    private static @Nullable Node withShared(SkillFolder skill, Node top) throws IOException {
        for (Node above = skill.node().parent(); above != null && above.isWithin(top); above = above.parent()) {
            if (above.child(SHARED).kind() == Node.Kind.FOLDER) {
                return above;
            }
        }
        return null;
    }

    /** Returns the plugin that a folder's marketplace puts the skill in, unless a nearer one has it. */
    private static @Nullable EnclosingPlugin listed(Node checkout, Node skill, @Nullable EnclosingPlugin nearer)
            throws IOException, JsonFile.Damaged {
        for (Marketplace.Entry entry :
                Marketplace.in(checkout).map(Marketplace::entries).orElse(List.of())) {
            Node folder = entry.steps() == null
                    ? null
                    : checkout.resolve(entry.steps()).orElse(null);
            if (folder != null
                    && skill.isWithin(folder)
                    && (nearer == null || nearer.folder().equals(folder))) {
                PluginFolder plugin = PluginFolder.read(folder, entry);
                if (plugin.skillFolders(true, reportedInPluginScopes -> {}).stream()
                        .anyMatch(each -> skill.isWithin(each.folder()))) {
                    return new EnclosingPlugin(plugin.name(entry.name()), folder, folder, false);
                }
            }
        }
        return null;
    }

    /** Returns whether a plugin's folder is the top of a checkout or a source, which may hold a whole application. */
    private static boolean isRepository(Node folder) throws IOException {
        return folder.parent() == null || folder.child(".git").isPresent() || PluginFormat.hasMarketplace(folder);
    }
}
