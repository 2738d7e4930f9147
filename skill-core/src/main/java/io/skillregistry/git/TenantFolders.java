package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.Problem;
import io.skillregistry.internal.content.FileNames;
import io.skillregistry.internal.content.SourceNode;
import io.skillregistry.internal.load.Root;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.Repository;
import org.jspecify.annotations.Nullable;

/** Keeps what one git source serves to tenants out of a shared source in the same repository. One object serves one such pair. */
final class TenantFolders {
    private final GitSettings shared;
    private final GitSettings tenants;

    /** A mirror or another host name shows only in the content, and stays known from then on. */
    private boolean sameRepository;

    TenantFolders(GitSettings shared, GitSettings tenants) {
        this.shared = shared;
        this.tenants = tenants;
        this.sameRepository = shared.address.repository().equals(tenants.address.repository());
    }

    /** Refuses settings by which the shared scan must reach the tenants' folder. A scan enters no hidden folder. */
    void checkApart() {
        if (sameRepository
                && Repository.shortenRefName(shared.ref).equals(Repository.shortenRefName(tenants.ref))
                && Selection.holds(shared.root, tenants.root)
                && !tenants.root.substring(shared.root.length()).matches("/?\\..*")) {
            throw Root.inside(tenants.locate(""), shared.locate(""));
        }
    }

    /**
     * Returns a shared commit without the tenants' folder, wherever links put either.
     *
     * @param theirs the tenants' commit, or null if none has been fetched. It may then be of the same repository.
     * @param problems hears if the shared scan would have reached the folder
     */
    Commit remove(Commit ours, @Nullable Commit theirs, Consumer<Problem> problems) throws IOException {
        SourceNode root = ours.root(shared);
        SourceNode their = theirs == null ? null : theirs.root(tenants);
        Set<String> folders =
                new TreeSet<>(List.of(tenants.root, realPath(root.top().at(tenants.root))));
        Stream.ofNullable(their).map(TenantFolders::realPath).forEach(folders::add);
        boolean overlaps = their != null
                && folders.stream()
                        .anyMatch(folder -> sharesASkill(root.top().at(folder).content(), their.content()));
        sameRepository |= overlaps || (theirs != null && theirs.id().equals(ours.id()));
        String own = realPath(root);
        Commit rest = ours;
        for (String folder : sameRepository || theirs == null ? folders : Set.<String>of()) {
            if (!Selection.holds(folder, own)) {
                rest = rest.without(List.of(folder));
            } else if (!folder.equals(own)) {
                // The operator has made one folder among the tenants' the shared one.
                Manifest.Entry kept = own.equals(shared.root) ? rest.manifest().get(own) : null;
                rest = rest.with(Manifest.EMPTY.with(Collections.singletonMap(own, kept)));
            } else if (sameRepository
                    && (their == null
                            || root.content().names().stream()
                                    .anyMatch(name -> !name.startsWith(".")
                                            && their.content().get(name) instanceof Manifest.Folder tenant
                                            && holdsASkill(tenant.content())))) {
                // The same path on another branch is the tenants' only if it holds their folders.
                rest = rest.with(Manifest.EMPTY);
            }
        }
        if (!rest.manifest().equals(ours.manifest())
                && !rest.root(shared).content().equals(root.content())) {
            problems.accept(
                    shared.warning(
                            "",
                            "What the tenant root " + tenants.locate("")
                                    + " holds was left out of this root, which all tenants share. Give each a folder of its own."));
        }
        return rest;
    }

    private static boolean holdsASkill(Manifest folder) {
        return sharesASkill(folder, folder);
    }

    /** Returns whether both have a SKILL.md at one path. */
    private static boolean sharesASkill(Manifest one, Manifest other) {
        for (String name : one.names()) {
            Manifest.Entry twin = other.get(name);
            if ((one.get(name) instanceof Manifest.Folder a && twin instanceof Manifest.Folder b)
                    ? sharesASkill(a.content(), b.content())
                    : (twin != null && FileNames.isSkillFile(name))) {
                return true;
            }
        }
        return false;
    }

    private static String realPath(SourceNode node) {
        try {
            return node.real().path();
        } catch (FileSystemException missing) {
            return node.path();
        }
    }
}
