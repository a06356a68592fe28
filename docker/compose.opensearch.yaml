# OpenSearch and Dashboards with the proxy between them, and the sample in the index `news`.
# For a trial only: security is off, so every port is published on loopback alone.
#   docker compose -f docker/compose.opensearch.yaml up --build
name: es-cluster-opensearch

x-es-cluster: &es-cluster
  build:
    context: ..
    dockerfile: docker/Dockerfile
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  opensearch:
    image: opensearchproject/opensearch:${STACK_VERSION:-3.5.0}
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: ["data:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 5s
      retries: 60

  proxy:
    <<: *es-cluster
    command: [serve, --upstream, "http://opensearch:9200"]
    ports: ["127.0.0.1:9280:9280"]
    stop_grace_period: 30s
    depends_on:
      opensearch: {condition: service_healthy}

  sample:
    <<: *es-cluster
    command: [load, /opt/es-cluster/sample.jsonl, --upstream, "http://opensearch:9200", --index, news, --analyzer, english, --append]
    healthcheck: {disable: true}
    depends_on:
      opensearch: {condition: service_healthy}

  dashboards:
    image: opensearchproject/opensearch-dashboards:${STACK_VERSION:-3.5.0}
    environment:
      OPENSEARCH_HOSTS: '["http://proxy:9280"]'
      DISABLE_SECURITY_DASHBOARDS_PLUGIN: "true"
    ports: ["127.0.0.1:5601:5601"]
    healthcheck:
      test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:5601/api/status"]
      interval: 5s
      retries: 60
    depends_on:
      proxy: {condition: service_healthy}

  panels:
    <<: *es-cluster
    command: [kibana, install, --url, "http://dashboards:5601", --target, opensearch-dashboards, --index, news, --time-field, date]
    healthcheck: {disable: true}
    depends_on:
      dashboards: {condition: service_healthy}
      sample: {condition: service_completed_successfully}

volumes:
  data:
