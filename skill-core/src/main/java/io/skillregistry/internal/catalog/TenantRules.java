package io.skillregistry.internal.catalog;

import io.skillregistry.internal.parse.Note;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a tenant's own skills may not do.
 *
 * @param protectedNames tests for the full names that are kept for the deployment's skills, in lower case
 * @param maxSkills the most skills in one root of one tenant
 * @param otherNames the command names, past and present, of the protected skills that were renamed. It only grows.
 */
public record TenantRules(List<Predicate<String>> protectedNames, int maxSkills, Set<String> otherNames) {

    public TenantRules(List<Predicate<String>> protectedNames, int maxSkills) {
        this(protectedNames, maxSkills, ConcurrentHashMap.newKeySet());
    }

    /** A skill that is protected under one of its names is protected under all of them. */
    void protectOtherNames(Catalog shared) {
        for (Definition skill : protectedNames.isEmpty() ? List.<Definition>of() : shared.all()) {
            List<String> names = Stream.concat(Stream.of(skill.fullName()), skill.formerNames().stream())
                    .toList();
            if (names.size() > 1 && names.stream().anyMatch(this::isProtected)) {
                names.forEach(name -> otherNames.add(Definition.commandName(name)));
            }
        }
    }

    /** Letter case does not count, because slash commands and a model's calls find a skill in any case. */
    public boolean isProtected(String fullName) {
        String lower = fullName.toLowerCase(Locale.ROOT);
        return protectedNames.stream().anyMatch(pattern -> pattern.test(lower))
                || otherNames.contains(Definition.commandName(fullName));
    }

    void checkCount(int skills) throws IOException {
        if (skills > maxSkills) {
            throw new IOException("it has more than " + maxSkills
                    + " skills; remove some, or raise the limit skills.limits.tenant-skills");
        }
    }

    /** Returns the result as it is, or as an error if the skill takes a protected name. */
    LoadResult check(LoadResult result) {
        Definition skill = result.definition();
        if (skill == null || !(isProtected(skill.fullName()) || isProtected(skill.commandName()))) {
            return result;
        }
        return result.refused(
                Note.error(
                        skill.header().nameLine(),
                        "The name " + Text.quote(skill.fullName())
                                + " is protected by skills.tenants.protected, so a tenant's own skill cannot take it. Rename it."));
    }
}
