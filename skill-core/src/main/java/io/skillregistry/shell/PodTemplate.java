package io.skillregistry.shell;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.SeccompProfileBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Describes a conversation's pod. It has two containers of one image, which share volumes but not processes:
 *
 * <ul>
 *   <li>{@code script} runs the commands. Its process 1, which no script can kill, waits on the pipe {@code go}. It starts a
 *       command when it reads "run", and kills every other process when the pipe closes.
 *   <li>{@code files} is the one that replicas exec into, through {@link PodWorkspace}. Only it can write the skills and the
 *       pipes, so a command ends with its exec, however that ends. Its process 1 ends the pod when it has been idle.
 * </ul>
 *
 * <p>They meet in {@code /.control}. The file {@code script} holds the command, whose output and exit code come back through the
 * pipes {@code out} and {@code exit}. {@code lock/} has a file for each shell that wants the folder, named by its process id,
 * {@code used} is written at each use, {@code stamp} says which skills are there, and {@code draft} takes an upload.
 */
final class PodTemplate {

    static final String FILES = "files";
    static final String SCRIPT = "script";
    static final String CONTROL = "/.control";

    /** The pod ends when it has lived this many times the idle time, even if it is in use. */
    private static final int LIFETIMES = 7;

    // Kubernetes would rewrite $$ in these two.
    private static final String IDLE_TIMER = """
            cd /.control; mkdir -p lock; : > used
            for pipe in out exit go; do [ -p $pipe ] || mkfifo $pipe; done
            busy() { for owner in lock/*; do [ -d "/proc/${owner#lock/}" ] && return; done; }
            while busy || [ $(( `date +%s` - `stat -c %Y used` )) -le $1 ]; do sleep $(( $1 < 20 ? 1 : 20 )) & wait; done
            chmod 600 go; echo end > go""";

    private static final String RUNNER = """
            for name in `env | sed -n 's/^\\(KUBERNETES_[A-Z0-9_]*\\)=.*/\\1/p'`; do unset $name; done
            shell=`command -v bash || echo /bin/sh`
            until [ -p /.control/go ]; do sleep 0.02; done
            while exec 3< /.control/go; do
              read -r word blocks processes <&3
              [ "$word" = end ] && exit 0
              if [ "$word" = run ]; then
                exec 4<> /.control/out
                {
                  (ulimit -c 0 && ulimit -f $blocks && { ulimit -u $processes 2>/dev/null || ulimit -p $processes; } &&
                    exec "$shell" -c 'eval "$(cat /.control/script)"') > /.control/out 2>&1 5>&-
                  echo $? >&5
                } 3<&- 4>&- 5> /.control/exit < /dev/null > /dev/null 2>&1 &
                while read -r word; do :; done <&3
                kill -9 -1; wait
                while kill -9 -1; do sleep 0.01 & wait; done
                for left in /dev/shm/* /dev/shm/.[!.]*; do [ ! -e "$left" ] || rm -rf "$left"; done
              fi 2> /dev/null
              exec 3<&- 4>&-
            done""";

    private final KubernetesSandbox sandbox;
    private final ShellSettings settings;
    private final Pod template;

    PodTemplate(KubernetesSandbox sandbox, ShellSettings settings) {
        this.sandbox = sandbox;
        this.settings = settings;
        try {
            this.template = sandbox.podTemplate().isBlank()
                    ? new Pod()
                    : sandbox.client().getKubernetesSerialization().unmarshal(sandbox.podTemplate(), Pod.class);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "skills.shell.kubernetes.pod-template is not a pod in YAML: " + e.getMessage(), e);
        }
    }

    /** Returns the template with all that keeps a script in, which a template cannot change. */
    Pod pod(String name, Map<String, String> labels) {
        Pod pod = new PodBuilder(template)
                .editOrNewMetadata()
                .withName(name)
                .withNamespace(sandbox.namespace())
                .addToLabels(labels)
                .endMetadata()
                .editOrNewSpec()
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withHostNetwork(false)
                .withHostPID(false)
                .withHostIPC(false)
                .withShareProcessNamespace(false)
                .withHostname("sandbox")
                // Under cgroup v2, a script that meets the limit on memory takes its container with it.
                .withRestartPolicy("OnFailure")
                .withTerminationGracePeriodSeconds(1L)
                .withActiveDeadlineSeconds(Math.min(Integer.MAX_VALUE, LIFETIMES * settings.maxAge.toSeconds() + 600))
                .addToVolumes(volume("workdir"), volume("tmp"), volume("skills"), volume("control"))
                .editOrNewSecurityContext()
                .withRunAsNonRoot(true)
                .endSecurityContext()
                .endSpec()
                .build();
        PodSpec spec = pod.getSpec();
        var security = spec.getSecurityContext();
        if (security.getRunAsUser() == null) {
            // The kernel counts processes by user across the node, so pods get different ones.
            security.setRunAsUser(20_000L + Math.floorMod(name.hashCode(), 40_000));
            security.setRunAsGroup(Optional.ofNullable(security.getRunAsGroup()).orElse(security.getRunAsUser()));
        }
        if (security.getSeccompProfile() == null) {
            security.setSeccompProfile(
                    new SeccompProfileBuilder().withType("RuntimeDefault").build());
        }
        List<Container> containers = new ArrayList<>(List.of(
                container(spec, FILES, 128 << 20, IDLE_TIMER), container(spec, SCRIPT, settings.memory, RUNNER)));
        spec.getContainers().stream()
                .filter(other -> !List.of(FILES, SCRIPT).contains(other.getName()))
                .forEach(containers::add);
        spec.setContainers(containers);
        return pod;
    }

    private Container container(PodSpec spec, String name, long memory, String program) {
        boolean isScript = name.equals(SCRIPT);
        Container container = new ContainerBuilder(spec.getContainers().stream()
                        .filter(given -> name.equals(given.getName()))
                        .findFirst()
                        .orElseGet(Container::new))
                .withName(name)
                .withImage(sandbox.image())
                .withCommand("/bin/sh", "-c", program, "sh", Long.toString(settings.maxAge.toSeconds()))
                .withArgs(List.of())
                .withWorkingDir(Sandbox.WORK)
                .addToVolumeMounts(
                        mount("workdir", Sandbox.WORK, false),
                        mount("tmp", Sandbox.TMP, false),
                        mount("skills", Sandbox.SKILLS, isScript),
                        mount("control", CONTROL, isScript))
                // The template's profiles for seccomp, AppArmor and SELinux stay. The two containers must be one user.
                .editOrNewSecurityContext()
                .withRunAsUser(null)
                .withRunAsGroup(null)
                .withRunAsNonRoot(true)
                .withPrivileged(false)
                .withProcMount(null)
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext()
                .editOrNewResources()
                .addToLimits("memory", new Quantity(Long.toString(memory)))
                .endResources()
                .build();
        // A pod is idle for most of its life, and would otherwise reserve its whole limit.
        container.getResources().getRequests().putIfAbsent("memory", new Quantity("16Mi"));
        return container;
    }

    /** The kubelet evicts a pod that passes this size, which is only a backstop for the library's own measuring. */
    private Volume volume(String name) {
        return new VolumeBuilder()
                .withName(name)
                .withNewEmptyDir()
                .withSizeLimit(new Quantity(Long.toString(2 * settings.disk + (1L << 30))))
                .endEmptyDir()
                .build();
    }

    private static VolumeMount mount(String name, String path, boolean readOnly) {
        return new VolumeMountBuilder()
                .withName(name)
                .withMountPath(path)
                .withReadOnly(readOnly)
                .build();
    }
}
