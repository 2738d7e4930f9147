package io.skillregistry.agent;

import io.skillregistry.agent.LoadedSkills.Conversation;
import io.skillregistry.agent.LoadedSkills.Entry;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which tenant first used each conversation id, since a chat memory keeps histories by id alone.
 *
 * <p>An owner is an entry in the {@link LoadedSkills} store, so it reaches other replicas wherever loaded skills do. This
 * process also keeps its own record, which holds while that store is down.
 */
final class ConversationOwners {

    /** Stands in the place of a tenant in the store. No tenant's id has a control character. */
    private static final String OWNERS = "\towner";

    private final List<LoadedSkills> stores;

    ConversationOwners(@Nullable LoadedSkills shared) {
        this.stores = shared == null ? List.of(new MemoryLoadedSkills()) : List.of(new MemoryLoadedSkills(), shared);
    }

    /** Returns what undoes the claim if it was new, or nothing if the id is another tenant's. */
    Optional<Runnable> claim(@Nullable String tenant, String id) {
        Conversation key = new Conversation(OWNERS, folded(id));
        List<Runnable> added = new ArrayList<>();
        Runnable undo = () -> added.forEach(removal -> TurnReport.logFailure("The store of loaded skills", removal));
        List<Entry> owners = new ArrayList<>();
        for (LoadedSkills store : stores) {
            TurnReport.logFailure("The store of loaded skills", () -> {
                List<Entry> known = store.list(key);
                if (known.isEmpty() && tenant != null) {
                    // Two tenants may get here at once. Each looks again after it has written, so at most one wins.
                    store.add(key, new Entry(tenant, "", false));
                    added.add(() -> store.remove(key, tenant));
                    known = store.list(key);
                }
                owners.addAll(known);
            });
            if (!owners.stream().allMatch(owner -> owner.skill().equals(tenant))) {
                undo.run();
                return Optional.empty();
            }
        }
        return Optional.of(undo);
    }

    /** A memory in MySQL, MariaDB or SQL Server finds one history for ids that differ in case, accents or trailing spaces. */
    private static String folded(String id) {
        return Normalizer.normalize(id, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .toLowerCase(Locale.ROOT)
                .stripTrailing();
    }

    static IllegalStateException refusal() {
        return new IllegalStateException("The conversation id belongs to another tenant, whose history the chat memory"
                + " would show. Give each tenant its own ids. If your memory keeps tenants apart itself, set"
                + " skills.ai.memory-per-tenant=true.");
    }
}
