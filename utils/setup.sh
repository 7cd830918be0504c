# shellcheck shell=bash
# What the scripts of this folder share. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck disable=SC2034 # for the scripts that source this
build=${BMOA_BUILD_DIR:-build}

step() {
  printf '\n== %s\n' "$*"
}

die() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# missing_packages GROUP...: those of utils/packages.txt that are not installed.
missing_packages() {
  local group packages package
  while read -r group packages; do
    [[ " $* " == *" $group "* ]] || continue
    for package in $packages; do
      dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
        echo "$package"
    done
  done <utils/packages.txt
}

# install_packages GROUP...
install_packages() {
  command -v apt-get >/dev/null || die "this script needs Debian; docs/install.md has the manual steps"
  local missing plan
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0

  step "Installing ${missing[*]}"
  if [[ "${missing[*]}" == *:arm64* ]]; then
    echo "Enabling Debian's arm64 packages, for the AArch64 runtime."
    as_root dpkg --add-architecture arm64
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  local install=(install --no-install-recommends "${missing[@]}")
  as_root "${apt[@]}" update
  plan=$("${apt[@]}" --simulate "${install[@]}") ||
    die "apt cannot install these. LLVM 22 is in bookworm-security: is that among its sources?"
  # One major's libomp replaces another's, so at a terminal apt asks before it removes anything.
  if [[ ! -t 0 || $plan != *$'\nRemv '* ]]; then
    install+=(--yes)
  fi
  as_root "${apt[@]}" "${install[@]}"
}

# build_in FOLDER [CMAKE OPTION...]
build_in() {
  step "Building in $1"
  # From the environment, these apply only to a new build tree.
  CMAKE_GENERATOR=Ninja CC=${CC:-clang-22} CXX=${CXX:-clang++-22} cmake -S . -B "$@"
  cmake --build "$1" --parallel "$(nproc)"
}

# test_in FOLDER [CTEST OPTION...]
test_in() {
  step "Testing $1"
  ctest --verbose --no-tests=error --parallel "$(nproc)" --test-dir "$@"
}
