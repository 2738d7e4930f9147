# What skills.shell.sandbox=kubernetes needs. Put your service's account in the RoleBinding, and apply this file.
apiVersion: v1
kind: Namespace
metadata:
  name: skill-sandboxes
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: skill-sandboxes, namespace: skill-sandboxes}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: skill-sandboxes, namespace: skill-sandboxes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: skill-sandboxes}
subjects:
  - {kind: ServiceAccount, name: my-service, namespace: default}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all, namespace: skill-sandboxes}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# Pods get this label only with skills.shell.network=true. Narrow the rule to the hosts that your scripts need.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: allow-network, namespace: skill-sandboxes}
spec:
  podSelector:
    matchLabels: {skillregistry.io/network: allowed}
  policyTypes: [Egress]
  egress: [{}]
