package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.util.Locale;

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
                        "skills.store.type=jdbc works with PostgreSQL, MySQL, MariaDB and H2, but the DataSource is "
                                + product + ". Use one of those, or add a StateStore bean.",
                        null);
        };
    }

    /** Returns the classpath location of the script that makes the tables. */
    String script() {
        return "io/skillregistry/spring/jdbc/schema-" + name().toLowerCase(Locale.ROOT) + ".sql";
    }
}
