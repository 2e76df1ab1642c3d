name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The suite installs Debian packages, and tests the pkg as root in a mount namespace.
    container:
      image: rust:1.95.0-bookworm
      options: --privileged --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          # The upgrade test builds the first release.
          fetch-depth: 0
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          apt-get update && apt-get install -y python3-pip python3-venv
      - run: bash .ci/run

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: rustup toolchain install --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked
      - run: scripts/prepare && cargo build --locked && node --test tests/e2e/main-job.test.mjs
      - run: dist/release --test-keys --debug && dist/verify --test-keys
      - name: Install and uninstall the pkg
        run: |
          sudo installer -pkg dist/out/*.pkg -target /
          /opt/dsh-codex-setup/dsh-codex-setup status --machine
          sudo /opt/dsh-codex-setup/dsh-codex-uninstall --users
          test ! -e /opt/dsh-codex-setup
