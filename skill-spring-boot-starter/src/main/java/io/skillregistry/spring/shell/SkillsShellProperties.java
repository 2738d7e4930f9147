package io.skillregistry.spring.shell;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The {@code skills.shell} properties. They are read once, and a bad value fails start-up.
 *
 * @param enabled Whether the model gets a Bash tool for the skills that "skills" names. If the sandbox cannot run, start-up fails.
 * @param skills Patterns of the full names of the skills that may run commands, with * for any text. They never cover a tenant's own skills.
 * @param tenantSkills Patterns of tenants' own skills that may run commands. A tenant can choose any name, so this lets every tenant run its own code.
 * @param sandbox What commands run in, unless the application has a Sandbox bean.
 * @param image Image of the container or Kubernetes sandbox. A container engine must have it already.
 * @param containerCommand Container engine's command, with any options of its own. By default, docker or else podman.
 * @param containerOptions More options for the container engine's "run".
 * @param timeout How long a command may run. It waits up to half as long for its turn.
 * @param network Whether scripts may use the network, and so reach all that the service can.
 * @param mounts More folders that scripts can read, such as a Python environment. A "bin" in one is put on the PATH.
 * @param environment Variables for every command.
 * @param imageSize Largest image that the Read tool shows the model. Use 0 for a model that takes no images.
 * @param memory Most memory of one command.
 * @param processes Most processes and threads of one command.
 * @param disk Most that one working folder and its /tmp hold together.
 * @param output Most of a command's output that the model gets. The middle is left out.
 * @param commands Most commands that run at once on this replica. One tenant gets half of them at most.
 * @param directory Folder in which the working folders are kept, inside a private one. By default, java.io.tmpdir.
 * @param maxAge How long a working folder is kept after its last use.
 * @param totalDisk Size of all working folders above which the tenant that holds most loses its oldest.
 */
@ConfigurationProperties("skills.shell")
record SkillsShellProperties(
        boolean enabled,
        @DefaultValue List<String> skills,
        @DefaultValue List<String> tenantSkills,
        @DefaultValue("bubblewrap") Kind sandbox,
        @DefaultValue("") String image,
        @DefaultValue List<String> containerCommand,
        @DefaultValue List<String> containerOptions,

        @DurationUnit(ChronoUnit.SECONDS) @DefaultValue("60s")
        Duration timeout,

        boolean network,
        @DefaultValue List<String> mounts,
        @DefaultValue Map<String, String> environment,
        @DefaultValue("3MB") DataSize imageSize,
        @DefaultValue("1GB") DataSize memory,
        @DefaultValue("128") int processes,
        @DefaultValue("256MB") DataSize disk,
        @DefaultValue("30000B") DataSize output,
        @DefaultValue("4") int commands,
        @Nullable String directory,

        @DurationUnit(ChronoUnit.SECONDS) @DefaultValue("24h")
        Duration maxAge,

        @DefaultValue("4GB") DataSize totalDisk,
        @DefaultValue Kubernetes kubernetes) {

    /**
     * The settings of the Kubernetes sandbox.
     *
     * @param namespace Namespace of the pods that commands run in.
     * @param podTemplate Location of a pod in YAML to start from, for a runtime class, node selectors or pull secrets.
     * @param pods Most pods of this application, which its tenants share fairly.
     */
    record Kubernetes(
            @DefaultValue("skill-sandboxes") String namespace,
            @Nullable String podTemplate,
            @DefaultValue("50") int pods) {}

    /** The sandboxes that come with the library. */
    enum Kind {
        /** The system's own programs, under bubblewrap. */
        BUBBLEWRAP,
        /** The operator's image, through the docker or podman command. */
        CONTAINER,
        /** The operator's image, in a pod for each conversation. */
        KUBERNETES
    }
}
