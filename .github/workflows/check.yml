# Lints and tests each pull request. The tests that need root, a browser or a guest are left to .ci/run.
name: check

on:
  pull_request:
  # Pull requests start from the cache that this leaves.
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  lint:
    runs-on: ubuntu-26.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- --deny warnings
      - name: The library without the command
        run: cargo clippy --locked --package ssdlab --no-default-features -- --deny warnings
      - name: The scripts
        run: git grep -lE '^#!.*(/| )(ba)?sh$' -- .ci packaging fuzz | xargs shellcheck

  test:
    runs-on: ubuntu-26.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked

  # Code for these systems is not compiled on Linux.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo check --locked --all-targets
