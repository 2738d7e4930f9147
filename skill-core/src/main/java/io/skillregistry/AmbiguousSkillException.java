package io.skillregistry;

import io.skillregistry.internal.text.Text;
import java.util.List;

/** A partial name fits several skills of the view. Thrown on the caller's thread; nothing has changed. */
public final class AmbiguousSkillException extends SkillException {

    private final List<String> candidates;

    /** Makes one for a name and the full names that it fits. */
    public AmbiguousSkillException(String name, List<String> candidates) {
        super(Text.quote(name) + " fits several skills. Use one of these full names: " + String.join(", ", candidates));
        this.candidates = List.copyOf(candidates);
    }

    /** Returns the full names that fit, sorted. */
    public List<String> candidates() {
        return candidates;
    }
}
