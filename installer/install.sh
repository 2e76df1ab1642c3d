#!/bin/sh
# Downloads dsh-codex-setup, checks it and runs it with the arguments given. The release writes
# its hashes into this script, so a mirror named in DSH_CODEX_RELEASE_URL need not be trusted.
set -eu

version='@VERSION@'
release_url='@RELEASE_URL@'
checksums='@CHECKSUMS@'

fail() {
  printf 'error: %s\nhint: %s\n' "$2" "$3" >&2
  exit "$1"
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 3 --speed-limit 1 --speed-time 60 --output "$2" "$1"
  else
    wget --quiet --tries=3 --timeout=60 --output-document="$2" "$1"
  fi
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

main() {
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  cpu=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  name=dsh-codex-setup-$version-$system-$cpu
  expected=$(echo "$checksums" | awk -v name="$name" '$2 == name { print $1 }')
  [ -n "$expected" ] ||
    fail 2 "this release has no build for $system-$cpu" 'on Windows use install.ps1; elsewhere build from source'

  base=${DSH_CODEX_RELEASE_URL:-$release_url}
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 130' INT TERM
  program=$scratch/dsh-codex-setup
  echo "Downloading dsh-codex-setup $version" >&2
  download "${base%/}/$name" "$program" ||
    fail 4 "could not download $name" 'check HTTPS_PROXY, or name a mirror in DSH_CODEX_RELEASE_URL'
  [ "$(sha256 <"$program")" = "$expected" ] ||
    fail 5 "$name does not match its SHA-256" 'nothing was run; try again or use another mirror'
  chmod +x "$program"

  # Under `curl | sh` standard input is this script, so questions go to the terminal.
  if [ ! -t 0 ] && [ -t 2 ] && (: </dev/tty) 2>/dev/null; then
    "$program" "$@" </dev/tty
  else
    "$program" "$@"
  fi
}

# On the last line, so that a download cut short runs nothing.
main "$@"
