package io.skillregistry.shell;

import io.fabric8.kubernetes.client.KubernetesClient;

/**
 * Where a {@link SkillShell} runs each conversation's commands in a pod of its own. The working folder lives in the pod, so
 * any replica can go on with the conversation. It needs {@code io.fabric8:kubernetes-client}.
 *
 * @param client the caller closes it, after the shell
 * @param image an image with {@code /bin/sh} and the tools that BusyBox has
 * @param application the same on all replicas. Applications that share a namespace need different names.
 * @param podTemplate a pod in YAML to start from, or "". Its container named {@code script} is the one for commands.
 *     It cannot give a pod a token, privileges, or the namespaces of its node.
 * @param pods the most pods of this application
 */
public record KubernetesSandbox(
        KubernetesClient client, String namespace, String image, String application, String podTemplate, int pods) {

    /** Throws {@link IllegalArgumentException} for a bad value. */
    public KubernetesSandbox {
        if (namespace.isBlank()) {
            throw new IllegalArgumentException("Set skills.shell.kubernetes.namespace to the namespace for the pods.");
        } else if (image.isBlank()) {
            throw new IllegalArgumentException("Set skills.shell.image to the image that scripts are to run in.");
        } else if (pods < 1) {
            throw new IllegalArgumentException("skills.shell.kubernetes.pods must be at least 1");
        }
    }

    /** Takes no template, and at most 50 pods. */
    public KubernetesSandbox(KubernetesClient client, String namespace, String image, String application) {
        this(client, namespace, image, application, "", 50);
    }
}
