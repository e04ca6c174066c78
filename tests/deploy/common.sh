# What the deployment checks share. Each gets a scratch folder, and its jobs end with it.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

build_dir=$(realpath -m "${BUILD_DIR:-$root/build}")
artifacts=$(realpath -m "${ARTIFACTS:-$root/build-deploy}")
buildah=(buildah --root "$artifacts/storage" --runroot "$artifacts/run" --storage-driver "${STORAGE_DRIVER:-overlay}")
scratch=$(mktemp -d)
chmod 755 "$scratch"

stop_jobs() {
  local job
  for job in $(jobs -p | tac); do
    kill "$job" 2>/dev/null || true
    wait "$job" || true
  done
}
trap 'stop_jobs; rm -rf --one-file-system "$scratch"' EXIT

# wait_for COMMAND...
wait_for() {
  local deadline=$((SECONDS + 120))
  until "$@" >"$scratch/waited" 2>&1; do
    ((SECONDS < deadline)) || fail "waited too long for: $* ($(tail -3 "$scratch/waited"))"
    sleep 0.3
  done
}

# expect TEXT COMMAND...: the command's output must hold the text, whatever its exit code.
expect() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || fail "expected \"$1\" from ${*:2}, and got: $output"
}

# Starts the script again with mounts and a network of its own, so that it can use the shipped
# addresses without opening a port of this machine.
isolate() {
  if [[ -z ${ISOLATED:-} ]]; then
    ISOLATED=1 unshare --mount --net "$0"
    exit
  fi
  ip link set lo up
}

# mount_root FOLDER: gives a root file system what programs expect.
mount_root() {
  mount -t proc proc "$1/proc"
  mount --bind /dev "$1/dev"
}

# check_consumer CMAKE_OPTION...
check_consumer() {
  cmake -S "$root/tests/deploy/consumer" -B "$scratch/consumer" -G Ninja --log-level=WARNING "$@"
  build "$scratch/consumer"
  "$scratch/consumer/consumer"
  if grep -iE 'grpc|gstreamer' "$scratch/consumer/CMakeCache.txt"; then
    fail "the library must need neither gRPC nor GStreamer"
  fi
}
