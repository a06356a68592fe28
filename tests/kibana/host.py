"""Plays Kibana's or OpenSearch Dashboards' part around an exported dashboard: it fills in the search bar, the filters
and the time range, sends the requests that they would send, and draws the panels with real Vega in a browser page.
"""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from tests.support.http import call
from tests.support.packages import from_npm

MAX_URL = 25_000  # characters; past this, both products replace the page by an error
ALL_TIME = ("1970-01-01T00:00:00.000Z", "2100-01-01T00:00:00.000Z")
PREFIXES = {"kibana": "kibana", "opensearch-dashboards": "opensearchDashboards"}
_ID = "es-cluster-0123456789ab-dashboard"
_ADDED = {"x": 0, "y": 43, "w": 24, "h": 15}  # where a panel goes that a user adds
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


def saved_panels(ndjson):
    """An export's panels, by the last word of their ids. Vega's have a `spec`, and those on the dashboard a `grid`."""
    objects = [json.loads(line) for line in ndjson.splitlines()]
    [dashboard] = (saved for saved in objects if saved["type"] == "dashboard")
    ids = {link["name"].rpartition(":")[2]: link["id"] for link in dashboard["references"]}
    placed = {ids[panel["panelRefName"]]: panel for panel in json.loads(dashboard["attributes"]["panelsJSON"])}
    panels = {}
    for saved in objects:
        if saved["type"] in ("visualization", "search"):
            name, state = saved["id"].rpartition("-")[2], json.loads(saved["attributes"].get("visState", "{}"))
            panel = panels[name] = {"name": name, "title": saved["attributes"]["title"], "state": state}
            if place := placed.get(saved["id"]):
                panel.update(title=place["title"], grid=place["gridData"])
            if state.get("type") == "vega":
                panel["spec"] = json.loads(state["params"]["spec"])
    return panels


def panels_of(ndjson):
    return {name: panel for name, panel in saved_panels(ndjson).items() if "spec" in panel}


def editor_address(panel):
    """The URL of the page that edits a panel, which holds its whole spec."""
    return _address({"filters": [], "linked": False, "uiState": {}, "vis": panel["state"]})


def _address(state, query=""):
    clock = {"filters": [], "refreshInterval": {"pause": True, "value": 0}}
    shared = _rison(clock | {"time": {"from": ALL_TIME[0], "to": ALL_TIME[1]}})
    own = _rison(state | {"query": {"language": "kuery", "query": query}})
    encoded = (quote(text, safe="!'()*@:$,;") for text in (shared, own))
    return "https://dashboards.example.com:5601/app/dashboards#/view/{}?_g={}&_a={}".format(_ID, *encoded)


def _rison(value):
    """The notation in which the products keep their state in the URL."""
    if isinstance(value, dict):
        return "(" + ",".join(f"{_rison(key)}:{_rison(item)}" for key, item in value.items()) + ")"
    if isinstance(value, list):
        return "!(" + ",".join(map(_rison, value)) + ")"
    if isinstance(value, str) and not re.fullmatch(r"[A-Za-z_][\w./~-]*", value):
        return "'" + re.sub("(['!])", r"!\1", value) + "'"
    return {True: "!t", False: "!f"}[value] if isinstance(value, bool) else str(value)


class Host:
    def __init__(self, page, ndjson, url, *, target="kibana", vega=6, only=None):
        self.page, self.url, self.target = page, url, target
        saved = saved_panels(ndjson)
        shown = [{"grid": _ADDED} | saved[name] for name in only or saved if only or "grid" in saved[name]]
        self.panels = {panel["name"]: panel for panel in shown if "spec" in panel}
        self.own_panels = [panel for panel in shown if "spec" not in panel]
        self.kql = self.lucene = ""
        self.time = ALL_TIME
        self.theme = "light"
        self.filters = []  # (label, clause)
        self.excluded = []  # the same, for filters that were turned around
        self.replies = {}
        self.route = "_async_search" if target == "kibana" else "_search"
        files = vega_files(vega) | {name: Path(__file__).with_name(name) for name in ("host.html", "host.js")}
        page.route("**/*", lambda route: route.fulfill(path=files[urlsplit(route.request.url).path[1:]]))
        page.goto("http://localhost/host.html")  # answered by the route above

    def query(self):
        """The search bar and the filters. KQL's words do not score, and Lucene's do."""
        kql = [{"multi_match": {"type": "best_fields", "query": self.kql, "lenient": True}}] if self.kql else []
        lucene = [{"query_string": {"query": self.lucene, "analyze_wildcard": True}}] if self.lucene else []
        kept, excluded = ([clause for _, clause in filters] for filters in (self.filters, self.excluded))
        return {"must": lucene, "filter": kql + kept, "should": [], "must_not": excluded}

    def address(self):
        """The page's URL. It holds each filter's clause twice: as an object, and as JSON text to show in its menu."""
        filters = [
            {
                "$state": {"store": "appState"},
                "meta": {"alias": label, "disabled": False, "index": _ID, "key": "query", "negate": False}
                | {"type": "custom", "value": json.dumps(clause, separators=(",", ":"))},
                "query": clause,
            }
            for label, clause in self.filters + self.excluded
        ]
        described = {"description": "x" * 80, "title": "x" * 40, "viewMode": "view", "fullScreenMode": False}
        options = {"options": {"hidePanelTitles": False, "useMargins": True}, "timeRestore": False}
        return _address(described | options | {"filters": filters}, self.kql or self.lucene)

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
        drawn = list(self.own_panels)
        for name, panel in self.panels.items():
            reply, (request, *rest) = self.replies[name], panel["spec"]["data"]
            spec = panel["spec"] | {"data": [request | {"values": reply}, *rest]}
            drawn.append(panel | ({"error": reply["error"]["reason"]} if "error" in reply else {"spec": spec}))
        pills = [label for label, _ in self.filters]
        state = {"panels": drawn, "prefix": PREFIXES[self.target], "pills": pills, "theme": self.theme}
        self.page.evaluate("state => show(JSON.parse(state))", json.dumps(state))
        self.check()
        return self

    def follow(self, exclude=False):
        """Wait for a panel to change the filters, and refresh. With `exclude`, the user turns a new filter around."""
        self.page.wait_for_function("calls.length")
        self.check()
        for action, clause, *more in self.page.evaluate("calls.splice(0)"):
            self.filters = [(label, held) for label, held in self.filters if held != clause]
            if action == "AddFilter":
                _, label = more
                (self.excluded if exclude else self.filters).append((label, clause))
        assert len(self.address()) < MAX_URL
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
