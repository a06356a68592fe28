// The map: a tile for each cluster and a dot for each hit. Dots outlive a regrouping, and move to their new tiles.

import { headline } from "../data/result.js";
import { byId, el, fill, pixels, setStyle } from "../dom.js";
import { count, number } from "../format.js";
import { furtherTerms } from "./cluster-list.js";
import { standsFor, tint } from "./selection.js";
import { treemap } from "./treemap.js";

const GAP = 6;
const PADDING = 12;
const LABEL_AREA = 7_500; // what every tile gets for its label, in square pixels, before its share of the rest
const HEADLINE_WIDTH = 250;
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
    tile.node = tileNode(tile);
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

/** The clusters that there is room to name, and under them a tray for all other hits. */
function layOut({ main, singles, rest }, width, height) {
  const bySize = main.toSorted((a, b) => b.hits.length - a.hits.length);
  const named = bySize.slice(0, Math.max(1, Math.floor((0.5 * width * height) / LABEL_AREA)));
  const small = bySize.slice(named.length);
  const others = [...small, ...singles, ...rest].flatMap((group) => group.hits);
  const namedHits = named.reduce((sum, group) => sum + group.hits.length, 0);

  const tray = others.length ? (named.length ? TRAY_HEIGHT + Math.min(0.15 * height, others.length / 6) : height) : 0;
  const spare = Math.max(1, width * (height - tray) - named.length * LABEL_AREA);
  const weights = named.map((group) => LABEL_AREA + (spare * group.hits.length) / namedHits);
  const tiles = treemap(weights, width, height - tray).map((box, n) => ({ box, group: named[n], ...named[n] }));
  if (!tray) return tiles;

  const kinds = [
    small.length && count(small.length, "smaller cluster"),
    singles.length && count(singles.length, "single report"),
    rest.length && "Unclustered",
  ];
  const box = { left: 0, top: height - tray, width, height: tray };
  return [...tiles, { box, group: rest[0], name: kinds.filter(Boolean).join(" · "), hits: others, tray: true }];
}

function tileNode({ box, group, name, hits, tray }) {
  const style = {
    ...pixels(box),
    "--label-lines": Math.min(3, Math.max(1, Math.floor((box.height - 2 * PADDING - 6) / 15))),
    "font-size": `${Math.min(19, Math.max(12, 8.5 + Math.sqrt(box.width * box.height) / 30))}px`,
  };
  const lines = tray ? [] : linesOf(group, box.width);
  return el(
    group ? "button" : "div",
    // The list beside the map is the way in by keyboard; a second stop for each cluster would only slow it.
    {
      class: tray ? "tile tray" : "tile",
      tabindex: -1,
      title: name,
      ...(group ? standsFor(group, style) : { style: { ...tint(), ...style } }),
    },
    el(
      "span",
      { class: "name" },
      el("span", { class: "label", dir: "auto" }, name),
      box.width > 135 && el("span", { class: "size" }, number(hits.length)),
    ),
    el(
      "span",
      { class: "lines" },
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

const columnsOf = ({ box }, pitch) => Math.max(1, Math.floor((box.width - 2 * PADDING) / pitch));
const rowsOf = (tile, pitch) => Math.ceil(tile.hits.length / columnsOf(tile, pitch));

function drawDots(tiles, groupOfHit) {
  const before = dots;
  dots = new Map();
  for (const tile of tiles) {
    const { pitch } = tile;
    const columns = columnsOf(tile, pitch);
    const top = tile.box.top + tile.box.height - PADDING - rowsOf(tile, pitch) * pitch + 2;
    tile.hits.forEach((hit, n) => {
      const group = groupOfHit.get(hit.key);
      const dot = before.get(hit.key) ?? dotLayer.appendChild(el("i"));
      const [x, y] = [tile.box.left + PADDING + (n % columns) * pitch, top + Math.floor(n / columns) * pitch];
      Object.assign(dot.dataset, { group: group.key, hit: hit.key, tip: headline(hit) });
      setStyle(dot, { ...tint(group), "--pitch": `${pitch}px`, translate: `${Math.round(x)}px ${Math.round(y)}px` });
      dots.set(hit.key, dot);
    });
  }
  for (const [key, dot] of before) if (!dots.has(key)) dot.remove();
}
