"""Odd text, odd indices, odd links and faults."""

import random
from base64 import b64encode

import pytest

from es_cluster import embedded, files
from tests.support.standin import as_elasticsearch, reply, stand_in
from tests.web.explorer import Explorer

PIECES = [*"\"'\\()[]{}*?~^:/|-+!&<>=%#", "AND", "OR", "NOT", "title:", "jaguar", "fire", " ", " ", "日本", "🐆"]
MARKUP = '<script>window.ran = 1</script><img src=x onerror="window.ran = 1">'


@pytest.fixture(scope="module", autouse=True)
def engine():
    """Started before the browser, whose event loop would be in its way."""
    with embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as url:
        yield url


def check_search_box(ui):
    chance = random.Random(7)
    for text in ['"jaguar', "title:(", "jaguar AND", "\\", "*", "-", "(" * 400] + [
        "".join(chance.choices(PIECES, k=6)) for _ in range(4)
    ]:
        ui.search(text)
        assert ui.page.is_visible("#results") or ui.texts("#message h2") == ["Nothing matches"], text
    jaguars, cars = ui.search("jaguar").ids(), ui.search("jaguar coupe").ids()
    assert cars and ui.search("jaguar -coupe").ids() == jaguars - cars
    either = ui.search("jaguar | mercury").ids()
    assert either > jaguars and ui.search("jaguar OR mercury").ids() == either
    assert ui.search("jaguar AND NOT coupe").ids() == jaguars - cars
    assert set() < ui.search('"electric jaguar"').ids() < jaguars


def test_no_search_text_is_a_syntax_error(ui, news):
    check_search_box(ui.open(index=news))


def test_the_embedded_engine_serves_every_part(page, engine, start_proxy, stories):
    ui = Explorer(page, start_proxy(engine)).open()
    assert ui.state() == {"index": ["news"]}
    assert ui.ids() == set(stories)
    check_search_box(ui)
    hits = ui.search("fire").ids()
    page.locator(".chip .accept").first.click()
    assert ui.settle().ids() >= hits
    ui.rows.first.get_by_role("checkbox").check()
    size = ui.clusters()[0][1]
    assert len(ui.press("Regroup 1 cluster").ids()) == size
    ui.menu("Any time").page.wait_for_selector("#histogram i")
    page.fill("#to", "2026-04-01")
    assert ui.settle().choose("Events").page.locator("#timeline .row").count()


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
    ui.page.locator("#clusters button").first.click()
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
    ui.page.route("**/_search", lambda route: route.abort())
    ui.open(index=index)
    assert "No index can be named" in ui.page.inner_text("#message")


def test_faults_are_explained(ui, news, make_index):
    assert "such index" in ui.open(index="es-cluster-test-absent").page.inner_text("#message")
    assert "no text" in ui.open(index=make_index([{"n": 1}])).page.inner_text("#message")
    assert "not field:value" in ui.open(index=news, q="title:jaguar").page.inner_text("#message")
    assert "[window]" in ui.open(index=news, window=-5).page.inner_text("#message")
    assert ui.open(index=news, q="jaguar", method="x", view="x", open="x", to="x", pick="x").clusters()
    assert ui.open(index=news, q="jaguar", context="zzyzx").texts("#notices p")
    ui.page.route("**/_search", lambda route: route.abort())
    assert "does not answer" in ui.search("fire").page.inner_text("#message")


def test_hits_still_show_when_clustering_fails(ui, news):
    def overloaded(route):
        reply = route.fetch().json()
        if "jaguar" in route.request.post_data:
            reply["ext"]["clustering"] = {"error": {"type": "overloaded", "reason": "too many requests"}}
        route.fulfill(json=reply)

    ui.page.route("**/_search", overloaded)
    assert "too many requests" in ui.open(index=news, q="jaguar").page.inner_text("#notices")
    assert ui.texts("article") and not ui.clusters()
