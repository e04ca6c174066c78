# For deploy/compose.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: rankmask
    authorization:
      credentials_file: /run/secrets/token
    static_configs:
      - targets: ["rankmask:8080"]
