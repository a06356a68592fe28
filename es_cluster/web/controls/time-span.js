// The time span: two dates, a chart of the matches to drag across, and the comparison with the span before.

import { aggregate } from "../data/api.js";
import { dateField, rangeClause, spanOf, within } from "../data/request.js";
import { barsOver, dateBounds } from "../data/trends.js";
import { byId, el, fill, setStyle } from "../dom.js";
import { DAY, HOUR, MINUTE, day, iso, moment, spanName } from "../format.js";
import { current, go, resultKey } from "../state.js";
import { track } from "../store.js";
import { ticks } from "../views/ticks.js";

const MOST_BARS = 130;
const TICK_WIDTH = 55;
const COMPARED = [7 * DAY, DAY, HOUR, 10 * MINUTE, MINUTE]; // with no span set, the longest that fits about twice
const [menu, chart, hint, compare] = ["span", "histogram", "span-hint", "compare"].map(byId);
let shown = {}; // the `state` on screen, and what was `parsed` for it
let drawn; // the chart's `key`, its `start` and `end`, and the `unit` that a drag snaps to
let dragStart;

export function showSpan(state, parsed, result) {
  shown = { state, parsed };
  const [start, end] = spanOf(state);
  const isSet = (start ?? end) !== null;
  const dated = Boolean(parsed && dateField(state, parsed));
  menu.hidden = !dated && !(isSet && !parsed);
  compare.parentElement.hidden = !dated || Boolean(result?.events);
  compare.checked = Boolean(state.compare);
  let name = "Any time";
  if (start !== null && end !== null) name = spanName(start, end);
  else if (start !== null) name = `From ${moment(start)}`;
  else if (end !== null) name = `Until ${moment(end - (end % DAY ? MINUTE : DAY))}`;
  byId("span-name").textContent = name;
  menu.classList.toggle("set", isSet);
  for (const side of ["from", "to"]) {
    if (byId(side) === document.activeElement) continue;
    byId(side).type = state[side].includes("T") ? "datetime-local" : "date";
    byId(side).value = state[side];
  }
  for (const button of menu.querySelectorAll("[data-shift]")) button.disabled = start === null || end === null;
  if (menu.open) redraw();
}

function choose(start, end, more) {
  const wholeDays = start % DAY === 0 && end % DAY === 0;
  const written = (time) => iso(time).slice(0, wholeDays ? 10 : 16);
  go({ from: written(start), to: written(end - 1), ...more });
}

const bounds = ({ state, parsed } = shown) => dateBounds(state.index, parsed.query, dateField(state, parsed));

/** Run a change that needs the dates of the matches. It is dropped if the state has moved on meanwhile. */
async function withBounds(change) {
  const key = resultKey(shown.state);
  try {
    const found = await track(bounds());
    if (found && key === resultKey(current())) change(...found);
  } catch (error) {
    menu.open = true;
    hint.textContent = `${error.title}. ${error.message}`;
  }
  compare.checked = Boolean(current().compare);
}

/** The end of the day, hour or minute that a time is in, whichever suits a span of this length. */
function endOf(time, length) {
  const unit = [DAY, HOUR].find((size) => length >= size) ?? MINUTE;
  return (Math.floor(time / unit) + 1) * unit;
}

function redraw() {
  const key = resultKey(shown.state);
  if (key === drawn?.key || !shown.parsed) return;
  drawn = { key };
  track(drawChart(shown, drawn)).catch((error) => {
    if (drawn?.key !== key) return;
    drawn = undefined;
    hint.textContent = `${error.title}. ${error.message}`;
  });
}

/** The chart zooms in on the span, and keeps as much again on each side, so that a drag can also widen it. */
async function drawChart({ state, parsed }, chartState) {
  const found = await bounds({ state, parsed });
  if (drawn !== chartState) return;
  if (!found) {
    for (const id of ["bars", "span-axis"]) fill(byId(id));
    hint.textContent = "No match has a date.";
    return;
  }
  const [first, last] = found;
  const [start, end] = spanOf(state).map((time, n) => time ?? [first, last + 1][n]);
  const zoomed = [Math.max(first, 2 * start - end), Math.min(last + 1, 2 * end - start)];
  const domain = zoomed[0] < zoomed[1] && start <= last && end > first ? zoomed : [first, last + 1];
  const bars = barsOver(domain, MOST_BARS);
  const span = [bars.first, bars.first + bars.length * bars.width];
  const field = dateField(state, parsed);
  const query = within(parsed.query, rangeClause(field, span));
  const counts = bars.counts((await aggregate(state.index, query, { bars: bars.aggregation(field) })).bars);
  if (drawn !== chartState) return;

  const unit = [DAY, HOUR].find((size) => domain[1] - domain[0] > 5 * size) ?? MINUTE;
  Object.assign(drawn, { start: span[0], end: span[1], unit });
  const tallest = Math.max(...counts);
  fill(
    byId("bars"),
    counts.map((n) => el("i", { style: { height: n ? `${4 + (96 * n) / tallest}%` : "0" } })),
  );
  const marks = ticks(...span, chart.clientWidth / TICK_WIDTH).filter(({ time }) => Math.abs(at(time) - 50) < 46);
  fill(
    byId("span-axis"),
    marks.map(({ time, label }) => el("span", { style: { left: `${at(time)}%` } }, label)),
  );
  // The calendars then open where the data is, not at today.
  for (const side of ["from", "to"])
    Object.assign(byId(side), { min: iso(first).slice(0, 10), max: iso(last).slice(0, 10) });
  hint.textContent = `Drag to choose. Matches run from ${day(first)} to ${day(last)}. Times are UTC.`;
  highlight(start, end);
}

const at = (time) => Math.min(100, Math.max(0, (100 * (time - drawn.start)) / (drawn.end - drawn.start)));

const highlight = (start, end) => setStyle(chart, { "--start": `${at(start)}%`, "--end": `${at(end)}%` });

/** The span from where the drag began to the pointer, in whole units. */
function dragged({ clientX }) {
  const { left, width } = chart.getBoundingClientRect();
  const time = drawn.start + Math.min(0.9999, Math.max(0, (clientX - left) / width)) * (drawn.end - drawn.start);
  const here = Math.floor(time / drawn.unit) * drawn.unit;
  return [Math.min(dragStart ?? here, here), Math.max(dragStart ?? here, here) + drawn.unit];
}

function follow(event) {
  if (!drawn?.unit) return;
  const [start, end] = dragged(event);
  const length =
    drawn.unit === DAY && dragStart !== undefined && end - start > DAY ? ` (${(end - start) / DAY} days)` : "";
  byId("span-readout").textContent = spanName(start, end) + length;
  if (dragStart !== undefined) highlight(start, end);
}

chart.addEventListener("pointerdown", (event) => {
  if (!drawn?.unit) return;
  chart.setPointerCapture(event.pointerId);
  [dragStart] = dragged(event);
  follow(event);
});
chart.addEventListener("pointermove", follow);
chart.addEventListener("pointerleave", () => (byId("span-readout").textContent = ""));
chart.addEventListener("lostpointercapture", () => (dragStart = undefined));
chart.addEventListener("pointerup", (event) => dragStart !== undefined && drawn?.unit && choose(...dragged(event)));

menu.addEventListener("toggle", () => (menu.open ? redraw() : (drawn = undefined)));

for (const side of ["from", "to"]) {
  // While a year is typed, the box passes through the years 1, 19 and 198.
  byId(side).addEventListener("change", ({ target }) => target.value.startsWith("0") || go({ [side]: target.value }));
}

byId("span-clear").addEventListener("click", () => go({ from: "", to: "" }));

for (const button of menu.querySelectorAll("[data-days]")) {
  const length = button.dataset.days * DAY;
  button.addEventListener("click", () => withBounds((_, last) => choose(endOf(last, DAY) - length, endOf(last, DAY))));
}

for (const button of menu.querySelectorAll("[data-shift]")) {
  button.addEventListener("click", () => {
    const [start, end] = spanOf(current());
    choose(...[start, end].map((time) => time + button.dataset.shift * (end - start)));
  });
}

compare.addEventListener("change", () => {
  const [start, end] = spanOf(current());
  if (!compare.checked) return go({ compare: "" });
  if (start !== null && end !== null) return go({ compare: "previous" });
  withBounds((first, last) => {
    const length = COMPARED.find((size) => 1.8 * size <= last - first) ?? MINUTE;
    const until = end ?? endOf(last, length);
    choose(start ?? until - length, until, { compare: "previous" });
  });
});
