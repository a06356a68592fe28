"""The pure modules, called in the browser."""

import random
import re

import pytest

from es_cluster.web import FOLDER, joined_script
from tests.web.explorer import overlapping


@pytest.fixture(scope="module")
def run(browser):
    """`run(module, "(exports, given) => ...", given)`"""
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        yield lambda module, function, given: page.evaluate(
            f"(given) => {{ {joined_script(module)} return ({function})(modules['{module}'], given) }}", given
        )


def test_the_script_holds_every_module_and_each_name_that_is_imported():
    script = joined_script("app.js")
    exports = dict(re.findall(r'^modules\["(\S+)"\] = .*?^return \{(.*?)\};$', script, re.MULTILINE | re.DOTALL))
    assert sorted(exports) == sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.js"))
    imports = re.findall(r'const \{([^}]*)\} = modules\["(\S+)"\]', script)
    assert imports and not re.search(r"^(import|export) ", script, re.MULTILINE)
    for names, module in imports:
        assert set(re.findall(r"\w+", names)) <= set(re.findall(r"\w+", exports[module])), module


def test_a_treemap_fills_its_rectangle_in_proportion(run):
    chance = random.Random(1)
    for _ in range(30):
        weights = sorted((chance.randint(1, 200) for _ in range(chance.randint(1, 40))), reverse=True)
        width, height = chance.randint(300, 1500), chance.randint(300, 900)
        boxes = run("views/treemap.js", "(m, given) => m.treemap(...given)", [weights, width, height])
        boxes = [box | {"right": box["left"] + box["width"], "bottom": box["top"] + box["height"]} for box in boxes]
        shares = [box["width"] * box["height"] / (width * height) for box in boxes]
        assert shares == pytest.approx([weight / sum(weights) for weight in weights])
        assert all(box["right"] < width + 0.01 and box["bottom"] < height + 0.01 for box in boxes)
        assert not overlapping(boxes)


@pytest.mark.parametrize(
    ("terms", "text", "marks"),
    [
        (["battery"], "Batteries, a battery, battered", ["Batteries", "battery"]),
        (["car"], "cars carry a scar", ["cars"]),
        (["C++", "a.b (c)"], "C++ and C, a.b (c) not axb c", ["C++", "a.b (c)"]),
        (["palm", "palm oil"], "palm\noil, palm", ["palm\noil", "palm"]),
        (["café"], "cafés décafé", ["cafés"]),
        (["地震"], "東京で地震があった", ["地震"]),
        (["", "*"], "a * b", []),
    ],
)
def test_terms_are_marked_as_whole_words(run, terms, text, marks):
    function = "(m, [terms, text]) => m.marked(text, m.finder(terms, [])).flatMap(part => part?.textContent ?? [])"
    assert run("views/marks.js", function, [terms, text]) == marks


def test_a_passage_is_cut_around_the_terms(run):
    text = "Nothing here. " * 100 + "The tanker ran aground. " + "Nor here. " * 100
    passage = run("views/marks.js", "(m, text) => m.passage(text, m.finder(['tanker'], []))", text)
    assert "The tanker ran aground." in passage and len(passage) < 250


def test_times_are_read_as_utc_wherever_the_browser_is(run):
    same = [
        "2026-03-01",
        "2026-03-01T00:00:00",
        "2026-03-01T09:00:00+09:00",
    ]
    times = run("format.js", "(m, values) => values.map(m.parseTime)", [*same, "soon", None, "2026-13-45"])
    assert times == [1772323200000] * len(same) + [None] * 3


def test_an_axis_has_a_few_marks_at_any_scale(run):
    spans = [[start, start + 600_000 * 3**n] for start in (-(10**12), 1772323212345) for n in range(16)]
    axes = run("views/ticks.js", "(m, spans) => spans.map(span => m.ticks(...span, 8))", spans)
    for (first, last), marks in zip(spans, axes, strict=True):
        assert 1 <= len(marks) <= 9
        assert all(first <= mark["time"] <= last for mark in marks)
