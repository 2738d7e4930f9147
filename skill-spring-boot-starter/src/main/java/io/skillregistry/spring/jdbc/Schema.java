package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.BadSqlGrammarException;

/** The two independent sets of tables, and the check at start-up that they are there. */
enum Schema {
    STATES("schema", "skill_registry", "skill_state", "skill_state_change", "skill_conversation"),
    REPOSITORY("repository", "skill_repository_log", "skill_repository_file");

    static final int VERSION = 1;

    private final String scriptPrefix;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> tables;

    Schema(String scriptPrefix, String... tables) {
        this.scriptPrefix = scriptPrefix;
        this.tables = List.of(tables);
    }

    /** Returns the classpath location of the script that makes the tables. */
    String script(Dialect dialect) {
        return "io/skillregistry/spring/jdbc/" + scriptPrefix + "-"
                + dialect.name().toLowerCase(Locale.ROOT) + ".sql";
    }

    /** Puts a row that holds nothing but a registry id in the first table. */
    void insertEmptyRow(Sql sql, String id) {
        if (this == STATES) {
            new StateTables(sql, id).createHead();
        } else {
            sql.update(
                    "INSERT INTO skill_repository_log (registry_id, entry_number, entry_hash, content) VALUES (?, 0, '', ?)",
                    id,
                    new byte[0]);
        }
    }

    /** Returns the application's database with these tables in it, which are made if the properties allow that. */
    Database open(DataSource dataSource, SkillsJdbcProperties properties, Environment environment) {
        properties.validate();
        Database database = new Database(dataSource, properties.timeout(), this);
        try {
            require(database, () -> switch (properties.initializeSchema()) {
                case ALWAYS -> true;
                case EMBEDDED -> EmbeddedDatabaseConnection.isEmbedded(dataSource);
                case NEVER -> false;
            });
            DefaultRegistryId.claim(database, environment);
            return database;
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    /** Throws, naming the script, if a table is missing and cannot or may not be made. */
    static void require(Database database, BooleanSupplier create) {
        List<String> tables = database.schema().tables;
        // IF NOT EXISTS can fail when replicas race, but only because another made that table or the index.
        for (int races = 0; ; races++) {
            try {
                database.longWrite(sql -> probe(sql, tables));
                return;
            } catch (StateStoreException missing) {
                if (!(missing.getCause() instanceof BadSqlGrammarException)
                        || races > tables.size() + 1
                        || !create.getAsBoolean()) {
                    throw missing;
                }
            }
            try {
                database.longWrite(sql -> {
                    sql.createTables(database.schema());
                    return true;
                });
            } catch (StateStoreException e) {
                if (races > tables.size()) {
                    throw new StateStoreException(
                            "Cannot make the skill tables: let this user create tables, or run the script as one who"
                                    + " may. " + e.getMessage(),
                            e);
                }
            }
        }
    }

    private static boolean probe(Sql sql, List<String> tables) {
        sql.dialect().checkServer(sql);
        tables.forEach(table -> sql.exists("SELECT 1 FROM " + table + " WHERE 1 = 0"));
        return true;
    }
}
