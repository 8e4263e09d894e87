# Builds what a release consists of, and keeps it with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  version:
    name: the tag is the version
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: grep --fixed-strings --line-regexp "  VERSION ${GITHUB_REF_NAME#v}" CMakeLists.txt
      - run: test "v$(jq --raw-output .version clients/node/package.json)" = "$GITHUB_REF_NAME"

  server:
    name: packages and image (${{ matrix.architecture }})
    needs: version
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    env:
      IMAGE: venn:${{ github.ref_name }}-${{ matrix.architecture }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the .deb, the tarball and its npm package
        run: |
          docker run --rm --volume "$PWD:/source" debian:bookworm /source/scripts/package
          mkdir release
          cp build/venn_*.deb build/venn-*.tar.gz build/venn-server-*.tgz release/
      - name: Run the tarball where none of its libraries is
        run: |
          docker run --rm --volume "$PWD/release:/release:ro" alpine:3 \
            sh -c 'tar xzf /release/venn-*.tar.gz && venn-*/bin/venn-server --version'
      - name: Build the image
        shell: bash
        run: |
          docker build --file docker/Dockerfile --tag "$IMAGE" .
          docker run --rm "$IMAGE" --version
          docker save "$IMAGE" | gzip >"release/${IMAGE/:/-image-}.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: venn-${{ matrix.architecture }}
          path: release/
          if-no-files-found: error

  client:
    name: npm package for ioredis
    needs: version
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    container: node:22-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: npm ci && npm pack
        working-directory: clients/node
      - uses: actions/upload-artifact@v4
        with:
          name: venn-client
          path: clients/node/venn-client-*.tgz
          if-no-files-found: error
