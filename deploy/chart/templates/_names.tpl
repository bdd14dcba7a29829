{{- define "plumbline.labels" -}}
app.kubernetes.io/name: plumbline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "plumbline.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "plumbline.labels" . | nindent 2 }}
{{- end }}

{{- define "plumbline.subjects" -}}
- { kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }} }
{{- end }}
