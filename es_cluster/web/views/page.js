// Lays a result out over the panes, redrawing only those that a change of state touches.

import { viewOf } from "../controls/fields.js";
import { renamed } from "../data/explore.js";
import { findGroup } from "../data/result.js";
import { byId, el, fill } from "../dom.js";
import { count, number, spanName } from "../format.js";
import { act, searchAnew } from "../store.js";
import { drawList } from "./cluster-list.js";
import { showGather } from "./gather.js";
import { drawGraph, graphLacks } from "./graph.js";
import { drawHits } from "./hits.js";
import { drawMap } from "./map.js";
import { focusRow, showSelection } from "./selection.js";
import { drawTable } from "./table.js";
import { drawTimeline } from "./timeline.js";
import "./tip.js";

const PICTURES = { map: drawMap, graph: drawGraph, timeline: drawTimeline };
const [results, picture] = ["results", "picture"].map(byId);
let shown = {};
let message;

const tryAgain = (action) => el("button", { class: "primary", onclick: () => action() }, "Try again");

export function showMessage(given, retry) {
  shown = {};
  results.hidden = true;
  byId("message").hidden = false;
  const title = given.title ?? "Something went wrong in this page";
  const detail = given.message + (given.outage ? " This page keeps trying." : "");
  // An alert that is written again is read aloud again.
  if (`${title} ${detail}` !== message)
    fill(byId("message"), el("h2", {}, title), el("p", {}, detail), retry && tryAgain(retry));
  message = `${title} ${detail}`;
}

export function showResult(result, state) {
  const before = shown;
  const fresh = result !== before.result;
  const changed = (...names) => fresh || names.some((name) => String(state[name]) !== String(before.state[name]));
  const open = changed("open", "like") ? state.open && findGroup(result, state.open, state.like[0]) : before.open;
  const view = viewOf(state, result);
  const hadFocus = results.contains(document.activeElement) || document.activeElement === document.body;
  byId("message").hidden = true;
  results.hidden = false;

  if (fresh) {
    drawSummary(result);
    results.classList.toggle("of-logs", result.logs);
    byId("clusters-title").textContent = count(result.main.length, result.noun);
  }
  if (changed("open")) drawNotices(result, state, open);
  showGather(result, state);
  if (fresh || view !== before.view) drawRows(result, view);
  if (changed("open", "hit", "term", "side")) drawHits(result, open || undefined, state);
  const size = view in PICTURES ? `${picture.clientWidth} ${picture.clientHeight}` : "";
  const redraw = fresh || view !== before.view || size !== before.size || (view === "graph" && graphLacks(open));
  if (redraw) PICTURES[view]?.(result, picture.clientWidth, picture.clientHeight, open);
  shown = { result, state, open, view, size };
  showSelection(result, open || undefined, state.pick);
  if (open && (redraw || open !== before.open)) ["clusters", "table", "timeline"].map(byId).forEach(revealOpenRow);

  // The button that took a step is gone, and on a phone the new clusters are above the fold.
  if (before.result && result.trail.length !== before.result.trail.length && hadFocus) {
    focusRow();
    if (results.getBoundingClientRect().top < 0) results.scrollIntoView();
  }
}

/** The table takes the list's place, and its controls. */
function drawRows(result, view) {
  const asTable = view === "table";
  const wasTable = results.classList.contains("as-table");
  for (const name of ["table", ...Object.keys(PICTURES)]) byId(name).hidden = name !== view;
  results.classList.toggle("as-table", asTable);
  if (asTable !== wasTable) {
    byId(asTable ? "picture-pane" : "clusters-pane").append(byId("foot"));
    byId(asTable ? "summary" : "clusters-title").after(byId("granularity"));
  }
  fill(byId(asTable ? "clusters" : "table"));
  if (asTable) drawTable(result, () => showSelection(result, shown.open || undefined, shown.state.pick));
  else if (result !== shown.result || wasTable) drawList(result);
}

function drawNotices({ notices, error }, state, open) {
  const gone = `The link’s cluster “${state.open}” is not among these, and none is like it.`;
  const link = state.open && !error && (open ? open.key !== state.open && renamed(state.open, open.key) : gone);
  fill(
    byId("notices"),
    error && el("p", {}, `The hits could not be grouped. ${error.title}. ${error.message} `, tryAgain(searchAnew)),
    [link, ...notices].map((notice) => notice && el("p", {}, notice)),
  );
}

function drawSummary({ window, total, sample, counted, estimated, baseline, took, events }) {
  const matches = count(total, "match", "matches");
  const read = `${sample === "random" ? "a random" : "top"} ${number(window)}`;
  const partial = window && window < total;
  const parts = [
    baseline ? `${matches}, against ${number(baseline.total)} in ${spanName(...baseline.span)}` : matches,
    partial && !counted && `${read} grouped`,
    estimated && "counts are estimates",
  ];
  const countAll = { class: "plain", title: "Find the groups in a random sample, and count each among all matches" };
  fill(
    byId("summary"),
    `${parts.filter(Boolean).join(" · ")} `,
    partial &&
      sample === "top" &&
      !counted &&
      !events &&
      el("button", { ...countAll, onclick: () => act({ sample: "random" }) }, "Count all"),
  ).title = window ? `The groups were found in ${partial ? read : "all"} of the matches, in ${number(took)} ms` : "";
}

/** Scroll a pane, and not the page, to the open group's row. */
function revealOpenRow(pane) {
  const row = pane.querySelector(".open");
  if (!row) return;
  row.closest("details")?.setAttribute("open", "");
  const [inner, outer] = [row, pane].map((node) => node.getBoundingClientRect());
  const top = outer.top + (pane.querySelector(".axis, thead")?.offsetHeight ?? 0);
  pane.scrollTop += Math.min(inner.top - top, Math.max(0, inner.bottom - outer.bottom));
}

new ResizeObserver(() => shown.result && showResult(shown.result, shown.state)).observe(picture);
