PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
TOOLS := $(CURDIR)/.tools
export PATH := $(BIN):$(TOOLS)/conda/bin:$(PATH)

.PHONY: demo test lint test-image test-cluster fuzz bench tools

$(BIN)/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@

# Renders a copy of the demo package, and shows what changed.
demo: $(BIN)/.installed
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R testdata/demo "$$copy/shop" && cd "$$copy" && set -x \
	&& krm-setters set shop env=prod replicas=5 version=1.10 gateways+=mesh/internal \
	&& krm-setters list shop && krm-setters check shop

test: $(BIN)/.installed
	$(BIN)/pytest

lint: $(BIN)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs podman. Give BASE=IMAGE to build on that; otherwise a Debian base is made here, with no registry.
test-image: $(BIN)/.installed
	scripts/build-images.sh $(BASE)
	CONTAINERS_CONF=$(CURDIR)/scripts/containers.conf $(BIN)/pytest -m image

test-cluster: $(BIN)/.installed tools
	$(BIN)/pytest -m cluster

fuzz: $(BIN)/.installed
	FUZZ=$(or $(FUZZ),10000) $(BIN)/pytest tests/properties

# ARGS go to the script, as in: make bench ARGS='stdin --peer "yq -P ." --repeats 3'
bench: $(BIN)/.installed
	@if command -v micromamba >/dev/null; then $(MAKE) --silent tools; fi
	$(BIN)/python -m compileall -q function
	CONTAINERS_CONF=$(CURDIR)/scripts/containers.conf $(BIN)/python -m benchmarks.run $(ARGS)

# The real programs that tests and benchmarks run against. Needs micromamba.
tools: $(TOOLS)/conda/bin/kube-apiserver

$(TOOLS)/conda/bin/kube-apiserver:
	micromamba create --yes --quiet --prefix $(TOOLS)/conda --channel conda-forge \
		go-yq kustomize kubernetes-server kubernetes-client etcd actionlint
