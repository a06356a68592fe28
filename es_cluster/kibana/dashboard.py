"""What a dashboard is made for: an index, a product, and the options that its panels send."""

from typing import Any

from msgspec import Struct

from es_cluster.kibana.targets import KIBANA, Target
from es_cluster.options import OptionError, SearchClusterOptions, parse
from es_cluster.search.wire import Json

# A dashboard is exported without sight of the index. When no time field is named, these are tried in this order.
USUAL_TIME_FIELDS = ("@timestamp", "date")


class Dashboard(Struct, frozen=True, kw_only=True):
    index: str
    target: Target = KIBANA
    time_field: str | None = None
    title_field: str = "title"
    topic_field: str | None = None  # a keyword field of topic labels, or `_topic`, for the chart of topics over time
    column: str | None = None  # of the document table, in an index that lacks the title field
    has_events: bool = True  # false for log lines
    options: Json = {}  # of `ext.clustering`
    expansion: Json = {}  # of `ext.expansion`

    def __post_init__(self) -> None:
        if not self.index.strip():
            raise OptionError("the index must have a name")
        if "method" in self.options or "mode" in self.expansion:
            raise OptionError("options [method] and [mode] cannot be set, as they are each panel's own")
        if "topic_set" in self.options:
            raise OptionError("option [topic_set] is too large for a panel; name the file in a rule of the proxy")
        parse(SearchClusterOptions, self.options | {"method": "events"})  # which has the narrower limits

    def clustering(self, **panel_options: Any) -> Json:
        """`ext.clustering` for one panel. Its hits are only examples, for tiles and tooltips.

        A click puts a filter into the page's URL, which both products limit, so the filters are packed.
        """
        dated = {"date_field": self.time_field} if self.time_field else {}
        shared = {name: value for name, value in self.options.items() if name != "baseline"}
        examples = {"hits_per_cluster": 3, "hit_fields": [self.title_field], "excerpts": 120}
        return {**dated, **shared, **examples, "counts": True, "packed": True, **panel_options}

    def request(self, body: Json) -> Json:
        """A Vega data URL: `body` under the search bar, the filters and the time picker."""
        body = {"size": 0, **body}
        if self.time_field:
            return {"index": self.index, "%context%": True, "%timefield%": self.time_field, "body": body}
        query = {kind: [f"%dashboard_context-{kind}_clause%"] for kind in ("must", "filter", "must_not")}
        return {
            "index": self.index,
            "body": body | {"query": {"bool": query | {"filter": [*query["filter"], _in_time(*USUAL_TIME_FIELDS)]}}},
        }


def _in_time(field: str, *others: str) -> Json:
    """A document is judged by the first of the fields that it has, and passes if it has none."""
    otherwise = {"must_not": [{"exists": {"field": field}}], "filter": [_in_time(*others)] if others else []}
    either = [{"range": {field: {"%timefilter%": True}}}, {"bool": otherwise}]
    return {"bool": {"should": either, "minimum_should_match": 1}}
