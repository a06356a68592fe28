// The timeline: a row for each cluster and a dot for each hit. An event's stages are the thick parts of its row.

import { headline } from "../data/result.js";
import { byId, el, fill, refill } from "../dom.js";
import { HOUR, moment } from "../format.js";
import { amount, foldSingles } from "./parts.js";
import { standsFor } from "./selection.js";
import { ticks } from "./ticks.js";

const TICK_WIDTH = 80;
const LABEL_REACH = 30; // pixels to either side of a tick
const FEW_ROWS = 5; // with no more, there is room to list every event's stages

export function drawTimeline(result, width) {
  const { main, singles, events } = result;
  const [rows, singleRows] = [main, singles].map((groups) =>
    groups.map((group) => rowOf(result, group)).filter(({ times }) => times.length),
  );
  if (!rows.length && !singleRows.length) {
    return fill(byId("timeline"), el("p", { class: "message" }, "No cluster here has dates."));
  }
  const draw = (some) => chart(events ? some.toSorted((a, b) => a.start - b.start) : some, width);
  // Single reports get an axis of their own, since one stray would squeeze all the events into a corner.
  refill(byId("timeline"), rows.length && draw(rows), foldSingles(singleRows, draw, !rows.length));
}

function chart(rows, width) {
  const times = rows.flatMap((row) => row.times);
  const margin = (Math.max(...times) - Math.min(...times)) * 0.03 || HOUR;
  const [first, last] = [Math.min(...times) - margin, Math.max(...times) + margin];
  const at = (time) => (100 * (time - first)) / (last - first);
  const edge = (100 * LABEL_REACH) / width;
  const marks = ticks(first, last, width / TICK_WIDTH).filter(({ time }) => at(time) > edge && at(time) < 100 - edge);
  const left = (time) => ({ style: { left: `${at(time)}%` } });
  return el(
    "div",
    {},
    el(
      "div",
      { class: "axis" },
      marks.map(({ time, label }) => el("span", left(time), label)),
    ),
    el(
      "div",
      { class: rows.length <= FEW_ROWS ? "rows few" : "rows" },
      marks.map(({ time }) => el("span", { class: "rule", ...left(time) })),
      rows.map((row) => drawRow(row, at)),
    ),
  );
}

function rowOf(result, group) {
  const times = [group.start, group.end, ...group.hits.map(({ time }) => time)].filter((time) => time !== null);
  return { group, size: amount(result, group.total), times, start: Math.min(...times), end: Math.max(...times) };
}

function drawRow({ group, size, start, end }, at) {
  const stages = group.stages.length > 1 ? group.stages.filter((stage) => stage.start !== null) : [];
  const reach = (from, to) => ({ left: `${at(from)}%`, width: `${at(to) - at(from)}%` });
  // A click on a stage goes to its first report.
  const leadsTo = (stage, style) => ({ ...standsFor(group, style), "data-hit": stage.hits[0].key });
  const dot = (hit) =>
    el("i", {
      ...standsFor(group, { left: `${at(hit.time)}%` }),
      "data-hit": hit.key,
      "data-tip": `${moment(hit.time)}: ${headline(hit)}`,
    });
  // Text begins where its row does, and slides left only as far as it must to fit.
  const from = (time) => ({ "--at": `${at(time)}%` });
  const aligned = (attributes, ...children) =>
    el("span", { class: "aligned", ...attributes }, el("span", { dir: "auto" }, children));
  return el(
    "button",
    { class: "row", tabindex: -1, ...standsFor(group) },
    aligned({ style: from(start) }, el("span", { class: "label" }, group.name), el("span", { class: "size" }, size)),
    el(
      "span",
      { class: "track" },
      el("span", { class: "period", style: reach(start, end) }),
      stages.map((stage) =>
        el("span", { class: "stage", "data-tip": stage.name, ...leadsTo(stage, reach(stage.start, stage.end)) }),
      ),
      group.hits.filter(({ time }) => time !== null).map(dot),
    ),
    el(
      "span",
      { class: "stages" },
      stages.map((stage) =>
        aligned(leadsTo(stage, from(stage.start)), el("time", {}, moment(stage.start)), stage.name),
      ),
    ),
  );
}
