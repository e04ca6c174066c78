#!/usr/bin/env bash
# Builds an outside project against the installed library, after moving it to another prefix.
source "$(dirname "$0")/common.sh"

cmake --install "$build_dir" --component library --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/prefix"
check_consumer -DCMAKE_PREFIX_PATH="$scratch/prefix"
