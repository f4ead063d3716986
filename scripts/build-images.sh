#!/usr/bin/env bash
# Builds the Dockerfile's three images with podman, as localhost/NAME:test.
# With no base image given, it makes one from Debian's packages and builds without a network.
set -euo pipefail
cd "$(dirname "$0")/.."
export CONTAINERS_CONF=$PWD/scripts/containers.conf

base=${1:-}
options=()
if [ -z "$base" ]; then
  base=localhost/krm-setters-base:bookworm
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  if ! podman image exists "$base"; then
    # Debian's own list of sources, where there is one, names the mirror that this machine can reach.
    sources=$(ls /etc/apt/sources.list.d/debian.sources 2>/dev/null || true)
    mmdebstrap --quiet --variant=essential --include=python3,python3-venv,libstdc++6,passwd \
      bookworm "$scratch/base.tar" $sources
    podman import --quiet --change 'ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin' "$scratch/base.tar" "$base"
  fi
  wheels=$PWD/.tools/wheels
  .venv/bin/pip download --quiet --dest "$wheels" --python-version 3.11 --only-binary :all: -r requirements.txt hatchling
  printf '[global]\nno-index = true\nfind-links = /wheels\n' >"$wheels/pip.conf"
  options=(--pull=never --network none --volume "$wheels:/wheels:ro" --volume "$wheels/pip.conf:/etc/pip.conf:ro")
fi

for target in krm-setters create-setters list-setters; do
  podman build --quiet "${options[@]}" --build-arg "BASE=$base" --target "$target" --tag "localhost/$target:test" .
done
