"""What a person does in the explorer, checked against the API's own answers."""

from datetime import datetime
from itertools import chain
from urllib.parse import urlencode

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
    assert sorted(ui.all_hits()) == sorted(ui.ids())


def test_opening_a_cluster_lists_its_hits_with_its_terms_marked(ui, news, ask, stories):
    cluster = ask("jaguar")["clusters"][0]
    titles = [stories[hit["_id"]]["title"] for hit in cluster["hits"]]
    ui.open(index=news, q="jaguar").click(f'.tile[data-group="{cluster["label"]}"] .label')
    assert ui.texts("article h3") == titles
    marks = " ".join(ui.texts("article mark")).lower()
    assert sum(term["term"].lower() in marks for term in cluster["terms"][:5]) >= 3

    last = ui.page.locator(f'.dots [data-hit="{news}/{cluster["hits"][-1]["_id"]}"]')
    last.hover()
    assert ui.page.inner_text("#tip") == titles[-1]
    assert ui.click(last).texts("article.wanted h3") == titles[-1:]


def test_typing_a_context_regroups_the_same_hits(ui, news, ask):
    before = ui.open(index=news, q="jaguar").clusters()
    hits = ui.ids()
    ui.page.locator("#context").press_sequentially("Calloway Ellesford")
    ui.page.wait_for_url("**context=Calloway+Ellesford*")
    answer = ask("jaguar", context="Calloway Ellesford")
    assert sorted(ui.settle().clusters()) == sorted(listed(answer)) != sorted(before)
    assert set(ui.texts("#clusters .section")) - {"Other"} == {
        one["context"] for one in answer["clusters"] if "context" in one
    }
    assert ui.ids() == hits
    assert ui.back().clusters() == before
    assert ui.page.input_value("#context") == ""


def test_options_reach_the_proxy(ui, news, ask):
    ui.open(index=news, q="jaguar").page.get_by_label("Granularity").select_option("fine")
    assert ui.settle().clusters() == listed(ask("jaguar", granularity="fine"))
    ui.menu("Options").page.select_option("#by", "place")
    assert sorted(ui.settle().clusters()) == sorted(listed(ask("jaguar", granularity="fine", context_field="place")))


def test_scatter_gather_and_back(ui, news, ask):
    answer = ask("jaguar")
    ui.open(index=news, q="jaguar")
    for n in (0, 1):
        ui.rows.nth(n).get_by_role("checkbox").check()
    ui.page.dblclick("#gather")
    assert ui.settle().ids() == ids_of(*answer["clusters"][:2])

    gathered = ui.clusters()
    ui.rows.first.get_by_role("button").click()
    ui.settle().page.get_by_role("button", name="Split further").dblclick()
    inner = ui.settle().ids()
    assert len(inner) == gathered[0][1] and len(ui.state()["gather"]) == 2
    ui.page.reload()
    assert ui.settle().ids() == inner
    assert ui.back().clusters() == gathered
    ui.page.locator("#trail button").first.click()
    assert ui.settle().clusters() == listed(answer)
    assert ui.page.locator("#clusters input:checked").count() == 2


def test_each_count_of_a_sample_is_what_its_click_finds(ui, news, stories):
    ui.open(index=news, window=100)
    found = {}
    for label, count in ui.clusters()[:2]:
        found[label] = ui.click(ui.rows.locator(f'button[data-group="{label}"]')).all_hits()
        assert len(set(found[label])) == count
    rest = ui.click(".tile[data-group='(rest)'] .label").all_hits()
    assert ui.texts(".tile.open .size") == [str(len(rest))] and set(rest) - ui.ids()
    both = set().union(*found.values())
    for n in (0, 1):
        ui.rows.nth(n).get_by_role("checkbox").check()
    assert set(ui.press("Regroup 2 clusters").all_hits()) == both != set(stories)


def test_the_top_hits_lead_on_to_all_matches(ui, tickets):
    ui.open(index=tickets, q="hello | sorry | hi | please", window=100).click(ui.rows.locator("button"))
    read = ui.all_hits()
    assert len(read) == ui.clusters()[0][1]
    assert set(read) < set(ui.press("Find similar among the other matches").all_hits())
    assert sum(count for _, count in ui.press("Count all").clusters()) > 100


def test_a_link_finds_a_renamed_cluster_or_says_that_it_is_gone(ui, news):
    ui.open(index=news, q="jaguar").click(ui.rows.locator("button"))
    link, label = ui.state(), ui.clusters()[0][0]
    hits = ui.press("Split further").ids()
    step = urlencode({"pick": "old name", "like": link["like"][0]})
    assert ui.open(index=news, q="jaguar", gather=step).ids() == hits
    assert f"“{label}” is the cluster most like “old name”" in ui.page.inner_text("#notices")
    assert set(ui.open(**link | {"open": "old name"}).all_hits()) == hits

    ui.open(index=news, q="jaguar", gather=[step, "pick=gone&like=zzzz", "pick=later"])
    assert ui.ids() == hits and ui.texts("#trail s") == ["gone", "later"]
    assert "no cluster here is like “gone”" in ui.page.inner_text("#notices")
    assert "“gone” is not among these" in ui.open(index=news, q="jaguar", open="gone").page.inner_text("#notices")


def test_a_crowded_map_and_graph_reach_every_cluster(ui, news):
    ui.page.set_viewport_size({"width": 1100, "height": 520})
    counts = dict(ui.open(index=news, granularity="fine").clusters())
    named = ui.page.locator(".tile:not(.tray)").evaluate_all("all => all.map(tile => tile.dataset.group)")
    smaller = [count for label, count in counts.items() if label not in named]
    assert len(ui.click(".tile.tray .label").all_hits()) == sum(smaller)
    assert ui.texts("#hits-title") == [f"{len(smaller)} smaller topics"]

    assert f" of {len(counts)} topics" in ui.choose("Term graph").page.inner_text("#graph .hint")
    assert ui.click(ui.rows.last.locator("button")).texts(".term.open")


def test_the_url_restores_the_whole_view(ui, news):
    ui.open(index=news, to="2026-04-20").search("strike").choose("Term graph")
    ui.rows.nth(1).get_by_role("button").click()
    ui.settle().rows.first.get_by_role("checkbox").check()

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

    assert ui.press("Any time").ids() == set(stories)

    # The sample covers the 61 days of March and April.
    [chart], mouse = ui.boxes("#histogram"), ui.page.mouse
    assert len(ui.texts("#span-axis span")) > 3
    mouse.move(chart["left"] + chart["width"] * 31.5 / 61, chart["top"] + 20)
    mouse.down()
    mouse.move(chart["left"] + chart["width"] * 37.5 / 61, chart["top"] + 20)
    assert ui.texts("#span-readout") == ["1–7 Apr 2026 (7 days)"]
    mouse.up()
    assert ui.settle().ids() == between("2026-04-01", "2026-04-07")
    assert not [label for label in ui.texts("#span-axis span") if label in ("5 Mar", "12 Mar", "23 Apr")]
    assert ui.press("‹ Earlier").ids() == between("2026-03-25", "2026-03-31")


def test_the_term_graph_is_readable_and_opens_clusters(ui, news, ask):
    answer = ask("jaguar", graph=True)
    words = ui.open(index=news, q="jaguar").choose("Term graph").texts(".term")
    assert len(words) > 20
    assert set(words) <= {
        node["term"] for node in chain(answer["graph"]["nodes"], *(one["terms"] for one in answer["clusters"]))
    }
    assert not overlapping(ui.boxes(".term"))
    assert ui.page.locator("#graph line").count() > 20

    word = ui.page.locator(".term:not(.own)").first
    label = [word.get_attribute("data-group")]
    assert ui.click(word).state()["open"] == label
    second = ui.page.locator(".term.open").nth(1)
    assert ui.click(second).state()["open"] == label
    assert f"with “{second.text_content()}”" in ui.texts(".facts")[0] and ui.all_hits()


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

    ui.click(f'#timeline .row[data-group="{staged["label"]}"] .label')
    assert {name.lower() for name in ui.texts("#hits .stage")} == {s["label"].lower() for s in staged["stages"]}
    times = [datetime.strptime(text, "%d %b %Y, %H:%M") for text in ui.texts("article time")]
    assert times == sorted(times) and len(times) == staged["size"]
    ui.click(ui.page.locator(".row.open .stages time").last)
    assert ui.state()["open"] == [staged["label"]] and ui.page.locator("#hits .stage + .wanted").count() == 1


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
    suggested = ok(proxy, "GET", f"/{news}/_expand?q=fire")["terms"]
    hits = ui.open(index=news, q="fire").ids()
    offered = ui.texts("#chips .accept")
    assert len(offered) == 8 and offered[0] == suggested[0]["term"]
    by_sense = ui.page.locator("#senses p").evaluate_all(
        "all => all.map(p => [...p.children].map(chip => chip.textContent))"
    )
    senses = dict.fromkeys(term.get("sense") for term in suggested)
    assert by_sense == [[term["term"] for term in suggested if term.get("sense") == sense] for sense in senses]

    assert offered[0] not in ui.press(f"Drop {offered[0]}").texts(".accept")
    assert ui.ids() == hits

    others = " ".join(story["text"] for key, story in stories.items() if key not in hits)
    term = next(term["term"] for term in suggested[1:] if f" {term['term']} " in others)
    ui.click("#terms summary").click(ui.page.locator("#senses").get_by_role("button", name=term, exact=True))
    assert ui.ids() > hits
    ui.page.keyboard.press("Escape")
    assert ui.texts("#chips [aria-pressed=true]") == ui.state()["add"] == [term]
    assert ui.press(term).ids() == hits


def test_clicks_during_a_slow_search_are_kept_or_inert(ui, news, ask):
    page = ui.open(index=news, q="fire").page
    held, offered = [], ui.texts("#chips .accept")
    page.route("**/_search", lambda route: held.append(route))
    for term in offered[:2]:
        page.get_by_role("button", name=term, exact=True).click()
    ui.rows.first.get_by_role("button").click()
    assert ui.state() == {"index": [news], "q": ["fire"], "add": offered[:2]}

    page.fill("#q", "jaguar")
    with page.expect_request(lambda request: "jaguar" in (request.post_data or "") and "_search" in request.url):
        page.keyboard.press("Enter")
    assert not ui.texts(".chip")
    page.route("**/_search", lambda route: route.continue_())
    with page.expect_event("requestfailed", lambda request: "_search" in request.url):
        ui.search("strike")
    assert ui.clusters() == listed(ask("strike"))
    for route in held:
        route.abort()


def test_accepted_terms_stay_in_view(ui, news):
    ui.open(index=news, q="fire", add=[f"accepted term {n}" for n in range(8)])
    [header], [row] = ui.boxes("header"), ui.boxes("#suggestions")
    assert all(row["top"] <= box["top"] < box["bottom"] <= header["bottom"] for box in ui.boxes(".accepted"))
    assert not overlapping(ui.boxes(".accepted"))


def test_a_comparison_marks_what_is_new_with_both_counts_and_a_chart(ui, tickets):
    ui.open(index=tickets).page.get_by_label("Compare with the span before").check()
    assert (ui.settle().state()["from"], ui.state()["to"]) == (["2026-03-08"], ["2026-03-14"])
    assert ui.texts("#summary")[0].startswith("168 matches, against 112 in 1–7 Mar 2026")
    assert ui.rows.first.locator(".flag").all_text_contents() == ["new"]
    for row in (ui.rows.first, ui.rows.last):
        count, before = (int(row.locator(cell).text_content()) for cell in (".count", ".before"))
        bars = [
            row.locator(kind).evaluate_all("all => all.map(bar => +bar.dataset.count)")
            for kind in (":not(.earlier)[data-count]", ".earlier")
        ]
        assert list(map(sum, bars)) == [count, before]
        assert len(ui.click(row.locator("button")).all_hits()) == count
        assert len(ui.click(row.locator(".before")).all_hits()) == before
    assert before and "kettle" in ui.click(ui.rows.first.locator("button")).texts("article")[0]


def test_logs_are_a_table_of_templates_with_rare_ones_marked(ui, make_index):
    lines = [f"Accepted connection {n} from 10.0.{n % 7}.{n % 250}" for n in range(700)]
    lines += [f"Wrote block blk_{n * 7919} of {n * 13} bytes" for n in range(400)] + ["FATAL disk 3 is gone"]
    ui.open(index=make_index({"message": line} for line in lines))
    assert ui.page.is_checked("input[value=logs]") and ui.page.is_visible("table")
    assert sorted(count for _, count in ui.clusters()) == [1, 400, 700]
    assert "disk" in ui.texts("tr:has(.flag.rare) .label")[0] and ui.texts("table var")
    assert len(ui.press("1 rare").clusters()) == 1
    ui.press("3 templates").click("th.count button").click(ui.rows.locator("button"))
    assert ui.texts(".facts")[0].startswith("700 matches") and ui.texts("article .text")[0].startswith("Accepted")
    assert sorted(count for _, count in ui.search("connection OR disk").clusters()) == [1, 700]
