# shellcheck shell=bash
# What the scripts share. All of it talks on standard error, so that a program's results stay apart.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
sample_folder=$root/build/sample
release_commit=ea5fc8c531ddccec037e233454c9066033d2d4fc # Version 0.1.0, whose users' programs must keep working.
release_folder=$root/build/released/$release_commit
PATH=$root/build/tools/bin:$PATH

# shellcheck source=scripts/packages/apt.sh
source "$root/scripts/packages/apt.sh"

# Unpacks the footage in Debian 12's python3-imageio, on any system, since later versions of it have none.
unpack_sample() {
  [[ ! -d $sample_folder ]] || return 0
  local download=$root/build/download archive
  local package=pool/main/p/python-imageio/python3-imageio_2.4.1-5_all.deb
  local sum=SHA256:4467164fe9fc96f24ef2a50133ef71734294116845c3fc28ca5b102e1d6041e8
  rm -rf "$download"
  mkdir -p "$download"
  # A release moves to the last address when its support ends.
  for archive in "$(mirror Debian debian)" http://{deb,archive}.debian.org/debian/; do
    if /usr/lib/apt/apt-helper download-file "$archive$package" "$download/sample.deb" "$sum" \
      >>"$download/log" 2>&1; then
      dpkg-deb -x "$download/sample.deb" "$download"
      mv "$download/usr/lib/python3/dist-packages/imageio/resources/images" "$sample_folder"
      rm -rf "$download"
      return
    fi
  done
  cat "$download/log"
  echo "Cannot download the sample footage from Debian. scripts/run also takes a video of your own."
  return 1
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

# The preset of the optimised build, which is also the name of its folder.
release_preset() {
  if is_cross_build; then target_architecture; else echo release; fi
}

# configure PRESET [CMAKE_ARGUMENTS]
configure() {
  cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null
} </dev/null

# compile PRESET [TARGETS]
compile() {
  ninja -C "$root/build/$1" -j "$(nproc)" "${@:2}"
} >&2 </dev/null
