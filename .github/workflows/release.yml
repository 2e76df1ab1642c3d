# A tag such as v1.2.3 ends in a draft release and in the npm packages.
# docs/releasing.md lists the secrets and variables.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  DSH_CODEX_UPDATE_KEYS: ${{ vars.DSH_CODEX_UPDATE_KEYS }}
  DSH_CODEX_RELEASE_URL: ${{ vars.DSH_CODEX_RELEASE_URL }}
  DSH_CODEX_DEFAULT_REGISTRY: ${{ vars.DSH_CODEX_DEFAULT_REGISTRY }}

defaults:
  run:
    shell: bash

jobs:
  # Dependencies' build scripts run here, so this job sees no secret.
  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      MACOSX_DEPLOYMENT_TARGET: '11.0'
      # Users need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - name: The tag is the crate's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: rustup toolchain install --profile minimal --target "$TARGET"
      - run: cargo install --locked --path . --target "$TARGET" --root built
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: built/bin/*

  package:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
      - uses: actions/download-artifact@v8
        with:
          path: built
      - run: >-
          dist/release linux windows
          --with linux-x64=built/linux-x64/dsh-codex-setup
          --with linux-arm64=built/linux-arm64/dsh-codex-setup
          --with win32-x64=built/win32-x64/dsh-codex-setup.exe
        env:
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_KEY: ${{ secrets.WINDOWS_KEY }}
          WINDOWS_KEY_PASSWORD: ${{ secrets.WINDOWS_KEY_PASSWORD }}
          WINDOWS_PKCS11_MODULE: ${{ vars.WINDOWS_PKCS11_MODULE }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
      - uses: actions/upload-artifact@v7
        with:
          name: packaged
          path: dist/out

  try-msi:
    needs: package
    runs-on: windows-2025
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packaged
      - shell: pwsh
        run: |
          foreach ($file in Get-Item *.exe, *.msi) {
            if ((Get-AuthenticodeSignature $file).Status -ne 'Valid') { throw "$file is not validly signed" }
          }
          $msi = (Get-Item *.msi).FullName
          $exe = "$env:ProgramFiles\dsh-codex-setup\dsh-codex-setup.exe"
          if ((Start-Process msiexec "/i `"$msi`" /qn UPDATE_MODE=off" -Wait -PassThru).ExitCode) { throw 'install failed' }
          & $exe status --machine
          if ($LASTEXITCODE) { throw 'status failed' }
          if ((Start-Process msiexec "/x `"$msi`" /qn" -Wait -PassThru).ExitCode) { throw 'uninstall failed' }
          if (Test-Path $exe) { throw 'the executable was left behind' }

  # Only a Mac can check every signature, so the release is finished on one.
  finish:
    needs: try-msi
    runs-on: macos-15
    environment: release
    timeout-minutes: 150
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: brew install osslsigncode msitools
      - uses: actions/download-artifact@v8
        with:
          pattern: darwin-*
          path: built
      - uses: actions/download-artifact@v8
        with:
          name: packaged
          path: dist/out
      - run: >-
          dist/release macos npm index
          --with darwin-arm64=built/darwin-arm64/dsh-codex-setup
          --with darwin-x64=built/darwin-x64/dsh-codex-setup
        env:
          MACOS_CERTIFICATES: ${{ secrets.MACOS_CERTIFICATES }}
          MACOS_CERTIFICATES_PASSWORD: ${{ secrets.MACOS_CERTIFICATES_PASSWORD }}
          APPLE_API_KEY: ${{ secrets.APPLE_API_KEY }}
          APPLE_API_KEY_ID: ${{ secrets.APPLE_API_KEY_ID }}
          APPLE_API_ISSUER: ${{ secrets.APPLE_API_ISSUER }}
          DSH_CODEX_UPDATE_PRIVATE_KEY: ${{ secrets.DSH_CODEX_UPDATE_PRIVATE_KEY }}
      - run: dist/verify
        env:
          MACOS_TEAM_ID: ${{ vars.MACOS_TEAM_ID }}
          WINDOWS_PUBLISHER: ${{ vars.WINDOWS_PUBLISHER }}
          WINDOWS_ROOT_CERTIFICATES: ${{ vars.WINDOWS_ROOT_CERTIFICATES }}
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - run: find dist/out -type f -exec gh release upload "$GITHUB_REF_NAME" {} +
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@v7
        with:
          name: npm
          path: dist/out/npm

  # The registry trusts this workflow by its identity, so there is no token to keep.
  npm:
    needs: finish
    runs-on: ubuntu-24.04
    environment: npm
    timeout-minutes: 15
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: npm
      - name: Publish the executables, then the plugin that names them
        run: |
          version=${GITHUB_REF_NAME#v}
          case $version in *-*) tag=next ;; *) tag=latest ;; esac
          for package in ./dsh-codex-setup-{darwin,linux,win32}-*.tgz "./dsh-codex-setup-$version.tgz"; do
            npm publish "$package" --access public --tag "$tag"
          done
