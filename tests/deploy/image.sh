#!/usr/bin/env bash
# Runs the image's own entry point and health check, with its user and environment, on a read-only
# root. chroot stands in for a container engine.
source "$(dirname "$0")/common.sh"
isolate
cd "$scratch"

system=$scratch/system
mkdir "$system" state
"${buildah[@]}" rm --all >/dev/null
container=$("${buildah[@]}" from --pull-never rankmask)
mount --bind -o ro "$("${buildah[@]}" mount "$container")" "$system"
megabytes=$(du -s --block-size=MB "$system" | grep -oE '^[0-9]+')
echo "The image takes $megabytes MB unpacked."
((megabytes < 600)) || fail "the image is too large"
mount_root "$system"
# An engine fills a new volume from the image.
chown --reference "$system/var/lib/rankmask" state
mount --bind state "$system/var/lib/rankmask"
mount --bind "$artifacts/clips" "$system/mnt"

setting() { "${buildah[@]}" inspect -t image rankmask | jq -r ".Docker.config.$1"; }
mapfile -t variables < <(setting 'Env[]')
mapfile -t entry < <(setting 'Entrypoint[]')
mapfile -t arguments < <(setting 'Cmd[]')
mapfile -t health < <(setting 'Healthcheck.Test[1:][]')
inside=(env -i "${variables[@]}" "$(command -v chroot)" --userspec "$(setting User)" "$system")
rankmask=("${inside[@]}" "${entry[@]}")

check_service() {
  expect 'no healthy server' "${inside[@]}" "${health[@]}"
  "${rankmask[@]}" "${arguments[@]}" 2>first.log &
  wait_for "${inside[@]}" "${health[@]}"
  [[ $(stat -c %u "/proc/$!") != 0 ]] || fail "it runs as root"
  token=$(grep -oE '[0-9a-f]{32}' first.log)
  expect 'needs a token' "${rankmask[@]}" watch demo --count 1
  expect '"area"' "${inside[@]}" env RANKMASK_TOKEN="$token" rankmask watch demo --count 60
  expect '<html' curl -s http://127.0.0.1:8080/
  stop_jobs

  "${rankmask[@]}" "${arguments[@]}" 2>second.log &
  wait_for "${inside[@]}" "${health[@]}"
  expect tracking "${rankmask[@]}" watch demo --count 1 --token-file /var/lib/rankmask/admin.token
  if grep "$token" second.log; then fail "the token was printed again"; fi
  stop_jobs
}

check_cameras() {
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=camera -addext subjectAltName=IP:127.0.0.1 \
    -keyout server.key -out server.crt 2>/dev/null
  cp server.crt state
  echo '{rtspEncryption: optional, rtmp: no, hls: no, webrtc: no, srt: no, paths: {cam: }}' >rtsp.yml
  mediamtx rtsp.yml >rtsp.log &
  wait_for grep -i listener rtsp.log
  ffmpeg -nostdin -v quiet -re -stream_loop -1 -i "$artifacts/clips/h264.mp4" -c copy \
    -f rtsp rtsp://127.0.0.1:8554/cam &
  (cd "$artifacts/clips" && exec openssl s_server -quiet -WWW -accept 127.0.0.1:8443 \
    -key "$scratch/server.key" -cert "$scratch/server.crt") &
  local read=("${rankmask[@]}" run --frames 10 --set tls_ca_file=/var/lib/rankmask/server.crt)
  wait_for "${read[@]}" rtsp://127.0.0.1:8554/cam
  wait_for "${read[@]}" rtsp://127.0.0.1:8554/cam --set transport=udp
  wait_for "${read[@]}" rtsps://127.0.0.1:8322/cam
  wait_for "${read[@]}" https://127.0.0.1:8443/a.mjpg
  "${inside[@]}" gst-inspect-1.0 --exists v4l2src
  stop_jobs
}

check_service
check_cameras
digest_clips "$artifacts/clips" "${rankmask[@]}" | diff "$artifacts/digests" -
"${rankmask[@]}" run /mnt/h264.mp4 --overlay /var/lib/rankmask/overlay.mp4
