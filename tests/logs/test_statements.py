"""The log method, on model-written lines."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.documents import Document
from es_cluster.logs import are_logs, find_statements
from es_cluster.logs.shapes import MARK, lines_by_shape
from es_cluster.options import ClusterOptions
from tests.logs.formats import FORMATS, SERVICES, log_lines


def documents(lines):
    return [Document(((line, 1.0),)) for line in lines]


def statements(lines, **options):
    return find_statements(documents(lines), ClusterOptions(**options))


def groups(result):
    return {frozenset(cluster.members) for cluster in result.clusters}


def true_groups(truth):
    return {frozenset(at for at, number in enumerate(truth) if number == wanted) for wanted in set(truth)}


def labels(result):
    return [cluster.label for cluster in result.clusters]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("service", SERVICES)
def test_each_statement_is_a_cluster_whatever_the_header(service, form):
    lines, truth = log_lines(service, [form])
    result = statements(lines)
    assert are_logs(documents(lines))
    assert groups(result) == true_groups(truth)
    assert not re.search(r"INFO|\d:\d|Service|birch|Event Loop", " ".join(labels(result)))
    for cluster in result.clusters:
        assert cluster.fixed and all(run in lines[member] for run in cluster.fixed for member in cluster.members)


def test_one_list_may_hold_several_formats():
    lines, truth = log_lines("gateway", ["log4j", "postgres", "elasticsearch", "json", "spring", "nginx"], times=3)
    assert groups(statements(lines)) == true_groups(truth)


def test_labels_are_whole_statements_and_errors_come_first():
    result = statements(log_lines("shop", ["log4j"])[0])
    assert [(cluster.label, cluster.level, cluster.error, cluster.rare) for cluster in result.clusters[:3]] == [
        ("ledger checksum mismatch, halting", "fatal", True, True),
        ("payment <*> declined by the card issuer", "error", True, False),
        ("connection to database <*> timed out after <*> ms", "error", True, False),
    ]
    errors = {cluster.label for cluster in result.clusters[3:] if cluster.error}
    assert errors == {"user <*> failed to log in from <*>", "GET /api/orders/<*> returned 500 in <*>"}


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("ERROR IN CONTACTING RM", "ERROR IN CONTACTING RM"),
        ("2026-03-05 10:00:0{n},120 ERROR [main] a.b.Allocator: ERROR IN CONTACTING RM", "ERROR IN CONTACTING RM"),
        ("iar 0010629{n} dear 02f7a18{n}", "iar <*> dear <*>"),
        (
            "2026-03-05 10:00:0{n} 7 INFO agent.manager [-] Replica is in sync with the primary (lag {n})",
            "Replica is in sync with the primary (lag <*>)",
        ),
        ("Mar 5 10:00:0{n} web app[4]: Failure reading card {n}", "Failure reading card <*>"),
        ("time=10:00:0{n} event=login user=ada tries={n}", "event=login user=ada tries=<*>"),
        ("10:00:0{n} INFO 用户 {n} 登录成功", "用户 <*> 登录成功"),
    ],
)
def test_a_statement_by_itself_keeps_its_words_and_loses_its_header(line, label):
    assert labels(statements([line.format(n=n) for n in range(1, 6)])) == [label]


def test_one_line_among_thousands_is_a_rare_cluster():
    lines, _ = log_lines("containers", ["syslog"], times=15)
    result = statements([*lines, "Mar 01 10:00:00 alder web[7]: Accepted password for ada from 192.0.2.7"])
    assert [(c.label, c.members) for c in result.clusters if c.rare] == [
        ("Accepted password for ada from <*>", (len(lines),))
    ]


def test_an_error_does_not_hide_among_lines_with_the_same_words():
    lines = [f'level={"error" if n < 2 else "info"} msg="request completed" took={n}' for n in range(40)]
    result = statements(lines)
    assert [(cluster.size, cluster.error) for cluster in result.clusters] == [(2, True), (38, False)]
    assert len(set(labels(result))) == len({cluster.key for cluster in result.clusters}) == 2


def test_stack_traces_group_by_their_first_line_and_exception():
    java = "10:00:0{n} ERROR request {n} failed\n{kind}: no row {n}\n" + "\tat a.b.Dao.find(Dao.java:{n})\n" * 3
    python = "Traceback (most recent call last):\n  File \"/app/x{n}.py\", line {n}, in f\n    g()\n{kind}: 'k{n}'"
    kinds = [(java, "java.sql.SQLException"), (java, "java.io.IOException"), (python, "KeyError"), (python, "OSError")]
    lines = [form.format(n=n, kind=kind) for form, kind in kinds for n in range(5)]
    result = statements(lines)
    assert are_logs(documents(lines))
    assert groups(result) == true_groups([number // 5 for number in range(20)])
    assert "request <*> failed … java.sql.SQLException: no row <*>" in labels(result)


def test_json_and_pairs_without_a_message_group_by_their_keys():
    forms = ['{{"action": "{}", "user": "{}", "ms": {}}}', "action={} user={} ms={}"]
    for form in forms:
        lines = [
            form.format(action, user, n) for action in ("buy", "browse") for n, user in enumerate(["al", "bo"] * 3)
        ]
        assert are_logs(documents(lines))
        assert groups(statements(lines)) == true_groups([number // 6 for number in range(12)])


def test_keys_are_the_same_in_another_sample_and_another_format():
    first, second = (statements(log_lines("shop", [form], seed)[0]) for seed, form in enumerate(["log4j", "json"]))
    assert {cluster.key for cluster in first.clusters} == {cluster.key for cluster in second.clusters}


def test_the_order_of_the_lines_changes_nothing():
    lines, _ = log_lines("gateway", list(FORMATS))
    shuffled = random.Random(1).sample(lines, len(lines))

    def seen(lines):
        return [(c.label, c.key, c.fixed, sorted(lines[at] for at in c.members)) for c in statements(lines).clusters]

    assert seen(lines) == seen(shuffled)


def test_options():
    lines, _ = log_lines("shop", ["log4j"])
    result = statements([*lines, ""], max_clusters=4, min_size=2, exclude_labels=("cache",))
    assert [cluster.size for cluster in result.clusters] == [5, 8, 60, 50]
    assert labels(result)[-1] == "hit for key <*>"
    assert len(result.unclustered) == len(lines) + 1 - 123


@pytest.mark.parametrize(
    "line",
    [
        "Padlock {n} brass, 2 keys",
        'Gaming Monitor 27" {n}Hz 1ms QHD',
        "Pixel 8 {n}GB Unlocked, Renewed",
        "Wheat, No. 2 hard  {n}.25  {n}.50  +0.25",
        "SKU-{n}  Hex bolt M8 x {n} mm  $0.{n}",
        "2026-03-05 EUR/USD 1.0{n}",
        "2026-03-05 10:00:{n} EUR/USD 1.0{n} 1.1{n}",
        "My order ORD_{n} failed, where is my money?",
        "[10:15:{n}] ada: can you check my card",
        "Card payment of {n} euros declined",
        "Refund for order {n} not received",
    ],
)
def test_other_texts_that_repeat_are_not_logs(line):
    assert not are_logs(documents([line.format(n=n) for n in range(10, 60)]))


_PIECES = [
    "10:00:01",
    "INFO",
    "ERROR:a:",
    "[",
    "]",
    "{",
    '"',
    "'",
    "msg=",
    "=",
    " ",
    "  ",
    "\n",
    "|",
    "a",
    "7",
    "é",
    "/",
]
_PIECES += ["\x01", "\x02", "\ud800", "status 500", ":", ".", "<*>", "Error", "\r", "Mar"]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join), max_size=20))
def test_any_text_is_in_one_cluster_or_in_none(lines):
    result = statements(lines)
    assert are_logs(documents(lines)) in (True, False)
    assert sorted([*result.unclustered, *(at for c in result.clusters for at in c.members)]) == list(range(len(lines)))
    assert all(labels(result)) and len(set(labels(result))) == len(result.clusters)


@given(st.lists(st.sampled_from(["abcde", "x", "1", "42", " ", "-", "é"]), max_size=12).map("".join))
def test_masking_agrees_with_a_pattern(line):
    def masked(run):
        is_name = len(run[0]) >= 9 and re.fullmatch(r"[a-z]+\d[a-z]+", run[0])
        return run[0] if is_name or run[0].isalpha() else MARK

    assert lines_by_shape([line]) == {re.sub(r"[a-z0-9]+", masked, line): [0]}


def test_an_access_log_groups_by_method_and_failure_and_not_by_browser():
    agents = ["curl/8.1", "Mozilla/5.0 (X11; Linux) Firefox/120.0", "Mozilla/5.0 (Macintosh) Safari/605.1"]
    lines = [
        f'192.0.2.{n} - - [05/Mar/2026:10:00:01 +0000] "GET /p{n} HTTP/1.1" {status} 500 "-" "{agents[n % 3]}"'
        for status, count in ((502, 3), (200, 9), (404, 6))
        for n in range(count)
    ]
    assert [(cluster.label, cluster.size, cluster.error) for cluster in statements(lines).clusters] == [
        ('"GET <*> HTTP/<*>" 502 <*> "-" "<*>"', 3, True),
        ('"GET <*> HTTP/<*>" <*> "-" "<*>"', 9, False),
        ('"GET <*> HTTP/<*>" 404 <*> "-" "<*>"', 6, False),
    ]


def test_free_text_at_the_end_is_one_variable():
    draw, words = random.Random(0), ["red", "blue", "tall", "oak", "lamp", "desk", "for", "the", "kids", "sale", "big"]
    lines = [f"INFO visitor searched: {' '.join(draw.sample(words, draw.randint(2, 5)))}" for _ in range(200)]
    assert labels(statements([*lines, "INFO visitor left"])) == ["visitor left", "visitor searched: <*>"]
