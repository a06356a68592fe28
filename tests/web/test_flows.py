"""What a person does in the explorer, checked against the API's own answers."""

from tests.support.http import ok
from tests.web.explorer import ids_of, listed, overlapping


def test_a_search_shows_its_clusters_as_a_list_and_a_map(ui, news, ask, stories):
    answer = ask("jaguar")
    ui.open(index=news)
    assert ui.ids() == set(stories)
    ui.search("jaguar")
    assert ui.clusters() == listed(answer)
    assert len(answer["clusters"]) >= 3
    assert ui.texts("#summary")[0].startswith(f"{answer['total']} matches")
    for cluster in answer["clusters"]:
        group = f'[data-group="{cluster["label"]}"]'
        [tile], dots = ui.boxes(f".tile{group}"), ui.boxes(f".dots {group}")
        assert len(dots) == cluster["size"]
        assert all(overlapping([tile, dot]) for dot in dots)


def test_the_ranked_list_pages_through_every_match(ui, news, ask):
    total = ask("jaguar")["total"]
    ui.open(index=news, q="jaguar").press("Show more")
    ui.page.get_by_role("button", name="Show more").wait_for(state="hidden")
    titles = ui.texts("article h3")
    assert len(titles) == len(set(titles)) == total


def test_opening_a_cluster_lists_its_hits_with_its_terms_marked(ui, news, ask, stories):
    cluster = ask("jaguar")["clusters"][0]
    titles = [stories[hit["_id"]]["title"] for hit in cluster["hits"]]
    ui.open(index=news, q="jaguar").page.click(f'.tile[data-group="{cluster["label"]}"] .label')
    assert ui.texts("article h3") == titles
    marks = " ".join(ui.texts("article mark")).lower()
    assert sum(term["term"].lower() in marks for term in cluster["terms"][:5]) >= 3

    last = ui.page.locator(f'.dots [data-hit="{news}/{cluster["hits"][-1]["_id"]}"]')
    last.hover()
    assert ui.page.inner_text("#tip") == titles[-1]
    last.click()
    assert ui.texts("article.wanted h3") == titles[-1:]


def test_typing_a_context_regroups_the_same_hits(ui, news, ask):
    before = ui.open(index=news, q="jaguar").clusters()
    hits = ui.ids()
    ui.page.locator("#context").press_sequentially("Calloway Ellesford")
    ui.page.wait_for_url("**context=Calloway+Ellesford*")
    assert ui.settle().clusters() == listed(ask("jaguar", context="Calloway Ellesford")) != before
    assert ui.ids() == hits
    assert ui.back().clusters() == before
    assert ui.page.input_value("#context") == ""


def test_options_reach_the_proxy(ui, news, ask):
    ui.open(index=news, q="jaguar").page.get_by_label("Granularity").select_option("fine")
    assert ui.settle().clusters() == listed(ask("jaguar", granularity="fine"))
    ui.menu("Options").page.select_option("#by", "place")
    assert ui.settle().clusters() == listed(ask("jaguar", granularity="fine", context_field="place"))


def test_scatter_gather_and_back(ui, news, ask):
    answer = ask("jaguar")
    ui.open(index=news, q="jaguar")
    for n in (0, 1):
        ui.rows.nth(n).get_by_role("checkbox").check()
    assert ui.press("Regroup 2 clusters").ids() == ids_of(*answer["clusters"][:2])

    gathered = ui.clusters()
    ui.rows.first.get_by_role("button").click()
    inner = ui.press("Split further").ids()
    assert len(inner) == gathered[0][1]
    ui.page.reload()
    assert ui.settle().ids() == inner
    assert ui.back().clusters() == gathered
    ui.page.locator("#trail button").first.click()
    assert ui.settle().clusters() == listed(answer)
    assert ui.page.locator("#clusters input:checked").count() == 2


def test_gathering_from_a_sample_reaches_beyond_it(ui, news):
    sampled = ui.open(index=news, window=100).ids()
    assert ui.texts("#summary")[0].startswith("A random 100 of")
    for n in (0, 1, 2):
        ui.rows.nth(n).get_by_role("checkbox").check()
    assert ui.press("Regroup 3 clusters").ids() - sampled


def test_a_link_to_clusters_that_are_gone_says_so(ui, news):
    ui.open(index=news, q="jaguar", gather="pick=no such label")
    assert "clusters picked here are gone" in ui.page.inner_text("#message")
    assert ui.press("Search").clusters()


def test_the_url_restores_the_whole_view(ui, news):
    ui.open(index=news, to="2026-04-20").search("strike").choose("Term graph")
    ui.rows.nth(1).get_by_role("button").click()
    ui.rows.first.get_by_role("checkbox").check()

    def view():
        shown = ui.texts("#span-name, #hits, .term.open, li.picked")
        return ui.page.input_value("#q"), ui.clusters(), shown, ui.boxes(".term")

    before = view()
    ui.open(**ui.state())
    assert view() == before


def test_a_time_span_keeps_whole_days_at_both_ends(ui, news, stories):
    def between(first, last):
        return {key for key, story in stories.items() if first <= story["date"][:10] <= last}

    ui.open(index=news).menu("Any time")
    ui.page.fill("#from", "2026-03-02")
    ui.page.fill("#to", "2026-03-09")
    assert ui.settle().ids() == between("2026-03-02", "2026-03-09")

    ui.page.wait_for_selector("#histogram i")
    [chart] = ui.boxes("#histogram")
    start, end = ({"x": chart["width"] * share, "y": 20} for share in (0.5, 0.8))
    ui.page.drag_and_drop("#histogram", "#histogram", source_position=start, target_position=end)
    [first], [last] = ui.settle().state()["from"], ui.state()["to"]
    assert "2026-03-25" < first < last < "2026-04-25"
    assert ui.ids() == between(first, last)
    assert ui.press("Any time").ids() == set(stories)


def test_the_term_graph_is_readable_and_opens_clusters(ui, news, ask):
    answer = ask("jaguar", graph=True)
    words = ui.open(index=news, q="jaguar").choose("Term graph").texts(".term")
    assert len(words) > 20
    assert set(words) <= {node["term"] for node in answer["graph"]["nodes"]}
    assert not overlapping(ui.boxes(".term"))
    assert ui.page.locator("#graph line").count() > 20

    word = ui.page.locator(".term:not(.own)").first
    owner = next(node["cluster"] for node in answer["graph"]["nodes"] if node["term"] == word.text_content())
    word.click()
    assert ui.state()["open"] == [cluster["label"] for cluster in answer["clusters"] if cluster["id"] == owner]


def test_events_show_stages_on_a_timeline_and_fold_single_reports(ui, news, ask):
    events = ask("fire", method="events")["clusters"]
    singles = sum(event["size"] == 1 for event in events)
    staged = max(events, key=lambda event: len(event["stages"]))
    assert singles and len(staged["stages"]) > 1

    rows = ui.open(index=news, q="fire").choose("Events").page.locator("#timeline .row:visible")
    assert rows.count() == len(events) - singles
    starts = [box["left"] for box in ui.boxes("#timeline .row:visible .period")]
    assert starts == sorted(starts)
    ui.page.click("#timeline summary")
    assert rows.count() == len(events)

    ui.page.click(f'#timeline .row[data-group="{staged["label"]}"] .label')
    assert [name.lower() for name in ui.texts("#hits .stage")] == [s["label"].lower() for s in staged["stages"]]
    assert ui.page.locator(".row.open .stages time:visible").count() == len(staged["stages"])
    assert len(ui.texts("article")) == staged["size"]


def test_a_stray_report_does_not_stretch_the_timeline(ui, make_index):
    fire = "A fire destroyed the Harnby sawmill, and firefighters from Averil fought the blaze."
    reports = [{"text": f"{fire} Day {n}.", "date": f"2026-03-0{n}"} for n in (1, 2, 3)]
    index = make_index([*reports, {"text": "Solmara elected a new mayor.", "date": "2020-01-01"}])
    ui.open(index=index, method="events", view="timeline")
    [period], [whole] = ui.boxes("#timeline > div .period"), ui.boxes("#timeline")
    assert ui.texts("#timeline summary") == ["1 single report"] and period["width"] > 0.8 * whole["width"]
    assert all(
        whole["left"] <= box["left"] < box["right"] <= whole["right"] for box in ui.boxes("#timeline > div > .axis *")
    )


def test_suggested_terms_are_accepted_or_dropped(ui, proxy, news, stories):
    suggested = [term["term"] for term in ok(proxy, "GET", f"/{news}/_expand?q=fire")["terms"]]
    hits = ui.open(index=news, q="fire").ids()
    offered = ui.texts(".chip .accept")
    assert offered == suggested[:8]

    assert ui.press(f"Drop {offered[0]}").texts(".chip .accept")[:7] == offered[1:]
    assert ui.ids() == hits

    others = " ".join(story["text"] for key, story in stories.items() if key not in hits)
    term = next(term for term in offered[1:] if f" {term} " in others)
    assert ui.press(term).ids() > hits
    assert ui.texts(".chip [aria-pressed=true]") == ui.state()["add"] == [term]
    assert ui.press(term).ids() == hits


def test_a_slow_answer_never_replaces_a_newer_one(ui, news, ask):
    held = []
    ui.open(index=news, q="fire")
    ui.page.route(
        "**/_search", lambda route: held.append(route) if "jaguar" in route.request.post_data else route.continue_()
    )
    ui.page.fill("#q", "jaguar")
    with ui.page.expect_request(lambda request: "jaguar" in (request.post_data or "") and "_search" in request.url):
        ui.page.keyboard.press("Enter")
    with ui.page.expect_event("requestfailed", lambda request: "_search" in request.url):
        ui.search("strike")
    assert ui.clusters() == listed(ask("strike"))


def test_an_accepted_term_does_not_bring_back_an_excluded_word(ui, news):
    wanted = ui.open(index=news, q="jaguar -coupe").ids() | ui.search("mercury -coupe").ids()
    assert ui.open(index=news, q="mercury -coupe", add="jaguar").ids() == wanted
