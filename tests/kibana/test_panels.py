"""Exported panels, drawn by real Vega in Chromium from what the real proxy answers."""

import json
import random

import pytest

from es_cluster.files import SAMPLE
from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import ndjson, saved_objects
from es_cluster.kibana.targets import TARGETS
from tests.kibana.host import MAX_URL, Host
from tests.support.http import ok

STORIES = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
READERS = ("topics", "events", "graph", "terms")
ALL = (*READERS, "context", "changes")
THIS_WEEK = ("2026-03-08T00:00:00.000Z", "2026-03-14T23:59:59.999Z")
# Each product's functions and route, and each Vega, are in one of these.
products = pytest.mark.parametrize("product", [("kibana", 6), ("opensearch-dashboards", 5)], ids=str)


@pytest.fixture(scope="module")
def news(module_make_index):
    return module_make_index(STORIES)


@pytest.fixture
def open_dashboard(page, proxy, news):
    def open_(*only, product=("kibana", 6), url=proxy, index=news, **fields):
        target, vega = product
        export = ndjson(saved_objects(Dashboard(index=index, target=TARGETS[target], **fields)))
        return Host(page, export, url, target=target, vega=vega, only=only)

    return open_


def answer(host, panel="topics"):
    [value] = host.replies[panel]["ext"].values()
    return value


def count(opensearch, index, query):
    return ok(opensearch, "POST", f"/{index}/_count", {"query": query})["count"]


def tile(host, cluster):
    labels = host.marks("topics", "tile").evaluate_all("tiles => tiles.map(tile => tile.__data__.datum.label)")
    return host.marks("topics", "tile").nth(labels.index(cluster["label"]))


def largest(host, panel="topics"):
    return max(answer(host, panel)["clusters"], key=lambda cluster: cluster["estimated_total"])


def shown(host, panel, mark="amount"):
    """The text of a mark, by the label of its cluster."""
    pairs = "all => all.map(text => [text.__data__.datum.label, text.textContent])"
    return dict(host.marks(panel, mark).evaluate_all(pairs))


def found(host, index):
    """What another panel, such as the document table, would count."""
    url = next(iter(host.panels.values()))["spec"]["data"][0]["url"]
    return host.search(index, {"size": 0, "query": host.body(url)["query"]})["hits"]["total"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("vega", [5, 6])
def test_every_panel_draws_its_answer(open_dashboard, opensearch, news, target, vega):
    host = open_dashboard(*READERS, "context", product=(target, vega), time_field="date")
    host.kql = "jaguar"
    host.refresh()
    total = count(opensearch, news, {"bool": host.query()})
    assert not [sentence for name in host.panels for sentence in host.texts(name, "sentence")]
    for name in READERS:
        assert host.texts(name, "footer")[0].startswith("Read ")
        assert f" of {total} matches" in host.texts(name, "footer")[0]

    topics = answer(host)["clusters"]
    boxes = [tile(host, cluster).bounding_box() for cluster in topics]
    areas = [(box["width"] + 3) * (box["height"] + 3) for box in boxes]
    shares = [cluster["size"] / sum(cluster["size"] for cluster in topics) for cluster in topics]
    assert len(topics) > 1 and [area / sum(areas) for area in areas] == pytest.approx(shares, abs=0.01)
    assert largest(host)["label"] in host.texts("topics", "label")
    assert largest(host)["hits"][0]["_source"]["title"][:12] in " ".join(host.texts("topics", "example"))

    events = answer(host, "events")["clusters"]
    assert events and host.marks("events", "row").count() == len(events)
    assert host.marks("events", "stage").count() == sum(len(event["stages"]) for event in events)

    nodes = {node["term"] for node in answer(host, "graph")["graph"]["nodes"]}
    assert len(nodes & set(host.texts("graph", "term"))) > 4 and host.marks("graph", "edge").count()
    assert host.texts("terms", "label")[:3] == [term["term"] for term in answer(host, "terms")["terms"][:3]]


@pytest.mark.parametrize("time_field", ["date", None])
def test_panels_follow_the_search_bar_the_filters_and_the_time(open_dashboard, opensearch, news, time_field):
    host = open_dashboard("topics", time_field=time_field)
    host.lucene, host.filters = (
        "jaguar OR storm",
        [("no sport", {"bool": {"must_not": {"match": {"section": "sport"}}}})],
    )
    host.time = ("2026-03-05T00:00:00.000Z", "2026-03-25T00:00:00.000Z")
    timeless = {"bool": host.query()}
    span = {"range": {"date": {"gte": host.time[0], "lte": host.time[1]}}}
    total = count(opensearch, news, {"bool": {"filter": [timeless, span]}})
    assert 1 < total < count(opensearch, news, timeless)
    assert host.refresh().texts("topics", "footer")[0].startswith(f"Read {total} of {total} matches")


def test_without_a_time_field_a_document_is_judged_by_the_date_that_it_has(open_dashboard, make_index):
    inside, outside = "2026-03-10T00:00:00Z", "2020-01-01T00:00:00Z"
    kept = [{"@timestamp": inside, "date": outside}, {"date": inside}, {}]
    dropped = [{"@timestamp": outside, "date": inside}, {"date": outside}]
    index = make_index({"text": "The ferry left the harbour late."} | dates for dates in kept + dropped)
    host = open_dashboard("topics", index=index)
    host.time = ("2026-03-01T00:00:00.000Z", "2026-04-01T00:00:00.000Z")
    url = host.panels["topics"]["spec"]["data"][0]["url"]
    hits = host.search(index, {"query": host.body(url)["query"]} | {"stats": ["es_cluster.status"]})["hits"]["hits"]
    assert sorted(hit["_id"] for hit in hits) == ["0", "1", "2"]


@products
@pytest.mark.parametrize(
    ("lucene", "window", "read"),
    [("", None, f"{len(STORIES)} of"), ("", 80, "a random 80 of"), ("the OR jaguar", 60, "the top 60 of")],
)
def test_a_tile_shows_what_its_click_finds(open_dashboard, news, product, lucene, window, read):
    host = open_dashboard("topics", product=product, options={"window": window})
    host.lucene = lucene
    assert host.refresh().texts("topics", "footer")[0].startswith(f"Read {read}")
    chosen, total = largest(host), answer(host)["total"]
    number = shown(host, "topics")[chosen["label"]]
    if window:
        assert any(cluster["estimated_total"] > cluster["size"] for cluster in answer(host)["clusters"])
    tile(host, chosen).click()
    assert [label for label, _ in host.follow().filters] == [chosen["label"]]
    assert int(number) == found(host, news) == answer(host)["total"] < total


@pytest.mark.parametrize(("panel", "mark"), [("events", "stage"), ("graph", "node")])
def test_a_click_in_the_other_panels_finds_their_cluster(open_dashboard, news, panel, mark):
    host = open_dashboard(panel, options={"window": 120}).refresh()
    clusters, numbers = answer(host, panel)["clusters"], shown(host, panel)
    host.marks(panel, mark).last.click()
    host.follow()
    [chosen] = (cluster for cluster in clusters if [(cluster["label"], cluster["packed_filter"])] == host.filters)
    assert found(host, news) == chosen["estimated_total"]
    assert panel == "graph" or numbers[chosen["label"]] == str(chosen["estimated_total"])


def test_a_number_that_was_not_counted_says_so(open_dashboard):
    host = open_dashboard("topics", options={"window": 80}).refresh()
    chosen = largest(host)
    answer(host)["exact_counts"], chosen["estimated_total"] = False, 123_456
    assert shown(host.draw(), "topics")[chosen["label"]] == "≈ 120,000"
    del answer(host)["exact_counts"], answer(host)["rest"]  # as when counting fails
    for cluster in answer(host)["clusters"]:
        del cluster["estimated_total"]
    chosen["size"] = 40
    assert shown(host.draw(), "topics")[chosen["label"]] == "≥ 40"


@pytest.mark.parametrize("window", [400, 2000], ids=["rules", "exact"])
def test_ten_clicks_fit_in_the_url_and_outlast_new_documents(open_dashboard, opensearch, make_index, window):
    chance = random.Random(0)  # long random ids do not compress
    copies = [story | {"_id": chance.randbytes(16).hex()} for story in STORIES * 5]
    index = make_index(copies)
    host = open_dashboard("topics", index=index, options={"window": window, "granularity": "fine"}).refresh()
    assert (answer(host)["window"] == len(copies)) == (window == 2000)
    for _ in range(10):
        chosen, total = largest(host), answer(host)["total"]
        tile(host, chosen).click()
        assert answer(host.follow(exclude=True))["total"] == total - chosen.get("short", chosen)["estimated_total"]
    assert len(host.excluded) == 10 and len(host.address()) < MAX_URL

    left = answer(host)["total"]
    ok(opensearch, "POST", f"/{index}/_doc?refresh=true", {"title": "Zeppelin", "text": "Zeppelin moored."})
    assert answer(host.refresh())["total"] == left + 1


def test_a_filter_with_too_many_exceptions_is_cut_short_and_counted_again(open_dashboard, make_index):
    """A third of these documents have their text in a field that is not searchable, so every rule misses them."""
    chance = random.Random(0)
    stories = [story for story in STORIES if "jaguar" in story["text"].lower()] * 10
    documents = [
        {"_id": chance.randbytes(64).hex(), ("text" if number % 3 else "note"): story["text"]}
        for number, story in enumerate(stories)
    ]
    index = make_index(documents, {"dynamic": False, "properties": {"text": {"type": "text"}}})
    host = open_dashboard("topics", index=index, options={"fields": ["text", "note"], "granularity": "coarse"})
    chosen = largest(host.refresh())
    number = shown(host, "topics")[chosen["label"]]
    tile(host, chosen).click()
    assert int(number) == found(host.follow(), index) != chosen["estimated_total"]
    assert len(host.address()) < MAX_URL / 8 < len(json.dumps(chosen["packed_filter"])) * 2


@pytest.fixture(scope="module")
def two_weeks(module_make_index):
    """Every story in each week, and in the second a new subject too."""
    weeks = [story | {"date": day} for day in ("2026-03-03", "2026-03-10") for story in STORIES]
    faults = ["will not start", "shows a blank screen", "freezes", "is very slow", "crashes"]
    burst = [
        {"title": f"Zeppelin booking app {fault}", "text": f"Since the update the zeppelin booking app {fault}."}
        | {"date": "2026-03-12"}
        for fault in faults * 8
    ]
    return module_make_index(weeks + burst)


@products
def test_what_changed_follows_the_time_picker(open_dashboard, two_weeks, product):
    host = open_dashboard("changes", product=product, index=two_weeks, time_field="date")
    host.time = THIS_WEEK
    host.refresh()
    assert host.texts("changes", "footer") == [
        f"Against {len(STORIES)} matches from 1 Mar 2026 00:00 to 8 Mar 2026 00:00"
    ]
    assert host.texts("changes", "change")[0] in ("new", "growing") and "steady" not in host.texts("changes", "change")
    before, now = host.texts("changes", "amount")[0].split(" → ")
    host.marks("changes", "row").first.click()
    assert int(before) < int(now) == found(host.follow(), two_weeks)

    host.filters, host.time = [], ("2026-03-04T00:00:00.000Z", "2026-03-10T23:59:59.999Z")
    assert host.refresh().texts("changes", "sentence") == ["No topic changed by more than chance."]
    host.time = ("2026-03-01T00:00:00.000Z", "2026-04-01T00:00:00.000Z")
    assert "Choose a shorter time range" in host.refresh().texts("changes", "sentence")[0]
    assert not host.marks("changes", "row").count()


def test_hits_without_a_title_are_shown_by_their_text(open_dashboard, make_index):
    index = make_index({"text": story["text"]} for story in STORIES if "jaguar" in story["text"].lower())
    host = open_dashboard("topics", index=index).refresh()
    assert largest(host)["hits"][0]["text"][:12] in " ".join(host.texts("topics", "example"))
    assert not host.texts("topics", "warning")


@products
def test_the_context_box_is_in_sight(open_dashboard, page, product):
    def in_sight():
        frame = page.locator("#context .vis").bounding_box()
        boxes = [part.bounding_box() for part in (page.get_by_label("Regroup by"), host.marks("context", "footer"))]
        return all(frame["y"] <= box["y"] <= frame["y"] + frame["height"] - box["height"] for box in boxes)

    host = open_dashboard("context", product=product).refresh()
    assert in_sight()
    del host.panels["context"]["spec"]["autosize"]  # which hides the box in OpenSearch Dashboards, and must do so here
    host.draw()
    assert not in_sight()


def test_a_click_on_a_term_keeps_the_hits_that_hold_it(open_dashboard, opensearch, news):
    host = open_dashboard("terms")
    host.lucene = "jaguar"
    before = answer(host.refresh(), "terms")
    host.marks("terms", "term").first.click()
    [(label, _)] = host.follow().filters
    assert label == before["terms"][0]["term"]
    assert 0 < count(opensearch, news, {"bool": host.query()}) < before["original_total"]


@products
def test_the_context_is_set_replaced_and_cleared(open_dashboard, page, product):
    host = open_dashboard("topics", "context", product=product, options={"context": "harbour"}).refresh()
    assert answer(host)["context"] == "harbour" and host.texts("context", "label") == ["Regroup"]
    box = page.get_by_label("Regroup by")

    box.fill(" Solmara ")
    box.press("Enter")
    assert host.follow().filters == [("Context: Solmara", {"bool": {"_name": "es_cluster.context:Solmara"}})]
    assert (answer(host)["context"], answer(host)["total"], box.input_value()) == ("Solmara", len(STORIES), "Solmara")

    awkward = """O'Neill  "quay" <b>\\"""
    box.fill(awkward)
    host.marks("context", "button").first.click()
    assert [label for label, _ in host.follow().filters] == [f"Context: {awkward}"]

    host.marks("context", "button").last.click()
    assert not host.follow().filters
    assert (answer(host)["context"], box.input_value()) == ("harbour", "")


def test_colours_follow_labels_whatever_their_order(open_dashboard):
    def colours():
        return dict(
            host.marks("topics", "tile").evaluate_all("all => all.map(({__data__: at}) => [at.datum.label, at.fill])")
        )

    host = open_dashboard("topics").refresh()
    before = colours()
    clusters = answer(host)["clusters"]
    clusters[:] = [cluster | {"id": str(id), "estimated_total": id + 1} for id, cluster in enumerate(clusters[:0:-1])]
    host.draw()
    assert colours().items() < before.items() and len(set(before.values())) > 3


def test_a_tooltip_lists_hits_and_text_stays_text(open_dashboard, page):
    host = open_dashboard("topics").refresh()
    chosen = largest(host)
    chosen["label"] = "<img src=x> $1 {a}"
    tile(host.draw(), chosen).hover()
    tooltip = page.wait_for_function("window.tooltip").json_value()
    assert tooltip["title"] == chosen["label"] and tooltip["Hit 1"] == chosen["hits"][0]["_source"]["title"]
    assert tooltip["Matches"] == str(chosen["size"])
    assert chosen["label"] in host.texts("topics", "label") and not page.locator("img").count()


def test_a_label_without_spaces_is_wrapped(open_dashboard):
    host = open_dashboard("topics").refresh()
    largest(host)["label"] = "港" * 60
    lines = host.draw().marks("topics", "label").locator("tspan", has_text="港").all_text_contents()
    assert len(lines) > 1
    largest(host)["label"] = "port" * 15
    assert len(host.draw().marks("topics", "label").get_by_text("port").all_text_contents()) <= 1


def test_a_tile_says_nothing_twice(open_dashboard):
    host = open_dashboard("topics").refresh()
    answer(host)["clusters"] = [
        largest(host)
        | {"label": "Green tea", "terms": [{"term": term} for term in ("tea", "kettle", "green", "cup")]}
        | {"hits": [{"_source": {"title": title}} for title in ("One", "One", "Two")]}
    ]
    assert host.draw().texts("topics", "terms") == ["kettle, cup"]
    assert host.texts("topics", "example") == ["• One", "• Two"]


@products
def test_no_matches_is_a_sentence(open_dashboard, product):
    host = open_dashboard(*READERS, product=product)
    host.kql = "zeppelin"
    host.refresh()
    for name in READERS:
        assert host.texts(name, "sentence") == ["Nothing matches the search, the filters and the time range."]


def test_too_little_to_draw_is_a_sentence(open_dashboard, make_index):
    host = open_dashboard(*READERS, index=make_index([{"text": "The ferry left the harbour late."}])).refresh()
    said = {name: host.texts(name, "sentence")[0] for name in READERS}
    assert "no topics" in said["topics"] and "no topics" in said["graph"]
    assert "same event" in said["events"] and "search bar" in said["terms"]


def test_a_fault_of_the_proxy_and_a_warning_are_shown(open_dashboard):
    host = open_dashboard(*READERS).refresh()
    answer(host)["warnings"] = [{"type": "partial_results", "reason": "1 of 3 shards failed."}]
    assert host.draw().texts("topics", "warning") == ["Note: 1 of 3 shards failed."]
    for name in READERS:
        answer(host, name).clear()
        answer(host, name).update(error={"type": "overloaded", "reason": "too many searches are waiting"})
    host.draw()
    for name in READERS:
        assert host.texts(name, "sentence") == ["The proxy could not answer: too many searches are waiting"]


@pytest.mark.parametrize(
    ("product", "setting"), [(("kibana", 6), "elasticsearch"), (("opensearch-dashboards", 5), "opensearch")]
)
def test_without_the_proxy_the_dashboard_says_so(open_dashboard, opensearch, product, setting):
    host = open_dashboard(*READERS, "context", product=product, url=opensearch)
    host.route = "_search"  # OpenSearch has no `_async_search`
    [sentence] = host.refresh().texts("context", "sentence")
    assert f"is not pointed at the es-cluster proxy. Set {setting}.hosts" in sentence
    assert all("error" in host.replies[name] for name in READERS)  # the engine refuses their `ext`

    host.replies = dict.fromkeys(host.panels, host.replies["context"])  # as from a gateway that drops `ext`
    host.draw()
    assert all(host.texts(name, "sentence") == [sentence] for name in READERS)


@products
def test_panels_fill_their_space_as_it_changes(open_dashboard, page, product):
    host = open_dashboard(*READERS, "context", product=product)
    host.kql = "jaguar"
    host.refresh()
    for width in (500, 2400):
        page.set_viewport_size({"width": width, "height": 860})
        page.evaluate("resizePanels()")
        spans = host.marks("topics", "tile").evaluate_all("tiles => tiles.map(tile => tile.__data__.x2)")
        assert max(spans) == pytest.approx(page.locator("#topics .view").bounding_box()["width"] - 12, abs=2)
        assert all(host.marks(name, "label").count() for name in host.panels)
        page.wait_for_function(
            "(view => view.firstChild.clientWidth == view.clientWidth)(views.context.view.container())"
        )
        host.check()


def test_expressions_pass_the_check_that_opensearch_dashboards_makes(open_dashboard, page):
    def expressions(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from expressions(item)
            elif isinstance(item, str) and key in ("expr", "update", "filter", "signal"):
                yield item

    host = open_dashboard(*ALL, product=("opensearch-dashboards", 5), time_field="date")
    written = [expression for panel in host.panels.values() for expression in expressions(panel["spec"])]
    barred = ["answer.window", "parent.x", "rows[n + 1]"]
    assert page.evaluate("all => all.filter(isBarred)", written + barred) == barred
