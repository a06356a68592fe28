# Build from the repository's root: docker build -f docker/Dockerfile -t es-cluster .
FROM python:3.11-slim AS base
# Code compiled for a generic processor is reused on any machine of the same architecture.
# The base image has no bytecode for the standard library, so that is baked into one folder with the packages'.
ENV PATH=/opt/es-cluster/venv/bin:$PATH \
    HF_HOME=/opt/es-cluster/hub \
    NUMBA_CACHE_DIR=/opt/es-cluster/compiled \
    NUMBA_CPU_NAME=generic \
    PYTHONPYCACHEPREFIX=/opt/es-cluster/bytecode

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends binutils
COPY . /src
RUN sh /src/docker/install.sh /src /opt/es-cluster

FROM base
COPY --from=build /opt/es-cluster /opt/es-cluster
ENV ES_CLUSTER_HOST=0.0.0.0 \
    ES_CLUSTER_PORT=9280 \
    HOME=/tmp
USER 10001:0
EXPOSE 9280
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:%s/_es_cluster/health' % os.environ['ES_CLUSTER_PORT'])"]
ENTRYPOINT ["es-cluster"]
CMD ["serve"]
