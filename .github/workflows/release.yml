# A tag such as v1.2.3 makes a draft release. Started by hand, this only builds and checks.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  DEBEMAIL: ${{ github.repository_owner }}@users.noreply.github.com

jobs:
  check:
    runs-on: ubuntu-26.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')"
      - name: The oldest Rust that we promise
        run: |
          oldest=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].rust_version')
          rustup toolchain install --profile minimal "$oldest"
          cargo "+$oldest" check --locked
      - name: Promises
        run: cargo test --locked -- promises result::tests
      - name: Licences
        run: |
          cargo install --locked cargo-deny@0.19.0
          .ci/licences
      - name: Installing from the crate, a .deb and git
        run: |
          # Ubuntu otherwise keeps ordinary users from the mount namespace in which a check is tried.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .ci/packages

  notices:
    runs-on: ubuntu-26.04
    steps:
      - uses: actions/checkout@v7
      - run: packaging/notices >THIRD-PARTY-NOTICES
      - uses: actions/upload-artifact@v7
        with:
          name: notices
          path: THIRD-PARTY-NOTICES

  build:
    needs: notices
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12's C library is old enough for the .deb to run on most systems.
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-26.04, container: "rust:1-bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-26.04-arm, container: "rust:1-bookworm" }
          # With the C runtime inside, nothing else needs installing.
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, flags: -C target-feature=+crt-static }
          - { target: aarch64-apple-darwin, runner: macos-26 }
          - { target: x86_64-apple-darwin, runner: macos-26-intel }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/ssdlab${{ contains(matrix.target, 'windows') && '.exe' || '' }}
      RUSTFLAGS: ${{ matrix.flags }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: notices
      - run: cargo build --release --locked --target "$TARGET"
      - name: Try it
        run: |
          "$BINARY" review . --only flush --set time=1s --size 64MiB --out target/review
          "$BINARY" demo --only flush --out target/demo
      - name: Make the archive
        run: |
          name=ssdlab-$("$BINARY" --version | cut -d ' ' -f 2 | tr -d '\r')-$TARGET
          packaging/gather "$BINARY" THIRD-PARTY-NOTICES "$name"
          mkdir dist
          if [[ $TARGET == *windows* ]]; then 7z a "dist/$name.zip" "$name"; else tar -czf "dist/$name.tar.gz" "$name"; fi
      - name: Make the .deb and the static binary
        if: runner.os == 'Linux'
        run: |
          apt-get update -qq
          apt-get install -y -qq dpkg-dev jq
          packaging/deb "$BINARY" dist
          static=dist/ssdlab-${TARGET%%-*}-linux-static
          packaging/static "$static" --release --target "$TARGET"
          "$static" review . --only flush --set time=1s --size 64MiB --out target/static-review
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [check, build]
    runs-on: ubuntu-26.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
      # The static binaries are bare files, so their notices stand beside them.
      - uses: actions/download-artifact@v8
        with:
          name: notices
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ssdlab* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ssdlab* SHA256SUMS THIRD-PARTY-NOTICES
