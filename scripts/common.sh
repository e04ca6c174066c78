# What the other scripts share. Source it; it does nothing by itself.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# install_packages GROUP...: installs what is missing from those groups of packages.txt.
install_packages() {
  command -v dpkg-query >/dev/null || {
    echo "This is not Debian: install the equivalents of $root/scripts/packages.txt yourself." >&2
    return
  }
  local group package missing=() as_root=()
  for group in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
    done < <(sed -n "s/^$group //p" "$root/scripts/packages.txt" | tr ' ' '\n')
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}"
}

# apt_sources: prints this machine's package sources for mmdebstrap, or $APT_SOURCES if that is set.
apt_sources() {
  local sources=/etc/apt/sources.list.d/debian.sources
  [[ -f $sources ]] || sources=/etc/apt/sources.list
  echo "${APT_SOURCES:-$sources}"
}

# configure FOLDER [CMAKE_OPTION]...
configure() {
  local folder=$1
  shift
  # CMake reads these two only for a new folder, so one that exists keeps its own choices.
  CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true) \
    cmake -S "$root" -B "$folder" --log-level=WARNING "$@"
}

# build FOLDER [TARGET]...
build() {
  local folder=$1 jobs
  shift
  # The largest files take the compiler about a gigabyte each.
  jobs=$(awk -v cores="$(nproc)" '/^MemAvailable/ {
    fit = int($2 / 1e6); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo)
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" --target "${@:-all}"
}
