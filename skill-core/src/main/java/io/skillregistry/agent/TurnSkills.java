package io.skillregistry.agent;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.agent.LoadedSkills.Entry;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.internal.prompt.Invocation;
import io.skillregistry.internal.registry.PinnedView;
import io.skillregistry.internal.text.Text;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The skills that one turn may reach, and what has become of each. Safe for any number of threads. The package uses
 * these terms:
 *
 * <ul>
 *   <li>A skill is <i>loaded</i> once the user, the model or the application has asked for it, in this turn or in an
 *       earlier one of the conversation.
 *   <li>A loaded skill is <i>in force</i> for as long as its state allows. States are live, so this is asked anew each
 *       time.
 *   <li>Its instructions are <i>in context</i> while a message that the model is sent holds them.
 * </ul>
 */
final class TurnSkills {

    /** Longer arguments are cut in the store. The message that first carried them is in the chat's history. */
    private static final int MAX_KEPT_ARGUMENTS = 4000;

    final PinnedView view;
    final ConversationRecord conversation;
    final TurnReport report = new TurnReport();

    /** Null if the agent has no shell. */
    final @Nullable BashTool bash;

    volatile List<Tool> applicationTools = List.of();

    private final List<TiedTool> tiedTools;
    private final @Nullable String tenant;

    /** The tenant's skills or the shared ones, before any view narrowed them. */
    private final SkillView unnarrowed;

    private final Map<String, Trigger> loaded = new ConcurrentHashMap<>();
    private final Map<String, Instructions> inContext = new ConcurrentHashMap<>();
    private final Deque<String> oldestFirst = new ConcurrentLinkedDeque<>();

    TurnSkills(SkillAgent agent, @Nullable String tenant, List<SkillView> within) {
        this.tiedTools = agent.tiedTools;
        this.tenant = tenant;
        this.conversation = new ConversationRecord(agent.store, tenant);
        this.unnarrowed = tenant == null ? agent.registry : agent.registry.forTenant(tenant);
        // Without a tenant, the first view is the starting point, since it may hold a version that is under evaluation.
        boolean startFromView = tenant == null && !within.isEmpty();
        SkillView skills = startFromView ? within.get(0) : unnarrowed;
        for (SkillView narrower : within.subList(startFromView ? 1 : 0, within.size())) {
            skills = PinnedView.within(skills, narrower);
        }
        this.view = PinnedView.of(skills);
        report.usage.staged(view.otherVersions());
        boolean hasOwnBash =
                agent.tiedTools.stream().anyMatch(tied -> tied.tool().name().equals(BashTool.NAME));
        this.bash = agent.shell == null || hasOwnBash ? null : new BashTool(agent.shell, this);
    }

    @Nullable
    String tenant() {
        return tenant;
    }

    /** Lets the conversation decide which staged versions the turn gets. A skill that is loaded already keeps its version. */
    void chooseVersions(String conversationId) {
        view.chooseFor(conversationId, loaded.keySet());
        report.usage.staged(view.otherVersions());
    }

    boolean isApplicationTool(String name) {
        return applicationTools.stream().anyMatch(tool -> tool.name().equals(name));
    }

    /** Returns what to tell a model about arguments that are over the limit. */
    String argumentsTooLong() {
        return "The arguments are longer than the limit of " + view.maxArgumentsLength() + " characters";
    }

    /** Puts the skills of the conversation's earlier turns in force again, and returns them newest first. */
    List<Entry> resumeConversation() {
        Map<String, Entry> resumed = new LinkedHashMap<>();
        for (Entry entry : conversation.list()) {
            Trigger trigger = entry.byUser() ? Trigger.USER : Trigger.MODEL;
            Optional<Skill> visible = view.get(entry.skill());
            // A skill that this request's view merely hides is kept for the requests that follow.
            if (visible.or(() -> unnarrowed.get(entry.skill()))
                    .filter(skill -> allows(skill, trigger))
                    .isEmpty()) {
                conversation.remove(entry.skill());
            } else if (visible.isPresent()) {
                // The entry may be stored under a former name of the skill, and under its present one too.
                String name = visible.get().fullName();
                loaded.putIfAbsent(name, trigger);
                resumed.putIfAbsent(name, new Entry(name, entry.arguments(), entry.byUser()));
                oldestFirst.addFirst(name);
            }
        }
        return List.copyOf(resumed.values());
    }

    /** Reads a skill's instructions. They name its folder only if the model has a tool that could use the path. */
    Instructions render(Skill skill, String arguments) {
        String sessionId = Objects.toString(conversation.id, "");
        boolean withFolder = Stream.concat(
                        applicationTools.stream(),
                        tiedTools.stream()
                                .filter(tied -> TiedTool.fits(tied.pattern(), skill))
                                .map(TiedTool::tool))
                .anyMatch(Tool::takesPath);
        Invocation invocation = Optional.ofNullable(bash)
                .flatMap(tool -> tool.invocation(skill, arguments, sessionId))
                .orElseGet(() -> Invocation.of(skill.definition(), arguments, sessionId, withFolder));
        return new Instructions(skill, arguments, invocation.text(), digest(invocation::digest));
    }

    /** A skill with one unreadable file is still of use, so it only goes without a digest. */
    static String digest(Supplier<String> digest) {
        try {
            return digest.get();
        } catch (SkillException e) {
            SkillAgent.LOG.log(
                    System.Logger.Level.WARNING, "A use of a skill is reported with no digest: " + e.getMessage());
            return "";
        }
    }

    /** Puts a skill in force, notes it for the conversation's later turns, and reports the load. */
    void load(Instructions instructions, Trigger trigger) {
        // A skill that the user asked for stays the user's when it is loaded again.
        Trigger owner = loaded.merge(
                instructions.name(),
                trigger,
                (before, now) -> before == Trigger.USER || now == Trigger.MODEL ? before : now);
        oldestFirst.addLast(instructions.name());
        if (trigger != Trigger.APPLICATION) {
            String arguments = Text.cutWithNote(instructions.arguments(), MAX_KEPT_ARGUMENTS);
            conversation.add(new Entry(instructions.name(), arguments, owner == Trigger.USER));
        }
        report.loaded(instructions.skill(), instructions.use(trigger, false));
    }

    /** Notes that the request holds instructions that an earlier turn loaded. */
    void carry(Instructions instructions) {
        report.usage.used(instructions.use(loaded.getOrDefault(instructions.name(), Trigger.MODEL), true));
    }

    /** Notes that the model has these instructions in front of it, so that they need not be sent again. */
    void addToContext(Instructions instructions) {
        inContext.put(instructions.name(), instructions);
    }

    /** Forgets the instructions that none of a request's messages holds. */
    void keepInContext(List<Message> messages) {
        inContext
                .values()
                .removeIf(
                        known -> messages.stream().noneMatch(sent -> sent.text().contains(known.text())));
    }

    Optional<Instructions> inContext(Skill skill) {
        return Optional.ofNullable(inContext.get(skill.fullName()));
    }

    /** Returns the instructions that the model has in front of it. */
    List<Instructions> inContext() {
        return List.copyOf(inContext.values());
    }

    Trigger trigger(Skill skill) {
        return loaded.getOrDefault(skill.fullName(), Trigger.MODEL);
    }

    /** Notes a skill that was loaded before the turn was paused. */
    void restore(String fullName, Trigger trigger) {
        loaded.putIfAbsent(fullName, trigger);
    }

    boolean isLoaded(Skill skill) {
        return loaded.containsKey(skill.fullName());
    }

    /** Returns the skills in force, by name. */
    List<Skill> inForce() {
        return loaded.keySet().stream()
                .sorted()
                .flatMap(name -> readable(name).stream())
                .toList();
    }

    /** Returns the skills in force, with the one loaded last at the end. */
    List<Skill> inForceByAge() {
        List<String> order = List.copyOf(oldestFirst);
        return inForce().stream()
                .sorted(Comparator.comparingInt(skill -> order.lastIndexOf(skill.fullName())))
                .toList();
    }

    /** Returns the first skill in force that fits a pattern. */
    Optional<Skill> inForce(String pattern) {
        return inForce().stream().filter(skill -> TiedTool.fits(pattern, skill)).findFirst();
    }

    /** Returns the skills that the model may load and find. */
    SkillView loadable() {
        return view.forModel();
    }

    /** Returns the skills whose text the model may see: those that are active or in force. */
    SkillView readable() {
        return view.filter(this::isReadable);
    }

    Optional<Skill> readable(String fullName) {
        return view.get(fullName).filter(this::isReadable);
    }

    /**
     * Returns whether a name in an earlier tool call can only have meant a skill that is still readable. A skill that has
     * since been switched off may have answered to the same name, and its text must not be sent again.
     */
    boolean namesOnlyReadableSkill(String name) {
        try {
            return readable(name).isPresent()
                    && view.filter(skill -> !isReadable(skill))
                            .findByPartialName(name)
                            .isEmpty();
        } catch (AmbiguousSkillException several) {
            return false;
        }
    }

    private boolean isReadable(Skill skill) {
        return allows(skill, loaded.getOrDefault(skill.fullName(), Trigger.MODEL));
    }

    /** A model may use only active skills. A user or the application may also use enabled ones. */
    private static boolean allows(Skill skill, Trigger trigger) {
        return skill.state() == SkillState.ACTIVE || (skill.state() == SkillState.ENABLE && trigger != Trigger.MODEL);
    }
}
