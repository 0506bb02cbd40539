# shellcheck shell=bash
# What the scripts share. All of it talks on standard error, so that a program's results stay apart.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
sample_folder=$root/build/sample
release_commit=ea5fc8c531ddccec037e233454c9066033d2d4fc # Version 0.1.0, whose users' programs must keep working.
release_folder=$root/build/released/$release_commit
PATH=$root/build/tools/bin:$PATH

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs the missing Debian packages of the named lists in scripts/packages.
install_packages() {
  local list package missing=()
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done <"$root/scripts/packages/$list.txt"
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# Unpacks the footage in python3-imageio, without installing that package.
unpack_sample() {
  [[ ! -d $sample_folder ]] || return 0
  local download=$root/build/download
  rm -rf "$download"
  mkdir -p "$download"
  (
    cd "$download"
    apt-get download -qq python3-imageio 2>/dev/null || { as_root apt-get update -qq && apt-get download python3-imageio; }
    dpkg-deb -x ./*.deb .
  )
  mv "$download/usr/lib/python3/dist-packages/imageio/resources/images" "$sample_folder"
  rm -rf "$download"
} >&2 </dev/null

# Unpacks the sources of the last release from this repository's history.
unpack_release() {
  [[ ! -d $release_folder ]] || return 0
  if ! git -C "$root" cat-file -e "$release_commit^{commit}" 2>/dev/null; then
    echo "This check compares with the last release, commit $release_commit, which this checkout lacks."
    echo "In a shallow clone, run: git fetch --unshallow"
    return 1
  fi
  mkdir -p "$release_folder.part"
  git -C "$root" archive "$release_commit" | tar -x -C "$release_folder.part"
  mv "$release_folder.part" "$release_folder"
} >&2 </dev/null

# Installs the development tools that Debian lacks into build/tools, from conda-forge.
install_tools() {
  [[ ! -x $root/build/tools/bin/grpcurl ]] || return 0
  micromamba create -y -q -p "$root/build/tools" --override-channels -c conda-forge buf=1 grpcurl=1 mypy numpy ruff
} >&2 </dev/null

# configure PRESET [CMAKE_ARGUMENTS]
configure() {
  cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null
} </dev/null

# compile PRESET [TARGETS]
compile() {
  ninja -C "$root/build/$1" -j "$(nproc)" "${@:2}"
} >&2 </dev/null
