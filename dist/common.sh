# shellcheck shell=bash
# Sourced by dist/release and dist/verify, from the repository's root. Runs on macOS's bash 3.2 too.

version=${DSH_CODEX_BUILD_VERSION:-$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml | head -n 1)}
prefix=dsh-codex-setup-$version
app_name='Codex for DSH.app'
# Marks a test build, and holds the public halves of its keys.
test_marker=TEST-KEYS.txt

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "error: $1" >&2
  [ -z "${2:-}" ] || echo "hint: $2" >&2
  exit 1
}

require() {
  local name
  for name; do
    [ -n "${!name:-}" ] || fail "\`$name\` is not set" 'see docs/releasing.md, or pass --test-keys'
  done
}

require_real_update_keys() {
  require DSH_CODEX_UPDATE_KEYS
  [[ $DSH_CODEX_UPDATE_KEYS != *test:* ]] || fail 'DSH_CODEX_UPDATE_KEYS holds a test key'
}

# An executable built without the release's keys could never update itself.
check_embedded_keys() {
  LC_ALL=C grep -qaF -- "$DSH_CODEX_UPDATE_KEYS" "$1" ||
    fail "\`$1\` was not built with these DSH_CODEX_UPDATE_KEYS"
}

# Run in a release's folder, it lists all that SHA256SUMS covers.
files_of_release() {
  find . ! -type d ! -name SHA256SUMS | cut -c 3- | sort
}

on_mac() {
  [ "$(uname)" = Darwin ]
}

# Resolves a path that the user gave against the folder that they were in.
from_caller() {
  case $1 in
  /*) echo "$1" ;;
  *) echo "$OLDPWD/$1" ;;
  esac
}

# shellcheck source=scripts/toolchains.sh
on_mac || . scripts/toolchains.sh
