name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    name: ${{ matrix.elasticsearch && format('Elasticsearch {0}', matrix.elasticsearch) || 'OpenSearch and minimal Elasticsearch' }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        elasticsearch: ["", "8.19.5", "9.1.5"] # full distributions; with none, the suite starts its own servers
    services:
      elasticsearch:
        image: ${{ matrix.elasticsearch && format('elasticsearch:{0}', matrix.elasticsearch) || '' }}
        env:
          discovery.type: single-node
          xpack.security.enabled: "false"
          cluster.routing.allocation.disk.threshold_enabled: "false"
          ES_JAVA_OPTS: -Xms1g -Xmx1g
        ports: ["9200:9200"]
        options: >-
          --health-cmd "curl -fsS http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"
          --health-interval 5s
          --health-retries 60
    env:
      ES_CLUSTER_TEST_UPSTREAM: ${{ matrix.elasticsearch && 'http://127.0.0.1:9200' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build -f docker/Dockerfile -t es-cluster .
      - name: Cluster the sample with no network, and compile nothing
        shell: bash
        run: |
          docker run --rm --network none --env NUMBA_DEBUG_CACHE=1 es-cluster \
            search mercury --file /opt/es-cluster/sample.jsonl 2>&1 | tee log
          test "$(grep -c 'data saved\|^warning' log)" = 0
