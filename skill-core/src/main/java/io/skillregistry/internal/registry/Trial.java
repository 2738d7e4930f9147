package io.skillregistry.internal.registry;

import io.skillregistry.SkillException;
import io.skillregistry.SkillSource;
import io.skillregistry.SkillView;
import io.skillregistry.internal.load.Catalog;
import io.skillregistry.internal.load.Definition;
import io.skillregistry.internal.load.Loader;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Makes live views that differ from a registry's or a tenant's in a few skills, to try those out. No other view sees the
 * difference, and no stage applies. The calls can be chained, and a turn can run within the result.
 */
public final class Trial {

    private Trial() {}

    /**
     * Serves a source's skills, active, in place of those with their names or beside the others.
     *
     * @throws SkillException if no skill of the source loads
     */
    public static SkillView with(SkillView view, SkillSource version) {
        Catalog loaded = load(view, version);
        Overlay overlay = overlay(view).with(loaded, loaded.all());
        for (Definition skill : loaded.all()) {
            overlay = overlay.activating(skill.fullName());
        }
        return view(view, overlay);
    }

    /** Like {@link #with}, but each skill has the state that it would have if it were released. */
    public static SkillView preview(SkillView view, SkillSource version) {
        Catalog loaded = load(view, version);
        return view(view, overlay(view).with(loaded, loaded.all()));
    }

    private static Catalog load(SkillView view, SkillSource version) {
        Catalog loaded = Loader.once(version, settings(view).load());
        if (loaded.isEmpty()) {
            throw new SkillException("The version has no skill that loads. " + loaded.problems(null));
        }
        return loaded;
    }

    /** Makes a skill active whatever state is stored, unless its own frontmatter keeps it from the model. */
    public static SkillView activate(SkillView view, String fullName) {
        return view(view, overlay(view).activating(fullName));
    }

    /** Leaves a skill out. */
    public static SkillView without(SkillView view, String fullName) {
        return view(view, overlay(view).without(fullName));
    }

    /** Hands out each skill as a function changes it. The result must be equal to what the function was given. */
    public static SkillView masked(SkillView view, UnaryOperator<Definition> mask) {
        Overlay overlay = overlay(view);
        return view(view, new Overlay(overlay.skills(), overlay.catalogs(), overlay.activated(), mask));
    }

    /** Returns the settings of a view's registry. */
    public static Settings settings(SkillView view) {
        return LiveView.unwrap(view).context.settings();
    }

    private static Overlay overlay(SkillView view) {
        return Objects.requireNonNullElse(LiveView.unwrap(view).trial, Overlay.NONE);
    }

    private static SkillView view(SkillView view, Overlay overlay) {
        return LiveView.unwrap(view).withTrial(overlay);
    }
}
