name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.stages }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        stages:
          - format layers python shell examples tidy
          - test clients other_tools benchmarks
          - sanitize fuzz
    container:
      # Debian 12, with a Node.js that is new enough for the examples' linter.
      image: node:22-bookworm
      # Some tests make network namespaces.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run ${{ matrix.stages }}

  aarch64:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: debian:bookworm
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-aarch64

  packaging:
    name: packages (${{ matrix.architecture }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    steps:
      - uses: actions/checkout@v4
      # As root, because the tests hand folders to the image's user.
      - run: sudo scripts/test-packaging
      - run: for file in docker/compose*.yaml; do docker compose --file "$file" config --quiet; done
