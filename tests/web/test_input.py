"""Odd text, odd indices, odd links and faults."""

import re
from base64 import b64encode

import pytest

from es_cluster import embedded, files
from tests.support.fixtures import index_name
from tests.support.standin import as_elasticsearch, reply, stand_in
from tests.web.explorer import Explorer

MARKUP = '<script>window.ran = 1</script><img src=x onerror="window.ran = 1">'


@pytest.fixture(scope="module", autouse=True)
def engine():
    """Started before the browser, whose event loop would be in its way."""
    with embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as url:
        yield url


def test_the_embedded_engine_serves_every_part(page, engine, start_proxy, stories):
    ui = Explorer(page, start_proxy(engine)).open()
    assert ui.state() == {"index": ["news"]}
    assert ui.ids() == set(stories)
    assert ui.search("jaguar AND (“electric” OR coupe)").ids() == ui.search("jaguar electric | jaguar coupe").ids()
    hits = ui.search("fire").ids()
    page.locator(".chip .accept").first.click()
    assert ui.settle().ids() >= hits
    ui.rows.first.get_by_role("checkbox").check()
    size = ui.clusters()[0][1]
    assert len(ui.press("Regroup 1 cluster").ids()) == size
    ui.menu("Any time").page.wait_for_selector("#bars i")
    page.fill("#to", "2026-04-01")
    assert ui.settle().choose("Table").page.locator(".trend rect").count()
    page.keyboard.press("Escape")
    assert ui.choose("Events").page.locator("#timeline .row").count()


def test_markup_in_documents_and_links_shows_as_text(ui, make_index):
    subjects = ["green tea leaves", "bicycle chain gears"] * 4
    index = make_index(
        {"_id": f"{MARKUP}{n}", "title": f"{MARKUP} {words}", "text": f"{words} {MARKUP}", "date": f"2026-01-0{n + 1}"}
        for n, words in enumerate(subjects)
    )
    ui.open(index=index, q=f"tea | bicycle | {MARKUP}", add=MARKUP, context=MARKUP)
    assert ui.texts(".accepted .accept") == [MARKUP]
    ui.page.locator(".dots i").first.hover()
    assert MARKUP in ui.page.inner_text("#tip")
    for view in ("Term graph", "Timeline"):
        ui.choose(view)
    ui.click("#clusters button")
    assert MARKUP in ui.texts("article h3")[0] and MARKUP in ui.texts("article .text")[0]
    assert ui.page.locator("body script, img[src=x]").count() == 0
    assert ui.page.evaluate("window.ran") is None


def test_a_user_with_only_read_signs_in_and_types_an_index(browser, opensearch, start_proxy, news):
    relay = as_elasticsearch(opensearch)

    def secured(request):
        if request.headers["Authorization"] != f"Basic {b64encode(b'reader:secret').decode()}":
            return reply(401, {}, ("WWW-Authenticate", 'Basic realm="security"'))
        if not request.path.endswith(("/_search", "/_field_caps")):
            return reply(403, {"error": {"reason": "forbidden"}})
        return relay(request)

    login = {"username": "reader", "password": "secret"}
    with stand_in(secured) as upstream, browser.new_context(http_credentials=login) as context:
        ui = Explorer(context.new_page(), start_proxy(upstream.url)).open()
        assert ui.texts("#message h2") == ["Name an index"]
        ui.page.get_by_label("Index name").fill(f"{news[:-1]}*")
        assert ui.search("jaguar").clusters() and ui.texts(".chip")


def test_the_picker_changes_index_and_reads_nested_text_without_titles_or_dates(ui, news, make_index):
    texts = ["brew green tea leaves in the pot", "oil the bicycle chain and the gears"]
    documents = [{"parts": [{"text": f"{texts[n % 2]} {n} times"}, {"text": "then rest"}]} for n in range(8)]
    index = make_index(documents, {"properties": {"parts": {"type": "nested"}}})
    ui.open(index=news, to="2026-03-05").page.get_by_label("Index", exact=True).select_option(index)
    assert ui.settle().state() == {"index": [index]}
    assert not ui.page.is_visible("#span")
    assert ui.search("tea").ids() == {"0", "2", "4", "6"}
    assert ui.texts("article .text")[0].endswith("times then rest")
    assert ui.choose("Timeline").texts("#timeline") == ["No cluster here has dates."]


@pytest.mark.parametrize("index", ["_template", ".."])
def test_a_link_cannot_aim_the_search_at_another_api(ui, index):
    ui.page.route(re.compile("_search|_parse_query"), lambda route: route.abort())
    ui.open(index=index)
    assert "No index can be named" in ui.page.inner_text("#message")


def test_fields_and_dates_are_those_that_the_proxy_read(ui, make_index):
    prefix, kinds = index_name(), ("green", "black", "white")
    for name, text, form, written in (
        ("a", "body", "yyyy/MM/dd", "2026/03/05"),
        ("b", "message", "yyyyMMddHHmmss", "20260305093000"),
    ):
        documents = [{"date": written}] * 120 + [
            {text: f"{kind} tea leaves in the {text}", "date": written} for kind in kinds
        ]
        mappings = {"properties": {"date": {"type": "date", "format": form}, text: {"type": "text"}}}
        make_index(documents, mappings, name=f"{prefix}-{name}")
    ui.open(index=f"{prefix}-*", q="tea")
    texts = {f"{kind} tea leaves in the {text}" for kind in kinds for text in ("body", "message")}
    assert set(ui.texts("article .text")) == texts
    assert set(ui.texts("article time")) == {"5 Mar 2026", "5 Mar 2026, 09:30"}
    assert set(ui.page.locator(".dots i").evaluate_all("dots => dots.map(dot => dot.dataset.tip)")) == texts
    assert set() < set(ui.click(".tile .label").texts("article time")) <= {"5 Mar 2026", "5 Mar 2026, 09:30"}
    assert len(ui.search("").boxes(".dots i")) == 246 and "no text" not in ui.page.inner_text("#notices")


def test_faults_are_explained_in_the_words_of_the_page(ui, news, make_index):
    assert "no such index" in ui.open(index="es-cluster-test-absent").page.inner_text("#message")
    assert "Options > Text fields" in ui.open(index=make_index([{"n": 1}])).page.inner_text("#notices")
    assert "did you mean “title”?" in ui.open(index=news, q="titel:jaguar").page.inner_text("#message")
    assert "Options > Hits to read" in ui.open(index=news, window=-5).page.inner_text("#message")
    assert ui.open(index=news, q="jaguar", method="x", view="x", open="x", to="x", pick="x", like="x").clusters()
    assert ui.open(index=news, q="jaguar", context="zzyzx").texts("#notices p")


def test_the_page_outlasts_an_outage_and_a_hang(ui, news):
    page, api = ui.page, re.compile("_search|_parse_query|_resolve")
    page.clock.install()
    page.route(api, lambda route: route.fulfill(status=502, json={"error": {"reason": "connection refused"}}))
    assert ui.open().texts("#message h2") == ["The cluster does not answer"]
    page.unroute(api)
    page.clock.fast_forward(6_000)
    page.wait_for_url("**#index=*")

    held = []
    ui.open(index=news, q="fire")
    page.route("**/_search", lambda route: held.append(route))
    for _ in range(2):  # the second press must send the search again
        with page.expect_request("**/_search"):
            page.get_by_role("button", name="Search", exact=True).click()
    page.clock.fast_forward(31_000)
    assert ui.settle().texts("#message h2") == ["No answer after 30 seconds"]
    for route in held:
        route.abort()
    page.unroute("**/_search")
    assert ui.press("Try again").clusters()


def test_hits_still_show_and_export_when_clustering_fails(ui, news):
    def overloaded(route):
        reply = route.fetch().json()
        if "ext" in reply:
            reply["ext"]["clustering"] = {"error": {"type": "overloaded", "reason": "too many requests"}}
        route.fulfill(json=reply)

    ui.page.route("**/_search", overloaded)
    assert "too busy" in ui.open(index=news, q="jaguar").page.inner_text("#notices")
    assert not ui.clusters() and [row["_id"] for row in ui.download("Download hits as CSV")] == ui.all_hits() != []
    assert ui.open(index=news, q="jaguar", gather="pick=any").texts("#message h2") == ["The cluster is too busy"]
