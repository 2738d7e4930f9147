package io.skillregistry.spring.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skillregistry.Registry;
import io.skillregistry.SkillState;
import io.skillregistry.StateScope;
import io.skillregistry.StateStoreException;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.env.MockEnvironment;

/** A server on which a later statement would fail is refused at start-up, with the setting that causes it. */
class UnsupportedServerTest {

    private static String h2(String mode) {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;USER=sa;MODE=" + mode;
    }

    private static void assertRefused(String url, String cause) throws Exception {
        try (Cluster cluster = new Cluster(url)) {
            for (Schema schema : Schema.values()) {
                assertThatThrownBy(() -> schema.open(cluster.pool(), cluster.properties, new MockEnvironment()))
                        .isInstanceOf(StateStoreException.class)
                        .hasMessageContaining(cause);
            }
        }
    }

    private static void assertWorks(String url) throws Exception {
        try (Place place = new Place(url)) {
            Registry registry = place.cluster.replica("");
            registry.setState("pdf", SkillState.DISABLE, StateScope.PROJECT);
            assertThat(place.cluster.replica("").isEnabled("pdf")).isFalse();
            place.start("", settings -> settings.review(false)).repository().publish(Place.skill("git", ""));
            assertThat(place.start("").registry().require("git").open("references/a.md"))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"Oracle, 'Oracle mode, H2 stores empty text as NULL'", "MSSQLServer, 'H2 does not take LIMIT'"})
    void h2InAModeThatChangesTheMeaningOfStatementsIsRefused(String mode, String cause) throws Exception {
        assertRefused(h2(mode), cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PostgreSQL;DATABASE_TO_LOWER=TRUE",
                "MySQL;DATABASE_TO_LOWER=TRUE",
                "MariaDB;DATABASE_TO_UPPER=FALSE",
                "LEGACY"
            })
    void h2InItsOtherCommonModesWorks(String mode) throws Exception {
        assertWorks(h2(mode));
    }

    @Test
    void aBinaryLogOfStatementsIsRefusedAndOneOfRowsWorks() throws Exception {
        String url = Server.MARIADB.newDatabase();
        boolean logs = Boolean.TRUE.equals(new Cluster(url).jdbc.queryForObject("SELECT @@log_bin", Boolean.class));
        assumeTrue(logs || "true".equals(System.getenv("CI")), "MariaDB was started without --log-bin");
        assertRefused(url + "&sessionVariables=binlog_format=STATEMENT", "binlog_format=STATEMENT");
        assertWorks(url + "&sessionVariables=binlog_format=ROW");
    }
}
