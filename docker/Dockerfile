# Build from the repository's root: docker build -f docker/Dockerfile -t es-cluster .
FROM python:3.11-slim AS base
# Code compiled for a generic processor is reused on any machine of the same architecture.
ENV PATH=/opt/es-cluster/venv/bin:$PATH \
    HF_HOME=/opt/es-cluster/hub \
    NUMBA_CACHE_DIR=/opt/es-cluster/compiled \
    NUMBA_CPU_NAME=generic

FROM base AS build
COPY . /src
RUN python -m venv --without-pip /opt/es-cluster/venv \
 && pip --python /opt/es-cluster/venv/bin/python install --no-cache-dir /src \
 && find /opt/es-cluster/venv -type d -name tests -not -path "*/numpy/*" -prune -exec rm -r {} + \
 && python /src/docker/bake.py /opt/es-cluster \
 && chmod -R a+rX /opt/es-cluster \
 && chown -R 10001:0 /opt/es-cluster/compiled \
 && chmod -R g+w /opt/es-cluster/compiled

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
