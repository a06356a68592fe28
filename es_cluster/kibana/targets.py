"""The two products that show the dashboard."""

from msgspec import Struct


class Target(Struct, frozen=True, kw_only=True):
    """The few names in which the two products differ."""

    name: str
    function_prefix: str
    hosts_setting: str
    xsrf_header: str


KIBANA = Target(name="Kibana", function_prefix="kibana", hosts_setting="elasticsearch.hosts", xsrf_header="kbn-xsrf")
OPENSEARCH_DASHBOARDS = Target(
    name="OpenSearch Dashboards",
    function_prefix="opensearchDashboards",
    hosts_setting="opensearch.hosts",
    xsrf_header="osd-xsrf",
)
TARGETS = {"kibana": KIBANA, "opensearch-dashboards": OPENSEARCH_DASHBOARDS}
