package io.skillregistry.spring;

import io.skillregistry.SkillState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code skills.*} properties of the registry itself; each integration has its own. Read once, at start-up. */
@ConfigurationProperties("skills")
public class SkillsProperties {

    /** Whether to make a registry and its integrations. */
    private boolean enabled = true;

    /** Folder that holds .san and .claude, and that relative paths start from. */
    private String projectDir = ".";

    /** Folder that ~ stands for. By default the user.home system property. */
    private @Nullable String userHome;

    /** Roots by scope, in place of its default ones; an empty list turns the scope off. Each is a path, or starts with ~/, file: or classpath:. */
    private Map<String, List<String>> roots = new LinkedHashMap<>();

    /** Whether scopes have their default roots outside the classpath. If false, nothing in the home folder is read, and the user store's default file is .san/skills.user.json. */
    private boolean defaultRoots = true;

    /** State of a skill that no store and no pattern names. */
    private SkillState defaultState = SkillState.ENABLE;

    /** Patterns of full names by state, where * is any text. Disable beats enable beats active. */
    private Map<String, List<String>> defaults = new LinkedHashMap<>();

    /** Least severe problem that fails start-up. */
    private FailOn failOn = FailOn.NEVER;

    private final Store store = new Store();

    private final Watch watch = new Watch();

    private final Prompt prompt = new Prompt();

    private final Tenants tenants = new Tenants();

    private final Limits limits = new Limits();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public String getProjectDir() {
        return projectDir;
    }

    public void setProjectDir(String projectDir) {
        this.projectDir = projectDir;
    }

    public @Nullable String getUserHome() {
        return userHome;
    }

    public void setUserHome(@Nullable String userHome) {
        this.userHome = userHome;
    }

    public Map<String, List<String>> getRoots() {
        return roots;
    }

    public void setRoots(Map<String, List<String>> roots) {
        this.roots = roots;
    }

    public boolean isDefaultRoots() {
        return defaultRoots;
    }

    public void setDefaultRoots(boolean defaultRoots) {
        this.defaultRoots = defaultRoots;
        if (!defaultRoots && !store.file.userGiven) {
            store.file.user = ".san/skills.user.json";
        }
    }

    public SkillState getDefaultState() {
        return defaultState;
    }

    public void setDefaultState(SkillState defaultState) {
        this.defaultState = defaultState;
    }

    public Map<String, List<String>> getDefaults() {
        return defaults;
    }

    public void setDefaults(Map<String, List<String>> defaults) {
        this.defaults = defaults;
    }

    public FailOn getFailOn() {
        return failOn;
    }

    public void setFailOn(FailOn failOn) {
        this.failOn = failOn;
    }

    public Store getStore() {
        return store;
    }

    public Watch getWatch() {
        return watch;
    }

    public Prompt getPrompt() {
        return prompt;
    }

    public Tenants getTenants() {
        return tenants;
    }

    public Limits getLimits() {
        return limits;
    }

    /** Which problems fail start-up. */
    public enum FailOn {
        NEVER,
        ERROR,
        WARNING
    }

    /** The built-in state stores. */
    public enum StoreType {
        FILE,
        MEMORY,
        JDBC
    }

    /** Where states are kept. */
    public static class Store {

        /** Where states are kept, unless the application has a StateStore bean. */
        private StoreType type = StoreType.FILE;

        private final StateFiles file = new StateFiles();

        public StoreType getType() {
            return type;
        }

        public void setType(StoreType type) {
            this.type = type;
        }

        public StateFiles getFile() {
            return file;
        }
    }

    /** The files of the file store. */
    public static class StateFiles {

        /** File of the user store. */
        private String user = "~/.san/skills.json";

        private boolean userGiven;

        /** File of the project store. Tenants' states go in a folder beside it. */
        private String project = ".san/skills.json";

        public String getUser() {
            return user;
        }

        public void setUser(String user) {
            this.user = user;
            this.userGiven = true;
        }

        public String getProject() {
            return project;
        }

        public void setProject(String project) {
            this.project = project;
        }
    }

    /** Live reload. */
    public static class Watch {

        /** Whether to take up changes to skills and state files while running. */
        private boolean enabled;

        /** Time between two scans. */
        private Duration interval = Duration.ofSeconds(2);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public Duration getInterval() {
            return interval;
        }

        public void setInterval(Duration interval) {
            this.interval = interval;
        }
    }

    /** The prompt section. */
    public static class Prompt {

        /** Most characters in the list of skills that a model gets: 0 for no limit, or at least 300. */
        private int budget = 16000;

        public int getBudget() {
            return budget;
        }

        public void setBudget(int budget) {
            this.budget = budget;
        }
    }

    /** Tenants' own skills. */
    public static class Tenants {

        /** Number of tenants whose own skills stay loaded and watched. */
        private int cacheSize = 256;

        private List<String> protectedNames = new ArrayList<>();

        public List<String> getProtected() {
            return protectedNames;
        }

        public void setProtected(List<String> patterns) {
            this.protectedNames = patterns;
        }

        public int getCacheSize() {
            return cacheSize;
        }

        public void setCacheSize(int cacheSize) {
            this.cacheSize = cacheSize;
        }
    }

    /** What a skill or a root may not pass. */
    public static class Limits {

        /** Largest SKILL.md. */
        private DataSize fileSize = DataSize.ofMegabytes(2);

        /** Largest frontmatter, with its aliases written out. */
        private DataSize frontmatterSize = DataSize.ofKilobytes(64);

        /** Deepest nesting in a frontmatter. */
        private int frontmatterDepth = 32;

        /** Most YAML aliases in a frontmatter. */
        private int aliases = 50;

        /** Deepest folder that is scanned below a root. */
        private int folderDepth = 12;

        /** Most folders in one root. */
        private int folders = 200000;

        /** Most skills in one root or source of one tenant. */
        private int tenantSkills = 1000;

        /** Most characters in a skill's full name. */
        private int nameLength = 256;

        /** Most characters in the arguments of a slash command or a Skill call. */
        private int arguments = 250000;

        /** Most characters of a query that count in a search. A longer query is cut. */
        private int query = 16000;

        public int getTenantSkills() {
            return tenantSkills;
        }

        public void setTenantSkills(int tenantSkills) {
            this.tenantSkills = tenantSkills;
        }

        public int getNameLength() {
            return nameLength;
        }

        public void setNameLength(int nameLength) {
            this.nameLength = nameLength;
        }

        public int getArguments() {
            return arguments;
        }

        public void setArguments(int arguments) {
            this.arguments = arguments;
        }

        public int getQuery() {
            return query;
        }

        public void setQuery(int query) {
            this.query = query;
        }

        public DataSize getFileSize() {
            return fileSize;
        }

        public void setFileSize(DataSize fileSize) {
            this.fileSize = fileSize;
        }

        public DataSize getFrontmatterSize() {
            return frontmatterSize;
        }

        public void setFrontmatterSize(DataSize frontmatterSize) {
            this.frontmatterSize = frontmatterSize;
        }

        public int getFrontmatterDepth() {
            return frontmatterDepth;
        }

        public void setFrontmatterDepth(int frontmatterDepth) {
            this.frontmatterDepth = frontmatterDepth;
        }

        public int getAliases() {
            return aliases;
        }

        public void setAliases(int aliases) {
            this.aliases = aliases;
        }

        public int getFolderDepth() {
            return folderDepth;
        }

        public void setFolderDepth(int folderDepth) {
            this.folderDepth = folderDepth;
        }

        public int getFolders() {
            return folders;
        }

        public void setFolders(int folders) {
            this.folders = folders;
        }
    }
}
