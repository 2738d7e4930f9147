package io.skillregistry;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The reads of a registry, or of a part of one. A view is live: each call answers from the latest snapshot.
 *
 * <p>Safe for any number of threads, and takes no lock, except that a tenant's first use and a search may wait for
 * their skills to be read. A skill outside the view does not exist for any method. Lists are immutable and sorted by
 * full name. Not meant to be implemented by applications: it may gain methods.
 */
public interface SkillView {

    /** Returns the skill with exactly this full name. */
    Optional<Skill> get(String fullName);

    /**
     * Finds a skill by, in order: its full name; its command name in any letter case; the part of that after the last
     * colon; its folder's name.
     *
     * @throws AmbiguousSkillException if several match at one step
     */
    Optional<Skill> findByPartialName(String name);

    /**
     * Like {@link #findByPartialName}, for a skill that must exist.
     *
     * @throws SkillNotFoundException if none matches, with near names
     */
    Skill require(String name);

    /** Returns every skill, whatever its state. */
    List<Skill> list();

    /** Returns the skills that are enabled or active. */
    List<Skill> listEnabled();

    /** Returns the skills that a model may see. */
    List<Skill> listActive();

    /** Returns the slash commands: skills that are enabled or active, and user-invocable. */
    List<Skill> commands();

    /** Returns the number of skills, whatever their state. */
    int count();

    /** Returns whether the skill exists and is enabled or active. */
    boolean isEnabled(String fullName);

    /** Returns what is wrong, errors first. A filtered view has only the problems of the skills it shows. */
    List<Problem> problems();

    /** Returns the list of every active skill for a model, or {@code ""}. One snapshot always gives the same text. */
    String promptSection();

    /**
     * Returns {@link #promptSection()} if that fits the budget. Otherwise it returns, within the budget, the best matches
     * for the query with their descriptions, then names alone, then how many were left out. Pinned skills come first,
     * and the rest are in the order of {@link #rank}.
     */
    default String promptSection(String query) {
        return listing(query).text();
    }

    /** Returns {@link #promptSection(String)} with the skills that it offers. */
    SkillListing listing(String query);

    /** Returns whether {@link #promptSection(String)} has to leave something out. */
    boolean exceedsBudget();

    /** Returns {@link #skillInvocationPrompt(String, String)} with no arguments. */
    default String skillInvocationPrompt(String name) {
        return skillInvocationPrompt(name, "");
    }

    /**
     * Returns a skill's instructions with the arguments put in, and its file list, wrapped for a model.
     *
     * @param name a full or partial name
     * @throws SkillException if the skill is unknown, ambiguous, disabled or no longer readable
     */
    String skillInvocationPrompt(String name, String arguments);

    /**
     * Ranks the active skills by name, description and body. An exact name comes first; equal scores are in name order.
     * It waits until the index of words is up to date, but not for a {@link SkillRanker} to prepare.
     *
     * @param query plain text, never query syntax; past the limit on a query, its middle is left out
     * @throws SkillException if Lucene is not on the classpath, or the registry is closed and has skills to index
     * @throws IllegalArgumentException if the limit is negative
     */
    List<Skill> search(String query, int limit);

    /**
     * Returns the ranking that a chat would get now, with scores. Unlike {@link #search}, it never waits for the index:
     * a skill that is not indexed yet is ranked by its name and description.
     *
     * @throws SkillException if Lucene is not on the classpath
     * @throws IllegalArgumentException if the limit is negative
     */
    List<SkillMatch> rank(String query, int limit);

    /** Returns a view of the skills that pass the test. It is asked again at each read, on the reader's thread. */
    SkillView filter(Predicate<Skill> visible);

    /** Returns a view of the active skills only. Any tool that a model can call must use it. */
    SkillView forModel();
}
