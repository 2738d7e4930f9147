package io.skillregistry.spring.ai;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillScope;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.internal.text.Text;
import io.skillregistry.spring.SkillInvokedEvent;
import io.skillregistry.spring.SkillInvokedEvent.Trigger;
import io.skillregistry.spring.internal.Invocations;
import io.skillregistry.spring.internal.LoadedSkills.Conversation;
import io.skillregistry.spring.internal.LoadedSkills.Entry;
import io.skillregistry.spring.internal.ModelTool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The skills in force in one request, and so what its model may reach. A stream moves it from thread to thread. */
final class InForce implements ModelTool.Access {

    /** The message that first carried longer arguments is in chat memory. */
    static final int MAX_KEPT_ARGUMENTS = 4000;

    private static final Log LOG = LogFactory.getLog(InForce.class);

    private final Setup setup;
    private final @Nullable String tenant;
    private final SkillView view;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Set<String> loadedByTool = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Conversation conversation;

    InForce(Setup setup, SkillAudience audience) {
        this.setup = setup;
        this.tenant = audience.tenantId();
        this.view = audience.skills(setup.registry());
    }

    SkillView view() {
        return view;
    }

    /** Takes up the skills of a conversation's earlier turns that still hold, and returns them newest first. */
    List<Entry> resume(String conversationId, boolean hasEarlierTurn) {
        conversation = new Conversation(Objects.requireNonNullElse(tenant, ""), conversationId);
        if (!hasEarlierTurn) {
            // The memory was cleared or has expired, so the id now names a new conversation.
            withStore(setup.store()::clear);
            return List.of();
        }
        List<Entry> stored = new ArrayList<>();
        withStore(key -> stored.addAll(setup.store().list(key)));
        List<Entry> holding = new ArrayList<>();
        for (Entry entry : stored) {
            if (view.get(entry.skill()).filter(skill -> holds(entry, skill)).isPresent()) {
                holding.add(entry);
                entries.put(entry.skill(), entry);
            } else {
                withStore(key -> setup.store().remove(key, entry.skill()));
            }
        }
        return holding;
    }

    void add(Skill skill, String arguments, Trigger trigger) {
        Entry before = entries.get(skill.fullName());
        // What the user asked for stays the user's when the model loads it again.
        boolean byUser = trigger == Trigger.USER || (before != null && before.byUser());
        Entry entry = new Entry(skill.fullName(), Text.cutWithNote(arguments, MAX_KEPT_ARGUMENTS), byUser);
        entries.put(entry.skill(), entry);
        withStore(key -> setup.store().add(key, entry));
        Invocations.publish(setup.events(), new SkillInvokedEvent(setup.registry(), skill, tenant, trigger));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean wasLoadedByTool(String fullName) {
        return loadedByTool.contains(fullName);
    }

    /** A tenant writes its own skills, and could give one any name. */
    boolean grantsTools(String fullName) {
        Entry entry = entries.get(fullName);
        return entry != null
                && view.get(fullName)
                        .filter(skill -> skill.scope() != SkillScope.TENANT && holds(entry, skill))
                        .isPresent();
    }

    @Override
    public SkillView loadable() {
        return view.forModel();
    }

    @Override
    public SkillView readable() {
        return view.filter(skill -> holds(entries.get(skill.fullName()), skill));
    }

    /** Returns whether it is a readable skill's full name, and no skill that is off could have answered to it before. */
    boolean isOnlyReadable(String name) {
        SkillView off = view.filter(skill -> !holds(entries.get(skill.fullName()), skill));
        try {
            return readable().get(name).isPresent()
                    && off.findByPartialName(name).isEmpty();
        } catch (AmbiguousSkillException several) {
            return false;
        }
    }

    @Override
    public void loaded(Skill skill, String arguments) {
        loadedByTool.add(skill.fullName());
        add(skill, arguments, Trigger.MODEL);
    }

    private static boolean holds(@Nullable Entry entry, Skill skill) {
        return skill.state() == SkillState.ACTIVE
                || (skill.state() == SkillState.ENABLE && entry != null && entry.byUser());
    }

    /** A database that is down costs a conversation its earlier skills, and not its answer. */
    private void withStore(Consumer<Conversation> work) {
        Conversation key = conversation;
        if (key != null) {
            try {
                work.accept(key);
            } catch (RuntimeException e) {
                LOG.warn("The store of loaded skills failed; the request goes on without it: " + e);
            }
        }
    }
}
