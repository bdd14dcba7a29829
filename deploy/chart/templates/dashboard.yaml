apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
data:
  plumbline.yaml: {{ ternary .Values.settings (toYaml (.Values.settings | default dict)) (kindIs "string" .Values.settings) | quote }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.storage.size | quote }} }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "plumbline.labels" . | nindent 4 }}
  ports:
    - { name: http, port: 7586, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plumbline.metadata" . | nindent 2 }}
spec:
  # One process owns the database.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- include "plumbline.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "plumbline.labels" . | nindent 8 }}
      annotations:
        plumbline/checksum: {{ toYaml .Values.settings | sha256sum | quote }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      # A Service named plumbline would set PLUMBLINE_* variables.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: plumbline
          image: {{ required "Set image to the one that you built from deploy/Dockerfile." .Values.image | quote }}
          args:
            - serve
            - --host=0.0.0.0
            - --data-dir=/data
            - --config=/settings/plumbline.yaml
            {{- with .Values.publicUrl }}
            - {{ printf "--public-url=%s" . | quote }}
            {{- end }}
            {{- if .Values.allowJoinTokens }}
            - --allow-join-tokens
            {{- end }}
          {{- with .Values.secretName }}
          env:
            - name: PLUMBLINE_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote . }}, key: token, optional: true }
            - name: PLUMBLINE_METRICS_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote . }}, key: metrics-token, optional: true }
          {{- end }}
          ports:
            - { name: http, containerPort: 7586 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: settings, mountPath: /settings, readOnly: true }
            {{- if .Values.secretName }}
            - { name: secret, mountPath: /secret, readOnly: true }
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: {{ .Release.Name | quote }} }
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap: { name: {{ .Release.Name | quote }} }
        {{- with .Values.secretName }}
        - name: secret
          secret: { secretName: {{ quote . }} }
        {{- end }}
