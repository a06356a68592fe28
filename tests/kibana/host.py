"""Plays Kibana's or OpenSearch Dashboards' part around an exported dashboard: it fills in the search bar, the filters
and the time range, sends the requests that they would send, and draws the panels with real Vega in a browser page.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from tests.support.http import call
from tests.support.packages import from_npm

ALL_TIME = ("1970-01-01T00:00:00.000Z", "2100-01-01T00:00:00.000Z")
PREFIXES = {"kibana": "kibana", "opensearch-dashboards": "opensearchDashboards"}
_COMMON = {"ignore_unavailable": "true", "preference": "1700000000000", "track_total_hits": "true"}
_ASYNC = {
    "batched_reduce_size": "64",
    "ccs_minimize_roundtrips": "true",
    "wait_for_completion_timeout": "1000ms",
    "keep_on_completion": "false",
    "keep_alive": "60000ms",
}
# Vega, the interpreter that goes with it, and the interpreter's file as a module.
_VEGA = {5: ("5.33.1", "1.2.1", "vega-interpreter.module.js"), 6: ("6.2.0", "2.2.1", "vega-interpreter.js")}


def vega_files(major):
    vega, interpreter, module = _VEGA[major]
    modules = from_npm(f"vega@{vega}", f"vega-interpreter@{interpreter}")
    return {
        "vega.js": modules / "vega/build/vega.min.js",
        "vega-interpreter.js": modules / "vega-interpreter/build" / module,
    }


def panels_of(ndjson):
    """The Vega panels that an export's dashboard holds, by the last word of their ids."""
    objects = {saved["id"]: saved for saved in map(json.loads, ndjson.splitlines())}
    [dashboard] = (saved for saved in objects.values() if saved["type"] == "dashboard")
    references = {reference["name"]: objects[reference["id"]] for reference in dashboard["references"]}
    panels = {}
    for panel in json.loads(dashboard["attributes"]["panelsJSON"]):
        saved = references[panel["panelRefName"]]
        if saved["type"] == "visualization":
            name = saved["id"].rpartition("-")[2]
            spec = json.loads(json.loads(saved["attributes"]["visState"])["params"]["spec"])
            panels[name] = {"name": name, "title": panel["title"], "grid": panel["gridData"], "spec": spec}
    return panels


class Host:
    def __init__(self, page, ndjson, url, *, target="kibana", vega=6, only=None):
        self.page, self.url, self.target = page, url, target
        self.panels = {name: panel for name, panel in panels_of(ndjson).items() if not only or name in only}
        self.kql = self.lucene = ""
        self.time = ALL_TIME
        self.theme = "light"
        self.filters = []  # (label, clause)
        self.replies = {}
        self.route = "_async_search" if target == "kibana" else "_search"
        files = vega_files(vega) | {name: Path(__file__).with_name(name) for name in ("host.html", "host.js")}
        page.route("**/*", lambda route: route.fulfill(path=files[urlsplit(route.request.url).path[1:]]))
        page.goto("http://localhost/host.html")  # answered by the route above

    def query(self):
        """The search bar and the filters. KQL's words do not score, and Lucene's do."""
        kql = [{"multi_match": {"type": "best_fields", "query": self.kql, "lenient": True}}] if self.kql else []
        lucene = [{"query_string": {"query": self.lucene, "analyze_wildcard": True}}] if self.lucene else []
        return {"must": lucene, "filter": kql + [clause for _, clause in self.filters], "should": [], "must_not": []}

    def body(self, url):
        context = self.query()
        span = {"gte": self.time[0], "lte": self.time[1], "format": "strict_date_optional_time"}
        placeholders = {f"%dashboard_context-{kind}_clause%": context[kind] for kind in ("must", "filter", "must_not")}

        def fill(value):
            if isinstance(value, list):
                return [
                    part for item in value for part in (placeholders[item] if isinstance(item, str) else [fill(item)])
                ]
            if isinstance(value, dict):
                return span if value.get("%timefilter%") else {key: fill(item) for key, item in value.items()}
            return value

        if "query" in url["body"]:
            assert not {"%context%", "%timefield%"} & set(url), "an error in both products"
            return url["body"] | {"query": fill(url["body"]["query"])}
        assert url["%context%"]
        context["must"].append({"range": {url["%timefield%"]: span}})
        return url["body"] | {"query": {"bool": context}}

    def search(self, index, body):
        params = _COMMON | (_ASYNC if self.route == "_async_search" else {})
        reply = call(self.url, "POST", f"/{quote(index)}/{self.route}?{urlencode(params)}", body).json
        if "error" in reply:
            return reply
        if self.route == "_async_search":
            assert not reply["is_running"]
            reply = reply["response"]
        reply["hits"]["total"] = reply["hits"]["total"]["value"]
        return reply

    def refresh(self):
        """Search for every panel, and draw."""

        def ask(panel):
            url = panel["spec"]["data"][0]["url"]
            return self.search(url["index"], self.body(url))

        with ThreadPoolExecutor() as pool:
            self.replies = dict(zip(self.panels, pool.map(ask, self.panels.values()), strict=True))
        return self.draw()

    def draw(self):
        """Draw `replies`. A warning or an error from Vega, which the products show over the panel, is a failure."""
        drawn = []
        for name, panel in self.panels.items():
            reply, (request, *rest) = self.replies[name], panel["spec"]["data"]
            spec = panel["spec"] | {"data": [request | {"values": reply}, *rest]}
            drawn.append(panel | ({"error": reply["error"]["reason"]} if "error" in reply else {"spec": spec}))
        pills = [label for label, _ in self.filters]
        state = {"panels": drawn, "prefix": PREFIXES[self.target], "pills": pills, "theme": self.theme}
        self.page.evaluate("state => show(JSON.parse(state))", json.dumps(state))
        self.check()
        return self

    def follow(self):
        """Wait for a panel to change the filters, and refresh."""
        self.page.wait_for_function("calls.length")
        self.check()
        for action, clause, *more in self.page.evaluate("calls.splice(0)"):
            self.filters = [(label, held) for label, held in self.filters if held != clause]
            if action == "AddFilter":
                _, label = more
                self.filters.append((label, clause))
        return self.refresh()

    def check(self):
        problems = self.page.evaluate("problems.splice(0)")
        assert not problems, problems

    def marks(self, panel, name):
        return self.page.locator(f"#{panel} g.role-mark.{name} > *")

    def texts(self, panel, name):
        """What a text mark shows, with the lines of each item joined."""
        lines = "items => items.map(item => [...item.childNodes].map(line => line.textContent).join(' '))"
        return [text for text in self.marks(panel, name).evaluate_all(lines) if text]
