package io.skillregistry.internal.text;

import java.util.List;

/** A pattern over full names, in which {@code *} stands for any text. */
public record NamePattern(String pattern, List<String> pieces) {

    public NamePattern(String pattern) {
        this(pattern, List.of(pattern.split("\\*", -1)));
    }

    public boolean matches(String name) {
        if (pieces.size() == 1) {
            return name.equals(pattern);
        }
        int at = name.startsWith(pieces.get(0)) ? pieces.get(0).length() : -1;
        for (int i = 1; i < pieces.size() - 1 && at >= 0; i++) {
            at = name.indexOf(pieces.get(i), at);
            at += at < 0 ? 0 : pieces.get(i).length();
        }
        String last = pieces.get(pieces.size() - 1);
        return at >= 0 && name.endsWith(last) && name.length() - last.length() >= at;
    }
}
