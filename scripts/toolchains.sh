# shellcheck shell=bash
# Sourced by scripts that build or run Windows and macOS programs on Debian. Each function fetches
# what it needs once, into .cache/cross or through apt.

mkdir -p .cache/cross
cross=$(cd .cache/cross && pwd -P)
windows_target=x86_64-pc-windows-gnu
macos_target=aarch64-apple-darwin
wine_packages=(mmdebstrap gcc-mingw-w64-x86-64-win32 iproute2 xvfb)

need_debian_packages() {
  local package missing=() sudo=()
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y -o DPkg::Lock::Timeout=600 --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda FOLDER ARGUMENT...: creates that environment, again whenever the arguments change.
need_conda() {
  local prefix=$cross/$1
  shift
  [ "$(cat "$prefix/.created" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
  echo "$*" >"$prefix/.created"
}

need_linters() {
  need_conda linters cargo-deny=0.19.0 actionlint=1.7.12 shellcheck
  PATH=$PATH:$cross/linters/bin
}

# Debian's msitools lacks the tables that the MSI uses.
need_packaging_tools() {
  need_debian_packages osslsigncode cpio libarchive-tools
  need_conda msitools msitools=0.106
  PATH=$PATH:$cross/msitools/bin
}

need_rust_source() {
  need_conda rust-src --no-deps "rust-src=$(rustc --version | cut -d ' ' -f 2)"
  library=$cross/rust-src/lib/rustlib/src/rust/library
  # The shared form of std is not needed, and would need the target's linker.
  if grep -q '^crate-type = .*dylib' "$library/std/Cargo.toml"; then
    sed -i 's/^crate-type = .*/crate-type = ["rlib"]/' "$library/std/Cargo.toml"
  fi
}

# need_std TARGET build|check: sets `std_flags` to the rustc flags that find TARGET's standard
# library. Where rustup has not installed one, it is compiled from source, without optimisation.
need_std() {
  local target=$1 mode=$2 version sysroot library libdir object
  std_flags=()
  [ ! -d "$(rustc --print target-libdir --target "$target")" ] || return 0
  version=$(rustc --version | cut -d ' ' -f 2)
  sysroot=$cross/sysroot-$version-$mode
  libdir=$sysroot/lib/rustlib/$target/lib
  std_flags=("--sysroot=$sysroot")
  [ ! -d "$libdir" ] || return 0

  need_rust_source
  rm -rf "$libdir.new"
  mkdir -p "$libdir.new"
  RUSTC_BOOTSTRAP=1 CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_DEV_STRIP=none \
    RUSTFLAGS='-Zforce-unstable-if-unmarked --cap-lints=allow' \
    cargo "$mode" --quiet --manifest-path "$library/sysroot/Cargo.toml" --features backtrace \
    --target "$target" --target-dir "$libdir.build"
  cp "$libdir.build/$target"/debug/deps/*."$([ "$mode" = build ] && echo rlib || echo rmeta)" "$libdir.new"
  if [ "$target" = "$windows_target" ]; then
    for object in rsbegin rsend; do
      RUSTC_BOOTSTRAP=1 rustc --target "$target" --emit=obj -o "$libdir.new/$object.o" "$library/rtstartup/$object.rs"
    done
  fi
  mv "$libdir.new" "$libdir"
  rm -rf "$libdir.build"
}

# with_rustflags FLAG... -- COMMAND...: the encoded form keeps a path with spaces in one piece.
with_rustflags() {
  local encoded=
  while [ "$1" != -- ]; do
    encoded+=${encoded:+$'\x1f'}$1
    shift
  done
  shift
  CARGO_ENCODED_RUSTFLAGS=$encoded "$@"
}

# cargo_for_windows VERB ARGUMENT...
cargo_for_windows() {
  need_debian_packages gcc-mingw-w64-x86-64-win32
  need_std "$windows_target" build
  with_rustflags "${std_flags[@]}" -- cargo "$1" --locked --target "$windows_target" "${@:2}"
}

# Nothing is linked, so the C sources of dependencies, which need Apple's SDK, are not compiled.
clippy_for_macos() {
  need_std "$macos_target" check
  CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true with_rustflags "${std_flags[@]}" -- \
    cargo clippy --locked --target "$macos_target" "$@"
}

# Links against empty stand-ins for Apple's frameworks, so their symbols go unchecked.
build_for_macos() {
  local stubs=$cross/apple-stubs name
  need_std "$macos_target" build
  if [ ! -x "$cross/zig/bin/cargo-zigbuild" ]; then
    python3 -m venv "$cross/zig"
    "$cross/zig/bin/pip" install --quiet ziglang==0.17.1 cargo-zigbuild==0.24.1
  fi
  for name in AppKit CoreFoundation Foundation Security SystemConfiguration; do
    write_apple_stub "$stubs/$name.framework/$name.tbd" "/System/Library/Frameworks/$name.framework/$name"
  done
  write_apple_stub "$stubs/libobjc.tbd" /usr/lib/libobjc.A.dylib
  PATH=$cross/zig/bin:$PATH with_rustflags "${std_flags[@]}" "-Lframework=$stubs" "-Lnative=$stubs" \
    -Clink-arg=-Wl,-undefined,dynamic_lookup -Cstrip=none -- cargo zigbuild --locked --target "$macos_target" "$@"
}

write_apple_stub() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [ arm64-macos ]' "install-name: '$2'" ... >"$1"
}

# Runs a command in a network of its own that has only loopback.
on_loopback_only() {
  local user=()
  [ "$(id -u)" = 0 ] || user=(--map-root-user)
  # Debian's Wine has no preloader. Now and then a randomly placed heap lands on an address that
  # Windows programs need, and the process fails to start.
  setarch --addr-no-randomize unshare "${user[@]}" --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# DSH 0.2 needs Wine 10, which is in Debian 13. It is unpacked into a folder, and each of its
# commands gets a wrapper that sees that folder's `usr` as its own.
need_wine_programs() {
  local system=$cross/debian-13 mirror name
  PATH=$system/wrappers:$PATH
  [ ! -d "$system/wrappers" ] || return 0
  need_debian_packages "${wine_packages[@]}"
  rm -rf "$system"
  apt-get update -qq
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  mmdebstrap --quiet --variant=essential --include=wine,wine64,fonts-wqy-microhei \
    trixie "$system" "deb $mirror trixie main"
  mkdir "$system/wrappers.new"
  for name in wine wineserver; do
    cat >"$system/wrappers.new/$name" <<SH
#!/bin/sh
exec unshare --mount sh -c 'mount --bind "\$0" /usr && exec "\$@"' "\${0%/*}/../usr" /usr/bin/$name-stable "\$@"
SH
  done
  chmod +x "$system"/wrappers.new/*
  mv "$system/wrappers.new" "$system/wrappers"
}

# Makes the Wine prefix that tests copy, and fetches Node for Windows.
need_wine() {
  need_wine_programs
  need_conda node --platform win-64 --no-deps nodejs=22.22.2
  export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe='
  [ ! -d "$cross/prefix" ] || return 0
  rm -rf "$cross/prefix.new"
  WINEPREFIX=$cross/prefix.new on_loopback_only timeout 600 \
    sh -c 'wine wineboot --init && wine winecfg -v win10 && wineserver --wait'
  # Wine links folders such as Documents to the real home.
  find "$cross/prefix.new/drive_c/users" -type l -delete -exec mkdir {} +
  mv "$cross/prefix.new" "$cross/prefix"
}
