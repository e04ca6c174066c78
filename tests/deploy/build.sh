#!/usr/bin/env bash
# Builds the Dockerfile with buildah, and takes the Debian package out of the same build. The base
# is a minimal Debian made from this machine's package sources, so no registry is needed.
source "$(dirname "$0")/common.sh"
make_base
cd "$artifacts"

if ! "${buildah[@]}" inspect --type image debian:bookworm-slim &>/dev/null; then
  base=$("${buildah[@]}" from scratch)
  "${buildah[@]}" add -q "$base" base.tar /
  "${buildah[@]}" commit -q --rm "$base" debian:bookworm-slim
fi

bud=("${buildah[@]}" bud --isolation chroot --pull-never --format docker --layers)
"${bud[@]}" -t rankmask "$root"
rm -f ./*.deb
"${bud[@]}" --target deb --output "type=local,dest=$artifacts" "$root"
