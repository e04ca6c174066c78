{{- $scheme := include "rankmask.scheme" . | upper }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "rankmask.labels" . | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}-replicas
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "rankmask.labels" . | nindent 6 }}
  # Nothing here depends on the cameras or the number of replicas, so neither restarts a pod.
  template:
    metadata:
      labels: {{- include "rankmask.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      affinity: {{ toJson .Values.affinity }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: rankmask
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args: [serve, --config, /etc/rankmask/rankmask.yaml]
          env:
            - name: RANKMASK_REPLICA
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/rankmask, readOnly: true}
            - {name: state, mountPath: /var/lib/rankmask}
      volumes:
        # One volume, so that a changed Secret replaces the config too, and the replica reloads.
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: {{ .Release.Name }}}
              {{- range prepend .Values.secrets (include "rankmask.tokenSecret" .) }}
              - secret: {name: {{ . | quote }}}
              {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
