{{- $name := printf "%s-%s" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-reader
rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [endpoints]
    resourceNames: [kubernetes]
    verbs: [get, list, watch]
  - apiGroups: ['']
    resources: [configmaps]
    {{- $usual := list "kubeadm-config" "kube-flannel-cfg" "calico-config" "canal-config" "rke2-canal-config" "cilium-config" }}
    resourceNames: {{ concat $usual .Values.extraConfigMaps | toJson }}
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [servicecidrs]
    verbs: [list, watch]
  - apiGroups: [crd.projectcalico.org, projectcalico.org]
    resources: [ippools, blockaffinities, ipamblocks, felixconfigurations]
    verbs: [list, watch]
  - apiGroups: [operator.tigera.io]
    resources: [installations]
    verbs: [list, watch]
  - apiGroups: [cilium.io]
    resources: [ciliumnodes]
    verbs: [list, watch]
  # These three are only for the join wizard.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [cluster-info, kubelet-config]
    verbs: [get]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: ['kubeadm:kubelet-bootstrap', 'kubeadm:node-autoapprove-bootstrap', 'kubeadm:get-nodes']
    verbs: [get]
  - nonResourceURLs: [/version, /readyz/etcd]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-reader
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-reader }
subjects:
  {{- include "plumbline.subjects" . | nindent 2 }}
{{- if .Values.allowJoinTokens }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: {{ $name }}-join, namespace: kube-system }
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: {{ $name }}-join, namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-join }
subjects:
  {{- include "plumbline.subjects" . | nindent 2 }}
{{- end }}
