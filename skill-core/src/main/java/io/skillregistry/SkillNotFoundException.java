package io.skillregistry;

import io.skillregistry.internal.text.Text;
import java.util.List;

/** No skill in the view has the name. Thrown on the caller's thread; nothing has changed. */
public final class SkillNotFoundException extends SkillException {

    private final List<String> suggestions;

    /** Makes one for a name and the near ones. */
    public SkillNotFoundException(String name, List<String> suggestions) {
        super("No skill is named " + Text.quote(name) + "."
                + (suggestions.isEmpty() ? "" : " Did you mean " + String.join(", ", suggestions) + "?"));
        this.suggestions = List.copyOf(suggestions);
    }

    /** Returns up to three near full names from the same view, nearest first. */
    public List<String> suggestions() {
        return suggestions;
    }
}
