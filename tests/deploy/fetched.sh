#!/usr/bin/env bash
# Builds an outside project that fetches the last commit with FetchContent.
source "$(dirname "$0")/common.sh"

check_consumer -DRANKMASK_GIT="file://$root" -DRANKMASK_TAG="$(git -C "$root" rev-parse HEAD)"
