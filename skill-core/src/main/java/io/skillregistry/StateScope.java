package io.skillregistry;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names the store that a state is kept in: the user's, the project's or a tenant's. Immutable. */
public final class StateScope {

    /** The lowest store, by default {@code ~/.san/skills.json}. */
    public static final StateScope USER = new StateScope("user", null);

    /** Beats the user store; its {@code disable} also beats every tenant. By default {@code .san/skills.json}. */
    public static final StateScope PROJECT = new StateScope("project", null);

    private static final String TENANT = "tenant:";
    private static final int MAX_TENANT_LENGTH = 128;

    private final String key;
    private final @Nullable String tenantId;

    private StateScope(String key, @Nullable String tenantId) {
        this.key = key;
        this.tenantId = tenantId;
    }

    /**
     * Returns one tenant's store. Ids compare exactly, letter case and spaces included.
     *
     * @throws IllegalArgumentException if the id is blank, has more than 128 characters or holds a control character
     */
    public static StateScope tenant(String id) {
        if (id.isBlank() || id.length() > MAX_TENANT_LENGTH || id.codePoints().anyMatch(StateScope::isNotText)) {
            throw new IllegalArgumentException(
                    "A tenant id must be 1 to " + MAX_TENANT_LENGTH + " characters of text, with no control character");
        }
        return new StateScope(TENANT + id, id);
    }

    private static boolean isNotText(int c) {
        return Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE;
    }

    /**
     * Reads what {@link #toString()} wrote.
     *
     * @throws IllegalArgumentException for any other text
     */
    public static StateScope parse(String text) {
        if (text.startsWith(TENANT)) {
            return tenant(text.substring(TENANT.length()));
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "user" -> USER;
            case "project" -> PROJECT;
            default -> throw new IllegalArgumentException("A state scope must be user, project or tenant:<id>");
        };
    }

    /** Returns the tenant's id; empty for the user and project stores. */
    public Optional<String> tenantId() {
        return Optional.ofNullable(tenantId);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StateScope that && key.equals(that.key);
    }

    @Override
    public int hashCode() {
        return key.hashCode();
    }

    /** Returns {@code user}, {@code project} or {@code tenant:<id>}: a stable form that a store may keep. */
    @JsonValue
    @Override
    public String toString() {
        return key;
    }
}
