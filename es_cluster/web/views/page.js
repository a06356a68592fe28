// Lays a result out over the panes, redrawing only those that a change of state touches.

import { byId, el, fill } from "../dom.js";
import { number } from "../format.js";
import { drawList } from "./cluster-list.js";
import { showGather } from "./gather.js";
import { drawGraph } from "./graph.js";
import { drawHits } from "./hits.js";
import { drawMap } from "./map.js";
import { showSelection } from "./selection.js";
import { drawTimeline } from "./timeline.js";
import "./tip.js";

const PICTURES = { map: drawMap, graph: drawGraph, timeline: drawTimeline };
const picture = byId("picture");
let shown = {};

export function showMessage(title, detail) {
  shown = {};
  byId("results").hidden = true;
  fill(byId("message"), el("h2", {}, title), el("p", {}, detail)).hidden = false;
}

export function showResult(result, state) {
  const before = shown;
  const open = result.groups.find((group) => group.key === state.open);
  byId("message").hidden = true;
  byId("results").hidden = false;
  const fresh = result !== before.result;
  if (fresh) {
    fill(
      byId("notices"),
      result.notices.map((notice) => el("p", {}, notice)),
    );
    byId("summary").textContent = summary(result);
    drawList(result);
  }
  showGather(result, state);
  if (fresh || open !== before.open || state.hit !== before.state.hit) drawHits(result, open, state.hit);
  const size = `${picture.clientWidth} ${picture.clientHeight}`;
  const redraw = fresh || state.view !== before.state.view || size !== before.size;
  if (redraw) {
    for (const name of Object.keys(PICTURES)) byId(name).hidden = name !== state.view;
    PICTURES[state.view](result, picture.clientWidth, picture.clientHeight);
  }
  showSelection({ open: open?.key, pick: state.pick });
  if (redraw || open !== before.open) ["clusters", "timeline"].map(byId).forEach(revealOpenRow);
  shown = { result, state, open, size };
}

function summary({ window, total, sample, took }) {
  const matches = `${number(total)} ${total === 1 ? "match" : "matches"}`;
  if (!window) return matches;
  const read =
    window >= total ? matches : `${sample === "random" ? "A random" : "Top"} ${number(window)} of ${matches}`;
  return `${read} · ${number(took)} ms`;
}

/** Scroll a pane, and not the page, to the open group's row. */
function revealOpenRow(pane) {
  const row = pane.querySelector(".open");
  if (!row) return;
  row.closest("details")?.setAttribute("open", "");
  const [inner, outer] = [row, pane].map((node) => node.getBoundingClientRect());
  const top = outer.top + (pane.querySelector(".axis")?.offsetHeight ?? 0);
  pane.scrollTop += Math.min(inner.top - top, Math.max(0, inner.bottom - outer.bottom));
}

new ResizeObserver(() => shown.result && showResult(shown.result, shown.state)).observe(picture);
