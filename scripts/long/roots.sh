# shellcheck shell=bash
# Clean installations of Debian in build/roots, for the checks that play a new user. All of this needs root.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

roots=$root/build/roots
# shellcheck disable=SC2034  # For the checks that take a release.
declare -A suites=([12]=bookworm [13]=trixie [unstable]=sid)
# Where a machine names the authorities and the mirrors that it uses. Those that are set are passed on.
certificate_variables=(SSL_CERT_FILE PIP_CERT CONDA_SSL_VERIFY REQUESTS_CA_BUNDLE CURL_CA_BUNDLE)
network_variables=(http_proxy https_proxy no_proxy PIP_INDEX_URL PIP_TRUSTED_HOST)

# debian_sources SUITE: the lines of its sources.list.
debian_sources() {
  echo "deb $(mirror Debian debian) $1 main"
  [[ $1 != sid ]] || return 0
  echo "deb $(mirror Debian debian) $1-updates main"
  echo "deb $(mirror Debian-Security debian-security) $1-security main"
}

# make_base SUITE: makes $roots/SUITE.base once. Delete it to start again from the mirror.
make_base() {
  local base=$roots/$1.base
  [[ ! -d $base ]] || return 0
  mkdir -p "$roots"
  rm -rf --one-file-system "$base.new"
  debootstrap --variant=minbase "$1" "$base.new" "$(mirror Debian debian)" >/dev/null
  mv "$base.new" "$base"
}

# new_root NAME SUITE [BASE]: a copy of the base of bookworm, trixie or sid, with this machine's way to the network.
new_root() {
  local folder=$roots/$1 suite=$2 file variable
  (($# > 2)) || make_base "$suite"
  rm -rf --one-file-system "$folder"
  cp -a "${3:-$roots/$suite.base}" "$folder"
  debian_sources "$suite" >"$folder/etc/apt/sources.list"
  # A mirror may hold a snapshot of unstable, whose index expires in a week. Its signature is still checked.
  [[ $suite != sid ]] || echo 'Acquire::Check-Valid-Until "false";' >"$folder/etc/apt/apt.conf.d/50snapshot"
  apt-config dump Acquire::http Acquire::https >"$folder/etc/apt/apt.conf.d/50network"
  rm -rf "$folder"/var/lib/apt/lists/* # A new machine has not run `apt-get update`.
  for file in /etc/resolv.conf /etc/hosts /etc/pip.conf; do
    [[ ! -e $file ]] || cp -L --remove-destination "$file" "$folder$file"
  done
  # Installing ca-certificates there rebuilds the bundle, and takes in what lies in the second folder.
  for file in /etc/ssl/certs/ca-certificates.crt /usr/local/share/ca-certificates; do
    [[ ! -e $file ]] || cp -rL --parents "$file" "$folder"
  done
  for variable in "${certificate_variables[@]}"; do
    [[ ! -f ${!variable:-} ]] || install -D -m 644 "${!variable}" "$folder/etc/host-certificates/$variable"
  done
  echo force-unsafe-io >"$folder/etc/dpkg/dpkg.cfg.d/unsafe-io" # The root is thrown away, so syncing is wasted.
  # No package may start a service, since the root shares this machine's network.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$folder/usr/sbin/policy-rc.d"
}

# in_root NAME SCRIPT: runs it in bash, with this machine's compiler cache. Its mounts and processes end with it.
in_root() {
  local folder=$roots/$1 variable cache status=0
  local environment=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin)
  for variable in "${network_variables[@]}"; do
    [[ -z ${!variable:-} ]] || environment+=("$variable=${!variable}")
  done
  for variable in "${certificate_variables[@]}"; do
    [[ ! -f $folder/etc/host-certificates/$variable ]] || environment+=("$variable=/etc/host-certificates/$variable")
  done
  cache=$(ccache --get-config cache_dir)
  mkdir -p "$cache" "$folder/root/.cache/ccache"
  environment+=("CCACHE_MAXSIZE=$(ccache --get-config max_size)") # Or the root's ccache would trim it to the default.
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount --pid --fork --kill-child bash -ec '
    mount --rbind /dev "$0/dev"
    mount -t proc proc "$0/proc"
    mount --rbind /sys "$0/sys"
    mount --bind "$1" "$0/root/.cache/ccache"
    exec chroot "$0" "${@:2}"' \
    "$folder" "$cache" /usr/bin/env -i "${environment[@]}" bash -euo pipefail -c "$2" || status=$?
  [[ -z ${SUDO_UID:-} ]] || chown -R --reference="$cache" "$cache" # Its owner must be able to go on writing there.
  return "$status"
} </dev/null
