package io.skillregistry;

import java.util.List;

/**
 * The list of skills that a model gets.
 *
 * @param text what the model is sent
 * @param described the full names that it gives with their descriptions, in order
 * @param named the full names that it gives alone
 */
public record SkillListing(String text, List<String> described, List<String> named) {}
