package io.skillregistry;

import static java.util.Objects.requireNonNull;

import io.skillregistry.internal.content.Checkouts;
import io.skillregistry.internal.load.LoadSettings;
import io.skillregistry.internal.load.OwnNames;
import io.skillregistry.internal.load.PluginSwitches;
import io.skillregistry.internal.load.Root;
import io.skillregistry.internal.load.TenantFolder;
import io.skillregistry.internal.parse.ParseLimits;
import io.skillregistry.internal.prompt.Section;
import io.skillregistry.internal.registry.LiveRegistry;
import io.skillregistry.internal.registry.Settings;
import io.skillregistry.internal.runtime.Workers;
import io.skillregistry.internal.search.Language;
import io.skillregistry.internal.state.Defaults;
import io.skillregistry.internal.text.NamePattern;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets up a {@link Registry}. For one thread. A value out of range throws {@link IllegalArgumentException} at once, and
 * relative paths are taken from the project folder.
 */
public final class RegistryBuilder {

    private static final int MAX_BYTES = 1 << 30;
    private static final int MAX_DEPTH = 256;

    private final List<Root> roots = new ArrayList<>();
    private final Set<SkillScope> replaced = EnumSet.noneOf(SkillScope.class);
    private final List<Defaults.Rule> rules = new ArrayList<>();
    private final List<NamePattern> protectedNames = new ArrayList<>();
    private final List<Path> trustedRoots = new ArrayList<>();
    private Path projectDir = Path.of("");
    private @Nullable Path userHome;
    private SkillState defaultState = SkillState.ENABLE;
    private @Nullable StateStore store;
    private Supplier<String> actor = () -> "";
    private Clock clock = Clock.systemUTC();
    private @Nullable Duration watch;
    private int budget = 16_000;
    private Set<Language> languages = Set.of(Language.EN, Language.RU);
    private List<String> pinned = List.of();
    private @Nullable SkillRanker ranker;
    private Duration rankerTimeout = Duration.ofSeconds(2);
    private int tenantCache = 256;
    private int maxTenantSkills = 1000;
    private int maxArgumentsLength = 250_000;
    private int maxNameLength = 255;
    private int maxQueryLength = 16_000;
    private boolean defaultRoots = true;
    private boolean inMemory;
    private int maxFileSize = ParseLimits.DEFAULT.fileBytes();
    private int maxFrontmatterSize = ParseLimits.DEFAULT.frontmatterBytes();
    private int maxFrontmatterDepth = ParseLimits.DEFAULT.depth();
    private int maxAliases = ParseLimits.DEFAULT.aliases();
    private int maxFolderDepth = 12;
    private int maxFolders = 200_000;
    private @Nullable Executor executor;
    private @Nullable ScheduledExecutorService scheduler;

    RegistryBuilder() {}

    /** Sets the folder that holds {@code .san} and {@code .claude}; by default the working directory. */
    public RegistryBuilder projectDir(Path projectDir) {
        this.projectDir = requireNonNull(projectDir);
        return this;
    }

    /** Sets the user's home folder; by default {@code user.home}. */
    public RegistryBuilder userHome(Path userHome) {
        this.userHome = requireNonNull(userHome);
        return this;
    }

    /** Replaces a scope's default and earlier folders; with none, it turns them off. The earlier root wins. */
    public RegistryBuilder roots(SkillScope scope, Path... folders) {
        replaced.add(scope);
        roots.removeIf(root -> root.scope() == scope && root.path() != null);
        for (Path folder : folders) {
            addRoot(scope, folder);
        }
        return this;
    }

    /** Adds a folder after a scope's other roots. A tenant root's path must hold <code>{tenant}</code>. */
    public RegistryBuilder addRoot(SkillScope scope, Path folder) {
        if (scope == SkillScope.TENANT && !folder.normalize().toString().contains(TenantFolder.PLACEHOLDER)) {
            throw new IllegalArgumentException(
                    "The tenant root " + folder + " must hold {tenant}, as in tenants/{tenant}/skills");
        }
        roots.add(Root.folder(scope, folder, true));
        return this;
    }

    /** Lets the skills in these folders earn {@link Skill#isGrantedBy grants} by any name, as the application's own do. */
    public RegistryBuilder trustRoots(Path... folders) {
        trustedRoots.addAll(List.of(folders));
        return this;
    }

    /** Adds a source after the other roots of its scope. */
    public RegistryBuilder addSource(SkillSource source) {
        boolean first = source.precedence() == SkillSource.Precedence.FIRST;
        roots.add(first ? 0 : roots.size(), Root.source(source));
        return this;
    }

    /**
     * Sets whether scopes have their default roots; by default they do. Without them nothing in the home folder is read,
     * so the default store then keeps the user's states in the project too, in {@code .san/skills.user.json}.
     */
    public RegistryBuilder defaultRoots(boolean defaultRoots) {
        this.defaultRoots = defaultRoots;
        return this;
    }

    /** Turns off every default root and keeps states in memory, so that a test sees only what it adds. */
    public RegistryBuilder inMemory() {
        inMemory = true;
        replaced.addAll(EnumSet.allOf(SkillScope.class));
        return stateStore(StateStore.inMemory());
    }

    /** Sets the state of a skill that no store and no pattern names; by default {@code ENABLE}. */
    public RegistryBuilder defaultState(SkillState state) {
        this.defaultState = requireNonNull(state);
        return this;
    }

    /** Gives a state to the full names that match, where {@code *} is any text. Disable beats enable beats active. */
    public RegistryBuilder defaults(SkillState state, String... patterns) {
        for (String pattern : patterns) {
            rules.add(new Defaults.Rule(state, pattern.strip()));
        }
        return this;
    }

    /** Sets where states are kept; by default {@code .san/skills.json} in the home and project folders. */
    public RegistryBuilder stateStore(StateStore store) {
        this.store = requireNonNull(store);
        return this;
    }

    /** Sets who is said to make a change. It is asked on the writer's thread, before the write. */
    public RegistryBuilder actor(Supplier<String> actor) {
        this.actor = requireNonNull(actor);
        return this;
    }

    /**
     * Sets the pool for all background work. It must start each task at once, as a cached pool or virtual threads do,
     * because tasks wait for each other. By default daemon threads are started when there is work.
     */
    public RegistryBuilder executor(Executor executor) {
        this.executor = requireNonNull(executor);
        return this;
    }

    /** Sets what times the polls. Its tasks only hand work to the {@link #executor}. The registry shuts down neither. */
    public RegistryBuilder scheduler(ScheduledExecutorService scheduler) {
        this.scheduler = requireNonNull(scheduler);
        return this;
    }

    /** Sets the clock for the times of changes and reloads. */
    public RegistryBuilder clock(Clock clock) {
        this.clock = requireNonNull(clock);
        return this;
    }

    /** Takes up changes to skills and state files at this interval, on threads that end when the registry closes. Off by default. */
    public RegistryBuilder watch(Duration interval) {
        if (interval.isNegative() || interval.isZero()) {
            throw new IllegalArgumentException("skills.watch.interval must be above zero, such as 2s");
        }
        this.watch = interval;
        return this;
    }

    /** Sets the most characters in {@link SkillView#promptSection(String)}: 0 for no limit, or at least 300. By default 16,000. */
    public RegistryBuilder promptBudget(int characters) {
        if (characters != 0 && characters < Section.MIN_BUDGET) {
            throw new IllegalArgumentException(
                    "skills.prompt.budget must be 0, for no limit, or at least " + Section.MIN_BUDGET + " characters");
        }
        this.budget = characters;
        return this;
    }

    /** Sets the full names that a list over the budget describes first, where {@code *} is any text. */
    public RegistryBuilder pinnedSkills(String... patterns) {
        this.pinned = Stream.of(patterns).map(String::strip).toList();
        return this;
    }

    /** Sets the languages whose words are stemmed, as codes such as {@code de}; by default {@code en} and {@code ru}. */
    public RegistryBuilder searchLanguages(String... codes) {
        this.languages = Set.copyOf(Stream.of(codes).map(Language::of).toList());
        return this;
    }

    /** Sets what improves on the ranking by words; by default nothing. */
    public RegistryBuilder ranker(SkillRanker ranker) {
        this.ranker = requireNonNull(ranker);
        return this;
    }

    /** Sets how long a request waits for the ranker before it ranks by words; by default two seconds. */
    public RegistryBuilder rankerTimeout(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("skills.search.timeout must be above zero, such as 2s");
        }
        this.rankerTimeout = timeout;
        return this;
    }

    /** Sets how many tenants' own skills stay loaded and watched; by default 256. */
    public RegistryBuilder tenantCacheSize(int tenants) {
        this.tenantCache = inRange("tenants.cache-size", tenants, 1, Integer.MAX_VALUE);
        return this;
    }

    /** Keeps tenants' own skills from taking the full names that match, where {@code *} is any text and case is ignored. */
    public RegistryBuilder protectFromTenants(String... patterns) {
        for (String pattern : patterns) {
            protectedNames.add(new NamePattern(pattern.strip().toLowerCase(Locale.ROOT)));
        }
        return this;
    }

    /** Sets the most skills in one root or source of one tenant; by default 1,000. */
    public RegistryBuilder maxTenantSkills(int skills) {
        this.maxTenantSkills = inRange("limits.tenant-skills", skills, 1, Integer.MAX_VALUE);
        return this;
    }

    /** Sets the most characters in a skill's full name; by default 255, which is what a database keeps. */
    public RegistryBuilder maxNameLength(int characters) {
        this.maxNameLength = inRange("limits.name-length", characters, 1, MAX_BYTES);
        return this;
    }

    /** Sets the most characters in the arguments of a skill; by default 250,000. */
    public RegistryBuilder maxArgumentsLength(int characters) {
        this.maxArgumentsLength = inRange("limits.arguments", characters, 1, MAX_BYTES);
        return this;
    }

    /** Sets the most characters of a query that count in a search; by default 16,000. A longer query is cut. */
    public RegistryBuilder maxQueryLength(int characters) {
        this.maxQueryLength = inRange("limits.query", characters, 2, MAX_BYTES);
        return this;
    }

    /** Sets the largest SKILL.md; by default 2 MiB. */
    public RegistryBuilder maxFileSize(long bytes) {
        maxFileSize = inRange("limits.file-size", bytes, 1, MAX_BYTES);
        return this;
    }

    /** Sets the largest frontmatter, with its aliases written out; by default 64 KiB. */
    public RegistryBuilder maxFrontmatterSize(long bytes) {
        maxFrontmatterSize = inRange("limits.frontmatter-size", bytes, 1, MAX_BYTES);
        return this;
    }

    /** Sets how deep a frontmatter may nest; by default 32. */
    public RegistryBuilder maxFrontmatterDepth(int levels) {
        maxFrontmatterDepth = inRange("limits.frontmatter-depth", levels, 1, MAX_DEPTH);
        return this;
    }

    /** Sets how many YAML aliases a frontmatter may use; by default 50. */
    public RegistryBuilder maxAliases(int aliases) {
        maxAliases = inRange("limits.aliases", aliases, 0, Integer.MAX_VALUE);
        return this;
    }

    /** Sets how far below a root the scan goes; by default 12. */
    public RegistryBuilder maxFolderDepth(int levels) {
        maxFolderDepth = inRange("limits.folder-depth", levels, 1, MAX_DEPTH);
        return this;
    }

    /** Sets how many folders one root may have; by default 200,000. */
    public RegistryBuilder maxFolders(int folders) {
        maxFolders = inRange("limits.folders", folders, 1, Integer.MAX_VALUE);
        return this;
    }

    private static int inRange(String setting, long value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "skills." + setting + " is " + value + ", but must be from " + least + " to " + most);
        }
        return (int) value;
    }

    /**
     * Reads the states and the skills' frontmatter. It creates no file. A bad skill is a problem, not a failure.
     *
     * @throws StateStoreException if the states cannot be read, or a state file or a settings file is empty
     * @throws IllegalArgumentException if a tenant root lies inside a root that all share, or if a pattern would leave a
     *     skill on or unprotected because the skill has been renamed
     */
    public Registry build() {
        LoadSettings load = loadSettings();
        Path project = load.projectDir();
        Path home = home();
        List<Root> all = new ArrayList<>();
        addDefaults(SkillScope.CLAUDE_USER, home, all, ".claude/skills", ".agents/skills");
        addDefaults(SkillScope.USER_PLUGIN, home, all, ".san/plugins");
        addDefaults(SkillScope.USER, home, all, ".san/skills");
        addDefaults(SkillScope.CLAUDE_PROJECT, project, all, ".claude/skills", ".agents/skills");
        addDefaults(SkillScope.PROJECT_PLUGIN, project, all, ".san/plugins-local", ".san/plugins");
        addDefaults(SkillScope.PROJECT, project, all, ".san/skills");
        for (Root root : roots) {
            all.add(root.in(project));
        }
        Root.checkApart(all);
        PluginSwitches.requireNotEmptied(load.pluginSettings());
        Path userStates = defaultRoots ? home.resolve(".san/skills.json") : project.resolve(".san/skills.user.json");
        StateStore states = store != null ? store : StateStore.files(userStates, project.resolve(".san/skills.json"));
        return LiveRegistry.start(new Settings(
                all,
                load,
                new Defaults(defaultState, List.copyOf(rules)),
                states,
                actor,
                clock,
                new Workers(executor, scheduler),
                watch,
                tenantCache,
                budget,
                languages,
                pinned,
                ranker,
                rankerTimeout,
                maxQueryLength));
    }

    private Path home() {
        return (userHome != null ? userHome : Path.of(System.getProperty("user.home")))
                .toAbsolutePath()
                .normalize();
    }

    LoadSettings loadSettings() {
        Path project = projectDir.toAbsolutePath().normalize();
        List<Path> switches = new ArrayList<>();
        for (String file : inMemory || !defaultRoots
                ? List.<String>of()
                : List.of(".claude/settings.json", ".san/settings.json")) {
            switches.add(home().resolve(file));
        }
        for (String file : inMemory ? List.<String>of() : List.of("settings.json", "settings.local.json")) {
            switches.add(project.resolve(".claude").resolve(file));
            switches.add(project.resolve(".san").resolve(file));
        }
        return new LoadSettings(
                new ParseLimits(maxFileSize, maxFrontmatterSize, maxFrontmatterDepth, maxAliases),
                maxFolderDepth,
                maxFolders,
                maxNameLength,
                maxArgumentsLength,
                maxTenantSkills,
                List.copyOf(protectedNames),
                project,
                switches,
                roots.stream()
                        .filter(root -> root.scope() == SkillScope.TENANT)
                        .flatMap(root -> Stream.ofNullable(root.in(project).path()))
                        .toList(),
                trustedRoots.stream()
                        .map(path -> project.resolve(path).normalize())
                        .toList(),
                new OwnNames(),
                new Checkouts());
    }

    private void addDefaults(SkillScope scope, Path base, List<Root> all, String... folders) {
        if (defaultRoots && !replaced.contains(scope)) {
            for (String folder : folders) {
                all.add(Root.folder(scope, base.resolve(folder), false));
            }
        }
    }
}
