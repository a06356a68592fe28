"""By keyboard, on a narrow screen, and in the dark."""

import pytest

from tests.web.explorer import overlapping

# The lowest contrast ratio (WCAG 2) between any visible text and the background behind it.
LOWEST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const rgba = (colour) => {
    canvas.reset();
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255);
  };
  const linear = (value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (node) => {
    const colour = rgba(getComputedStyle(node).backgroundColor);
    return colour[3] ? colour : behind(node.parentElement);
  };
  return [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && [...node.childNodes].some((child) => child.data?.trim()))
    .map((node) => {
      const ratio = light(rgba(getComputedStyle(node).color)) / light(behind(node));
      return {ratio: Math.max(ratio, 1 / ratio), text: node.textContent, page: light(behind(document.body))};
    })
    .sort((a, b) => a.ratio - b.ratio)[0];
}"""


def tab_to(page, selector):
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    raise AssertionError(f"Tab never reaches {selector}")


def test_search_open_and_gather_by_keyboard(ui, news):
    page, keys = ui.open(index=news).page, ui.page.keyboard
    keys.press("/")
    keys.type("jaguar\n")
    clusters = ui.settle().clusters()

    tab_to(page, "#export summary")
    keys.press("Enter")
    assert page.is_visible("#csv")
    keys.press("Escape")
    assert not page.is_visible("#csv")

    tab_to(page, "#clusters input")
    keys.press("Space")
    keys.press("ArrowDown")
    keys.press("Space")
    assert ui.state()["open"] == [clusters[1][0]]
    keys.press("Escape")
    assert ui.settle().texts("#hits-title") == ["Top hits"]

    tab_to(page, "#gather")
    keys.press("Enter")
    assert len(ui.settle().ids()) == clusters[0][1] + clusters[1][1]
    assert page.locator("[data-row] button:focus").count() == 1


def test_a_narrow_screen_never_scrolls_sideways(ui, news):
    """Spaced letters stand for a font wider than any that the machine may have."""
    ui.page.set_viewport_size({"width": 340, "height": 700})
    ui.open(index=news, q="strike", to="2026-04-28", **{"from": "2025-12-01"})
    ui.page.evaluate("document.body.style.letterSpacing = '2px'")
    assert not overlapping(ui.boxes(".tile")) and not overlapping(ui.boxes("main > section"))
    for view in ("Term graph", "Table", "Timeline", "Map"):
        ui.choose(view)
        assert ui.page.evaluate("document.documentElement.scrollWidth") == 340
    ui.menu("Options")
    [sheet] = ui.boxes("#options .sheet")
    assert 0 <= sheet["left"] < sheet["right"] <= 340
    ui.page.keyboard.press("Escape")
    assert 0 <= ui.click(".tile .label").boxes("article")[0]["top"] < 600
    assert ui.boxes(".pick")[0]["width"] >= 44
    assert 0 <= ui.press("Split further").boxes(".tile")[0]["top"] < 600


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible(ui, news, scheme):
    ui.page.emulate_media(color_scheme=scheme)
    ui.open(index=news).click(ui.rows.locator("button"))
    for view in ("Map", "Table", "Term graph", "Timeline"):
        lowest = ui.choose(view).page.evaluate(LOWEST_CONTRAST)
        assert lowest["ratio"] >= 4.5, lowest["text"]
    assert (lowest["page"] < 0.2) == (scheme == "dark")
