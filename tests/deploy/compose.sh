#!/usr/bin/env bash
# Validates the Compose file, and what the scrape check takes on trust.
source "$(dirname "$0")/common.sh"

docker-compose -f "$root/deploy/compose/compose.yaml" config --format json >"$scratch/stack.json"
holds() { jq -e "$1" "$scratch/stack.json" >/dev/null || fail "false: $1"; }

holds '[.services[].ports[].host_ip] | unique == ["127.0.0.1"]'
holds '[.services[].secrets[].target] == [range(3) | "/run/secrets/token"]'
holds '.services.rankmask.volumes | any(.type == "volume" and .target == "/var/lib/rankmask")'
jq -r '.services[].volumes[] | select(.type == "bind").source' "$scratch/stack.json" |
  xargs -d '\n' stat >/dev/null
