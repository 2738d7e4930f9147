package io.skillregistry.internal.load;

import io.skillregistry.SkillScope;
import io.skillregistry.internal.content.Node;
import java.util.List;

/**
 * One plugin of a root.
 *
 * @param route how it was found, such as {@code /shop/office}. It starts with the route of each file that led to it.
 * @param root the root that it was found in
 * @param switchKeys the keys of {@code enabledPlugins} that stand for it, the most exact first
 * @param folders the folders that hold its skills. They need not exist.
 * @param isListed whether a marketplace lists it
 */
public record Plugin(
        String route,
        Node root,
        Node folder,
        String name,
        SkillScope scope,
        List<String> switchKeys,
        List<Tree> folders,
        boolean isListed) {}
