package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;

/** The supported databases. They take the same statements, and differ only in their column types. */
enum Dialect {
    H2,
    POSTGRESQL,
    MYSQL;

    static Dialect of(String product) {
        return switch (product) {
            case "H2" -> H2;
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            default ->
                throw new StateStoreException(
                        "Skills can be kept in PostgreSQL, MySQL, MariaDB and H2, but the DataSource is " + product
                                + ". Use one of those, or add a StateStore bean (a RepositoryStore bean for published versions).",
                        null);
        };
    }

    /** Throws, naming the setting, if the server is set up so that statements would fail later on. */
    void checkServer(Sql sql) {
        String why = switch (this) {
            case H2 -> checkH2(sql);
            case MYSQL -> checkMysql(sql);
            case POSTGRESQL -> null;
        };
        if (why != null) {
            throw new StateStoreException("Skills cannot be kept in this database. " + why, null);
        }
    }

    private static @Nullable String checkH2(Sql sql) {
        String mode = sql.query(
                        "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'MODE'",
                        (row, n) -> row.getString(1))
                .get(0);
        String fix = ". Remove MODE from its URL, or use MODE=PostgreSQL or MODE=MySQL.";
        if (sql.exists("SELECT 1 WHERE '' IS NULL")) {
            return "In its " + mode + " mode, H2 stores empty text as NULL" + fix;
        }
        try {
            sql.exists("SELECT 1 LIMIT 1");
            return null;
        } catch (BadSqlGrammarException e) {
            return "In its " + mode + " mode, H2 does not take LIMIT" + fix;
        }
    }

    private static @Nullable String checkMysql(Sql sql) {
        List<String> settings = sql.query(
                "SHOW VARIABLES WHERE Variable_name IN ('log_bin', 'sql_log_bin', 'binlog_format')",
                (row, n) -> row.getString(1) + "=" + row.getString(2));
        return settings.containsAll(List.of("log_bin=ON", "sql_log_bin=ON", "binlog_format=STATEMENT"))
                ? "With binlog_format=STATEMENT, InnoDB refuses writes at the isolation level READ COMMITTED, which"
                        + " replicas need. Set binlog_format to ROW or MIXED."
                : null;
    }
}
