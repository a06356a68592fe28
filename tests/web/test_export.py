"""Copied code runs and gives the clusters on screen; CSV holds every hit and no formula."""

import json
import subprocess
import sys

from es_cluster import TopicSet
from tests.web.explorer import listed

AWKWARD = 'jaguar | "it\'s $(echo x) `y` \\ true é"'


def copied(ui, language):
    ui.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    ui.menu("Export").press(f"Copy as {language}").page.get_by_text("Copied to the clipboard").wait_for()
    return ui.page.evaluate("navigator.clipboard.readText()")


def test_curl_gives_the_clusters_on_screen(ui, news):
    ui.open(index=news, q=AWKWARD, granularity="fine", to="2026-04-20")
    printed = subprocess.run(["sh", "-c", copied(ui, "curl")], capture_output=True, check=True).stdout
    answer = json.loads(printed)["ext"]["clustering"]
    assert listed(answer) == ui.clusters() != []
    assert "echo" in answer["query_hint"]


def test_python_gives_the_clusters_on_screen(ui, news):
    ui.open(index=news, q=AWKWARD, context="Calloway")
    run = subprocess.run([sys.executable, "-c", copied(ui, "Python")], capture_output=True, text=True)
    assert sorted(run.stdout.splitlines()) == sorted(f"{size} {label}" for label, size in ui.clusters()) != [], (
        run.stderr
    )


def test_csv_has_a_row_for_each_hit(ui, news, ask, stories):
    answer = ask("strike")
    rows = ui.open(index=news, q="strike").download("Download hits as CSV")
    assert len(rows) == answer["window"]
    labels = {hit["_id"]: cluster["label"] for cluster in answer["clusters"] for hit in cluster["hits"]}
    assert {row["_id"]: row["label"] for row in rows if row["cluster"]} == labels
    assert all(row["text"] == stories[row["_id"]]["text"] for row in rows)
    counts = [(row["label"], int(row["count"])) for row in ui.download("Download counts as CSV")]
    assert counts[: len(answer["clusters"])] == listed(answer)


def test_the_view_downloads_as_saved_topics(ui, news, stories):
    ui.open(index=news, q="jaguar")
    with ui.page.expect_download() as download:
        ui.menu("Export").press("Download as saved topics")
    label = ui.clusters()[0][0]
    members = [stories[key] for key in ui.click(ui.rows.locator("button")).all_hits()]
    assigned = TopicSet.load(download.value.path(), word_vectors="off").assign(members)
    assert assigned.count(label) > 0.7 * len(members)


def test_no_csv_cell_can_run_as_a_formula(ui, make_index):
    formulas = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"]
    plain = ['a",=1+1,"b', "two\n=lines", "naïve", "rose 3 pct; -2 pct"]
    index = make_index({"_id": text, "title": text, "text": f"{text} in a note"} for text in [*formulas, *plain])
    rows = ui.open(index=index, method="topics").download("Download hits as CSV")
    expected = [f"'{text}" for text in formulas] + plain
    assert sorted((row["_id"], row["title"], row["text"]) for row in rows) == sorted(
        (text, text, f"{text} in a note") for text in expected
    )
