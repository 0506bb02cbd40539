# shellcheck shell=bash
# Clean installations of Debian 12 in build/roots, for the checks that play a new user. All of this needs root.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

roots=$root/build/roots
# Where a machine names the authorities and the mirrors that it uses. Those that are set are passed on.
certificate_variables=(SSL_CERT_FILE PIP_CERT CONDA_SSL_VERIFY REQUESTS_CA_BUNDLE CURL_CA_BUNDLE)
network_variables=(http_proxy https_proxy no_proxy PIP_INDEX_URL PIP_TRUSTED_HOST)

# This machine's sources of Debian itself, as lines of a sources.list.
debian_sources() {
  # shellcheck disable=SC2016  # apt fills these in.
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Identifier: Packages' | sort -u
}

# Makes $roots/base once. Delete it to start again from the mirror.
make_base() {
  [[ ! -d $roots/base ]] || return 0
  mkdir -p "$roots"
  rm -rf --one-file-system "$roots/base.new"
  debootstrap --variant=minbase bookworm "$roots/base.new" \
    "$(debian_sources | awk '$3 == "bookworm" { print $2; exit }')" >/dev/null
  mv "$roots/base.new" "$roots/base"
}

# new_root NAME: a copy of the base, which reaches the network as this machine does and has nothing else of it.
new_root() {
  local folder=$roots/$1 file variable
  make_base
  rm -rf --one-file-system "$folder"
  cp -a "$roots/base" "$folder"
  debian_sources >"$folder/etc/apt/sources.list"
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
  # No package may start a service, since the root shares this machine's network.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$folder/usr/sbin/policy-rc.d"
}

# in_root NAME SCRIPT: runs it in bash. Its mounts and processes end with it.
in_root() {
  local folder=$roots/$1 variable
  local environment=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin)
  for variable in "${network_variables[@]}"; do
    [[ -z ${!variable:-} ]] || environment+=("$variable=${!variable}")
  done
  for variable in "${certificate_variables[@]}"; do
    [[ ! -f $folder/etc/host-certificates/$variable ]] || environment+=("$variable=/etc/host-certificates/$variable")
  done
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount --pid --fork --kill-child bash -ec \
    'mount --rbind /dev "$0/dev" && mount -t proc proc "$0/proc" && mount --rbind /sys "$0/sys" && exec chroot "$0" "$@"' \
    "$folder" /usr/bin/env -i "${environment[@]}" bash -euo pipefail -c "$2"
} </dev/null
