# What the deployment checks share. Each gets a scratch folder, and its jobs end with it.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

build_dir=$(realpath -m "${BUILD_DIR:-$root/build}")
artifacts=$(realpath -m "${ARTIFACTS:-$root/build-deploy}")
buildah=(buildah --root "$artifacts/storage" --runroot "$artifacts/run" --storage-driver "${STORAGE_DRIVER:-overlay}")
scratch=${ISOLATED:-$(mktemp -d)}
chmod 755 "$scratch"

stop_jobs() {
  local job
  for job in $(jobs -p | tac); do
    kill "$job" 2>/dev/null || true
    wait "$job" || true
  done
}
trap 'stop_jobs; [[ -n ${ISOLATED:-} ]] || rm -rf "$scratch"' EXIT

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
# addresses without opening a port of this machine. The scratch folder stays the same.
isolate() {
  if [[ -z ${ISOLATED:-} ]]; then
    ISOLATED=$scratch unshare --mount --net "$0"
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

# make_base: a minimal Debian in $artifacts/base.tar, from this machine's package sources.
make_base() {
  [[ -f $artifacts/base.tar ]] && return
  mkdir -p "$artifacts"
  mmdebstrap --variant=minbase --mode=root bookworm "$scratch/base.tar" "$(apt_sources)"
  mv "$scratch/base.tar" "$artifacts"
}

# make_clips FOLDER: one scene in each documented format, and the files of $CASES if that is set.
make_clips() {
  local name
  local -A encodings=(
    [h264.mp4]='-c:v libx264' [h265.ts]='-c:v libx265 -x265-params log-level=none' [vp9.webm]=''
    [av1.ivf]='-c:v libaom-av1 -cpu-used 8 -usage realtime' [mjpeg.avi]='-c:v mjpeg'
    [ffv1.mkv]='-c:v ffv1' [mpeg4.mkv]='-c:v mpeg4' [a.mpg]='-c:v mpeg2video' [a.flv]='-ar 44100' [a.asf]=''
    [a.mxf]='-ar 48000' [a.ogv]='' [a.y4m]='' [a.h264]='' [a.mjpg]='-f mpjpeg')
  mkdir -p "$1"
  for name in "${!encodings[@]}"; do
    # shellcheck disable=SC2086
    ffmpeg -nostdin -v error -f lavfi -i testsrc2=s=160x120:r=25:d=1 -f lavfi -i sine=d=1 \
      -pix_fmt yuv420p ${encodings[$name]} "$1/$name"
  done
  [[ -z ${CASES:-} ]] || cp -r "$CASES"/* "$1"
  chmod -R a+rX "$1"
}

# digest_clips FOLDER COMMAND...: a line for each clip, which the command's root has in /mnt.
digest_clips() {
  local clip
  for clip in "$1"/*; do
    clip=${clip##*/}
    "${@:2}" run "/mnt/$clip" --boxes - >"$scratch/boxes" 2>"$scratch/summary" ||
      fail "$clip: $(cat "$scratch/summary")"
    sed -i '$d' "$scratch/boxes" # The summary holds timings.
    echo "$clip: $(wc -l <"$scratch/boxes") frames, $(cksum <"$scratch/boxes")"
  done
}
