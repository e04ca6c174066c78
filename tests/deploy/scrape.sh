#!/usr/bin/env bash
# Prometheus scrapes the service with the configs of the Compose stack. Only the secret's path and
# the service's address are changed.
source "$(dirname "$0")/common.sh"
cd "$scratch"

openssl rand -hex 16 >token
cp "$root"/deploy/compose/config/rankmask.yaml "$root"/deploy/prometheus/{prometheus.yml,alerts.yaml} .
sed -i "s|/run/secrets/token|$scratch/token|" rankmask.yaml prometheus.yml

"$build_dir/rankmask" serve --config rankmask.yaml --grpc 127.0.0.1:0 --http 127.0.0.1:0 \
  --state-dir none >ready &
wait_for grep http ready
service=$(sed -E 's|.*"http://([^"]+)".*|\1|' ready)
expect 401 curl -si "$service/metrics"

sed -i "s|rankmask:8080|$service|" prometheus.yml
prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb \
  --web.listen-address=127.0.0.1:0 2>log &
wait_for grep 'msg="Listening on"' log
prometheus=http://$(sed -nE 's/.*msg="Listening on" address=([^ ]+).*/\1/p' log)

scraped() { promtool query instant "$prometheus" 'rankmask_camera_up{job="rankmask"}' | grep demo; }
wait_for scraped
expect '"type":"alerting"' curl -s "$prometheus/api/v1/rules"
