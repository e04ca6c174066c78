# No image is published: build the Dockerfile, push it to your registry and name it here.
image:
  repository: rankmask
  tag: "" # The chart's appVersion.
  pullSecrets: []

# Change it with `helm upgrade`. `kubectl scale` would not tell the replicas of each other.
replicas: 1

# The three sections of the config file; see docs/settings.md.
cameras: {}
defaults: {}
server: {}

# A Secret of yours with the keys read-token and admin-token. Without it the chart makes one, and
# keeps it through upgrades. Tools that only render templates, such as Argo CD, need yours.
tokenSecret: ""

# Secrets of yours whose keys appear beside the config: `password: {file: KEY}`.
secrets: []

storage:
  size: 5Gi
  className: ""

# docs/deployment.md works these out from the number of cameras.
resources:
  requests: {cpu: "1", memory: 1Gi}

serviceMonitor:
  enabled: false
  labels: {}
  tlsConfig: {} # Needed with server.tls_certificate.

clusterDomain: cluster.local
affinity: {}
nodeSelector: {}
tolerations: []
