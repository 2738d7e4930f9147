package io.skillregistry.internal.search;

import io.skillregistry.internal.load.Definition;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Scores skills by name and description with no index, for the time until one is built. It is BM25 in one pass over
 * text that is already in memory, with a word's first letters in place of its stem.
 */
final class QuickScores {

    private static final int LETTERS_COMPARED = 5;
    private static final int SLOTS = 1 << 16;

    /** The query's words by the low bits of their hashes. Where two share a slot, the first is kept. */
    private final int[] hashes = new int[SLOTS];

    private final int[] timesInQuery = new int[SLOTS];
    private final int[] skillsWithWord = new int[SLOTS];
    private final int[] frequencies = new int[SLOTS];

    /** Every word of the query that a skill has, as three numbers: the skill, the word's slot, and its frequency. */
    private int[] matches = new int[3 * 1024];

    private int used;

    private QuickScores() {}

    static float[] of(List<Definition> skills, String query) {
        return new QuickScores().score(skills, query);
    }

    /** Returns the weight of a word of the query. It is higher if few skills have the word, or if the query repeats it. */
    static float weight(int timesInQuery, int skillsWithWord, int skills) {
        return (float)
                ((1 + Math.log(timesInQuery)) * Math.log(1 + (skills - skillsWithWord + 0.5) / (skillsWithWord + 0.5)));
    }

    private float[] score(List<Definition> skills, String query) {
        eachWord(query, hash -> {
            int slot = hash & (SLOTS - 1);
            if (timesInQuery[slot] == 0 || hashes[slot] == hash) {
                hashes[slot] = hash;
                timesInQuery[slot]++;
            }
        });
        int[] lengths = new int[skills.size()];
        for (int i = 0; i < lengths.length; i++) {
            lengths[i] = match(skills.get(i), i);
        }
        float average = (float) Arrays.stream(lengths).average().orElse(1);
        float[] scores = new float[lengths.length];
        for (int i = 0; i < used; i += 3) {
            int skill = matches[i];
            int slot = matches[i + 1];
            int frequency = matches[i + 2];
            scores[skill] += weight(timesInQuery[slot], skillsWithWord[slot], lengths.length)
                    * frequency
                    / (frequency + 0.5f + lengths[skill] / average);
        }
        return scores;
    }

    /** Notes which of the query's words a skill has, and returns the length of its text. */
    private int match(Definition skill, int position) {
        int first = used;
        IntConsumer count = hash -> count(hash, position);
        // A word of the name counts twice.
        eachWord(skill.fullName(), count);
        eachWord(skill.fullName(), count);
        eachWord(skill.header().description(), count);
        eachWord(skill.header().whenToUse(), count);
        for (int i = first; i < used; i += 3) {
            int slot = matches[i + 1];
            matches[i + 2] = frequencies[slot];
            frequencies[slot] = 0;
            skillsWithWord[slot]++;
        }
        return skill.fullName().length() + skill.header().description().length();
    }

    private void count(int hash, int position) {
        int slot = hash & (SLOTS - 1);
        if (hashes[slot] == hash && timesInQuery[slot] > 0 && frequencies[slot]++ == 0) {
            matches = used < matches.length ? matches : Arrays.copyOf(matches, 2 * used);
            matches[used] = position;
            matches[used + 1] = slot;
            used += 3;
        }
    }

    /** Passes on a hash of each word's start, without a plural s. Scripts with no spaces give each pair of letters. */
    private static void eachWord(String text, IntConsumer action) {
        char[] chars = text.toCharArray();
        int hash = 0;
        int length = 0;
        for (int i = 0; i <= chars.length; i++) {
            char c = i < chars.length ? chars[i] : ' ';
            boolean unspaced = c >= SkillAnalyzer.FIRST_CJK || (c >= 0x0E00 && c < 0x0F00);
            if ((c >= 'a' && c <= 'z') || (c >= '0' && !unspaced && Character.isLetterOrDigit(c))) {
                if (length++ < LETTERS_COMPARED && !(c == 's' && length > 3 && endsAt(chars, i + 1))) {
                    hash = hash * 131 + Character.toLowerCase(c);
                }
                continue;
            }
            if (length > 1) {
                action.accept(hash);
            }
            if (unspaced && !endsAt(chars, i) && !endsAt(chars, i + 1)) {
                action.accept(c * 65_599 + chars[i + 1]);
            }
            hash = 0;
            length = 0;
        }
    }

    private static boolean endsAt(char[] text, int index) {
        return index == text.length || !Character.isLetterOrDigit(text[index]);
    }
}
