// The map: a tile for each cluster and a dot for each hit. Dots outlive a regrouping, and move to their new tiles.

import { byClaim, headline, lumped } from "../data/result.js";
import { byId, el, fill, pixels, setStyle } from "../dom.js";
import { amount, flags, furtherTerms, nameOf } from "./parts.js";
import { standsFor } from "./selection.js";
import { treemap } from "./treemap.js";

const GAP = 6;
const PADDING = 12;
const LABEL_AREA = 7_500; // what every tile gets for its label, in square pixels, before its share of the rest
const HEADLINE_WIDTH = 250;
const NARROW = 150; // a narrower tile has its count beside its dots, so that its label has the whole width
const COUNT_WIDTH = 34;
const LETTER_WIDTH = 6.4;
const TRAY_HEIGHT = 64;
const DOTS_SHARE = 0.09; // of the map, at most
const PITCHES = [16, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3];

const tileLayer = el("div", { class: "tiles" });
const dotLayer = el("div", { class: "dots", "aria-hidden": "true" });
let dots = new Map();
fill(byId("map"), tileLayer, dotLayer);

export function drawMap(result, width, height) {
  const tiles = layOut(result, width + GAP, height + GAP);
  for (const tile of tiles) {
    tile.box = { ...tile.box, width: tile.box.width - GAP, height: tile.box.height - GAP };
    tile.node = tileNode(result, tile);
  }
  fill(
    tileLayer,
    tiles.map(({ node }) => node),
  );

  for (const tile of tiles) tile.room = tile.box.height - tile.node.firstChild.offsetHeight - 2 * PADDING + 2;
  const widest = Math.sqrt((DOTS_SHARE * width * height) / result.window);
  for (const tile of tiles) {
    const fits = (pitch) => pitch <= widest && rowsOf(tile, pitch) * pitch <= tile.room;
    tile.pitch = PITCHES.find(fits) ?? PITCHES.at(-1);
    const height = Math.max(0, tile.room - rowsOf(tile, tile.pitch) * tile.pitch - 2);
    setStyle(tile.node.lastChild, pixels({ height }));
  }
  drawDots(tiles, result.groupOfHit);
}

/** The clusters that there is room to name, and under them a row of trays: for smaller clusters, and for the rest. */
function layOut(result, width, height) {
  const sorted = byClaim(result);
  const room = Math.max(1, Math.floor((0.5 * width * height) / LABEL_AREA));
  const named = (sorted.length > room + 1 ? sorted.slice(0, room) : sorted).toSorted((a, b) => b.total - a.total);
  const lumps = [sorted.length > named.length && `(smallest ${sorted.length - named.length})`, "(singles)"];
  const trays = [...lumps.map((key) => key && lumped(result, key)), ...result.rest.filter(({ total }) => total)].filter(
    Boolean,
  );
  const sum = (groups, value) => groups.reduce((total, group) => total + value(group), 0);

  const inTrays = sum(trays, ({ hits }) => hits.length);
  const tray = trays.length ? (named.length ? TRAY_HEIGHT + Math.min(0.15 * height, inTrays / 16) : height) : 0;
  const spare = Math.max(1, width * (height - tray) - named.length * LABEL_AREA);
  const inNamed = sum(named, ({ total }) => total);
  const weights = named.map((group) => LABEL_AREA + (spare * group.total) / inNamed);
  const tiles = treemap(weights, width, height - tray).map((box, n) => ({ box, group: named[n], hits: named[n].hits }));

  // Half of the row is shared out evenly, so that each tray has room for its name.
  let left = 0;
  for (const group of trays) {
    const share = inTrays ? (1 / trays.length + group.hits.length / inTrays) / 2 : 1 / trays.length;
    tiles.push({
      box: { left, top: height - tray, width: width * share, height: tray },
      group,
      hits: group.hits,
      tray: true,
    });
    left += width * share;
  }
  return tiles;
}

function tileNode(result, { box, group, tray }) {
  const style = {
    ...pixels(box),
    "--label-lines": Math.min(3, Math.max(1, Math.floor((box.height - 2 * PADDING - 6) / 15))),
    "font-size": `${Math.min(19, Math.max(12, Math.round(8.5 + Math.sqrt(box.width * box.height) / 30)))}px`,
  };
  const lines = tray ? [] : linesOf(group, box.width);
  const size = group.total !== undefined && el("span", { class: "size" }, amount(result, group.total));
  const context = !group.label.includes(group.context ?? "") && el("span", { class: "flag" }, group.context);
  const marks = [context, ...flags(group)].filter(Boolean);
  return el(
    "button",
    // The list beside the map is the way in by keyboard; a second stop for each cluster would only slow it.
    { class: tray ? "tile tray" : "tile", tabindex: -1, title: group.name, ...standsFor(group, style) },
    el("span", { class: isNarrow({ box, tray }) ? "name narrow" : "name" }, nameOf(group), size),
    el(
      "span",
      { class: "lines" },
      marks.length && el("span", {}, marks),
      lines.map((line) => el("span", { dir: "auto" }, line)),
    ),
  );
}

/** What a tile says under its label: headlines where enough of each would show, and else its terms. */
function linesOf(group, width) {
  if (width >= HEADLINE_WIDTH) return [...new Set(group.hits.slice(0, 20).map(headline))].slice(0, 10);
  const lines = [];
  for (const term of furtherTerms(group).slice(0, 8)) {
    const fits = lines.length && `${lines.at(-1)} · ${term}`.length * LETTER_WIDTH < width - 2 * PADDING;
    lines.push(fits ? `${lines.pop()} · ${term}` : term);
  }
  return lines;
}

const isNarrow = ({ box, tray }) => box.width < NARROW && !tray;
const columnsOf = (tile, pitch) =>
  Math.max(1, Math.floor((tile.box.width - 2 * PADDING - (isNarrow(tile) ? COUNT_WIDTH : 0)) / pitch));
const rowsOf = (tile, pitch) => Math.ceil(tile.hits.length / columnsOf(tile, pitch));

/** There may be thousands, so each gets one short style, without the shades that `tint` brings. */
function drawDots(tiles, groupOfHit) {
  const before = dots;
  dots = new Map();
  for (const tile of tiles) {
    const { pitch } = tile;
    const columns = columnsOf(tile, pitch);
    const top = tile.box.top + tile.box.height - PADDING - rowsOf(tile, pitch) * pitch + 2;
    tile.hits.forEach((hit, n) => {
      if (dots.has(hit.key)) return;
      const group = groupOfHit.get(hit.key);
      const dot = before.get(hit.key) ?? dotLayer.appendChild(document.createElement("i"));
      const [x, y] = [tile.box.left + PADDING + (n % columns) * pitch, top + Math.floor(n / columns) * pitch];
      dot.setAttribute("data-group", group.key);
      dot.setAttribute("data-hit", hit.key);
      dot.setAttribute("data-tip", headline(hit));
      const colour = `oklch(.68 ${group.hue === undefined ? ".014 262" : `.135 ${group.hue}`})`;
      dot.style.cssText = `font-size:${pitch}px;left:${Math.round(x)}px;top:${Math.round(y)}px;color:${colour}`;
      dots.set(hit.key, dot);
    });
  }
  for (const [key, dot] of before) if (!dots.has(key)) dot.remove();
}
