# shellcheck shell=bash
# Runs programs of another architecture through QEMU, without a change to this machine. It needs root and Linux 6.7.
# shellcheck source=scripts/long/roots.sh
source "$(dirname "${BASH_SOURCE[0]}")/roots.sh"

# Debian 13's QEMU, which is linked statically and so works in any root. Delete the folder to fetch it again.
qemu=$roots/qemu/emulator

fetch_qemu() {
  [[ ! -d $qemu ]] || return 0
  new_root qemu trixie
  in_root qemu 'cd /tmp && apt-get update -qq && apt-get download -qq qemu-user && dpkg-deb -x qemu-user_*.deb part'
  mv "$roots/qemu/tmp/part" "$qemu"
}

# register_qemu ARCHITECTURE: tells the kernel to run its programs through QEMU, in this user namespace.
register_qemu() {
  local processor
  processor=$(sed 's/arm64/aarch64/; s/amd64/x86_64/' <<<"$1")
  if ! mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc; then
    echo "This check needs binfmt_misc in a user namespace, which came with Linux 6.7." >&2
    return 1
  fi
  sed "s|:/usr/|:$qemu/usr/|" "$qemu/usr/share/qemu/binfmt.d/qemu-$processor.conf" >/proc/sys/fs/binfmt_misc/register
}

# with_emulator ARCHITECTURE COMMAND...: runs a program, or a function of roots.sh, where that architecture's run too.
with_emulator() (
  fetch_qemu
  # unshare cannot map every user to itself, so a process holds the namespace while this one writes the maps.
  coproc unshare --user bash -c 'echo && read -r'
  holder=$COPROC_PID
  read -r <&"${COPROC[0]}"
  echo '0 0 4294967295' | tee "/proc/$holder/"{uid,gid}_map >/dev/null
  # shellcheck disable=SC2016  # The inner shell expands these.
  nsenter --user --target "$holder" unshare --mount --pid --fork --kill-child --mount-proc \
    bash -c 'source "$0"; register_qemu "$1"; "${@:2}"; exit' "${BASH_SOURCE[0]}" "$@"
)

# new_foreign_root NAME SUITE ARCHITECTURE: as new_root, for an architecture that is not this machine's.
new_foreign_root() {
  local base=$roots/$2-$3.base
  if [[ ! -d $base ]]; then
    rm -rf --one-file-system "$base.new"
    debootstrap --foreign --arch "$3" --variant=minbase "$2" "$base.new" "$(mirror Debian debian)" >/dev/null
    # Told that it is in a container, it does not insist on making a device.
    container=lxc with_emulator "$3" chroot "$base.new" /debootstrap/debootstrap --second-stage >/dev/null
    mv "$base.new" "$base"
  fi
  new_root "$1" "$2" "$base"
}
