package io.skillregistry.internal.registry;

import io.skillregistry.Problem;
import io.skillregistry.SkillSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A source that takes another source's skills for review, and serves them once they are released. */
public interface Reviewer {

    /** The review of one source. It accepts that source's content, as often as that may have changed. */
    interface Review extends Consumer<SkillSource> {
        /** Returns what an operator should know of the latest content. It answers at once. */
        List<Problem> problems();
    }

    /** Starts the review of a source, as {@code SkillSource.Context.review} describes it. */
    Review review(String publisher, SkillSource source, Predicate<String> allowed);
}
