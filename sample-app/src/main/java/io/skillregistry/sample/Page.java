package io.skillregistry.sample;

import java.util.List;
import java.util.function.Function;

/** The start of a long list, and the length of all of it. */
record Page<T>(int total, List<T> items) {

    static <S, T> Page<T> of(List<S> all, int limit, Function<S, T> describe) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit must not be negative");
        }
        return new Page<>(all.size(), all.stream().limit(limit).map(describe).toList());
    }
}
