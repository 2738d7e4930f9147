package io.skillregistry.spring.jdbc;

import io.skillregistry.StateStoreException;
import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Keeps a second service from sharing the default registry id by accident. The default cannot be the application's name, since
 * stored rows carry {@code default}. So the first named application that uses it leaves its name, in rows under ids of their
 * own, and one with another name does not start until its id is set.
 */
final class DefaultRegistryId {

    private static final String PROPERTY = "skills.store.jdbc.registry-id";
    private static final String MARK = "default:used-by:";

    private DefaultRegistryId() {}

    static void claim(Database database, Environment environment) {
        String application = environment.getProperty("spring.application.name", "");
        if (application.isBlank()
                || Binder.get(environment).bind(PROPERTY, String.class).isBound()) {
            return;
        }
        String own = Columns.fitted(MARK + application, Columns.REGISTRY_ID);
        String owner = database.longWriteWithRetries(sql -> {
            List<String> marks = sql.query(
                    "SELECT registry_id FROM " + database.schema().tables.get(0) + " WHERE registry_id LIKE ?",
                    (row, n) -> sql.text(row, "registry_id"),
                    MARK + "_%");
            if (marks.isEmpty()) {
                // Of two that start together, only one can insert the row without a name.
                database.schema().insertEmptyRow(sql, MARK);
                database.schema().insertEmptyRow(sql, own);
            }
            return marks.isEmpty() ? own : marks.get(0);
        });
        if (!owner.equals(own)) {
            throw new StateStoreException(
                    "The application \"" + owner.substring(MARK.length()) + "\" keeps its skills in " + database.name()
                            + " under the default registry id. Set " + PROPERTY + ": to a new id for \"" + application
                            + "\" to have states and versions of its own, or to \"default\" to share those, as after a change of name.",
                    null);
        }
    }
}
