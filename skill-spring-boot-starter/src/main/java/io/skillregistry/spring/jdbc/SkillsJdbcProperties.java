package io.skillregistry.spring.jdbc;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.sql.init.DatabaseInitializationMode;

/**
 * The {@code skills.store.jdbc.*} properties. They are read once, and a bad value fails start-up.
 *
 * @param initializeSchema When to make the tables, if they are missing.
 * @param registryId Id that this service's rows carry. Replicas share it; services that share a database but not their switches each need their own.
 * @param pollInterval Time between two looks for other replicas' changes.
 * @param timeout Longest wait for one transaction, with the wait for a connection.
 * @param logSize Number of changes that the log keeps. A replica that is further behind reads all states again.
 * @param importFiles Whether to import the file store's states at start-up, if nothing was ever written under this registry id.
 */
@ConfigurationProperties("skills.store.jdbc")
record SkillsJdbcProperties(
        @DefaultValue("embedded") DatabaseInitializationMode initializeSchema,
        @DefaultValue("default") String registryId,
        @DefaultValue("1s") Duration pollInterval,
        @DefaultValue("5s") Duration timeout,
        @DefaultValue("10000") int logSize,
        @DefaultValue("true") boolean importFiles,
        @DefaultValue Conversations conversations) {

    void validate() {
        check(
                !registryId.isBlank() && Columns.fits(registryId, Columns.REGISTRY_ID),
                "registry-id",
                registryId,
                "1 to " + Columns.REGISTRY_ID + " characters of text");
        check(within(pollInterval, Duration.ofDays(1)), "poll-interval", pollInterval, "from 1ms to 1d");
        check(within(timeout, Duration.ofHours(1)), "timeout", timeout, "from 1ms to 1h");
        check(logSize > 0, "log-size", logSize, "at least 1");
        check(
                within(conversations.retention, Duration.ofDays(36500)),
                "conversations.retention",
                conversations.retention,
                "from 1ms to 36500d");
        check(conversations.maxEntries > 0, "conversations.max-entries", conversations.maxEntries, "at least 1");
    }

    private static boolean within(Duration value, Duration most) {
        return value.compareTo(Duration.ofMillis(1)) >= 0 && value.compareTo(most) <= 0;
    }

    private static void check(boolean valid, String property, Object value, String range) {
        if (!valid) {
            throw new InvalidConfigurationPropertyValueException(
                    "skills.store.jdbc." + property, value, "It must be " + range + ".");
        }
    }

    /**
     * The skills that conversations have loaded.
     *
     * @param retention Time after its last turn at which a conversation's loaded skills may be forgotten.
     * @param maxEntries Number of loaded skills, over all conversations, that pruning keeps. The longest unused conversations go first.
     */
    record Conversations(
            @DefaultValue("30d") Duration retention,
            @DefaultValue("100000") int maxEntries) {}
}
