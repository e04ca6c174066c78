#!/usr/bin/env bash
# Installs the package in a clean Debian, uses it and purges it. No systemd runs there, so the unit
# is analysed, and its command is run by hand as its user.
source "$(dirname "$0")/common.sh"
system=$scratch/system
inside() { chroot "$system" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }

if [[ -z ${ISOLATED:-} ]]; then # Only apt needs the network.
  make_base
  mkdir "$system"
  tar -xf "$artifacts/base.tar" -C "$system"
  cp /etc/{hosts,resolv.conf} "$system/etc"
  cp "$artifacts"/rankmask_*.deb "$system/tmp/rankmask.deb"
  inside apt-get update -qq
  inside apt-get install -y -qq --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
    /tmp/rankmask.deb gstreamer1.0-tools >/dev/null
fi
isolate
mount_root "$system"
unit=$system/lib/systemd/system/rankmask.service

expect 'rankmask 0.1.0' inside rankmask --version
test -L "$system/etc/systemd/system/multi-user.target.wants/rankmask.service"
expect 'root:rankmask 750' inside stat -c '%U:%G %a' /etc/rankmask
problems=$(systemd-analyze verify --man=no --recursive-errors=no --root "$system" rankmask.service 2>&1)
[[ -z $problems ]] || fail "$problems"
systemd-analyze security --offline=true --threshold=20 "$unit" | tail -1

sed -i 's|^cameras:|&\n  demo: demo://|' "$system/etc/rankmask/rankmask.yaml"
inside install -d -o rankmask -m 700 /var/lib/rankmask
read -ra command < <(sed -n 's/^ExecStart=//p' "$unit")
XDG_STATE_HOME=/var/lib chroot --userspec=rankmask "$system" "${command[@]}" &
wait_for inside rankmask health
expect '"counts"' inside rankmask watch demo --count 1 --rle
wait_for test -s "$system/var/lib/rankmask/demo.model"
stop_jobs

# With every plugin that Debian has, these results are what the image must match.
rm -rf "$artifacts/clips"
make_clips "$artifacts/clips"
mount --bind "$artifacts/clips" "$system/mnt"
digest_clips "$artifacts/clips" inside rankmask >"$artifacts/digests"
inside gst-launch-1.0 -q filesrc location=/mnt/h264.mp4 ! decodebin ! rankmask ! videoconvert ! \
  pngenc ! multifilesink location=/tmp/%d.png
test -s "$system/tmp/24.png"

inside dpkg --purge rankmask
left=$(find "$system" -xdev -name '*rankmask*' -not -path "$system/tmp/*")
[[ -z $left ]] || fail "purging left $left"
