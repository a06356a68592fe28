import csv
import io
import re

import pytest

from es_cluster import files
from tests.support.http import ok

SAMPLE = ("--file", files.SAMPLE, "--analyzer", "english")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")


def total(outcome):
    assert outcome.code == 0, outcome.err
    return outcome.json["hits"]["total"]["value"]


def test_clusters_are_printed_with_their_titles(run):
    outcome = run("search", *SAMPLE, "jaguar")
    labels = [
        cluster["label"] for cluster in run("search", "jaguar", *SAMPLE, "--json").json["ext"]["clustering"]["clusters"]
    ]
    assert outcome.code == 0 and len(labels) >= 3
    assert outcome.out.startswith(f"{len(labels)} clusters in 39 matches")
    assert all(label in outcome.out for label in labels)
    titles = {record.source["title"] for record in files.read(files.SAMPLE)}
    assert len(titles.intersection(re.findall("· (.*)", outcome.out))) >= 2 * len(labels)


def test_json_is_the_reply_of_the_proxy(run, opensearch, proxy, index):
    run("load", files.SAMPLE, "--upstream", opensearch, "--index", index)
    printed = run("search", "text:mercury", "--upstream", opensearch, "--index", index, "--json").json
    query = {"query_string": {"query": "text:mercury"}}
    served = ok(proxy, "POST", f"/{index}/_search", {"query": query, "ext": {"clustering": {}}})
    assert printed["hits"] == served["hits"]
    assert printed["ext"]["clustering"]["clusters"] == served["ext"]["clustering"]["clusters"] != []


@pytest.mark.parametrize(
    ("flags", "matches"),
    [
        (("--from", "2026-03-01", "--to", "2026-03-01"), 2),
        (("--from", "30 April 2026"), 2),
        (("--to", "2026-03"), 79),
        (("--to", "March 2026"), 79),
        (("--from", "2026", "--to", "2026"), 166),
        (("--to", "now-100y"), 0),
        (("--filter", "section:farming"), 5),
        (("measles", "vaccine", "--all-words"), 5),
        (('"black jaguar"',), 1),
        (("ferry -crew",), 1),
        (("C++ AC/DC (why?) ferry:",), 4),
    ],
)
def test_what_is_typed_narrows_the_search(run, flags, matches):
    assert total(run("search", *flags, *SAMPLE, "--json")) == matches


def test_options_take_text_lists_and_json(run):
    options = ["max_clusters=2", "hit_fields=place,section", "graph", "query_hint=1987", 'synonyms=[["car","coupe"]]']
    flags = [part for option in options for part in ("-o", option)]
    found = run("search", "jaguar", *SAMPLE, "--json", "--window", 30, *flags).json["ext"]["clustering"]
    assert (len(found["clusters"]), found["window"], found["query_hint"]) == (2, 30, "1987")
    assert found["graph"]["nodes"] and found["clusters"][0]["hits"][0]["_source"].keys() == {"place", "section"}


def test_the_context_reaches_the_method(run):
    outcome = run("search", "fire", *SAMPLE, "--json", "--context", "Harnby, Averil")
    assert outcome.json["ext"]["clustering"]["context"] == "Harnby, Averil"


def test_events_are_printed_with_their_dates_and_stages(run):
    flags = ("search", "fire", *SAMPLE, "--method", "events")
    event = run(*flags, "--json").json["ext"]["clustering"]["clusters"][0]
    printed = run(*flags).out
    assert f"{event['label']}  {event['start'][:10]} to {event['end'][:10]}" in printed
    assert len(event["stages"]) > 1
    assert all(f"{stage['start'][:10]} {stage['label']}" in printed for stage in event["stages"])


def test_a_single_report_takes_one_line(run):
    flags = ("search", *SAMPLE, "--method", "events")
    singles = [event for event in run(*flags, "--json").json["ext"]["clustering"]["clusters"] if event["size"] == 1]
    printed = run(*flags).out
    assert len(re.findall(r"(?m)^    1  (?!in no cluster).*\n(?!       )", printed)) == len(singles) > 1


def test_a_random_sample_gives_each_cluster_its_count_among_all_matches(run):
    flags = ("search", *SAMPLE, "--window", 80)
    found = run(*flags, "--json").json["ext"]["clustering"]
    lines = run(*flags, "--titles", 0).out.splitlines()
    assert lines[0].endswith("166 matches: found in a random 80, and counted in all")
    counts = [entry["estimated_total"] for entry in (*found["clusters"], found["rest"])]
    assert [int(line.split()[0]) for line in lines[1:]] == counts
    assert "in all" not in run("search", *SAMPLE).out


def test_notes_say_why_a_search_may_surprise(run, opensearch, index):
    run("load", files.SAMPLE, "--upstream", opensearch, "--index", index)
    for source in (SAMPLE, ("--upstream", opensearch, "--index", index)):
        assert "run from 2026-03-01 to 2026-04-30" in run("search", *source, "--to", "1999").err
    assert "--all-words" in run("search", "jaguar coupe", *SAMPLE).err
    assert "--all-words" not in run("search", '"black jaguar"', *SAMPLE).err


def test_expansion_is_shown_and_takes_its_own_options(run):
    flags = ("search", "measles", *SAMPLE, "-o", "expansion.max_terms=3")
    terms = [term["term"] for term in run(*flags, "--json").json["ext"]["expansion"]["terms"]]
    assert len(terms) == 3
    assert run(*flags, "--expand").out.startswith(f"Expanded with: {', '.join(terms)}\nThe matches ")


def test_warnings_go_to_standard_error(run):
    outcome = run("search", "fire", *SAMPLE, "--json", "--word-vectors", "./absent")
    warnings = outcome.json["ext"]["clustering"]["warnings"]
    assert outcome.code == 0 and warnings and all(f"warning: {one['reason']}\n" in outcome.err for one in warnings)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("-o", "levles=2"), "did you mean [levels]"),
        (("--window", "many"), "option [window]"),
        (("--from", "01/02/2026"), "two ways"),
        (("--from", "soon"), "not a date"),
        (("--from", "2026-04", "--to", "2026-03-31"), "is after"),
        (("--from", "2026", "--date-field", "title"), "one of date"),
        (("date:>soon",), "failed to parse"),
        (("--upstream", "http://example.invalid"), "not both"),
    ],
)
def test_a_mistake_is_named(run, flags, message):
    outcome = run("search", *flags, *SAMPLE)
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err


def test_no_match_is_no_failure(run):
    outcome = run("search", "xylophone", *SAMPLE)
    assert (outcome.code, outcome.out) == (0, "No documents match.\n")


def test_a_mistyped_field_is_pointed_out(run):
    assert (
        "no field [sektion]; did you mean [section]?" in run("search", "fire", *SAMPLE, "--filter", "sektion:local").err
    )


def test_csv_has_a_row_for_each_hit(run):
    rows = list(csv.DictReader(io.StringIO(run("search", "strike", *SAMPLE, "--csv", "-o", "hit_fields=place").out)))
    stories = {record.id: record.source for record in files.read(files.SAMPLE)}
    assert len({row["_id"] for row in rows}) == len(rows) == total(run("search", "strike", *SAMPLE, "--json"))
    assert all(row[key] == stories[row["_id"]][key] for row in rows for key in ("title", "text", "date", "place"))
    assert len({row["label"] for row in rows}) >= 3


@pytest.fixture
def hostile(write):
    starts = [
        "=1+1",
        "+1",
        "-1",
        "@SUM(A1)",
        " \t=1",
        "a;=1+1",
        '"=1',
        "\x1b]0;x\x07\x9b2J\u202e",
        "[red]a[/blue] :cat:",
    ]
    return write({"id": f"={n}", "title": f"{start} kettle", "text": "kettle boils"} for n, start in enumerate(starts))


def test_no_cell_can_run_as_a_formula(run, hostile):
    text = run("search", "kettle", "--file", hostile, "--csv", "--fields", "title,text").out
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert "'=1+1 kettle" in text


def test_text_is_neither_markup_nor_control(run, hostile):
    printed = [
        run("search", "kettle", "--file", hostile, *flags).out for flags in (["--titles", 9], ["--csv"], ["--json"])
    ]
    assert all("[red]a[/blue] :cat:" in text and not CONTROL.search(text) for text in printed)
    assert "\\u009b2J" in printed[-1]


def test_a_log_file_is_shown_as_errors_rare_statements_and_the_others(run, tmp_path):
    lines = [f"10:00:{n % 60:02} INFO job {n} finished" for n in range(1500)]
    lines += ["10:01:00 FATAL disk 3 is gone", "10:01:01 INFO Accepted password for ada"]
    (tmp_path / "app.log").write_text("\n".join(lines))
    assert run("search", "--file", tmp_path / "app.log", "--titles", 0).out.splitlines()[1:] == [
        *("", "Errors", "    1  fatal  disk <*> is gone  rare"),
        *("", "Rare", "    1  info   Accepted password for ada"),
        *("", "Others", "1,500  info   job <*> finished"),
    ]


def test_a_baseline_says_what_changed(run):
    outcome = run("search", *SAMPLE, "--from", "2026-04", "--to", "2026-04", "--baseline", "2026-03", "--titles", 0)
    assert ", against 79 from 2026-03-01" in outcome.out and re.search(r"  steady: \d+ → \d+", outcome.out)
