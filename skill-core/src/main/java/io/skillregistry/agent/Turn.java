package io.skillregistry.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.skillregistry.AmbiguousSkillException;
import io.skillregistry.Skill;
import io.skillregistry.SkillDisabledException;
import io.skillregistry.SkillException;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.agent.Message.Role;
import io.skillregistry.agent.ProviderRules.NoTools;
import io.skillregistry.agent.SkillUsage.Trigger;
import io.skillregistry.shell.SkillShell;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One message of a user, and all the requests to the model that it takes to answer it. Call {@link #prepare} before each
 * request, {@link #call} for each tool call in a reply, {@link #commit} once the model has answered, and {@link #close}
 * in any case. The methods that return the turn itself are its settings, and come first.
 *
 * <p>A turn keeps the versions of the skills that it started with, while their states stay live: a skill that is
 * switched off leaves the next request. It may move from thread to thread, and tools may be called in parallel.
 */
public final class Turn implements AutoCloseable {

    /**
     * What to send in one request. Do not store these messages: the history keeps the ones that you gave.
     *
     * @param messages the given messages in the same order, some with other text, and one more in front if a system
     *     message had to be added
     * @param tools the tools to offer, beside the application's own
     * @param keepReasoningFrom the index of the first message whose signed reasoning, such as Claude's thinking blocks,
     *     is still valid. What came before earlier messages may have changed, so send those without their reasoning.
     * @param images the images to show with this turn's tool results, by the index of their message
     */
    public record Round(
            List<Message> messages, List<Tool> tools, int keepReasoningFrom, Map<Integer, List<Tool.Image>> images) {}

    private final SkillAgent agent;
    private final TurnSkills skills;
    private final ToolCalls calls;
    private final SkillList list;
    private final Reminders reminders;
    private final @Nullable String tenant;

    /** False if the request opts out of skills. */
    private final boolean enabled;

    private volatile Runnable releaseClaim = () -> {};

    private volatile @Nullable String typed;
    private volatile boolean withTools;
    private volatile boolean toolsChosen;
    private volatile boolean withHistory = true;
    private volatile boolean keepFiles;
    private volatile String memory = "";
    private @Nullable String conversationId;
    private @Nullable Round previous;
    private List<Skill> previouslyActive = List.of();
    private List<Skill> previouslyInForce = List.of();

    Turn(SkillAgent agent, TurnSkills skills, @Nullable String tenant, boolean enabled) {
        this.agent = agent;
        this.tenant = tenant;
        this.enabled = enabled;
        this.skills = skills;
        this.calls = new ToolCalls(skills, agent.tiedTools);
        this.withTools = agent.toolCalls;
        this.list = new SkillList(skills, agent.placement);
        this.reminders = new Reminders(agent, skills);
    }

    /**
     * Names the conversation, so that the skills loaded in its earlier turns stay in force. If the messages hold no
     * earlier turn, the conversation has started anew: those skills are forgotten, and its working folder is deleted.
     */
    public synchronized Turn conversation(String id) {
        conversationId = requireNonNull(id, "id");
        if (enabled) {
            skills.conversation.id = id;
            if (previous == null) {
                skills.chooseVersions(id);
            }
        }
        return this;
    }

    /** Says that the history is left out on purpose, so that the conversation keeps its skills for later turns. */
    public Turn withoutHistory() {
        withHistory = false;
        return this;
    }

    /**
     * Names the chat memory that the history comes from, where assistants with separate memories share a conversation's id.
     * An empty history then deletes the working folder only if that memory has had a part in the conversation.
     */
    public Turn memory(String name) {
        memory = requireNonNull(name, "name");
        return this;
    }

    /** Keeps the working folder of a conversation that starts anew, for a memory that can be empty without being cleared. */
    public Turn keepFiles() {
        keepFiles = true;
        return this;
    }

    /** Sets whether this turn's model can call tools, in place of {@link SkillAgent.Builder#toolCalls}. */
    public Turn toolCalls(boolean toolCalls) {
        withTools = toolCalls;
        toolsChosen = true;
        return this;
    }

    /**
     * Leaves out the tools and the list, because the request's options rule tools out. Where that is only inferred from
     * the provider, the application overrules it by calling {@link #toolCalls} or by having tools of its own.
     */
    public void omitTools(NoTools reason, boolean hasOwnTools) {
        boolean certain = reason == NoTools.TOOL_CHOICE || reason == NoTools.NO_TOOL_LOOP;
        if (!withTools || (!certain && (toolsChosen || hasOwnTools))) {
            return;
        }
        withTools = false;
        if (!skills.view.listActive().isEmpty()) {
            skills.report.omittedTools(reason);
            if (agent.logged.add(reason)) {
                SkillAgent.LOG.log(
                        System.Logger.Level.WARNING,
                        "A request gets neither the list of skills nor their tools," + " only slash commands and LOAD. "
                                + reason.why + " This is logged once.");
            }
        }
    }

    /** Gives the user's message as it was typed, if the application has since changed it, as retrieval does. */
    public Turn typed(String message) {
        typed = requireNonNull(message, "message");
        return this;
    }

    /**
     * Describes the application's own tools in this request. Each takes the place of a tool of ours with its name. If
     * one of them takes a path or a command, a skill's instructions say where the skill's folder is.
     */
    public Turn applicationTools(Collection<Tool> tools) {
        skills.applicationTools = List.copyOf(tools);
        return this;
    }

    /**
     * Adds a file that skills' commands find in their working folder. It is read at the first {@link #prepare}, which
     * throws if it cannot be read, has a path that leaves the folder, or does not fit.
     *
     * @throws IllegalStateException if the agent has no shell
     */
    public Turn file(String path, Callable<InputStream> content) {
        if (skills.bash == null) {
            throw new IllegalStateException(
                    "Files for skills need the library's own Bash tool. Set skills.shell.enabled=true.");
        }
        skills.bash.attachments.add(path, content);
        return this;
    }

    /** Sets who hears of this turn's loads, reads and searches. */
    public Turn listener(TurnListener listener) {
        skills.report.listener = requireNonNull(listener, "listener");
        return this;
    }

    /**
     * Loads an enabled or active skill for this turn alone, for when the code knows which skill applies.
     *
     * @throws SkillException if the skill is unknown, ambiguous, disabled or cannot be read
     */
    public synchronized Turn load(String name, String arguments) {
        Instructions instructions = load(skills.view, name, arguments, Trigger.APPLICATION);
        reminders.fromApplication.put(instructions.name(), instructions);
        return this;
    }

    /**
     * Invokes a slash command that a user chose some other way than by typing it, and returns the text to send.
     *
     * @throws SkillException if the skill is not a slash command, is ambiguous or cannot be read
     */
    public String invoke(String name, String arguments) {
        return load(SkillAgent.commands(skills.view), name, arguments, Trigger.USER)
                .text();
    }

    private Instructions load(SkillView among, String name, String arguments, Trigger trigger) {
        return skills.report.step("load", trigger, facts -> {
            Skill skill = among.require(name);
            if (skill.state() == SkillState.DISABLE) {
                throw new SkillDisabledException(skill.fullName());
            }
            Instructions instructions = skills.render(skill, arguments);
            facts.addSkill(skill, instructions.digest());
            skills.load(instructions, trigger);
            return instructions;
        });
    }

    /**
     * Returns what to send next.
     *
     * @param messages the whole conversation as the application keeps it, with this turn's tool results so far
     */
    public synchronized Round prepare(List<Message> messages) {
        int latest = Message.latestOfUser(messages);
        if (previous == null) {
            begin(messages, latest);
        }
        noticeChangedStates();
        List<Message> sent = reminders.addTo(
                calls.withdrawStale(messages, latest),
                latest,
                withTools ? list.reminders(forRanking(messages, latest)) : Map.of(),
                withTools);
        skills.keepInContext(sent);
        List<Tool> tools = withTools ? calls.offered(messages) : List.of();
        int turnStart = Math.max(0, latest + sent.size() - messages.size());
        previous = new Round(
                List.copyOf(sent), tools, keepReasoningFrom(turnStart, sent, tools), calls.images(sent, turnStart));
        return previous;
    }

    /** Does what a turn needs once: it hands over files, takes up earlier skills, and runs a slash command. */
    private void begin(List<Message> messages, int latest) {
        BashTool bash = skills.bash;
        if (bash != null) {
            bash.withTools = withTools;
        }
        // The application may have loaded skills before it named its tools, and their paths depend on those.
        reminders.fromApplication.replaceAll((name, loaded) -> skills.render(loaded.skill(), loaded.arguments()));
        // A request that ends with tool results goes on with a turn that was paused, as for a confirmation.
        reminders.beforePause = List.copyOf(messages.subList(latest + 1, messages.size()));
        if (Stream.concat(messages.stream().limit(Math.max(0, latest)), reminders.beforePause.stream())
                .anyMatch(Message::isDialogue)) {
            reminders.earlier = skills.resumeConversation();
        } else if (withHistory) {
            startAnew();
        }
        if (bash != null) {
            bash.attachments.begin(messages, latest, memory);
        }
        if (agent.slashCommands && latest >= 0) {
            String message = messages.get(latest).text();
            SlashCommand.parse(requireNonNullElse(typed, message)).ifPresent(command -> run(command, message));
        }
    }

    /** Forgets the skills of earlier turns, and deletes the working folder if this turn's memory was cleared. */
    private void startAnew() {
        // A request that opts out must look too, because the next one no longer finds the history empty.
        ConversationRecord record = enabled ? skills.conversation : new ConversationRecord(agent.store, tenant);
        record.id = conversationId;
        SkillShell shell = keepFiles ? null : agent.shell;
        // With no record of files, no turn has used the folder, and what it holds is the application's.
        List<String> users = shell == null ? List.of() : Attachments.memories(record);
        if (shell != null && users.contains(memory)) {
            TurnReport.logFailure(
                    "Deleting the working folder of a cleared conversation",
                    () -> shell.delete(tenant, requireNonNull(record.id)));
            record.clear();
        } else if (enabled && users.isEmpty()) {
            record.clear();
        } else if (enabled) {
            record.list().forEach(entry -> record.remove(entry.skill()));
        }
    }

    /** Loads the skill that a command names, or notes what to tell the model instead. The message is as it is sent. */
    private void run(SlashCommand command, String message) {
        try {
            Skill skill = command.skill(skills.view).orElse(null);
            if (skill != null && command.argumentsLength() > skills.view.maxArgumentsLength()) {
                reminders.commandFailure = skills.argumentsTooLong() + ", so the user's command was not run. Say so.";
            } else if (skill != null) {
                // What the application took out of the message, such as personal data, must not return as an argument.
                String arguments = command.arguments();
                reminders.command =
                        load(skills.view, skill.fullName(), message.contains(arguments) ? arguments : "", Trigger.USER);
            }
        } catch (AmbiguousSkillException e) {
            // The candidates are not named, because they may be skills that the model must not learn of.
            reminders.commandFailure = "The user's command fits several skills, so none was loaded. Do not guess: ask"
                    + " for its full name, as in /namespace:name.";
        } catch (SkillException e) {
            SkillAgent.LOG.log(System.Logger.Level.WARNING, "A slash command failed: " + e.getMessage());
            reminders.commandFailure = "The skill that the user's command names cannot be read just now. Say so.";
        }
    }

    /** Drops what was worked out for the previous request, if a skill has been loaded or switched since. */
    private void noticeChangedStates() {
        List<Skill> active = skills.loadable().listActive();
        List<Skill> inForce = skills.inForce();
        boolean activeChanged = !active.equals(previouslyActive);
        if (activeChanged) {
            list.rebuild();
        }
        if (activeChanged || !inForce.equals(previouslyInForce)) {
            calls.recheck();
        }
        previouslyActive = active;
        previouslyInForce = inForce;
    }

    /**
     * Returns the messages to rank the list by. The latest counts as it was typed, without what retrieval added. But if
     * the application took something out of it, such as personal data, that must not reach an embedding model.
     */
    private List<Message> forRanking(List<Message> messages, int latest) {
        String original = typed;
        if (latest < 0 || original == null || !messages.get(latest).text().contains(original)) {
            return messages;
        }
        List<Message> asTyped = new ArrayList<>(messages);
        asTyped.set(latest, messages.get(latest).withText(original));
        return asTyped;
    }

    /** Signed reasoning stays valid within a turn for as long as each request only adds to the end of the one before. */
    private int keepReasoningFrom(int turnStart, List<Message> sent, List<Tool> tools) {
        if (previous == null) {
            // What was sent before a pause is not known here, and differs if skills had a part in it.
            boolean usedSkills = !skills.inForce().isEmpty()
                    || reminders.beforePause.stream()
                            .anyMatch(message -> message.role() == Role.TOOL && handles(message.tool()));
            return withTools && usedSkills && !reminders.beforePause.isEmpty() ? sent.size() : turnStart;
        }
        List<Message> before = previous.messages();
        boolean onlyAppended =
                previous.tools().equals(tools) && before.equals(sent.subList(0, Math.min(sent.size(), before.size())));
        return onlyAppended ? previous.keepReasoningFrom() : sent.size();
    }

    /** Returns whose turn this is, or null for the shared skills. */
    public @Nullable String tenant() {
        return tenant;
    }

    /**
     * Reserves a conversation's id for the turn's tenant. Call it before you read or write a chat memory that keeps
     * histories by id alone. Without a tenant it reserves nothing, and only checks.
     *
     * @return false if there is nothing to check: the memory keeps tenants apart itself, or the request opts out and
     *     has no tenant
     * @throws IllegalStateException if another tenant has used the id
     */
    public boolean claimConversation(String id) {
        if (agent.owners == null || (!enabled && tenant == null)) {
            return false;
        }
        releaseClaim = agent.owners.claim(tenant, id).orElseThrow(ConversationOwners::refusal);
        return true;
    }

    /**
     * Checks the tenant that a stored message is marked with. The mark shows whose history it is even if the claim of
     * that tenant was made on another replica or before a restart.
     *
     * @throws IllegalStateException if it is another tenant, after undoing this turn's claim
     */
    public void requireOwner(String markedTenant) {
        if (!markedTenant.equals(tenant)) {
            releaseClaim.run();
            throw ConversationOwners.refusal();
        }
    }

    /** Returns whether this turn's model can call tools. */
    public boolean canCallTools() {
        return withTools;
    }

    /** Returns every built-in tool that this turn could come to offer, for a framework that must know them first. */
    public List<Tool> builtInTools() {
        return withTools ? calls.tools().map(BuiltInTool::definition).toList() : List.of();
    }

    /**
     * Returns whether a call to this tool comes from the use of skills: it is a built-in or tied tool, a skill's name,
     * or a tool that a skill assumes, such as {@code Bash}. Any other unknown tool is the application's to deal with.
     */
    public boolean handles(String tool) {
        return calls.handles(tool);
    }

    /**
     * Runs a built-in tool. For any other name, including a tied tool that is not granted, the result tells the model
     * how to go on. Neither a model's mistake nor a skill that cannot be read throws.
     *
     * @param arguments the JSON that the model sent
     */
    public Tool.Result call(String tool, String arguments) {
        return calls.call(tool, arguments);
    }

    /**
     * Returns a skill in force that fits the pattern, which is what lets a tied tool run. Ask just before running the
     * tool. A tenant's own skill never counts, because a tenant could give it any name.
     */
    public Optional<Skill> skillInForce(String pattern) {
        return skills.inForce(pattern);
    }

    /** Returns who loaded each skill that is in force, by its full name. Keep this for a turn that you pause. */
    public Map<String, Trigger> inForce() {
        return skills.inForce().stream().collect(toMap(Skill::fullName, skills::trigger));
    }

    /** Takes up the skills that were {@linkplain #inForce in force} in a paused turn, as far as their states allow now. */
    public Turn resume(Map<String, Trigger> inForce) {
        inForce.forEach(skills::restore);
        return this;
    }

    /** Returns the skills that this turn may reach, in every state. A model must see only the active ones. */
    public SkillView skills() {
        return skills.view;
    }

    /** Returns what the turn has been offered and has used so far. */
    public SkillUsage usage() {
        return skills.report.usage.soFar();
    }

    /**
     * Keeps the skills that this turn loaded for the conversation's later turns. Call it once the model has answered. A
     * turn that is closed without it, as one that failed, adds nothing to the conversation.
     */
    public void commit() {
        if (skills.bash != null) {
            skills.bash.attachments.commit();
        }
        skills.conversation.commit();
    }

    /** Stops any command that is running, and lets go of the skills' versions so that replaced ones can be deleted. */
    @Override
    public void close() {
        if (skills.bash != null) {
            skills.bash.close();
        }
        skills.view.close();
    }
}
