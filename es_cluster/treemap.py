"""Draws clusters as a map in which area stands for size. It is plain SVG, with no script, so any notebook shows it."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

_WIDTH, _HEIGHT = 760, 380
_MOST_TILES = 40
_WIDE = 2.2  # a tile's width over its height, ideally
_COLOURS = ("#bcd7f0", "#f8d3a9", "#bfe3c0", "#f4bfc3", "#d7c9ec", "#f2e6a7", "#b5e2df", "#e3cdbd")
_CHANGES = {"new": "#f6a97f", "growing": "#f8d3a9", "steady": "#dfe6ee", "shrinking": "#a9c9ea"}
_GREY = "#e8e8e8"
_LETTER, _LINE = 6, 15  # pixels


class Tile(NamedTuple):
    label: str
    size: int
    change: str | None = None


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def draw_map(clusters: Sequence[Tile], unclustered: int) -> str:
    """An `<svg>` element; or nothing, if there are no clusters."""
    largest = sorted((tile for tile in clusters if tile.size), key=lambda tile: -tile.size)
    if not largest:
        return ""
    shown, small = largest[:_MOST_TILES], largest[_MOST_TILES:]
    colours = [_CHANGES.get(tile.change or "", _COLOURS[n % len(_COLOURS)]) for n, tile in enumerate(shown)]
    rest = (
        Tile(f"({len(small)} smaller clusters)", sum(tile.size for tile in small)),
        Tile("(unclustered)", unclustered),
    )
    shown += [tile for tile in rest if tile.size]
    colours += [_GREY] * (len(shown) - len(colours))
    boxes = lay_out([tile.size for tile in shown], Box(0, 0, _WIDTH, _HEIGHT))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="Map of the clusters" style="width:100%;max-width:{_WIDTH}px;font:12px sans-serif">'
        f"{''.join(map(_drawn, shown, boxes, colours))}</svg>"
    )


def lay_out(sizes: Sequence[int], box: Box) -> Iterator[Box]:
    """A box for each size, in order. The list is halved by weight, again and again. Tiles are wide, as text is."""
    if len(sizes) == 1:
        yield box
        return
    cut = min(range(1, len(sizes)), key=lambda at: abs(2 * sum(sizes[:at]) - sum(sizes)))
    share, (x, y, width, height) = sum(sizes[:cut]) / sum(sizes), box
    if width >= _WIDE * height:
        first, second = Box(x, y, width * share, height), Box(x + width * share, y, width * (1 - share), height)
    else:
        first, second = Box(x, y, width, height * share), Box(x, y + height * share, width, height * (1 - share))
    yield from lay_out(sizes[:cut], first)
    yield from lay_out(sizes[cut:], second)


def _drawn(tile: Tile, box: Box, colour: str) -> str:
    """An inner `<svg>` clips whatever text is too long for the tile."""
    detail = f"{tile.size:,}" + (f", {tile.change}" if tile.change not in (None, "steady") else "")
    unspaced = any(unicodedata.east_asian_width(char) == "W" for char in tile.label)
    letter = _LETTER * (2 if unspaced else 1)
    columns, rows = math.floor((box.width - 8) / letter), math.floor((box.height - 4) / _LINE)
    lines = []
    if columns >= 3 and rows >= 1:
        lines = [*textwrap.wrap(tile.label, columns, break_long_words=unspaced), detail][:rows]
    text = "".join(f'<text x="5" y="{_LINE * n}" fill="#111">{escape(line)}</text>' for n, line in enumerate(lines, 1))
    return (
        f'<svg x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}">'
        f"<title>{escape(tile.label)}: {escape(detail)}</title>"
        f'<rect width="{box.width:.1f}" height="{box.height:.1f}" fill="{colour}" stroke="#fff" stroke-width="2"/>'
        f"{text}</svg>"
    )
