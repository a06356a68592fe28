"""Files as people save them give the same documents, or a message with the line and the cause."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster import files

TEA = {"id": "1", "title": "Tea, again", "text": 'A "strong" brew; très bon', "date": "2026-03-14"}
BIKE = {"id": "2", "title": "Bicycles", "text": "Two wheels", "date": "2026-04-02"}
CELLS = (TEA, TEA.values(), BIKE.values())
HEADER = "id,title,text,date\n"
ROWS = '1,"Tea, again","A ""strong"" brew; très bon",2026-03-14\n2,Bicycles,Two wheels,2026-04-02\n'
LINES = f"{json.dumps(TEA)}\n{json.dumps(BIKE)}\n"


@pytest.fixture
def read(tmp_path):
    def reading(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return files.read(tmp_path / name, files.Reading(**options))

    return reading


def sources(file):
    return [record.source for record in file]


def table(separator, rows=CELLS, **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


SAME = {
    "plain.csv": HEADER + ROWS,
    "UPPER.CSV.GZ": gzip.compress((HEADER + ROWS).encode()),
    "no-extension": HEADER + ROWS,
    "bom.csv": "\ufeff" + HEADER + ROWS,
    "semicolons.csv": table(";"),
    "tabs.tsv": table("\t"),
    "raw-quotes.tsv": "".join("\t".join(row) + "\n" for row in CELLS),
    "pipes.csv": table("|", quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "hint.csv": "sep=;\n" + table(";"),
    "case.csv": " ID , Title,TEXT, Date\n" + ROWS,
    "title.csv": "Stories, spring\n\nExported:,2026-05-01,,\n" + HEADER + ROWS,
    "gaps.csv": "\n" + HEADER.replace("\n", ",\n") + ",,,\n  \n" + ROWS + "\n\n",
    "joined.csv": HEADER + ROWS.replace("\n2", "\n\ufeff" + HEADER + "2"),
    "plain.jsonl": LINES,
    "lines.json": "\ufeff\n" + LINES.replace("\n", "\r\n\r\n"),
    "case.jsonl": LINES.replace('"title"', '"Title"', 1),
    "array.json": json.dumps([TEA, BIKE], indent=2),
    "array.jsonl": json.dumps([TEA, BIKE]),
    "indented.json": json.dumps(TEA, indent=1) + json.dumps(BIKE, indent=1),
    "wrapped.json": json.dumps({"title": "Export", "count": 2, "result": {"items": [TEA, BIKE]}}),
    "by-id.json": json.dumps({"1": TEA, "2": BIKE}),
    "columns.json": json.dumps({key: {"0": TEA[key], "1": BIKE[key]} for key in TEA}),
    "split.json": json.dumps({"columns": list(TEA), "data": [list(TEA.values()), list(BIKE.values())]}),
    "table.json": json.dumps({"schema": {"fields": [{"name": key} for key in TEA]}, "data": [TEA, BIKE]}),
    "fields.jsonl": "".join(
        json.dumps({"_index": "a", "fields": {key: [row[key]] for key in row} | {"text.keyword": [row["text"]]}}) + "\n"
        for row in (TEA, BIKE)
    ),
    "units.csv": HEADER + "-,,(words),yyyy-mm-dd\n" + ROWS,
    "table.txt": table("\t"),
    "json.log": LINES,
    "reply.json": json.dumps({"hits": {"hits": [{"_id": "1", "_source": TEA}, {"_id": "2", "_source": BIKE}]}}),
    "bulk.ndjson": '{"index":{"_id":1}}\n' + LINES.replace("\n", '\n{"create":{"_id":"2"}}\n', 1),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_documents(read, name):
    file = read(name, SAME[name])
    assert [(record.id, record.source) for record in file] == [("1", TEA), ("2", BIKE)]
    assert len(file) == 2
    assert file.fields == {"id": "text", "title": "text", "text": "text", "date": "date"}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ((HEADER + ROWS).encode("utf-16"), {"encoding": "utf-16"}),
        ((HEADER + ROWS).encode("cp1252"), {"encoding": "cp1252"}),
        (ROWS, {"columns": tuple(TEA)}),
        ("a,b,c,d\n" + ROWS, {"columns": tuple(TEA), "header_line": 1}),
        (table("~"), {"separator": "~"}),
    ],
)
def test_an_option_settles_what_was_refused(read, content, options):
    assert sources(read("a.csv", content, **options)) == [TEA, BIKE]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-03-14 09:30:00", "2026-03-14T09:30:00"),
        ("2026-03-14T09:30:00+0530", "2026-03-14T09:30:00+05:30"),
        ("2026/3/14", "2026-03-14"),
        ("14/03/2026", "2026-03-14"),
        ("3/14/26 9:30 PM", "2026-03-14T21:30:00"),
        ("14.03.2026 09:30", "2026-03-14T09:30:00"),
        ("March 14th, 2026", "2026-03-14"),
        ("14-Mar-26", "2026-03-14"),
        ("14/Mar/26 9:30 PM", "2026-03-14T21:30:00"),
        ("Mar/14/2026", "2026-03-14"),
        ("Mar 14, 2026 @ 09:30:01.120", "2026-03-14T09:30:01.120000"),
        ("26-FEB-1987 15:01:01.79", "1987-02-26T15:01:01.790000"),
        ("Sat, 14 Mar 2026 09:30:00 EST", "2026-03-14T09:30:00-05:00"),
        ("Sat Mar 14 2026 09:30:00 GMT+0100 (Central European Time)", "2026-03-14T09:30:00+01:00"),
        ("14/Mar/2026:09:30:00 +0000", "2026-03-14T09:30:00+00:00"),
        ("2026年3月14日", "2026-03-14"),
        ("20260314", "2026-03-14"),
        (1773480600, "2026-03-14T09:30:00+00:00"),
        (1773480600000, "2026-03-14T09:30:00+00:00"),
    ],
)
def test_dates_in_common_spellings(read, written, meant):
    assert sources(read("a.jsonl", json.dumps({"text": "x", "date": written})))[0]["date"] == meant


def test_one_plain_date_settles_the_order_of_all(read):
    assert [row["seen"] for row in sources(read("a.csv", "text,seen\na,01/02/2026\nb,13/02/2026\nc,N/A\n"))] == [
        "2026-02-01",
        "2026-02-13",
        None,
    ]
    assert sources(read("a.csv", "text,seen\na,01/02/2026\n", date_order="mdy"))[0]["seen"] == "2026-01-02"
    assert sources(read("a.csv", "text,seen\na,01/02/2026\n", as_text=("seen",)))[0]["seen"] == "01/02/2026"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,date\na,01/01/2026\nb,01/02/2026\n", 'line 3: "01/02/2026" in "date" could be day first or'),
        ("a.csv", "text,date\na,26/03/14\n", "line 2: .* day first or year first"),
        ("a.csv", "text,date\na,13/02/2026\nb,02/13/2026\n", "line 3: .* is not day first"),
        ("a.csv", "text,date\na,2026-02-30\n", "line 2: .* is not a date"),
        ("a.csv", "text,date\na,46095\n", "line 2: .* spreadsheet"),
        ("a.csv", "text,date\na,14 March 2026 09:00 IST\n", "line 2: .* is not a date"),
        ("a.csv", HEADER + ROWS + "3,Tea, with milk,brew,2026-01-01\n", "line 4: 5 cells under a header of 4"),
        ("a.csv", HEADER + '1,"Tea,brew,2026-01-01\n' + ROWS, "line 2: .*closing quote"),
        ("a.csv", ROWS, 'line 1: "1" looks like data'),
        ("a.csv", "The kettle boiled over.\nA tyre went flat.\n", "line 1: .* looks like data"),
        ("a.csv", "text,Text\na,b\n", "line 1: two columns"),
        ("a.csv", (HEADER + ROWS).encode("cp1252"), "not utf-8 text.*--encoding"),
        ("a.csv", HEADER.encode("utf-16-le"), "UTF-16"),
        ("a.csv", HEADER, "no documents"),
        ("a.json", " \n", "no documents"),
        ("a.xlsx", "PK", "save it as CSV"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-12], "ended before"),
        ("a.jsonl", LINES + "{'text': 1}\n", "line 3, column 2: not valid JSON"),
        ("a.json", "// saved by hand\n[]", 'line 1, column 1: not valid JSON .* at "// saved by hand"'),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}\n', "line 3: the file ends before its array"),
        ("a.json", '[\n{"text": "a"},\n7]', "line 3: a document must be an object"),
        ("a.json", '{"a": [{"text": "a"}], "b": [{"text": "b"}]}', 'both "a" and "b"'),
        ("a.jsonl", '{"text": "a", "text": "b"}', 'line 1: the key "text" is given twice'),
        ("a.jsonl", '{"_id": 1, "a": 1}\n{"_id": 1, "a": 2}', 'line 2: the _id "1" is also on line 1'),
        ("a.jsonl", '{"by": "x"}\n{"by": {"name": "y"}}', '"by" is a plain value on line 1.* on line 2'),
        ("a.jsonl", '{"a": 1e400}', 'line 1: the number "1e400" is too large'),
        ("a.jsonl", '{"delete": {"_id": 1}}', "line 1: a bulk delete"),
        ("a.jsonl", '{"a":' * 30 + "1" + "}" * 30, "nested more than 20"),
        ("a.jsonl", '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
        ("a.jsonl", json.dumps(dict.fromkeys(range(1001), 1)), "limit of 1,000 fields"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(read, name, content, message):
    with pytest.raises(files.FileError, match=f"{name}: .*{message}"):
        read(name, content)


def test_cells_are_typed_only_when_the_whole_column_agrees(read):
    file = read("a.csv", "text,stock,price,zip,sold,version\na,3,1.5,01234,TRUE,1.2.10\nb,n/a,2,98765,false,\n")
    assert sources(file) == [
        {"text": "a", "stock": 3, "price": 1.5, "zip": "01234", "sold": True, "version": "1.2.10"},
        {"text": "b", "stock": None, "price": 2.0, "zip": "98765", "sold": False},
    ]
    assert sources(read("a.csv", "text;price\na;1.234\n"))[0]["price"] == "1.234"


def test_a_decimal_comma_is_read_between_semicolons_unless_it_could_mark_thousands(read):
    file = read("a.csv", "text;price;sold\na;1254,80;5\nb;-0,125;1,234\nc;3;2\n")
    assert [(row["price"], row["sold"]) for row in sources(file)] == [(1254.8, "5"), (-0.125, "1,234"), (3, "2")]
    assert len(file.notes) == 1 and 'line 3: "1,234" in "sold"' in file.notes[0]
    assert read("a.csv", 'text,tags\na,"1,2"\n').fields["tags"] == "text"


def test_a_field_can_be_named_as_dates_or_as_text_in_the_case_of_its_header(read):
    content = "Text;Datum;time;Date\na;14.03.87;1773480600;soon\nb;02.04.87;1773480601;later\n"
    assert read("a.csv", content, as_text=("Date",)).fields["time"] == "long"
    first = sources(read("a.csv", content, as_date=("time",), as_text=("Date",)))[0]
    assert first == {"text": "a", "Datum": "1987-03-14", "time": "2026-03-14T09:30:00+00:00", "date": "soon"}
    with pytest.raises(files.FileError, match='line 2: "a" in "text" is not a date'):
        read("a.csv", content, as_date=("Text",))
    with pytest.raises(files.FileError, match='--as-date names "when"'):
        read("a.csv", content, as_date=("when",))


def test_numbers_that_stay_text_and_totals_are_noted(read):
    file = read("a.csv", 'text,sold\na,12\nb,"1,234"\nTotal,1246\n')
    assert sources(file) == [{"text": "a", "sold": "12"}, {"text": "b", "sold": "1,234"}]
    assert (
        "line 4 is a total" in file.notes[0]
        and 'line 3: "1,234" in "sold" could have decimals or thousands' in file.notes[1]
    )


def test_one_column_keeps_its_commas(read):
    assert sources(read("a.csv", 'Text\nTea, milk\n"Bread, jam"\n')) == [{"text": "Tea, milk"}, {"text": "Bread, jam"}]


def test_nested_objects_stay_nested(read):
    file = read("a.json", '{"text": "a", "parts": [{"on": "14 March 2026", "n": NaN}, {"note": "cut \\ud83d"}]}')
    assert sources(file) == [{"text": "a", "parts": [{"on": "2026-03-14", "n": None}, {"note": "cut \ufffd"}]}]
    assert file.fields == {"text": "text", "parts.on": "date", "parts.note": "text"}


def test_no_document_is_lost_to_a_repeated_or_missing_id(read):
    file = read("a.csv", "id,text\n1,a\n1,a\n,b\n")
    assert len({record.id for record in file}) == 3
    assert [record.id for record in file] == [record.id for record in file]
    assert file.notes == ['line 3: the id "1" is also on line 2, so every document is kept under a new id']


def test_what_was_skipped_or_assumed_is_noted(read):
    notes = read("a.csv", "My stories\n" + HEADER + ROWS + "3,Short\n").notes
    assert [note.split(";")[0] for note in notes] == ["line 2 is the header", "line 5 has only 2 of 4 cells"]


CELL = st.text(alphabet='ab ,;|"\t\né東', min_size=1, max_size=12).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_any_table_comes_back_as_written(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(table(separator, [("heading", "body"), *rows]).encode())
    assert sources(files.read(path)) == [{"heading": heading, "body": body} for heading, body in rows]


def test_the_sample_is_dated_and_marked_as_fiction():
    records = sources(files.read(files.SAMPLE))
    assert len({record["text"] for record in records}) >= 160
    assert all(record["origin"] == "model-written-fiction" and record["date"] for record in records)
