package io.skillregistry.git;

import io.skillregistry.Manifest;
import io.skillregistry.internal.content.Node;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.Loader;
import io.skillregistry.internal.text.NamePattern;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's {@code include} and {@code exclude}. The skills that they leave out are taken from the commit before the registry
 * sees it, so that no link, sibling or sandbox reaches their files either.
 */
public record NameFilter(List<NamePattern> include, List<NamePattern> exclude) {

    boolean allows(String fullName) {
        return (include.isEmpty() || include.stream().anyMatch(pattern -> pattern.matches(fullName)))
                && exclude.stream().noneMatch(pattern -> excludes(pattern, fullName));
    }

    /** Letter case does not count in an exclusion, because a skill is found in any case. */
    private static boolean excludes(NamePattern pattern, String fullName) {
        List<String> pieces =
                pattern.pieces().stream().map(Definition::commandName).toList();
        return new NamePattern(String.join("*", pieces), pieces).matches(Definition.commandName(fullName));
    }

    /** Tells of each pattern that matches none of the skills, and so does not do what it was written for. */
    private void reportUnmatched(List<Definition> skills, Consumer<String> warnings) {
        List<String> names = skills.stream().map(Definition::fullName).toList();
        Stream.concat(
                        include.stream().filter(pattern -> names.stream().noneMatch(pattern::matches)),
                        exclude.stream().filter(pattern -> names.stream().noneMatch(name -> excludes(pattern, name))))
                .forEach(
                        pattern -> warnings.accept(
                                "The pattern " + Text.quote(pattern.pattern())
                                        + " in include or exclude matches no skill. Use a full name, which starts with its plugin's only if the source has a plugin scope, or remove it."));
    }

    /** Returns a source without the skills that are left out. Only a load tells their names. */
    CommitSource apply(CommitSource whole, @Nullable LoadSettings settings, Consumer<String> warnings) {
        CommitSource source = whole;
        // Taking one skill away can uncover another.
        while (!include.isEmpty() || !exclude.isEmpty()) {
            if (settings == null) {
                throw new IllegalStateException("A git source with include or exclude can be read only by a registry.");
            }
            Catalog catalog = Loader.once(source, settings);
            if (source.equals(whole)) {
                reportUnmatched(catalog.all(), warnings);
            }
            Set<String> kept = new HashSet<>();
            Set<String> dropped = new TreeSet<>();
            for (Definition winner : catalog.all()) {
                for (Definition skill : Stream.concat(Stream.of(winner), catalog.overridden(winner.fullName()).stream())
                        .toList()) {
                    (allows(skill.fullName()) ? kept : dropped)
                            .add(realPath(skill.folder().node()));
                }
            }
            for (String file : source.brokenSkillFiles(catalog.problems(null).stream())) {
                String folder = file.substring(0, Math.max(0, file.lastIndexOf('/')));
                if (!folder.isEmpty()
                        && !kept.contains(folder)
                        && !mayAllow(folder.substring(folder.lastIndexOf('/') + 1))) {
                    dropped.add(folder);
                }
            }
            kept.removeAll(dropped);
            Manifest files = without(source.files(), dropped, kept);
            if (files.equals(source.files())) {
                break;
            }
            source = source.with(files);
        }
        return source;
    }

    /** A file that does not load has no name for sure, so its folder's stands in, in any namespace. */
    private boolean mayAllow(String folder) {
        return Stream.concat(
                        Stream.of(""),
                        include.stream()
                                .map(pattern -> pattern.pattern()
                                        .substring(0, pattern.pattern().lastIndexOf(':') + 1)))
                .anyMatch(namespace -> allows(namespace + folder));
    }

    private static String realPath(Node folder) {
        try {
            return folder.real().path();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each dropped folder stays, empty but for the kept skills in it, because a plugin's manifest may name it. */
    private static Manifest without(Manifest files, Set<String> dropped, Set<String> kept) {
        Map<String, Manifest.@Nullable Entry> changes = new HashMap<>();
        for (String folder : dropped) {
            if (folder.isEmpty()) {
                files.names().forEach(name -> changes.put(name, null));
            } else {
                changes.put(folder, new Manifest.Folder(Manifest.EMPTY));
            }
        }
        kept.stream().filter(folder -> !folder.isEmpty()).forEach(folder -> changes.put(folder, files.get(folder)));
        return files.with(changes);
    }
}
