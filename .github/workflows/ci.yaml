name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install kpt
        run: go install github.com/GoogleContainerTools/kpt@v1.0.0-beta.56
      - name: Run every check
        run: sudo env "PATH=$PATH" BASE=python:3.13-slim bash .ci/run

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: check
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build the wheel
        run: pipx run build --wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build the images for two architectures
        run: |
          for target in krm-setters create-setters list-setters; do
            docker buildx build --platform linux/amd64,linux/arm64 --target "$target" \
              --tag "$target:$GITHUB_REF_NAME" --output "type=oci,dest=$RUNNER_TEMP/$target.tar" .
          done
      - uses: actions/upload-artifact@v4
        with:
          name: images
          path: ${{ runner.temp }}/*-setters.tar
