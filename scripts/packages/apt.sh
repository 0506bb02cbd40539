# shellcheck shell=bash
# Installs the lists beside this file, or says in one line why this system will not do. common.sh reads it.
# Each line of a list is a relation as in Debian's Build-Depends. A Mac's bash 3.2 must get as far as the refusal.

# refuse REASON [WHAT_TO_USE]
refuse() {
  echo "Cannot build fovea here: $1. Use ${2:-the pip wheels or the container image} instead: see docs/install.md." >&2
  exit 1
}

is_root() { [[ $(id -u) == 0 ]]; }

as_root() {
  if is_root; then "$@"; else sudo "$@"; fi
}

# mirror LABEL FOLDER: where this machine gets that archive of Debian's, or else Debian's own address for it.
mirror() {
  local address
  # shellcheck disable=SC2016  # apt fills this in.
  address=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" 'Identifier: Packages' | sed -n '/^http/p')
  echo "${address:-http://deb.debian.org/$2/}" | sed -n 1p
}

# The architecture to build for. Debian's own variable asks for another than this system's.
target_architecture() { echo "${DEB_HOST_ARCH:-$(dpkg --print-architecture)}"; }

is_cross_build() { [[ $(target_architecture) != "$(dpkg --print-architecture)" ]]; }

require_system() {
  local system architecture
  system=$(uname -s)
  [[ $system == Linux ]] || refuse "this is $system, not Linux" 'the container image'
  case $(uname -m) in
    x86_64 | aarch64) ;;
    *) refuse "the CPU is $(uname -m), not x86-64 or arm64" 'fovea-client with a server on another machine' ;;
  esac
  type apt-get dpkg >/dev/null 2>&1 || refuse 'this system has no apt'
  architecture=$(dpkg --print-architecture)
  [[ $architecture == amd64 || $architecture == arm64 ]] ||
    refuse "this system's packages are for $architecture, not amd64 or arm64" 'the container image'
  [[ $(target_architecture) =~ ^(amd64|arm64)$ ]] || refuse "DEB_HOST_ARCH is $DEB_HOST_ARCH" 'amd64 or arm64'
}

# can_satisfy [APT_OPTIONS] RELATIONS...: whether apt would, without removing anything. It needs no root.
can_satisfy() {
  apt-get satisfy --simulate --no-install-recommends --no-remove -a "$(target_architecture)" "$@" >/dev/null 2>&1
}

# With no sources, apt knows only what is installed.
are_installed() {
  can_satisfy -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=/dev/null -o Dir::Cache= "$@"
}

# why_unmet RELATION OFFERS: what its first package lacks, if anything. OFFERS has a line "NAME: VERSION" for each.
why_unmet() {
  local name=${1%%[ :]*} offered
  offered=$(sed -n "s/^$name: //p" <<<"$2" | sed -n 1p)
  if [[ -z $offered ]]; then
    echo "apt offers no $name"
  elif [[ $1 =~ \(\>=\ ([^\)]+)\) ]] && dpkg --compare-versions "$offered" lt "${BASH_REMATCH[1]}"; then
    echo "apt offers $name ${offered#*:}, and fovea needs ${BASH_REMATCH[1]#*:} or later"
  fi
}

# Refuses if apt's sources cannot meet the relations. A new machine has no lists yet, and updating them would need
# root, so this fetches its own.
require_from_sources() (
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state/lists/partial"
  chmod 755 "$state" # For the user that apt downloads as.
  options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Dir::Cache::pkgcache=pkgcache.bin)
  fetched=true
  apt-get update "${options[@]}" -o APT::Update::Error-Mode=any >/dev/null 2>&1 || fetched=false
  ! can_satisfy "${options[@]}" "$@" || return 0
  reason='the packages in scripts/packages conflict with each other or with those installed'
  offers=$(LC_ALL=C apt-cache policy "${options[@]}" "${@%%[ :]*}" 2>/dev/null |
    awk '/^[^ ]/ { name = $1 } /Candidate: [0-9]/ { print name, $2 }')
  for relation in "$@"; do
    lack=$(why_unmet "$relation" "$offers")
    # apt has the last word, since another package may stand in, or the line may be for another architecture.
    [[ -z $lack ]] || can_satisfy "${options[@]}" "$relation" || { reason=$lack && break; }
  done
  $fetched || reason="apt-get update fails, and $reason"
  refuse "$reason"
)

# install_packages LIST...: installs what is missing of those lists.
install_packages() {
  local list relation relations=()
  require_system
  if is_cross_build; then
    set -- "$@" cross
    [[ $(dpkg --print-foreign-architectures) == *"$DEB_HOST_ARCH"* ]] ||
      as_root dpkg --add-architecture "$DEB_HOST_ARCH"
  fi
  for list in "$@"; do
    while read -r relation; do relations+=("$relation"); done <"$(dirname "${BASH_SOURCE[0]}")/$list.txt"
  done
  ! are_installed "${relations[@]}" || return 0
  is_root || command -v sudo >/dev/null || refuse 'packages are missing, and installing them needs root or sudo'
  can_satisfy "${relations[@]}" || require_from_sources "${relations[@]}" || exit
  echo "Installing the missing packages of these lists in scripts/packages: $*"
  as_root true || refuse 'packages are missing, and sudo was refused'
  as_root apt-get update -qq || true # Another program's broken source need not stop this.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get satisfy -y -qq --no-install-recommends --no-remove \
    -a "$(target_architecture)" "${relations[@]}"
} >&2 </dev/null
