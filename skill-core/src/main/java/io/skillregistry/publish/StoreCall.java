package io.skillregistry.publish;

import io.skillregistry.StateStoreException;
import io.skillregistry.internal.text.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One call to a {@link RepositoryStore}. */
interface StoreCall<T> {

    T call() throws IOException;

    /** Makes a call, and turns any failure into a {@link StateStoreException} that names the store. */
    static <T> T run(RepositoryStore store, StoreCall<T> call) {
        try {
            return call.call();
        } catch (StateStoreException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw failure(store, "failed (" + Text.reason(e) + "). Check that it can be read and written.", e);
        }
    }

    static StateStoreException failure(RepositoryStore store, String what, @Nullable Throwable cause) {
        return new StateStoreException("The skill repository in " + store.description() + " " + what, cause);
    }
}
