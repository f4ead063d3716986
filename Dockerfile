ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/krm-setters
WORKDIR /src
COPY requirements.txt ./
RUN /opt/krm-setters/bin/pip install --no-cache-dir --only-binary :all: -r requirements.txt
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY function function
RUN /opt/krm-setters/bin/pip install --no-cache-dir --no-deps . \
    && /opt/krm-setters/bin/pip check \
    && /opt/krm-setters/bin/pip uninstall --yes pip setuptools

FROM ${BASE} AS runtime
COPY --from=build /opt/krm-setters /opt/krm-setters
# The root is read-only at run time, and Python's own images ship no bytecode: without this, every run compiles.
RUN /opt/krm-setters/bin/python -m compileall -q -x '/tests?/|lib2to3' /opt/krm-setters/lib \
    "$(/opt/krm-setters/bin/python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
# These load only when a run needs them. A base that lacks a system library for one must fail now, and not then.
RUN /opt/krm-setters/bin/python -c 'import ahocorasick_rs, jsonschema_rs, re2'
ENV PATH=/opt/krm-setters/bin:$PATH
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 65534:65534
WORKDIR /pkg

# kpt passes no arguments, so each stand-in for a catalog image has its operation built in.
FROM runtime AS create-setters
ENTRYPOINT ["krm-setters", "create", "-"]

FROM runtime AS list-setters
ENTRYPOINT ["krm-setters", "list", "-"]

FROM runtime AS krm-setters
ENTRYPOINT ["krm-setters"]
