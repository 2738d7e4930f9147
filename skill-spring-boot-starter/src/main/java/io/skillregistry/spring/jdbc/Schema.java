package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.springframework.jdbc.BadSqlGrammarException;

/** Makes sure at start-up that the tables are there. */
final class Schema {

    static final int VERSION = 1;

    private static final List<String> TABLES =
            List.of("skill_registry", "skill_state", "skill_state_change", "skill_conversation");

    private Schema() {}

    /** Throws, naming the script, if a table is missing and cannot or may not be made. */
    static void require(Database database, BooleanSupplier create) {
        // IF NOT EXISTS can fail when replicas race, but only because another made that table or the index.
        for (int races = 0; ; races++) {
            try {
                database.setUp(Schema::probe);
                return;
            } catch (StateStoreException missing) {
                if (!(missing.getCause() instanceof BadSqlGrammarException)
                        || races > TABLES.size() + 1
                        || !create.getAsBoolean()) {
                    throw missing;
                }
            }
            try {
                database.setUp(sql -> {
                    sql.createTables();
                    return true;
                });
            } catch (StateStoreException e) {
                if (races > TABLES.size()) {
                    throw new StateStoreException(
                            "Cannot make the skill tables: let this user create tables, or run the script as one who"
                                    + " may. " + e.getMessage(),
                            e);
                }
            }
        }
    }

    private static boolean probe(Sql sql) {
        TABLES.forEach(table -> sql.query("SELECT 1 FROM " + table + " WHERE 1 = 0", (row, n) -> n));
        return true;
    }
}
