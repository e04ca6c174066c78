{{- /* The first reaches any replica; the second gives each one the name that pointers use. */}}
{{- range $suffix := list "" "-replicas" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}{{ $suffix }}
  labels:
    {{- include "rankmask.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ empty $suffix | ternary "entry" "replicas" }}
spec:
  {{- if $suffix }}
  clusterIP: None
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "rankmask.labels" $ | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
{{- end }}
