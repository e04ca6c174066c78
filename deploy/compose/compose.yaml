# rankmask with Prometheus and Grafana. Make the token first; see docs/deployment.md.
name: rankmask

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [token]

services:
  rankmask:
    <<: *confined
    build: ../..
    image: rankmask:0.1.0
    command: [serve, --config, /etc/rankmask/rankmask.yaml]
    environment:
      RANKMASK_ADMIN_TOKEN: ${RANKMASK_ADMIN_TOKEN:-} # Optional; lets the API change cameras.
    read_only: true
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    volumes:
      # A folder, since a mounted file would not follow an editor that replaces it.
      - ./config:/etc/rankmask:ro
      - state:/var/lib/rankmask

  prometheus:
    <<: *confined
    image: prom/prometheus:v2.53.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - metrics:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:11.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/token
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  token:
    file: secrets/token

volumes:
  grafana:
  metrics:
  state:
