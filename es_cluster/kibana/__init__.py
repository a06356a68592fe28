"""A dashboard of Vega panels for Kibana and OpenSearch Dashboards, which ask the proxy for clusters."""
