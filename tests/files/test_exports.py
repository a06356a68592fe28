"""What people's tools export loads as it is. The files are model-written, in those tools' layouts."""

import pytest

from es_cluster import files


@pytest.fixture
def read(tmp_path):
    def reading(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return files.read(tmp_path / name)

    return reading


def column(file, name):
    return [record.source.get(name) for record in file]


def test_kibana_discover(read):
    file = read(
        "a.csv",
        '"@timestamp","_id","_ignored","_index","_score",bytes,message,"message.keyword",user\n'
        '"Mar 5, 2026 @ 10:00:01.120",a1,"-",logs,"-","1,234","disk full","disk full","-"\n'
        '"Mar 5, 2026 @ 10:00:02.000",a2,"message.keyword",logs,"-",12,"a long one","-",ada\n',
    )
    file.check_loadable()
    assert [(record.id, record.source) for record in file] == [
        ("a1", {"@timestamp": "2026-03-05T10:00:01.120000", "bytes": 1234, "message": "disk full"}),
        ("a2", {"@timestamp": "2026-03-05T10:00:02", "bytes": 12, "message": "a long one", "user": "ada"}),
    ]
    assert "_ignored, _index, message.keyword: left out" in file.notes[0]


@pytest.mark.parametrize("labels", ["Labels,Labels,Labels", "Labels,Labels.1,Labels.2"])
def test_a_repeated_column_is_a_list(read, labels):
    file = read("a.csv", f"Summary,Created,{labels}\nSlow,05/Mar/26 10:00 AM,ui,,perf\nTypo,06/Mar/26 1:00 PM,,ui,\n")
    assert column(file, "Labels") == [["ui", "perf"], ["ui"]]
    assert column(file, "Created") == ["2026-03-05T10:00:00", "2026-03-06T13:00:00"]


def test_routing_is_kept(read):
    dump = '{"_id": "1", "_routing": "a", "_source": {"text": "x"}}\n{"index": {"routing": 7}}\n{"text": "y"}\n'
    assert [(r.routing, r.source) for r in read("a.jsonl", dump)] == [("a", {"text": "x"}), ("7", {"text": "y"})]


@pytest.mark.parametrize(
    ("cells", "meant", "note"),
    [
        (["1,234.5", "1,234", "7"], [1234.5, 1234, 7], None),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7], None),
        (["1 234", "1\u202f234\u202f567", "-7"], [1234, 1234567, -7], None),
        (["1,234,567", "1,234"], [1234567, 1234], None),
        (["1.234", "2.500"], [1.234, 2.5], None),
        (["3", "#DIV/0!", "5"], [3, None, 5], 'line 3: "#DIV/0!" in "n" is a spreadsheet'),
        (["1,234", "7"], None, 'line 2: "1,234" in "n" could have decimals or thousands'),
        (["7", "1,10"], None, 'line 3: "1,10" in "n" could be a number or a list'),
        (["1.5", "2,5", "3"], None, 'line 3: "2,5" in "n" is no plain number'),
        (["$12", "$13.50"], None, 'line 2: "$12" in "n" is no plain number'),
        (["+441632960001", "+441632960002"], None, "is no plain number"),
        (["10.100.200.100", "10.100.200.101"], None, "is no plain number"),
        (["14 März 2026", "2 Okt. 2026"], None, 'line 2: "14 März 2026" in "n" is no date'),
    ],
)
def test_a_column_is_typed_or_a_note_names_the_cell(read, cells, meant, note):
    file = read("a.csv", "text,n\n" + "".join(f'x,"{cell}"\n' for cell in cells))
    assert column(file, "n") == (meant or cells)
    assert [note in found for found in file.notes] == ([True] if note else [])


def test_a_row_of_units_changes_no_id_but_a_row_of_text_is_a_document(read):
    rows = "Kettle,1.5,20\nLamp,2,35\n"
    plain = [record.id for record in read("a.csv", "text,weight,price\n" + rows)]
    assert [record.id for record in read("a.csv", "text,weight,price\n,kg,EUR\n" + rows)] == plain
    assert len(read("a.csv", "text,weight,price\nAir,light,free\n" + rows)) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"_source": 1}', '"_source"'), ('{"a..b": 1}', '"a..b"'), ('{"id": "%s", "a": 1}' % ("x" * 513), "512 bytes")],
    ids=["reserved", "empty part", "long id"],
)
def test_what_a_cluster_would_refuse_is_found_without_one(read, content, message):
    with pytest.raises(files.FileError, match=message):
        read("a.jsonl", content).check_loadable()


def test_a_log_is_read_by_the_line_and_keeps_its_stack_traces(read):
    trace = "[10:00:02] ERROR save failed\njava.io.IOException: full\n\tat a.B.c(B.java:1)\nCaused by: x"
    file = read("app.log.1", f"[10:00:01] INFO up, at last\n\n{trace}\n[10:00:01] INFO up, at last\n")
    assert column(file, "message") == ["[10:00:01] INFO up, at last", trace, "[10:00:01] INFO up, at last"]
    assert [record.line for record in file] == [1, 3, 7]


@pytest.mark.parametrize(
    "lines",
    [
        ["The kettle boiled over.", "A tyre went flat, twice.", '"Quoted" and not'],
        ["card declined", "where is my refund", "hello, anyone"],
        ["2026-03-05 10:00:01,120 INFO up", "2026-03-05 10:00:02,120 INFO down"],
        ["[10:00:01] up", "[10:00:02] down"],
    ],
)
def test_a_text_file_loses_no_line_to_a_header(read, lines):
    assert column(read("a.txt", "\n".join(lines)), "text") == lines
