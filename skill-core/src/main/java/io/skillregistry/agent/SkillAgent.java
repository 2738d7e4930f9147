package io.skillregistry.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.skillregistry.Registry;
import io.skillregistry.Skill;
import io.skillregistry.SkillState;
import io.skillregistry.SkillView;
import io.skillregistry.internal.prompt.PromptTags;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.registry.Dependents;
import io.skillregistry.internal.registry.PinnedView;
import io.skillregistry.internal.search.Search;
import io.skillregistry.internal.text.DecodedText;
import io.skillregistry.internal.text.Invisible;
import io.skillregistry.internal.text.Text;
import io.skillregistry.shell.SkillShell;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves a registry's skills to a model. Make one for the application, and start a {@link Turn} for each message of a
 * user. Safe for any number of threads.
 *
 * <p>A chat needs none of the static methods but {@link #builder}. The others are for a server, such as MCP's, that
 * offers skills to someone else's model.
 */
public final class SkillAgent {

    static final System.Logger LOG = System.getLogger(SkillAgent.class.getName());

    final Registry registry;
    final List<TiedTool> tiedTools;
    final LoadedSkills store;
    final Placement placement;
    final boolean slashCommands;
    final boolean toolCalls;
    final int carryOverBudget;
    final @Nullable SkillShell shell;

    /** The reasons for leaving tools out that have been logged. */
    final Set<ProviderRules.NoTools> logged = ConcurrentHashMap.newKeySet();

    /** Null if the chat memory keeps tenants apart itself. */
    final @Nullable ConversationOwners owners;

    /** The registry holds it weakly, so this keeps it for as long as the agent lasts. */
    private final AgentParts parts;

    private SkillAgent(Builder builder) {
        this.registry = builder.registry;
        this.tiedTools = List.copyOf(builder.tiedTools);
        this.store = builder.store != null ? builder.store : new MemoryLoadedSkills();
        this.placement = builder.placement;
        this.slashCommands = builder.slashCommands;
        this.toolCalls = builder.toolCalls;
        this.carryOverBudget = builder.carryOverBudget;
        this.shell = builder.shell;
        this.parts = new AgentParts(store, shell, tiedTools);
        Dependents.of(registry).add(parts);
        this.owners = builder.memoryPerTenant ? null : new ConversationOwners(builder.store);
    }

    /** Starts an agent with every default. */
    public static Builder builder(Registry registry) {
        return new Builder(registry);
    }

    /** Starts a turn with the shared skills. The caller closes it. */
    public Turn turn() {
        return turn(null, List.of());
    }

    /**
     * Starts a turn with a tenant's skills, or the shared ones. The caller closes it.
     *
     * @param within views that each narrow the skills. With a tenant, the skills and states are still the tenant's, so
     *     that no view can bring in another tenant's. Without one, a tenant's view names the tenant.
     * @throws IllegalArgumentException if the tenant's id is not valid
     * @throws io.skillregistry.SkillException if the tenant's skills cannot be loaded
     */
    public Turn turn(@Nullable String tenant, List<SkillView> within) {
        return turn(tenant, within, new TurnParameters(Map.of()));
    }

    /**
     * Starts a turn for an adapter, with the request's {@code ENABLED} and {@code TOOLS}. A request that opts out needs
     * a turn too: it adds no skill, but takes out of the history what the tools of earlier turns returned.
     */
    public Turn turn(@Nullable String tenant, List<SkillView> within, TurnParameters parameters) {
        String owner = Stream.concat(Stream.of(tenant), within.stream().map(PinnedView::tenantOf))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        boolean enabled = parameters.isEnabled();
        Optional<Boolean> withTools = parameters.toolCalls();
        TurnSkills skills = enabled
                ? new TurnSkills(this, owner, within)
                : new TurnSkills(this, null, List.of(registry.filter(skill -> false)));
        Turn turn = new Turn(this, skills, owner, enabled);
        withTools.ifPresent(turn::toolCalls);
        return turn;
    }

    /** Returns the tools for loading, reading and, if Lucene is present, searching. A turn offers those that it needs. */
    public static List<Tool> tools() {
        return Search.isAvailable()
                ? List.of(LoadTool.DEFINITION, ReadFileTool.DEFINITION, SearchTool.DEFINITION)
                : List.of(LoadTool.DEFINITION, ReadFileTool.DEFINITION);
    }

    /** Returns the names of the tied tools that any agent of a view's registry gives a skill, and {@code Bash} if it may run commands. */
    public static List<String> toolsGranted(SkillView view, Skill skill) {
        return Dependents.of(view).all(AgentParts.class).stream()
                .flatMap(parts -> parts.toolsOf(skill))
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns {@link SkillView#commands()} as a view, so that a name resolves among the slash commands alone. */
    public static SkillView commands(SkillView view) {
        return view.filter(skill -> skill.userInvocable() && skill.state() != SkillState.DISABLE);
    }

    /** Returns a description or a hint as a model may see it: cut to length, and unable to close a wrapping tag. */
    public static String summary(String description) {
        return PromptTags.escape(Section.cut(description));
    }

    /** Returns text without the characters that a model would read and a person cannot see. */
    public static String visible(String text) {
        return Invisible.strip(text);
    }

    /** Returns a text file without those characters, and logs a warning if it had any. Any other file is returned as it is. */
    public static byte[] visible(byte[] file, Skill skill, String path) {
        Charset charset = DecodedText.charsetOf(file);
        String text = new String(file, charset);
        if (!DecodedText.isText(text) || Invisible.indexIn(text) < 0) {
            return file;
        }
        LOG.log(
                System.Logger.Level.WARNING,
                Text.quote(path) + " of skill " + Text.quote(skill.fullName()) + Invisible.FOUND);
        return Invisible.strip(text).getBytes(charset);
    }

    /** Returns a file's text exactly as stored, line ends included, or nothing if the file is not text in UTF-8. */
    public static Optional<String> exactText(byte[] file) {
        return DecodedText.charsetOf(file).equals(UTF_8) && DecodedText.of(file).malformedLine() == 0
                ? Optional.of(new String(file, UTF_8)).filter(text -> text.indexOf('\0') < 0)
                : Optional.empty();
    }

    /** Collects an agent's settings, on one thread. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {

        private final Registry registry;
        private final List<TiedTool> tiedTools = new ArrayList<>();
        private @Nullable LoadedSkills store;
        private @Nullable SkillShell shell;
        private Placement placement = Placement.FIRST_MESSAGE;
        private boolean slashCommands = true;
        private boolean toolCalls = true;
        private boolean memoryPerTenant;
        private int carryOverBudget = 50_000;

        private Builder(Registry registry) {
            this.registry = requireNonNull(registry, "registry");
        }

        /** Sets where the list of skills goes; by default, on the first user message. */
        public Builder placement(Placement placement) {
            this.placement = requireNonNull(placement, "placement");
            return this;
        }

        /** Sets whether a user's {@code /name arguments} invokes a skill; by default it does. */
        public Builder slashCommands(boolean slashCommands) {
            this.slashCommands = slashCommands;
            return this;
        }

        /**
         * Sets whether the model can call tools; by default it can. If not, it gets neither tools nor the list, only
         * slash commands and the skills that the application loads.
         */
        public Builder toolCalls(boolean toolCalls) {
            this.toolCalls = toolCalls;
            return this;
        }

        /** Says that the chat memory keeps tenants apart itself, so that two of them may use one conversation id. */
        public Builder memoryPerTenant(boolean memoryPerTenant) {
            this.memoryPerTenant = memoryPerTenant;
            return this;
        }

        /** Sets the most characters of earlier turns' skills that a request repeats; by default 50,000. */
        public Builder carryOverBudget(int characters) {
            if (characters < 0) {
                throw new IllegalArgumentException("skills.ai.carry-over-budget must be 0 or more characters");
            }
            this.carryOverBudget = characters;
            return this;
        }

        /** Sets where conversations' loaded skills are kept; by default, in about 16 MB of memory. */
        public Builder loadedSkills(LoadedSkills store) {
            this.store = requireNonNull(store, "store");
            return this;
        }

        /**
         * Ties one of the application's tools to skills, so that it is offered only while one of them is in force. The
         * application runs the tool itself, after asking {@link Turn#skillInForce}.
         *
         * @param pattern a full name, in which {@code *} stands for any text
         */
        public Builder tie(String pattern, Tool tool) {
            tiedTools.add(new TiedTool(pattern, tool));
            return this;
        }

        /** Offers a {@code Bash} tool while a skill that the shell allows is in force. The caller closes the shell. */
        public Builder shell(SkillShell shell) {
            this.shell = requireNonNull(shell, "shell");
            return this;
        }

        /** Makes the agent. It fails if two different tools have one name, and warns of a pattern with no skill. */
        public SkillAgent build() {
            TiedTool.check(tiedTools, registry);
            if (shell != null) {
                BashTool.warnOfUnusedPatterns(shell, registry);
            }
            return new SkillAgent(this);
        }
    }
}
